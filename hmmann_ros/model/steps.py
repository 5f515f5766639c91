"""Users' arrays, checked and laid end to end."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.errors import HmmannError
from hmmann_ros.hmm.chain import first_steps, run_ages, runs

Series: TypeAlias = ArrayLike | Sequence[ArrayLike]
"""T x d numbers, or a list of such arrays, one for each experience."""

ABSURD = 1e100
"""No sensor reads this. Like NaN and infinity, it is a missing value."""


class Steps(NamedTuple):
    values: Floats
    """T x (d + m): the predicted signals, then the given ones. NaN is missing."""
    predicted: int
    """d"""
    first: Bools
    """T: where each experience begins."""

    @property
    def seen(self) -> Bools:
        """T: where any predicted signal has a value."""
        return any_present(self.values[:, : self.predicted])

    @property
    def ages(self) -> Ints:
        """T: how many steps of its experience come before each."""
        return run_ages(np.zeros(len(self.first), dtype=np.int64), self.first)

    def absent(self, patience: int) -> Bools:
        """T: where nothing is seen for too long to bridge, or in a whole experience."""
        seen = self.seen
        starts, ends = runs(seen.astype(np.int64), self.first)
        whole = self.first[starts] & np.append(self.first, True)[ends]
        return np.asarray(np.repeat(whole | (ends - starts > patience), ends - starts) & ~seen)

    def at(self, rows: Ints) -> "Steps":
        """These steps, in rising order. An experience begins wherever some were left out."""
        first = self.first[rows] | (np.diff(rows, prepend=-2) > 1)
        return Steps(self.values[rows], self.predicted, first)


def any_present(rows: Floats) -> Bools:
    return np.asarray(~np.isnan(rows).all(axis=1))


def gather(y: Series, given: Series | None = None) -> Steps:
    predicted = _experiences(y, "y")
    lengths = [len(experience) for experience in predicted]
    values = np.concatenate(predicted)
    if given is not None:
        inputs = _experiences(given, "given")
        if (given_lengths := [len(experience) for experience in inputs]) != lengths:
            raise HmmannError(
                f"y has {lengths} steps and given has {given_lengths}. Pass one row of each a step."
            )
        values = np.hstack([values, np.concatenate(inputs)])
    values[~(np.abs(values) < ABSURD)] = np.nan
    return Steps(np.ascontiguousarray(values), predicted[0].shape[1], first_steps(lengths))


def _experiences(series: Series, name: str) -> list[Floats]:
    try:
        parts = list(series) if _holds_experiences(series) else [series]  # type: ignore[arg-type]
        arrays = [np.asarray(part, dtype=float) for part in parts]
    except (TypeError, ValueError) as error:
        raise HmmannError(f"{name} is not an array of numbers ({error}). Pass T x d.") from error
    arrays = [array[:, None] if array.ndim == 1 else array for array in arrays]
    if len({array.shape[1:] for array in arrays}) > 1 or arrays[0].ndim != 2:
        shapes = ", ".join(dict.fromkeys(str(array.shape) for array in arrays))
        raise HmmannError(f"{name} has the shape {shapes}. Pass T x d, with one d throughout.")
    return arrays


def _holds_experiences(series: Series) -> bool:
    """A list of arrays or of tables does. A list of numbers, or of rows of numbers, is one."""
    if not isinstance(series, list | tuple) or not series:
        return False
    return np.ndim(series[0]) > (0 if hasattr(series[0], "shape") else 1)
