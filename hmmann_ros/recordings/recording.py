"""A bag or a CSV file, sampled into steps."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.model.schema import Schema
from hmmann_ros.recordings.files import name_of


class Rows(NamedTuple):
    """The data rows of a CSV file in which rows and steps differ, as when it is thinned."""

    t: Floats
    step: Ints
    """The step in force at each row."""
    of_step: Ints
    """The row that each step was taken from."""


@dataclass(frozen=True)
class Recording:
    path: Path
    schema: Schema
    t: Floats
    y: Floats
    u: Floats
    starts: Ints
    """The first step of each experience."""
    timed: bool = True
    """False if `t` merely counts rows."""
    rows: Rows | None = None
    stamps: Ints | None = None
    """A bag's `t` in nanoseconds, which a float cannot hold."""
    frame_id: str = ""
    notes: tuple[str, ...] = ()
    """What the user should know about how it was read."""

    @property
    def name(self) -> str:
        return name_of(self.path)

    @property
    def period(self) -> float:
        gaps = np.diff(self.t)
        return float(np.median(gaps[gaps > 0])) if (gaps > 0).any() else 1.0

    def split(self, per_step: NDArray[Any]) -> list[NDArray[Any]]:
        """One array for each experience."""
        return np.split(per_step, self.starts[1:])
