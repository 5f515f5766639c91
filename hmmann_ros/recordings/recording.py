"""A bag or a table, sampled into steps."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmann_ros.arrays import Floats, Ints, Names
from hmmann_ros.model.results import LEARNING, NOTHING_SEEN_LABEL, UNFAMILIAR
from hmmann_ros.model.schema import Schema
from hmmann_ros.recordings.files import name_of

_NO_NAME = {"nan", "#n/a", LEARNING, NOTHING_SEEN_LABEL, UNFAMILIAR}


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
    marks: Names | None = None
    """The user's name for each step, or "" for none, if marks were asked for."""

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
    def ends(self) -> Floats:
        """When each step is over: at the next, or one period after an experience's last."""
        ends, last = np.roll(self.t, -1), self.starts - 1
        ends[last] = self.t[last] + self.period
        return ends

    @property
    def distinct_episodes(self) -> tuple[str, ...]:
        """`episodes`, or else the experiences' numbers if only those tell one time from another."""
        starts_over = (self.t[self.starts[1:]] < self.t[self.starts[1:] - 1]).any()
        return self.episodes or tuple(map(str, range(len(self.starts) if starts_over else 0)))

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

    def episodes_at(self, steps: Ints) -> Names:
        """The entry of `distinct_episodes` for each step, or "" if there are none."""
        names = np.array(self.distinct_episodes or [""] * len(self.starts), object)
        return names[np.searchsorted(self.starts, steps, "right") - 1]

    def split(self, per_step: NDArray[Any]) -> list[NDArray[Any]]:
        """One array for each experience."""
        return np.split(per_step, self.starts[1:])


def as_names(values: Iterable[Any]) -> Names:
    """Cells or fields as marks. 3.0 is "3", and what the product says of concept 0 is no name."""
    return np.array([_name("" if value is None else str(value)) for value in values], object)


@lru_cache(maxsize=1024)
def _name(text: str) -> str:
    text = re.sub(r"^'(?=[-=+@])", "", text.strip())  # The writer's guard against formulas.
    return "" if text.lower() in _NO_NAME else re.sub(r"^(-?\d+)[.,]0+$", r"\1", text)
