"""Find the concepts through each lens, and keep the lens that the data bears out."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Ints
from hmmann_ros.induction.correlation import correlation_time
from hmmann_ros.induction.evidence import Evidence, compact
from hmmann_ros.induction.grow import grow
from hmmann_ros.induction.laws import laws, leaves_noise
from hmmann_ros.induction.reduce import reduce
from hmmann_ros.induction.sample import distinct_signals
from hmmann_ros.induction.texture import discount_drift, texture
from hmmann_ros.model.steps import Steps

MOST_CONCEPTS = 64
_ROOM = 12
"""States that growth may add before it is seen whether more are needed."""
_ROWS = 1500
"""A stride that leaves this many steps is the coarsest that is tried."""
_RESOLVED = 20
"""Runs shorter than this many strides call for a finer one."""


class Division(NamedTuple):
    evidence: Evidence
    path: Ints

    @property
    def gain(self) -> float:
        """Nats a step, over a single state."""
        evidence, path = self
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

    def run(self, focus: Bools) -> Division:
        """`focus` marks steps that a sample of long data should not miss."""
        signals = distinct_signals(self.standard)
        signals = signals if len(signals) else np.zeros(1, dtype=np.int64)
        stride = _coarsest_stride(self.standard, signals)
        while True:
            found = self._divide(texture(self.standard, signals, stride, focus), drifts=True)
            if stride == 1 or (found.path.any() and found.mean_run >= _RESOLVED):
                break
            stride = max(stride // 4, 1)
        if evidence := laws(self.standard, signals, focus):
            lawful = self._divide(evidence, drifts=False)
            if lawful.gain > found.gain and leaves_noise(*lawful):
                found = lawful
        return found._replace(path=_by_appearance(found.path))

    def _divide(self, evidence: Evidence, drifts: bool) -> Division:
        known = self.known[evidence.rows]
        fine = evidence.refine(compact(known), 2)
        most = fine.max() + _ROOM
        while True:
            fine = grow(evidence, fine, min(most, MOST_CONCEPTS), self.random)
            weighed = discount_drift(evidence, fine) if drifts else evidence
            path = reduce(weighed, weighed.refine(fine, 3), known, self.detail)
            hopeless = not drifts and not leaves_noise(weighed, path)
            if path.max() + 2 < most or most >= MOST_CONCEPTS or hopeless:
                return Division(weighed, path)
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
