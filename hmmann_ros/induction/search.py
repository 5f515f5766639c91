"""Find the concepts through each lens, and keep the lens that the data bears out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Ints
from hmmann_ros.induction.correlation import correlation_time
from hmmann_ros.induction.evidence import Evidence, compact
from hmmann_ros.induction.grow import grow
from hmmann_ros.induction.laws import credibility, laws, without_idle_inputs
from hmmann_ros.induction.reduce import reduce
from hmmann_ros.induction.sample import distinct_signals
from hmmann_ros.induction.texture import discount_drift, texture
from hmmann_ros.model.steps import Steps

MOST_CONCEPTS = 64
_ROOM = 12
"""States that growth may add before it is seen whether more are needed."""
_RESTARTS = 3
_ROWS = 1500
"""A stride that leaves this many steps is the coarsest that is tried."""
_RESOLVED = 20
"""Runs shorter than this many strides call for a finer one."""


class Division(NamedTuple):
    evidence: Evidence
    path: Ints
    value: float
    """The path's evidence, less the price of its concepts."""

    @property
    def gain(self) -> float:
        """Nats a step, over a single state."""
        evidence, path, _ = self
        gain = evidence.score(path) - evidence.score(np.zeros_like(path))
        return gain / len(path) / evidence.stride

    def is_partial(self, standard: Steps) -> bool:
        """Whether whole stretches of the data were left out of the sample."""
        return len(self.path) * self.evidence.stride < 0.9 * np.count_nonzero(standard.seen)

    @property
    def mean_run(self) -> float:
        return len(self.path) / (1 + np.count_nonzero(np.diff(self.path)))


@dataclass(frozen=True)
class Search:
    standard: Steps
    known: Ints
    """T: each step's concept in the model that is being improved, or 0."""
    detail: float
    random: np.random.Generator

    def run(self) -> Division:
        signals = distinct_signals(self.standard)
        found = self._by_texture(signals)
        if evidence := laws(self.standard, signals, self.known):
            found = self._by_laws(evidence, rival=found)
        return found._replace(path=_by_appearance(found.path))

    def _by_texture(self, signals: Ints) -> Division:
        stride = _coarsest_stride(self.standard, signals)
        while True:
            found = self._divide(
                texture(self.standard, signals, stride, self.known), discount_drift
            )
            if stride == 1 or (found.path.any() and found.mean_run >= _RESOLVED):
                return found
            stride = max(stride // 4, 1)

    def _by_laws(self, evidence: Evidence, rival: Division) -> Division:
        """Sharp laws have many local optima, so search again while they show promise."""
        best = self._divide(evidence, promising=lambda path: credibility(evidence, path) > 0)
        for _ in range(_RESTARTS):
            if best.gain <= 2 * rival.gain or not best.path.any():
                break
            again = self._divide(evidence, promising=lambda _: False, room=best.path.max() + 4)
            agreed = abs(again.value - best.value) < 3
            best = max(best, again, key=lambda division: division.value)
            if agreed:
                break
        if credibility(evidence, best.path) * best.gain <= max(rival.gain, 0):
            return rival
        return best._replace(evidence=without_idle_inputs(evidence, best.path))

    def _divide(
        self,
        evidence: Evidence,
        reweigh: Callable[[Evidence, Ints], Evidence] = lambda evidence, _: evidence,
        promising: Callable[[Ints], bool] = lambda _: True,
        room: int = _ROOM,
    ) -> Division:
        """Grow, then reduce. If nearly all states stay, and show promise, grow further."""
        known = self.known[evidence.rows]
        fine = evidence.refine(compact(known), 2)
        most = fine.max() + room
        while True:
            fine = grow(evidence, fine, min(most, MOST_CONCEPTS), self.random)
            weighed = reweigh(evidence, fine)
            path, value = reduce(weighed, weighed.refine(fine, 3), known, self.detail)
            if path.max() + 2 < most or most >= MOST_CONCEPTS or not promising(path):
                return Division(weighed, path, value)
            most *= 2


def _by_appearance(path: Ints) -> Ints:
    numbers: Ints = np.argsort(np.argsort(np.unique(path, return_index=True)[1]))
    return numbers[path]


def _coarsest_stride(standard: Steps, signals: Ints) -> int:
    """No coarser than leaves _ROWS steps, or than resolves the time over which signals vary."""
    seen = np.flatnonzero(standard.seen)
    stride = max(round(len(seen) / _ROWS), 1)
    while stride > 1:
        values = np.nan_to_num(standard.values[seen[::stride][: 4 * _ROWS]][:, signals])
        traits = np.hstack([values[1:], np.abs(np.diff(values, axis=0))])
        if np.quantile(correlation_time(traits), 0.75) >= _RESOLVED:
            break
        stride = stride * 2 // 3
    return stride
