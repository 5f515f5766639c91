"""What an earlier model and the user's marks say of the steps, so that ids and names last."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from hmmann_ros import constants
from hmmann_ros.arrays import Bools, Floats, Ints, Names


class Past(NamedTuple):
    concept: Ints
    """T: each step's id in the earlier model, or 0."""
    marks: Ints
    """T: the id that the user has given a step by naming it, or 0."""
    names: Mapping[int, str]
    lasting: tuple[int, ...] = ()
    """The concepts that keep their steps. The others' are divided anew."""
    next_id: int = 1

    @classmethod
    def blank(cls, steps: int) -> "Past":
        return cls(np.zeros(steps, dtype=np.int64), np.zeros(steps, dtype=np.int64), {})

    def marked(self, names: Names) -> "Past":
        """With the last steps marked by these names, or by "" for none.

        A name keeps its id. A new one takes that of a concept which it names, or else a new id.
        """
        marks, known, next_id = self.marks.copy(), dict(self.names), self.next_id
        concept, taken = self.concept[len(marks) - len(names) :], {0}
        for name in dict.fromkeys(names[names != ""]):
            shared = np.bincount(concept[names == name])
            id_ = int(shared.argmax())
            renames = 2 * shared[id_] > np.count_nonzero(concept == id_)
            if name in known.values():
                id_ = next(old for old in known if known[old] == name)
            elif id_ in taken or (id_ in known and (known[id_] in names or not renames)):
                id_, next_id = next_id, next_id + 1
            known[id_] = name
            taken.add(id_)
            marks[len(marks) - len(names) :][names == name] = id_
        return self._replace(marks=marks, names=known, next_id=next_id)


def claims(parts: Ints, marks: Ints) -> Bools:
    """parts x marked concepts: whether a mark speaks for a part. Both count from 0, -1 is none."""
    shared = overlap(parts, marks)
    sizes = np.bincount(parts + 1, minlength=len(shared) + 1)[1:, None]
    return np.asarray((shared > constants.CLAIM * shared.sum(axis=0)) | (2 * shared > sizes))


def inherit_ids(labels: Ints, past: Past, ids: list[int]) -> list[int]:
    """An id for each label past the first, which have `ids`: that of its steps, or a new one.

    Earlier steps count for more, so the part of a concept that came later gets the new id. New ids
    go in the order of first appearance.
    """
    shared = overlap(labels, past.concept, np.linspace(1, 0.01, len(labels)) ** 2)
    shared[: len(ids)] = shared[:, np.isin(np.arange(shared.shape[1]), [0, *ids])] = 0
    ids = ids + [0] * (len(shared) - len(ids))
    while shared.any():
        label, id_ = divmod(int(shared.argmax()), shared.shape[1])
        ids[label], shared[label], shared[:, id_] = id_, 0, 0
    fresh = [label for label, id_ in enumerate(ids) if not id_]
    for id_, label in enumerate(sorted(fresh, key=lambda k: (labels == k).argmax()), past.next_id):
        ids[label] = id_
    return ids


def overlap(rows: Ints, columns: Ints, weights: Floats | None = None) -> Floats:
    """How many steps each two labels share. -1 is no label."""
    shape = rows.max() + 2, columns.max() + 2
    counts = np.bincount((rows + 1) * shape[1] + columns + 1, weights, shape[0] * shape[1])
    return counts.reshape(shape)[1:, 1:].astype(float)
