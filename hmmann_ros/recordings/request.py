"""What to read from a recording."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hmmann_ros.errors import HmmannError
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
    marks: Path | None = None
    """A marks file."""
    marks_from: str | None = None
    """A table's column or a topic's field that names each step. It is then no signal."""

    def refuse_marks_among(self, signals: Sequence[str], marks: str | None) -> None:
        if marks in signals:
            raise HmmannError(
                f"{self.model_name} takes '{marks}' as a signal, so it cannot give the marks too. "
                "Fit a model with --ignore or --marks-from, which leave it out."
            )
