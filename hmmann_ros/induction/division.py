"""Divide a sample of steps among concepts, through one lens: grow, then reduce."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Ints
from hmmann_ros.hmm.chain import Chain, count_transitions, normalised, run_lengths, runs
from hmmann_ros.hmm.filter import forward
from hmmann_ros.induction.credibility import CREDIBLE, credibility
from hmmann_ros.induction.evidence import Evidence, compact, mean_runs
from hmmann_ros.induction.grow import grow
from hmmann_ros.induction.lineage import reunited
from hmmann_ros.induction.reduce import reduce

MOST_CONCEPTS = 64
_MORE_DETAIL = (1.25, 1.6, 2.0)
_LASTING, _BRIEF = 1 / 3, 1 / 6
"""A run's length, as a share: of the run that holds it, and of the usual run."""
_JUMP_STEPS = 7
"""A jump disturbs the predictions that have it among their lags: fewer than this many."""


class Division(NamedTuple):
    evidence: Evidence
    path: Ints
    value: float
    """The path's evidence, less the price of its concepts."""

    @property
    def gain(self) -> float:
        """Nats for each sampled step, over a single state."""
        return _gain(self.evidence, self.path) / len(self.path)

    def loss_under(self, labels: Ints) -> float:
        """The gain that other labels for all steps would lose, away from their exact switches."""
        other = np.maximum(labels[self.evidence.rows], 0)
        steady = (other == np.roll(other, 1)) & (other == np.roll(other, -1))
        if not steady.any():
            return self.gain
        part = self.evidence.subset(steady)
        own = _gain(part, self.path[steady])
        return max(own - max(_gain(part, other[steady]), 0), 0) / len(part.rows)

    def within(self, labels: Ints) -> "Division":
        """Other labels for all steps, divided further where this division's runs last.

        A run that is a small part of theirs is a transient, or one phase of a cycle.
        """
        other, lasting = np.maximum(labels[self.evidence.rows], 0), self.path.copy()
        for start, end in zip(*runs(other, self.evidence.first), strict=True):
            own = lasting[start:end]
            passing = run_lengths(own, self.evidence.first[start:end]) < _LASTING * len(own)
            own[passing] = np.bincount(own).argmax()
        return self._replace(path=compact(other * (lasting.max() + 1) + lasting))

    @property
    def jumps(self) -> Bools:
        """The steps of states that only collect discontinuities."""
        return _brief(self.path) & (mean_runs(self.path)[self.path] < _JUMP_STEPS)

    @property
    def mean_run(self) -> float:
        return len(self.path) / (1 + np.count_nonzero(np.diff(self.path)))


@dataclass(frozen=True)
class Divider:
    detail: float
    random: np.random.Generator
    settled: int = 0
    """See `Past`."""

    def divide(
        self,
        evidence: Evidence,
        start: Ints,
        room: int,
        promising: Callable[[Division], bool] = lambda _: True,
        reweigh: Callable[[Evidence, Ints], Evidence] = lambda evidence, _: evidence,
    ) -> Division:
        """Grow to `room` states past `start`, then reduce. If nearly all stay, grow further."""
        fine = evidence.refine(start, 2)
        most, settled = fine.max() + room, evidence.rows < self.settled
        while True:
            fine = grow(evidence, fine, min(most, MOST_CONCEPTS), self.random)
            weighed = reweigh(evidence, fine)
            path, value = self._reduce(weighed, weighed.refine(fine, 3))
            path = compact(reunited(path, evidence.known, evidence.first, settled))
            found = Division(weighed, by_appearance(path), value)
            if path.max() + 2 < most or most >= MOST_CONCEPTS or not promising(found):
                break
            most *= 2
        by_chance = evidence.allows(path, 0 * path) and not _persists(weighed, path)
        return found._replace(path=0 * path) if by_chance else found

    def _reduce(self, evidence: Evidence, fine: Ints) -> tuple[Ints, float]:
        """The price guards against a poor model. It yields to states that leave only noise."""
        usual = reduce(evidence, fine, self.detail)
        if credibility(evidence, usual[0]) > CREDIBLE or credibility(evidence, fine) <= CREDIBLE:
            return usual
        finer = (reduce(evidence, fine, self.detail * more) for more in _MORE_DETAIL)
        credible = next((f for f in finer if credibility(evidence, f[0]) > CREDIBLE), usual)
        return usual if _brief(credible[0]).any() else credible  # Those would be transients.


def _brief(path: Ints) -> Bools:
    """The steps of states whose runs are far shorter than most steps' are."""
    lengths = mean_runs(path)[path]
    return np.asarray(lengths < _BRIEF * np.median(lengths))


def _gain(evidence: Evidence, path: Ints) -> float:
    return evidence.score(compact(path)) - evidence.score(0 * path)


def _persists(evidence: Evidence, path: Ints) -> bool:
    """Whether the states explain more as a chain than drawn afresh at every step.

    If not, they only piece together the shape of noise that is skewed or coarse.
    """
    states = path.max() + 1
    # Neighbouring steps share features, which would pass for persistence.
    table, path, first = evidence.table(path)[::2], path[::2], evidence.first[::2]
    shares = normalised(np.ones(states) + np.bincount(path, minlength=states))
    chained = normalised(count_transitions(path, first, states) + 1 / states)
    fits = [
        forward(Chain(shares, transitions), table, first).log_densities.sum()
        for transitions in (chained, np.tile(shares, (states, 1)))
    ]
    return bool(fits[0] - fits[1] > np.log(len(path)))


def by_appearance(path: Ints) -> Ints:
    numbers: Ints = np.argsort(np.argsort(np.unique(path, return_index=True)[1]))
    return numbers[path]
