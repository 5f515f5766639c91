"""New trajectories of a concept or a routine."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import cycle
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hmmann_ros.arrays import Floats
from hmmann_ros.errors import HmmannError
from hmmann_ros.hmm.chain import runs
from hmmann_ros.model.model import Model
from hmmann_ros.model.steps import gather
from hmmann_ros.structure.rollout import LEAD_IN, Leg, roll_out
from hmmann_ros.structure.routines import Routines

MOST_STEPS = 100_000
_GOOD_ENOUGH = 0.98
_LEAST_MOTION, _STALL = 0.7, 0.05
"""A draw with under this share of a real run's spread counts as agreeing this much less."""
# Networks that run free for long can drift, so later attempts are drawn towards a real run.
_PULLS = [0.0] * 8 + np.geomspace(0.005, 0.5, 24).tolist()
_PATTERNLESS_RUNS = 6


class Trajectory(NamedTuple):
    y: Floats
    given: Floats
    agreement: float
    """The share of its steps that the model labels as what was asked for."""


def generate(
    model: Model,
    concept: int | str | None = None,
    *,
    routine: int | str | None = None,
    given: ArrayLike | None = None,
    steps: int | None = None,
    seed: int | np.random.Generator | None = None,
) -> Trajectory:
    """Sample a concept or a routine, by id or name. Of several draws, the truest is returned.

    `given` has a row for each step, or one row for all; a real run supplies any column that is NaN.
    Without it or `steps`, the trajectory lasts as long as a real one did.
    """
    if (concept is None) == (routine is None):
        raise HmmannError("Ask for either a concept or a routine.")
    rng, routines, examples = np.random.default_rng(seed), Routines.of(model), _Examples(model)
    if concept is not None:
        wanted = _find(concept, {c.id: c.label for c in model.concepts}, "concept")
    else:
        wanted = _find(routine, {id_: routines.label(id_) for id_ in routines.ids}, "routine")
    supplied = _supplied(model, given)
    steps = len(supplied) if steps is None and len(supplied) > 1 else steps
    if steps is not None and not 1 <= steps <= MOST_STEPS:
        raise HmmannError(f"Cannot generate {steps} steps. Ask for 1 to {MOST_STEPS}.")

    def draw(pull: float) -> tuple[float, Trajectory]:
        pattern = routines.pattern(wanted) if concept is None else (wanted,)
        legs = list(examples.legs(pattern or examples.any_order(rng), supplied, steps, rng))
        y, u = np.hsplit(roll_out(model, legs, pull, rng), [len(model.schema.predict)])
        labels = model.segment(y, u).concept
        labels = routines.segment(labels) if concept is None else labels
        agreement = float(np.mean(labels == wanted))
        stalled = given is None and _stalls(y, legs, model.parameters.scaling.scale)
        return agreement - _STALL * stalled, Trajectory(y, u, agreement)

    merit, best = draw(0.0)
    for pull in _PULLS[:: 1 + len(best.y) // 5000]:
        if merit < _GOOD_ENOUGH:
            merit, best = max((merit, best), draw(pull), key=itemgetter(0))
    return best


def _stalls(y: Floats, legs: list[Leg], scale: Floats) -> bool:
    """Whether it moves much less than its examples. Staying put can pass for a slow motion."""
    real = np.vstack([leg.guide for leg in legs])[:, : y.shape[1]]
    spreads = (np.where(np.isnan(real), y, real).std(axis=0), y.std(axis=0))
    expected, moved = np.linalg.norm(spreads / scale[: y.shape[1]], axis=1)
    return bool(moved < _LEAST_MOTION * expected)


class _Examples:
    """The real runs of each concept, from the experience that is kept with the model."""

    def __init__(self, model: Model) -> None:
        self._width = len(model.schema.predict)
        self._states = {concept.id: concept.states for concept in model.concepts}
        kept = model.section("buffer")
        seen = ~np.isnan(kept["values"][:, : self._width]).all(axis=1)
        self._runs = [
            (int(kept["concept"][start]), kept["values"][start:end][seen[start:end]])
            for start, end in zip(*runs(kept["concept"], kept["first"]), strict=True)
            if kept["concept"][start] in self._states and seen[start:end].any()
        ]
        self._usual = model.parameters.scaling.centre[: self._width]

    def any_order(self, rng: np.random.Generator) -> tuple[int, ...]:
        """Some concepts that came together, shuffled at times in case they form a pattern."""
        start = rng.integers(max(len(self._runs) - _PATTERNLESS_RUNS, 0) + 1)
        order = [concept for concept, _ in self._runs[start : start + _PATTERNLESS_RUNS]]
        return tuple(order if rng.random() < 0.5 else rng.permutation(order).tolist())

    def legs(
        self,
        pattern: tuple[int, ...],
        supplied: Floats,
        steps: int | None,
        rng: np.random.Generator,
    ) -> Iterator[Leg]:
        """Once through the pattern, or round and round for `steps`."""
        concepts: Iterable[int] = cycle(pattern) if steps else pattern
        done = 0
        for concept in concepts:
            own = [values for id_, values in self._runs if id_ == concept]
            if not own:
                raise HmmannError(
                    f"The model keeps no example of concept {concept}. "
                    "Fit it to a recording that has one."
                )
            lengths = np.array([len(values) for values in own])
            example = own[rng.choice(len(own), p=lengths / lengths.sum())]
            length = steps if steps and len(pattern) == 1 else len(example)
            length = min(length, steps - done) if steps else length

            guide = np.pad(example, ((0, length + LEAD_IN), (0, 0)), "symmetric")[LEAD_IN:][:length]
            asked = supplied[np.minimum(done + np.arange(length), len(supplied) - 1)]
            np.copyto(guide[:, self._width :], asked, where=~np.isnan(asked))
            y = np.vstack(own)[:, : self._width]
            y = np.where(np.isnan(y).all(axis=0), self._usual, y)
            yield Leg(
                self._states[concept], example, guide, np.nanmin(y, axis=0), np.nanmax(y, axis=0)
            )
            done += length
            if done == steps:
                return


def _find(asked: int | str | None, labels: Mapping[int, str], kind: str) -> int:
    matches = [id_ for id_ in labels if str(id_) == str(asked)]
    matches += [id_ for id_, label in labels.items() if label == asked]
    if not matches:
        choices = "; ".join(f"{id_} ({label})" for id_, label in labels.items())
        raise HmmannError(f"There is no {kind} {asked!r}. Choose from {choices}.")
    return matches[0]


def _supplied(model: Model, given: ArrayLike | None) -> Floats:
    names = model.schema.given
    if given is None:
        return np.full((1, len(names)), np.nan)
    rows = gather(given).values
    rows = rows.T if np.ndim(given) == 1 and len(names) > 1 else rows
    if rows.shape[1] != len(names) or not len(rows):
        needed = ", ".join(names) or "none"
        raise HmmannError(f"given has the shape {rows.shape}. The model's given signals: {needed}.")
    return rows
