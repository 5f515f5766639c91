"""How well a segmenter's steps match what the simulated robot really did."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.sim.behaviours import Behaviour
from hmmann_ros.sim.runs import Run
from hmmann_ros.sim.world import RATE


@dataclass(frozen=True)
class Scorecard:
    meaning: dict[int, Behaviour]
    """The behaviour that each concept most often meets. Concept 0 always means nothing seen."""
    right: float
    """The share of steps whose concept means their true behaviour."""
    found: dict[Behaviour, float]
    """The same among each behaviour's steps."""
    error: float
    no_change_error: float
    constant_velocity_error: float
    """Root mean square distances, in pixels, between the next point and its prediction."""

    @property
    def concepts(self) -> int:
        return len(self.meaning.keys() - {0})


def score(run: Run, times: Floats, concept: Ints, prediction: Floats) -> Scorecard:
    """Score the last third of `run`, given a segmenter's steps, which were made at `times`."""
    rows = np.rint((times - run.t[0]) * RATE).astype(np.int64)
    scored = (rows >= len(run.t) * 2 // 3) & (rows < len(run.t) - 1)
    rows, concept, prediction = rows[scored], concept[scored], prediction[scored]

    truth = run.behaviour[rows]
    meaning = meanings(concept, truth)
    right = np.array([meaning[each] for each in concept.tolist()]) == truth
    found = {Behaviour(each): float(right[truth == each].mean()) for each in np.unique(truth)}

    before, now, after = run.y[rows - 1], run.y[rows], run.y[rows + 1]
    seen = np.isfinite(before + now + after).all(axis=1)

    def error(guess: Floats) -> float:
        return float(np.sqrt(np.square(guess - after)[seen].sum(axis=1).mean()))

    # Declining to predict counts as predicting no change.
    prediction = np.where(np.isnan(prediction), now, prediction)
    errors = error(prediction), error(now), error(2 * now - before)
    return Scorecard(meaning, float(right.mean()), found, *errors)


def meanings(concept: Ints, truth: Ints) -> dict[int, Behaviour]:
    meaning = {0: Behaviour.NOTHING_SEEN}
    for (each, behaviour), _ in Counter(zip(concept.tolist(), truth, strict=True)).most_common():
        meaning.setdefault(each, Behaviour(behaviour))
    return meaning
