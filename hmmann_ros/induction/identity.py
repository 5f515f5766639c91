"""Which new concept is which old one, so that ids last."""

from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Ints


class Past(NamedTuple):
    """What an induction needs to know of the model that it improves."""

    concept: Ints
    """T: each step's id in that model, or 0."""
    next_id: int = 1
    lasting: tuple[int, ...] = ()
    """The concepts that keep their steps. The others' are divided anew."""


def inherit_ids(labels: Ints, past: Past) -> list[int]:
    """An id for each label from 0 up: that of the steps it shares most, or a new one.

    Earlier steps count for more, so the part of a concept that came later gets the new id. New ids
    go in the order of first appearance.
    """
    both, count = (labels >= 0) & (past.concept > 0), labels.max() + 1
    shared = np.zeros((count, past.concept.max() + 1))
    np.add.at(
        shared, (labels[both], past.concept[both]), np.linspace(1, 0.01, len(labels))[both] ** 2
    )
    ids = [0] * count
    while shared.any():
        label, id_ = divmod(int(shared.argmax()), shared.shape[1])
        ids[label], shared[label], shared[:, id_] = id_, 0, 0
    fresh = sorted(
        (label for label in range(count) if not ids[label]),
        key=lambda label: (labels == label).argmax(),
    )
    for id_, label in enumerate(fresh, past.next_id):
        ids[label] = id_
    return ids
