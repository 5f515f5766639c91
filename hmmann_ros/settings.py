"""Every setting, declared once. ROS parameters and command-line options derive from these."""

import json
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from hmmann_ros.errors import HmmannError
from hmmann_ros.signals.nearest import suggest

NODE_NAME = "hmmann"
DEFAULT_PREDICT = ("vis_a_x=vis_a.point.x", "vis_a_y=vis_a.point.y")
DEFAULT_GIVEN = ("trans_vel=odom.twist.twist.linear.x", "rot_vel=odom.twist.twist.angular.z")
DEFAULT_RATE = 10.0
MAX_RATE = 10_000.0

_NAMING = re.compile(r"\s*(routine\s*)?([1-9]\d*)\s*=\s*(\S.*?)\s*")
_ROS_PARAMETERS = ("use_sim_time", "qos_overrides", "start_type_description_service")


class Declaration(NamedTuple):
    help: str
    expects: str
    """What a valid value is, in words that follow "must be"."""
    accepts: Callable[[Any], bool]
    convert: Callable[[Any], Any]
    live: bool = False
    """Whether a running node takes a new value."""


def _setting(default: Any, declaration: Declaration) -> Any:
    return field(default=default, metadata={"declaration": declaration})


def _listed(value: Any) -> tuple[Any, ...]:
    # ROS has no empty list, so [""] stands for one.
    items = value if isinstance(value, list | tuple) else [value]
    return tuple(item for item in items if item != "")


def _is_text_list(value: Any) -> bool:
    return all(isinstance(item, str) for item in _listed(value))


def _is_naming(value: Any) -> bool:
    return _is_text_list(value) and all(map(_NAMING.fullmatch, _listed(value)))


def _is_positive(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 < value < math.inf


@dataclass(frozen=True)
class Settings:
    """None is "not set": a loaded model or a default then supplies the value."""

    predict: tuple[str, ...] | None = _setting(
        None,
        Declaration(
            "Signals to predict, as [name=]topic.field.path. The first one paces the steps.",
            'a list of quoted signals, such as ["odom.twist.twist.linear.x"]',
            _is_text_list,
            lambda value: _listed(value) or None,
        ),
    )
    given: tuple[str, ...] | None = _setting(
        None,
        Declaration(
            "Signals that help to predict but are not predicted, such as commands.",
            'a list of quoted signals, such as ["cmd_vel.linear.x"]',
            _is_text_list,
            _listed,
        ),
    )
    rate: float | None = _setting(
        None,
        Declaration(
            f"Steps a second; faster data is reduced. For topics the default is {DEFAULT_RATE:g}.",
            f"a number above 0 and at most {MAX_RATE:g}",
            lambda value: _is_positive(value) and value <= MAX_RATE,
            float,
        ),
    )
    model: str | None = _setting(
        None,
        Declaration(
            "The model file. The default is a file under ROS_HOME.",
            "a file name",
            lambda value: isinstance(value, str),
            lambda value: value or None,
        ),
    )
    learn: bool = _setting(
        True,
        Declaration(
            "Keep learning. When false the model never changes and is never written.",
            "true or false",
            lambda value: isinstance(value, bool),
            bool,
            live=True,
        ),
    )
    names: tuple[str, ...] = _setting(
        (),
        Declaration(
            'Names for concepts and routines, as "3=approach" or "routine 1=patrol".',
            'a list such as ["3=approach", "routine 1=patrol"], with ids from 1',
            _is_naming,
            _listed,
            live=True,
        ),
    )
    detail: float = _setting(
        1.0,
        Declaration(
            "Above 1 gives more and finer concepts, below 1 fewer.",
            "a number above 0",
            _is_positive,
            float,
        ),
    )
    timescale: float = _setting(
        0.0,
        Declaration(
            "About how long one behaviour lasts, in seconds, or in steps if the data has no rate. "
            "0 takes it from the data.",
            "a number from 0 up",
            lambda value: _is_positive(value) or (value == 0 and value is not False),
            float,
        ),
    )
    seed: int = _setting(
        0,
        Declaration(
            "Seed of the random choices in learning.",
            "a whole number from 0 to 4294967295",
            lambda value: type(value) is int and 0 <= value < 2**32,
            int,
        ),
    )

    def updated(self, values: Mapping[str, object]) -> "Settings":
        """These settings with `values` checked and applied. A value of None changes nothing."""
        changes = {}
        for name, value in values.items():
            if name not in DECLARATIONS:
                raise HmmannError(f"There is no setting '{name}'. {suggest(name, DECLARATIONS)}")
            if value is None:
                continue
            declaration = DECLARATIONS[name]
            if not declaration.accepts(value):
                raise HmmannError(f"'{name}' must be {declaration.expects}, not {value!r}.")
            changes[name] = declaration.convert(value)
        return replace(self, **changes)

    @property
    def concept_names(self) -> dict[int, str]:
        return self._names(of_routines=False)

    @property
    def routine_names(self) -> dict[int, str]:
        return self._names(of_routines=True)

    def _names(self, *, of_routines: bool) -> dict[int, str]:
        entries = filter(None, map(_NAMING.fullmatch, self.names))
        return {int(entry[2]): entry[3] for entry in entries if bool(entry[1]) == of_routines}


DECLARATIONS: dict[str, Declaration] = {
    setting.name: setting.metadata["declaration"] for setting in fields(Settings)
}


def read_parameter_file(path: Path) -> Settings:
    """The settings that a ROS parameter file gives the segmenter node, in any namespace."""
    import yaml

    try:
        sections = _sections(yaml.safe_load(path.read_bytes()))
    except yaml.YAMLError as error:
        raise HmmannError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    ours = [name for name in sections if name.rpartition("/")[2] in ("**", "*", NODE_NAME)]
    if not ours and len(sections) != 1:
        raise HmmannError(
            f"{path} has no parameters for the node '{NODE_NAME}'. "
            "Put them under '/**:' and then 'ros__parameters:'."
        )
    values = {
        key: value
        for name in ours or sections
        for key, value in sections[name].items()
        if not key.startswith(_ROS_PARAMETERS)
    }
    try:
        return Settings().updated(values)
    except HmmannError as error:
        raise HmmannError(f"{path}: {error}") from None


def parameter_file_text(settings: Settings) -> str:
    """A commented parameter file of the settings that are not at their defaults."""
    import yaml

    lines = ["/**:", "  ros__parameters:"]
    for name, declaration in DECLARATIONS.items():
        if (value := getattr(settings, name)) == getattr(Settings(), name):
            continue
        lines.append(f"    # {declaration.help}")
        if isinstance(value, tuple):
            # Quoted, or ROS takes `y` for a boolean.
            items = (json.dumps(item, ensure_ascii=False) for item in value or [""])
            lines += [f"    {name}:", *(f"      - {item}" for item in items)]
        else:
            lines.append(f"    {yaml.safe_dump({name: value}, width=math.inf).strip()}")
    return "\n".join(lines) + "\n"


def _sections(tree: object, node: str = "") -> dict[str, dict[str, object]]:
    """Each node's parameters. A namespace may be a prefix of the key or a level of its own."""
    if not isinstance(tree, dict):
        return {}
    if isinstance(parameters := tree.get("ros__parameters"), dict):
        return {node: {str(key): value for key, value in parameters.items()}}
    sections = {}
    for key, subtree in tree.items():
        sections.update(_sections(subtree, f"{node}/{key}"))
    return sections
