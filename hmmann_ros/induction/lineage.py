"""Which new state is which old concept, so that ids last."""

import itertools
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Ints


class Past(NamedTuple):
    """What an induction needs to know of the model that it improves."""

    concept: Ints
    """T: each step's concept in that model, or 0."""
    next_id: int = 1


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
