"""Which new state is which old concept, so that ids last."""

import itertools
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Ints
from hmmann_ros.hmm.chain import run_ages, run_lengths

_OPENING = 1 / 3
"""The share of a run that may be a transient: the way there from the run before."""
_SOME, _MOSTLY = 0.25, 0.85


class Past(NamedTuple):
    """What an induction needs to know of the model that it improves."""

    concept: Ints
    """T: each step's concept in that model, or 0."""
    next_id: int = 1
    settled: int = 0
    """How many of the first steps have kept their concepts for too long to be divided anew."""


def overlap(path: Ints, known: Ints) -> Ints:
    """ids x states: how many steps each concept in `known` shares with each state on `path`."""
    states = path.max() + 1
    counts = np.bincount(known * states + path, minlength=(known.max() + 1) * states)
    return counts.reshape(-1, states)


def count_wronged(path: Ints, known: Ints) -> int:
    """How many known concepts share their state with another, or are swamped there by new steps."""
    shared = overlap(path, known)
    sizes, concepts = shared.sum(axis=0), shared[1:][shared[1:].any(axis=1)]
    heirs = concepts.argmax(axis=1)
    swamped = np.count_nonzero(sizes[heirs] > 2 * concepts.sum(axis=1))
    return len(heirs) - len(set(heirs)) + int(swamped)


def reunited(path: Ints, known: Ints, first: Bools, settled: Bools) -> Ints:
    """Give known concepts back the states that split off from them, but are no new behaviour."""
    shared, path = overlap(path, known), path.copy()
    heirs = shared.argmax(axis=1)
    opening = run_ages(known, first) < _OPENING * run_lengths(known, first)
    for state, parent in enumerate(shared.argmax(axis=0)):
        if parent == 0 or state in heirs[1:][shared[1:].any(axis=1)]:
            continue
        own = path == state
        nothing_new = settled[own].mean() > _SOME and np.mean(known[own] == 0) < _SOME
        transient = _visits(own) > 1 and opening[own].mean() > _MOSTLY
        if nothing_new or transient or _drifted(own, path == heirs[parent]):
            path[own] = heirs[np.where(known[own] > 0, known[own], parent)]
    return path


def _visits(steps: Bools) -> int:
    return int(np.count_nonzero(np.diff(steps, prepend=False) & steps))


def _drifted(steps: Bools, others: Bools) -> bool:
    """Different behaviours take turns. One that gives way to the other for good has drifted."""
    both = steps[steps | others]
    start, end = np.quantile(np.flatnonzero(both), [0.05, 0.95]).astype(int)
    alone = bool(both[start : end + 1].mean() > 1 - _SOME)
    return alone and min(_visits(steps), _visits(others)) > 1


def inherit_ids(path: Ints, past: Past, states: int) -> list[int]:
    """An id for each of the states 1 to `states`.

    A concept goes to the state that took most of its steps. Other states get unused ids, in order
    of appearance.
    """
    shared = overlap(np.maximum(path, 0), past.concept)
    shared[0] = shared[:, 0] = 0
    ids: dict[int, int] = {}
    for concept in np.argsort(-shared.max(axis=1), kind="stable").tolist():
        if shared[concept].any():
            ids.setdefault(int(shared[concept].argmax()), concept)
    fresh = itertools.count(past.next_id)
    return [ids.get(state) or next(fresh) for state in range(1, states + 1)]
