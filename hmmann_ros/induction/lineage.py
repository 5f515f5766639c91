"""Which new state is which old concept, so that ids last."""

import itertools

import numpy as np

from hmmann_ros.arrays import Ints


def inherit_ids(path: Ints, known: Ints, states: int, next_id: int) -> list[int]:
    """An id for each of the states 1 to `states`, given each step's present concept in `known`.

    A concept goes to the state that took most of its steps. Other states get unused ids, in order
    of appearance.
    """
    both = (path > 0) & (known > 0)
    pairs, counts = np.unique(np.column_stack([path, known])[both], axis=0, return_counts=True)
    ids: dict[int, int] = {}
    for state, concept in pairs[np.argsort(-counts, kind="stable")].tolist():
        if state not in ids and concept not in ids.values():
            ids[state] = concept
    fresh = itertools.count(next_id)
    return [ids.get(state) or next(fresh) for state in range(1, states + 1)]
