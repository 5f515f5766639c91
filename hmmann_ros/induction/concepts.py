"""Which steps belong together: the part of a fit that needs no labels, and gives them."""

from typing import NamedTuple, TypeGuard

import numpy as np

from hmmann_ros import constants
from hmmann_ros.arrays import Bools, Ints
from hmmann_ros.hmm.chain import run_lengths, typical_run
from hmmann_ros.induction.autoregression import alike_merged, sharpened
from hmmann_ros.induction.consensus import consensus, most_parts
from hmmann_ros.induction.filters import kinship
from hmmann_ros.induction.functions import switching_functions
from hmmann_ros.induction.kmeans import renumbered
from hmmann_ros.induction.levels import held_levels
from hmmann_ros.induction.plateaus import plateaus
from hmmann_ros.induction.sampling import in_stretches
from hmmann_ros.model.features import FilterBank
from hmmann_ros.model.steps import Steps


class Finder(NamedTuple):
    """Labels count from 0, and -1 is none."""

    standard: Steps
    signals: Ints
    """Those that may tell concepts apart."""
    bank: FilterBank
    timescale: float
    """In steps, or 0 if it is to come from the data."""
    detail: float
    random: np.random.Generator

    def find(self, present: Bools) -> Ints:
        """T: the concepts of the steps that are `present`, or of a sample of them."""
        if not len(self.signals):
            return np.where(present, 0, -1)
        values = np.where(present[:, None], self.standard.values[:, self.signals], np.nan)
        predicted = int(np.count_nonzero(self.signals < self.standard.predicted))
        telling = Steps(values, predicted, self.standard.first)
        # Runs too short for windows can be found only where a simple model explains every step.
        labels = switching_functions(telling, self.random)
        labels = plateaus(telling, self.detail) if labels is None else labels
        if not self._suits(labels):
            labels = self._by_windows(telling, present)
        return self.split_by_level(_without_glitches(labels, telling.first))

    def _by_windows(self, telling: Steps, present: Bools) -> Ints:
        partners = kinship(self.standard, self.signals).argmax(axis=1)
        for division in consensus(self.bank, self.standard, present, self.timescale, self.detail):
            parts = alike_merged(telling, partners, division.labels(np.arange(len(present))))
            if parts.max() > 0 or not division.parts.any():
                break
        if parts.max() > 0 and (blur := division.windows.length // 2):
            parts = renumbered(sharpened(telling, partners, parts, blur))

        # Levels cut across all parts, so that one level is not found again in each.
        groups = self.split_by_level(np.where(present, 0, -1), self.hold(None))
        if parts.max() > 0 and groups.max() > 0 and _is_cyclic(groups):
            groups = self.split_by_level(np.where(present, 0, -1), self.hold(parts))
        if groups.max() + 1 >= most_parts(self.detail):  # No room is left to divide them.
            return groups
        labels = np.full_like(groups, -1)
        for group in range(groups.max() + 1):
            inside = groups == group
            cells = _without_slivers(np.where(inside, parts, -1), parts)
            cells = alike_merged(telling, partners, cells) if groups.max() else cells
            cells = cells if cells.max() > 0 else inside - 1
            labels[cells >= 0] = labels.max() + 1 + cells[cells >= 0]
        # A level changes some steps after its cause.
        reach = constants.LEAST_HOLD // 2
        return renumbered(sharpened(telling, partners, labels, reach)) if groups.max() else labels

    def _suits(self, labels: Ints | None) -> TypeGuard[Ints]:
        """Whether there are labels, and they are no mere phases of a cycle or of the timescale."""
        if labels is None or _is_cyclic(labels):
            return False
        return typical_run(labels, self.standard.first) >= self.timescale / constants.PHASES

    def hold(self, labels: Ints | None) -> float:
        """How many steps something must last to be a behaviour among these, and not a phase."""
        run = self.timescale or (0 if labels is None else typical_run(labels, self.standard.first))
        return max(constants.LEAST_HOLD, run / constants.PHASES)

    def split_by_level(self, labels: Ints, hold: float = 0) -> Ints:
        """With each concept cut where a signal holds clearly different levels within it."""
        hold, split = hold or self.hold(labels), np.full_like(labels, -1)
        # Among many signals some gap can always be found, so levels add a bounded number.
        most = max(most_parts(self.detail), 4 * (labels.max() + 1) // 3)
        most = min(most, constants.MOST_CONCEPTS)
        for concept in range(labels.max() + 1):
            own = self.standard.at(rows := np.flatnonzero(labels == concept))
            own = own._replace(values=own.values[:, self.signals])
            room = most - split.max() - 1 - (labels.max() - concept)
            split[rows] = split.max() + 1 + held_levels(own, int(hold), self.detail, room)
        return split


def _without_glitches(labels: Ints, first: Bools) -> Ints:
    """A run that is far shorter than a phase of its concept's usual one goes to the run before."""
    lengths = run_lengths(labels, first)
    usual = np.array([np.median(lengths[labels == k]) for k in range(labels.max() + 1)])
    brief = lengths < usual[labels] / constants.PHASES**2
    kept = first | ~brief | (labels < 0)
    return renumbered(labels[np.maximum.accumulate(np.arange(len(labels)) * kept)])


def _without_slivers(cells: Ints, parts: Ints) -> Ints:
    sizes = np.bincount(cells + 1, minlength=parts.max() + 2)[1:]
    kept = sizes >= constants.SLIVER * np.minimum(sizes.sum(), np.bincount(parts + 1)[1:])
    return renumbered(np.where(kept[cells], cells, -1))


def _is_cyclic(labels: Ints) -> bool:
    """Whether the labels' autocorrelation comes back, beyond chance, after falling to 0."""
    labels = in_stretches(labels[labels >= 0], 20_000, 1)
    members = np.eye(labels.max() + 1)[labels]
    spectrum = np.fft.rfft(members - members.mean(axis=0), 2 * len(labels), axis=0)
    covariances = np.fft.irfft(np.sum(np.abs(spectrum) ** 2, axis=1))[: len(labels) // 2]
    peak = covariances[(covariances < 0).argmax() :].max() / covariances[0]
    return bool(peak * np.count_nonzero(np.diff(labels)) ** 0.5 > constants.PERIODIC)
