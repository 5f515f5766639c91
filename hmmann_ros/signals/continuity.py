"""Angles that do not wrap and quaternions that do not flip, for topics and tables alike."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from hmmann_ros.arrays import Bools, Floats

_ANGLE = re.compile("yaw|roll|pitch|heading|theta|angle|bearing|azimuth|course|rpy|euler")
_RATE = re.compile("rate|vel|speed|acc|twist|gyro")
_COMPONENT = re.compile(r"(.*?)([wxyz]|[0-4]]?)")
_QUATERNION = re.compile(r"quat|orient|rotation|(\b|_)q[\W_]?$")
_ROUNDING = 1.002
"""A file may round pi up."""
_MOST_PASSED = 500


class Continuity:
    """Call it with the rows of one experience, all at once or a few at a time.

    A column is an angle, in radians or degrees, while its values lie within one turn and it is
    named like one or has run steadily across the wrap. A quaternion is columns that are named
    like one's components and have unit length.
    """

    def __init__(self, names: Sequence[str], paths: Sequence[str] = ()) -> None:
        """A signal's path, if it has one, says more than its name of what it is."""
        paths = [path.lower() for path in paths or names]
        words = (f"{name.lower()} {path}" for name, path in zip(names, paths, strict=True))
        self._is_angle = [bool(_ANGLE.search(each) and not _RATE.search(each)) for each in words]
        self._low, self._high = np.full((2, len(names)), np.nan)
        self._recent = np.full((3, len(names)), np.nan)
        self._added: dict[tuple[int, float], float] = defaultdict(float)
        self._quaternions = [(columns, np.zeros(len(columns))) for columns in _quaternions(paths)]
        self._passed: list[list[float]] = []
        self._latest = [math.nan] * len(names)
        self._harmless = -1.0
        """How far a row may be from the one before and need no change."""

    def follow(self, rows: list[list[float]]) -> list[list[float]]:
        """The same as a call, but cheap for the few rows of one step while nothing jumps."""
        moves = map(math.dist, rows, [self._latest, *rows])
        self._latest = rows[-1]
        self._passed += rows
        if len(self._passed) < _MOST_PASSED and all(map(self._harmless.__gt__, moves)):
            return rows
        passed, self._passed = self._passed, []
        followed: list[list[float]] = self(np.array(passed))[-len(rows) :].tolist()
        may_be_radians = not (self._high - self._low > math.tau * _ROUNDING).all()
        is_at_work = self._quaternions or any(self._added.values())
        self._harmless = -1.0 if is_at_work else math.pi if may_be_radians else 180.0
        return followed

    def __call__(self, rows: Floats) -> Floats:
        """`rows` is T x d with T > 0, and NaN is missing. It is left as it is."""
        known = np.concatenate((self._recent, rows))
        self._recent, rows = known[-3:].copy(), rows.copy()
        self._low = np.fmin(self._low, np.fmin.reduce(rows))
        self._high = np.fmax(self._high, np.fmax.reduce(rows))
        for column in (self._high - self._low > math.pi).nonzero()[0].tolist():
            if turn := _turn(self._low[column], self._high[column]):
                seen = ~np.isnan(known[:, column])
                rows[seen[3:], column] += self._unwrap(column, turn, known[seen, column], seen)
        for columns, latest in self._quaternions:
            _keep_sign(rows, columns, latest)
        return rows

    def _unwrap(self, column: int, turn: float, values: Floats, seen: Bools) -> Floats:
        """What to add to each new value."""
        self._recent[-min(len(values), 3) :, column] = values[-3:] if len(values) else np.nan
        jumps = np.diff(values, prepend=values[:1])
        wraps = np.round(jumps / turn)
        wraps[: seen[:3].sum()] = 0
        if not self._is_angle[column] and wraps.any():
            moves = jumps - turn * np.round(jumps / turn)
            steady = np.abs(np.diff(moves, prepend=0)) < np.abs(moves) / 2
            self._is_angle[column] = bool((steady[1:] & steady[:-1] & (wraps[1:] != 0)).any())
        added = self._added[column, turn] - turn * self._is_angle[column] * np.cumsum(wraps)
        if len(added):
            self._added[column, turn] = added[-1]
        return np.asarray(added[seen[:3].sum() :])


def _turn(low: float, high: float) -> float:
    """The full turn that values from `low` to `high` nearly fill, or 0."""
    for turn in (math.tau, 360.0):
        centred = max(-low, high) <= _ROUNDING * turn / 2
        if (centred or 0 <= low <= high <= _ROUNDING * turn) and high - low > 0.75 * turn:
            return turn
    return 0.0


def _quaternions(names: Sequence[str]) -> list[list[int]]:
    stems = defaultdict(list)
    for column, name in enumerate(names):
        if component := _COMPONENT.fullmatch(name):
            stems[component[1]].append(column)
    return [
        columns
        for stem, columns in stems.items()
        if 2 <= len(columns) <= 4 and (_QUATERNION.search(stem) or f"{stem}w" in names)
    ]


def _keep_sign(rows: Floats, columns: list[int], latest: Floats) -> None:
    """Turn each unit quaternion towards the one before it, and move `latest` on."""
    (unit,) = (np.abs(np.square(rows[:, columns]).sum(axis=1) - 1) < 0.05).nonzero()
    if len(unit):
        chain = np.vstack((latest, rows[np.ix_(unit, columns)]))
        signs = np.where((chain[1:] * chain[:-1]).sum(axis=1) < 0, -1.0, 1.0).cumprod()
        rows[np.ix_(unit, columns)] *= signs[:, None]
        latest[:] = rows[unit[-1], columns]
