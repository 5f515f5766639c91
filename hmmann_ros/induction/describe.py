"""Say in a few words what sets each concept apart."""

from collections.abc import Iterator, Sequence

import numpy as np

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.hmm.chain import runs
from hmmann_ros.model.results import Concept
from hmmann_ros.model.schema import Schema
from hmmann_ros.model.steps import Steps

_NOTABLE = 0.4
_MOST_STEPS = 50_000


def describe(
    steps: Steps, path: Ints, ids: Sequence[int], groups: Ints, schema: Schema
) -> list[Concept]:
    """A concept for each of 1, 2, ... on `path`, with these ids and these groups of states."""
    starts, ends = runs(path, steps.first)
    rows = np.flatnonzero(path > 0)
    rows = rows[:: 1 + len(rows) // _MOST_STEPS]
    changes = np.where(steps.first[rows, None], np.nan, steps.values[rows] - steps.values[rows - 1])
    lengths = [(ends - starts)[path[starts] == k] for k in range(1, len(ids) + 1)]
    durations = [float(np.median(each)) if len(each) else 0.0 for each in lengths]
    traits = [
        _ranked(steps.values[rows], changes, path[rows] == k, duration, schema.names)
        for k, duration in enumerate(durations, 1)
    ]
    descriptions, total = _distinct(traits, ids), max(np.count_nonzero(path > 0), 1)
    return [
        Concept(
            id_,
            "",
            descriptions[k],
            float(lengths[k].sum() / total),
            durations[k],
            tuple(range(groups[k + 1], groups[k + 2])),
        )
        for k, id_ in enumerate(ids)
    ]


def _ranked(
    values: Floats, changes: Floats, inside: Bools, duration: float, names: Sequence[str]
) -> list[tuple[float, str]]:
    """The strongest trait of each signal, strongest first."""
    ranked = []
    for name, value, change in zip(names, values.T, changes.T, strict=True):
        present = ~np.isnan(change)
        value, change, own = value[present], change[present], inside[present]
        if own.any() and change.any():
            strength, word = max(_traits(value, change, own, duration))
            ranked.append((strength, f"{name} {word}"))
    return sorted(ranked, reverse=True)


def _traits(
    value: Floats, change: Floats, own: Bools, duration: float
) -> Iterator[tuple[float, str]]:
    spread, level = value.std() + 1e-300, value[own].mean()
    lean = (level - value.mean()) / spread
    yield abs(lean), "high" if lean > 0 else "low"
    if np.sqrt(np.mean(value[own] ** 2)) < 0.15 * spread:
        yield max(abs(lean), 0.9) + 0.01, "zero"

    # A trend must be both a fair distance over one run, and consistent from step to step.
    slope = np.median(change[own])
    consistency = abs(np.sign(change[own]).mean())
    trend = min(2 * abs(slope) * duration / spread, 1.5 * consistency)
    yield trend, "rising" if slope > 0 else "falling"

    unrest = np.log(np.abs(change[own]).mean() / np.abs(change).mean() + 1e-3)
    yield min(abs(unrest), 1.2 if unrest > 0 else 0.7), "varying" if unrest > 0 else "steady"


def _distinct(traits: list[list[tuple[float, str]]], ids: Sequence[int]) -> list[str]:
    """Up to two notable traits, or more where that is needed to tell concepts apart."""

    def words(ranked: list[tuple[float, str]], count: int) -> str:
        notable = [text for strength, text in ranked[:count] if strength >= _NOTABLE or count > 2]
        return ", ".join(notable) or "typical"

    wordings = [[words(ranked, count) for ranked in traits] for count in (2, 3)]
    return [
        next((w[k] for w in wordings if w.count(w[k]) == 1), f"{wordings[0][k]} ({id_})")
        for k, id_ in enumerate(ids)
    ]
