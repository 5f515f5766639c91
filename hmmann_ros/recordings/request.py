"""What to read from a recording."""

from dataclasses import dataclass, field
from pathlib import Path

from hmmann_ros.model.schema import Schema
from hmmann_ros.settings import Settings


@dataclass(frozen=True)
class Request:
    settings: Settings = field(default_factory=Settings)
    ignore: tuple[str, ...] = ()
    msg_paths: tuple[Path, ...] = ()
    model: Schema | None = None
    """If set, just these columns are read, in this order."""
    model_name: str = "The model"
    time: str | None = None
    """A table's clock, as COLUMN[:UNIT]."""
