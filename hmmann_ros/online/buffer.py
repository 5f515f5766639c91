"""The experience that induction learns from: bounded, and with examples of every concept."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.hmm.chain import runs
from hmmann_ros.induction.identity import Past
from hmmann_ros.model.model import Model
from hmmann_ros.model.scaling import Scaling
from hmmann_ros.model.steps import Steps

_SECTION = "buffer"
_CHUNKS = 120
_CHUNK_SECONDS, _CHUNK_STEPS = 5, (50, 500)
_LONG_RUN = 10
"""In chunks. More of one unbroken run teaches little."""


class Experience(NamedTuple):
    values: Floats
    first: Bools
    concept: Ints
    serial: Ints
    """Counts every step that was ever added."""
    marked: Bools
    """Where `concept` is the user's word."""

    def where(self, kept: Bools) -> "Experience":
        broken = self._replace(first=self.first | ~np.roll(kept, 1))
        return Experience(*(part[kept] for part in broken))  # type: ignore[arg-type]

    def past(self, model: Model | None, lasting: tuple[int, ...]) -> Past:
        names = {c.id: c.name for c in model.concepts if c.name} if model else {}
        marks = self.concept * self.marked
        return Past(self.concept, marks, names, lasting, model.next_id if model else 1)


class Buffer:
    """Steps leave a chunk at a time, from what there is most of."""

    def __init__(self, predicted: int, signals: int, rate: float) -> None:
        self._predicted = predicted
        self._chunk = int(np.clip(_CHUNK_SECONDS * rate, *_CHUNK_STEPS))
        none = np.zeros(0, dtype=np.int64)
        self._parts = [
            Experience(np.zeros((0, signals)), none.astype(bool), none, none, none.astype(bool))
        ]
        self._pending = self.added = 0

    @property
    def capacity(self) -> int:
        return _CHUNKS * self._chunk

    def add(self, values: Floats, first: Bools, concept: Ints, marked: Bools | None = None) -> None:
        marked = np.zeros_like(first) if marked is None else marked
        serial = self.added + np.arange(len(first))
        self._parts.append(Experience(values, first, concept, serial, marked))
        self.added += len(first)
        self._pending += len(first)
        if self._pending >= 4 * self._chunk:
            self.contents()

    def contents(self) -> Experience:
        whole = Experience(*map(np.concatenate, zip(*self._parts, strict=True)))
        if len(whole.first) >= self.capacity + self._chunk:
            whole = whole.where(self._keepers(whole))
        whole.first[:1] = True
        self._parts, self._pending = [whole], 0
        return whole

    def steps(self, experience: Experience) -> Steps:
        return Steps(experience.values, self._predicted, experience.first)

    def relabel(self, serial: Ints, concept: Ints) -> None:
        """Give these steps, as far as they are still here, these concepts."""
        whole = self.contents()
        whole.concept[np.isin(whole.serial, serial)] = concept[np.isin(serial, whole.serial)]

    def rescale(self, old: Scaling, new: Scaling) -> None:
        """Keep the steps as drifting sensors would read them now, so that a refit sees no drift."""
        gain = new.scale / old.scale
        offset = new.centre - old.centre * gain
        self._parts = [part._replace(values=part.values * gain + offset) for part in self._parts]

    def attach(self, model: Model) -> Model:
        return model.with_section(_SECTION, self.contents()._asdict())

    def restore(self, model: Model) -> None:
        saved: Mapping[str, Any] = model.section(_SECTION)
        if saved and len(saved["serial"]):
            self._parts, self.added = [Experience(**saved)], int(saved["serial"][-1]) + 1

    def _keepers(self, whole: Experience) -> Bools:
        chunks = len(whole.first) // self._chunk
        chunk = np.arange(chunks * self._chunk) // self._chunk
        # Marked steps are a kind of their own, so the robot's own labels never crowd them out.
        _, label = np.unique((2 * whole.concept + whole.marked)[: len(chunk)], return_inverse=True)
        seen = self.steps(whole).seen[: len(chunk)]
        cells = chunk * (label.max() + 1) + label
        counts = (
            np.bincount(cells, seen, chunks * (label.max() + 1)).reshape(chunks, -1).astype(float)
        )
        kept = _shortlist(counts)
        while len(kept) > _CHUNKS:
            kept = np.delete(kept, _most_expendable(counts[kept]))
        return np.append(np.isin(chunk, kept), np.ones(len(whole.first) - len(chunk), dtype=bool))


def _rarity(counts: Floats) -> Floats:
    """For each chunk, the shares that it holds of all concepts' steps, added up."""
    return np.asarray(counts @ (1 / np.maximum(counts.sum(axis=0), 1)))


def _shortlist(counts: Floats) -> Ints:
    """Of a whole recording, the rarest chunks and an even spread of the rest."""
    if len(counts) <= 2 * _CHUNKS:
        return np.arange(len(counts))
    even = np.linspace(0, len(counts) - 1, _CHUNKS).astype(np.int64)
    richest = np.argsort(-counts, axis=0, kind="stable")[:_LONG_RUN]
    return np.union1d(even, richest)


def _most_expendable(counts: Floats) -> int:
    """An empty chunk, or the start of a long run, or else the oldest of the commonest kind."""
    rarity = _rarity(counts)
    pure = counts.max(axis=1) >= 0.9 * counts.sum(axis=1)
    starts, ends = runs(np.where(pure, counts.argmax(axis=1), -1), ~pure)
    longest = (ends - starts).argmax()
    if rarity.min() > 0 and ends[longest] - starts[longest] > _LONG_RUN:
        return int(starts[longest])
    return int((rarity <= 1.5 * rarity.min()).argmax())
