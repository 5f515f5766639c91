"""The options that commands share. Those that the node has too come from its settings."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from hmmann_ros.errors import HmmannError
from hmmann_ros.model.schema import Schema
from hmmann_ros.recordings.request import Request
from hmmann_ros.settings import DECLARATIONS, Settings, read_parameter_file


class Method(str, Enum):
    DEFAULT = "default"
    PAPER = "paper"


class Format(str, Enum):
    CSV = "csv"
    MCAP = "mcap"


def _some_jobs(jobs: int | None) -> int | None:
    if jobs == 0:
        raise HmmannError("--jobs must be at least 1, or -1 for one job for each core.")
    return jobs


Recordings = Annotated[
    list[Path],
    typer.Argument(help="Bags, CSV or Parquet files, or LeRobot folders.", metavar="RECORDING"),
]
ModelFile = Annotated[
    Path | None, typer.Option("-m", "--model", help="A model to use. It is only ever read.")
]
LabelsFile = Annotated[
    Path,
    typer.Option("-o", "--output", help="A .csv or .mcap file, or a folder for one file each."),
]
AsSegments = Annotated[
    bool, typer.Option("--segments", help="Write a row for each segment, not for each step.")
]
Force = Annotated[
    bool, typer.Option("--force", help="Let an output replace any file that is not an input.")
]
FolderFormat = Annotated[Format, typer.Option("--format", help="What to write into a folder.")]
Jobs = Annotated[
    int | None,
    typer.Option(
        "-j",
        "--jobs",
        help="Recordings to work on at once; -1 is one for each core.",
        callback=_some_jobs,
    ),
]
Scheduler = Annotated[
    str | None,
    typer.Option(help="A Dask scheduler whose workers see the same files.", metavar="ADDRESS"),
]
MarksFile = Annotated[
    Path | None,
    typer.Option("--marks", help="A CSV file with start, end and label.", metavar="FILE"),
]
MarksFrom = Annotated[
    str | None,
    typer.Option(
        "--marks-from", help="A mode column or field that names each step.", metavar="SIGNAL"
    ),
]


@dataclass(frozen=True)
class Options:
    settings: Settings
    ignore: tuple[str, ...] = ()
    method: str = Method.DEFAULT.value
    config: Path | None = None
    msg_paths: tuple[Path, ...] = ()
    time: str | None = None
    marks: Path | None = None
    marks_from: str | None = None
    words: tuple[str, ...] = field(default=(), repr=False)
    """The shared options, as they would be typed again."""

    def with_marks(self, file: Path | None, signal: str | None) -> "Options":
        """Recordings that are read with these have their `marks`."""
        if file and signal:
            raise HmmannError("Give --marks or --marks-from, and not both.")
        return replace(self, marks=file, marks_from=signal)

    def request(self, model: Schema | None = None, file: Path | None = None) -> Request:
        if used := [name for name in self.ignore if model and name in model.names]:
            raise HmmannError(f"{file} needs '{used[0]}'. To ignore it, fit with --ignore.")
        request = Request(self.settings, self.ignore, self.msg_paths, model, str(file), self.time)
        return replace(request, marks=self.marks, marks_from=self.marks_from)


def _option(name: str, kind: Any, help: str, *flags: str, **details: Any) -> inspect.Parameter:
    option = typer.Option(*flags, help=help, show_default=False, **details)
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def _setting(name: str, kind: Any, **details: Any) -> inspect.Parameter:
    return _option(name, kind, DECLARATIONS[name].help, **details)


_SHARED = [
    _setting("predict", list[str], metavar="SIGNAL"),
    _setting("given", list[str], metavar="SIGNAL"),
    _option("ignore", list[str], "A column or signal to leave out.", metavar="COLUMN"),
    _option("time", str, "A table's clock: s, ms, us, ns, min or h.", metavar="COLUMN[:UNIT]"),
    _setting("rate", float),
    _option("config", Path, "The node's parameter file. Options override it.", "-c", "--config"),
    _option("msg_path", list[Path], "A folder with .msg files that a bag lacks.", metavar="FOLDER"),
    _setting("detail", float),
    _setting("timescale", float),
    _setting("seed", int),
    _option("method", Method, "'paper' learns as the original paper does."),
]


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the shared options in place of the command's `options` parameter."""

    @wraps(command)
    def expanded(*arguments: Any, **values: Any) -> None:
        shared = {option.name: values.pop(option.name, None) for option in _SHARED}
        command(*arguments, **values, options=replace(_options(**shared), words=_words(shared)))

    own = inspect.signature(command, eval_str=True).parameters.values()
    parameters = [*(parameter for parameter in own if parameter.name != "options"), *_SHARED]
    expanded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return expanded


def _words(shared: dict[str, Any]) -> tuple[str, ...]:
    return tuple(
        word
        for name, given in shared.items()
        for value in (given if isinstance(given, list) else [given])
        if value is not None
        for word in (f"--{name.replace('_', '-')}", str(getattr(value, "value", value)))
    )


def _options(
    ignore: list[str] | None,
    method: Method | None,
    config: Path | None,
    msg_path: list[Path] | None,
    time: str | None,
    **settings: object,
) -> Options:
    for path in msg_path or ():
        if not path.exists():
            raise HmmannError(f"{path} does not exist. Give --msg-path a folder with .msg files.")
    base = read_parameter_file(config) if config else Settings()
    return Options(
        base.updated({name: value for name, value in settings.items() if value != []}),
        tuple(ignore or ()),
        (method or Method.DEFAULT).value,
        config,
        tuple(path.absolute() for path in msg_path or ()),
        time,
    )
