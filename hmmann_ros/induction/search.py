"""Find the concepts through each lens, and keep the lens that the data bears out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from hmmann_ros.arrays import Ints
from hmmann_ros.induction.correlation import correlation_time
from hmmann_ros.induction.credibility import CREDIBLE, credibility
from hmmann_ros.induction.division import Divider, Division, by_appearance
from hmmann_ros.induction.evidence import Evidence
from hmmann_ros.induction.labelling import Labelled
from hmmann_ros.induction.laws import laws
from hmmann_ros.induction.reduce import reduce
from hmmann_ros.induction.sample import distinct_signals
from hmmann_ros.induction.texture import discount_drift, local_time, most_rows, texture
from hmmann_ros.model.steps import Steps

_ROOM = 12
"""States that growth may add before it is seen whether more are needed."""
_RESTARTS, _AGREEMENT = 3, 3.0
"""Restarts end early when two of them come within this many nats."""
_CONTENDER, _TIE = 0.2, 0.03
"""Shares of texture's gain: what laws need to contend at all, and what counts as a tie."""
_CLEARLY = 3
"""Texture's evidence is discounted, so a nat of it outweighs this many of the laws'."""
_PLAIN = 3.0
"""Nats a step. Plain or slow textures are near the truth, so laws must be credible from there."""
_SHORT = 1000
"""Fewer steps have more local optima and cost little, so they are searched twice."""
_OVERSAMPLED = 3
"""The correlation time of signals that thinning takes nothing from..."""
_ROWS = 1500
"""...and how many steps they are thinned to."""
_RESOLVED = 20
"""Runs shorter than this many strides call for a finer one, unless the stride is 2 already."""


@dataclass(frozen=True)
class Search:
    standard: Steps
    divider: Divider
    label: Callable[[Division], Labelled]
    """Carries a division of a sample over to all steps."""

    def run(self, known: Ints) -> Labelled:
        """`known` is each step's concept in the model that is being improved, or 0."""
        signals = distinct_signals(self.standard)
        textured = self._by_texture(signals, known)
        by_texture = self.label(textured)
        evidence = laws(self.standard, signals, known, strata=np.maximum(by_texture.path, 0))
        if not evidence:
            return by_texture
        hint = np.maximum(by_texture.path[evidence.rows], 0)
        plain = textured.gain > _PLAIN or textured.evidence.stride > 2
        if plain and not credibility(evidence, evidence.refine(hint, 3)):
            return by_texture
        lawful = self._by_laws(evidence, hint, rival=textured.gain)
        if _merit(lawful) <= _CONTENDER * max(textured.gain, 0):
            return by_texture
        return self._reconcile(textured, by_texture, lawful)

    def _reconcile(self, textured: Division, by_texture: Labelled, lawful: Division) -> Labelled:
        """Texture knows more of what is familiar, so laws must see something that it cannot."""
        by_laws, trust = self.label(lawful), credibility(lawful.evidence, lawful.path)
        joined, tie = textured.within(by_laws.path), _TIE * textured.gain
        missed_by_laws = joined.loss_under(by_laws.path)
        if missed_by_laws < tie and trust > CREDIBLE:  # Then texture's other states are transients.
            path, value = reduce(textured.evidence, joined.path, self.divider.detail)
            if textured.evidence.allows(textured.path, path):
                by_texture = self.label(Division(textured.evidence, by_appearance(path), value))
        missed_by_texture = trust * lawful.loss_under(by_texture.path)
        return by_laws if missed_by_texture > _CLEARLY * missed_by_laws + tie else by_texture

    def _by_texture(self, signals: Ints, known: Ints) -> Division:
        divide = partial(self.divider.divide, reweigh=discount_drift)
        stride = _coarsest_stride(self.standard, signals)
        while True:
            evidence = texture(self.standard, signals, stride, known)
            found = divide(evidence, evidence.known, _ROOM)
            if len(found.path) < _SHORT:
                found = divide(evidence, found.path, _ROOM // 2)
            resolved = stride <= 2 or found.mean_run >= _RESOLVED
            if stride == 1 or (found.path.any() and resolved):
                return found
            stride = max(stride // 4, 1)

    def _by_laws(self, evidence: Evidence, hint: Ints, rival: float) -> Division:
        """Jumps follow no law, and would outweigh the steps that do. So they are left out."""
        for _ in range(_RESTARTS):
            found = self._best_laws(evidence, hint, rival)
            if (kept := ~found.jumps).all():
                break
            evidence, hint = evidence.subset(kept), hint[kept]
        return found

    def _best_laws(self, evidence: Evidence, hint: Ints, rival: float) -> Division:
        """Sharp laws have many local optima, so search again if they leave the rival behind."""
        divide = partial(self.divider.divide, evidence)
        best = divide(hint, _ROOM // 2, promising=lambda found: _merit(found) > rival / 2)
        # A poor optimum leaves more than noise, so it is given a little credit all the same.
        hopeful = best.path.any() and max(_merit(best), best.gain / 4) > 1.2 * rival
        for _ in range(_RESTARTS if hopeful and not best.jumps.any() else 0):
            again = divide(evidence.known, best.path.max() + 4, promising=lambda _: False)
            agreed = abs(again.value - best.value) < _AGREEMENT
            best = max(best, again, key=lambda division: division.value)
            if agreed:
                break
        return best


def _merit(lawful: Division) -> float:
    return credibility(lawful.evidence, lawful.path) * lawful.gain


def _coarsest_stride(standard: Steps, signals: Ints) -> int:
    """One that makes the sample small enough, if it resolves the time over which signals vary."""
    seen = np.flatnonzero(standard.seen)
    sample = np.nan_to_num(standard.values[seen[: 4 * _ROWS]][:, signals])
    oversampled = np.median(local_time(sample)) > _OVERSAMPLED
    stride = max(round(len(seen) / (_ROWS if oversampled else most_rows(signals))), 1)
    while stride > 1:
        values = np.nan_to_num(standard.values[seen[::stride][: 4 * _ROWS]][:, signals])
        traits = np.hstack([values[1:], np.abs(np.diff(values, axis=0))])
        if np.quantile(correlation_time(traits), 0.75) >= _RESOLVED:
            break
        stride = stride * 2 // 3
    return stride
