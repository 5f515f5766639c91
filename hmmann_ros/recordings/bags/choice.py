"""Which of a bag's signals to read."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from hmmann_ros.errors import HmmannError
from hmmann_ros.model.schema import Schema
from hmmann_ros.recordings.bags.bag import Bag, open_bag
from hmmann_ros.recordings.bags.modes import mode_field, modes_at
from hmmann_ros.recordings.bags.motion import motion_in, with_short_names
from hmmann_ros.recordings.bags.steps import sample_bag
from hmmann_ros.recordings.recording import Recording
from hmmann_ros.recordings.request import Request
from hmmann_ros.signals.choice import choose_signals, signals_of, with_signals
from hmmann_ros.signals.messages import expand
from hmmann_ros.signals.nearest import listing, suggest
from hmmann_ros.signals.paths import Named, Signal
from hmmann_ros.signals.summary import vibrations


def read_bag(path: Path, request: Request, fleet: Sequence[Path]) -> Recording:
    """`fleet` are all the bags that the choice of signals, if one is left open, must suit."""
    with open_bag(path, request.msg_paths) as bag:
        if not request.marks_from:
            return _sample(bag, request, fleet)
        mode = mode_field(bag, request.marks_from)
        recording = _sample(bag, request, fleet, mode.path)
        request.refuse_marks_among(_paths(recording.schema), mode.path)
        assert recording.stamps is not None
        return replace(recording, marks=modes_at(bag, mode, recording.stamps))


def _sample(
    bag: Bag, request: Request, fleet: Sequence[Path], mode: str | None = None
) -> Recording:
    if request.model is not None:
        schema = choose_signals(request.settings, request.model, request.model_name)
        recording = sample_bag(bag, schema)
        if recording.schema != schema:
            raise HmmannError(
                f"{request.model_name} is for other signals: it takes [{listing(schema.names)}]"
                f", and {bag.path} gives [{listing(recording.schema.names)}]. Name single numbers."
            )
        return recording
    recording = sample_bag(bag, _open_choice(bag, request, fleet), settled=False)
    if ignore := [*request.ignore, *(path for path in _paths(recording.schema) if path == mode)]:
        recording = sample_bag(bag, _without(recording.schema, ignore))
    _refuse_unknown_entries(bag, recording)
    return recording


def _paths(schema: Schema) -> list[str]:
    return [path.lstrip("/") for path in schema.paths]


def _open_choice(bag: Bag, request: Request, fleet: Sequence[Path]) -> Schema:
    schema = choose_signals(request.settings)
    if request.settings.predict:
        return schema
    predict, given = signals_of(schema)
    are_defaults = request.settings.given is None
    if _are_heard(bag, predict):
        return with_signals(
            schema, predict, [] if are_defaults and not _are_heard(bag, given) else given
        )
    given = [] if are_defaults else given
    assert schema.rate is not None
    motion = _common_motion(fleet, request, schema.rate)
    predict = [column for column in motion if not any(_is_under(column, g.path) for g in given)]
    if not predict:
        raise HmmannError(
            f"No velocity, acceleration or force varies in {listing(map(str, fleet))}. "
            f"Name signals with --predict; `hmmann inspect {bag.path}` lists them."
        )
    return with_signals(schema, with_short_names(predict), given)


def _are_heard(bag: Bag, signals: Sequence[Signal]) -> bool:
    topics = [bag.topics.get(f"/{signal.topic}") for signal in signals]
    return all(topic and topic.count for topic in topics)


def _common_motion(fleet: Sequence[Path], request: Request, rate: float) -> list[Signal]:
    """What moves in any of the bags, on topics that all of them have."""
    moving: list[Signal] = []
    topics = {}
    for path in fleet:
        with open_bag(path, request.msg_paths) as bag:
            moving += motion_in(bag, rate)
            topics[path] = {name[1:] for name in bag.topics}
    common = set.intersection(*topics.values())
    shared = [column for column in dict.fromkeys(moving) if column.topic in common]
    if moving and not shared:
        lacking = [str(path) for path in fleet if moving[0].topic not in topics[path]]
        raise HmmannError(
            f"The bags share no topic with motion: '/{moving[0].topic}' is not in "
            f"{listing(lacking)}. Leave some out, or name signals with --predict."
        )
    return shared


def _is_under(column: Signal, prefix: str) -> bool:
    prefix = prefix.lstrip("/")
    texts = (column.name.lstrip("/") + ".", column.path.lstrip("/") + ".")
    return any(text.startswith((f"{prefix}.", f"{prefix}[")) for text in texts)


def _without(schema: Schema, ignore: Sequence[str]) -> Schema:
    predict, given = signals_of(schema)
    groups = {
        n: [predict[i].name for i in of] for n, of in vibrations(predict, schema.vibrating).items()
    }
    for prefix in ignore:
        if prefix not in groups and not any(
            _is_under(column, prefix) for column in predict + given
        ):
            raise HmmannError(
                f"There is no signal '{prefix}' to ignore. {suggest(prefix, schema.names)}"
            )
    vibrating = [n for name, names in groups.items() if name not in ignore for n in names]
    predict, given = (
        [column for column in columns if not any(_is_under(column, name) for name in ignore)]
        for columns in (predict, given)
    )
    if not predict:
        raise HmmannError("--ignore leaves nothing to predict. Ignore less, or use --predict.")
    return with_signals(replace(schema, vibrating=tuple(vibrating)), predict, given)


def _refuse_unknown_entries(bag: Bag, recording: Recording) -> None:
    """A joint that is never in the `name` list has been mistyped."""
    unseen = recording.unseen
    for column in chain(*signals_of(recording.schema)):
        if column.name in unseen and column.parts and isinstance(column.parts[-1], Named):
            message = bag.first_message(bag.topic(column.topic))
            entries = Signal("", column.topic, column.parts[:-1])
            paths = [entry.path for entry in expand(entries, message)] if message else []
            if paths and column.path not in paths:
                raise HmmannError(
                    f"{bag.path} has no '{column.path}'. {suggest(column.path, paths)}"
                )
