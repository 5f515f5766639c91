"""A bag or a table, sampled into steps."""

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
    episodes: tuple[str, ...] = ()
    """The episode of each experience, if a table names them."""

    @property
    def name(self) -> str:
        return name_of(self.path)

    @property
    def period(self) -> float:
        """The mean, since a coarse clock repeats times, but not counting dropouts."""
        gaps = np.delete(np.diff(self.t), self.starts[1:] - 1)
        if not (gaps > 0).any():
            return 1.0
        return float(gaps[np.abs(gaps) <= 1.5 * np.quantile(gaps[gaps > 0], 0.9)].clip(0).mean())

    @property
    def rate(self) -> float:
        """Steps a second, as the round number that a person would give."""
        exact = 1 / self.period
        rounded = (float(f"{exact:.{digits}g}") for digits in (1, 2, 3))
        return next(rate for rate in rounded if abs(rate - exact) < 0.02 * exact)

    @property
    def unseen(self) -> list[str]:
        """The names of the signals that are missing at every step."""
        columns = zip(self.schema.names, (*self.y.T, *self.u.T), strict=True)
        return [name for name, values in columns if np.isnan(values).all()]

    def split(self, per_step: NDArray[Any]) -> list[NDArray[Any]]:
        """One array for each experience."""
        return np.split(per_step, self.starts[1:])
