"""What words mean: how likely each is to be heard, given the senses' concepts."""

from collections import deque
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np

from hmmann_ros.arrays import Floats

Scene: TypeAlias = tuple[int, ...]
"""A concept for each sense. 0 is none."""

LAGS = 13
"""A word may be about any of this many latest steps."""
_BACKING = 3.0  # Words heard in a scene itself that weigh as much as all heard in its parts.
_MEMORY = 200.0  # Words. Older ones fade, so that a meaning can be taught anew.
_TRACE = 0.01


@dataclass
class Lexicon:
    """A word is counted for its scene, and for each sense and pair of senses in that scene.

    A scene that has seldom been named thus borrows from the parts that have predicted words best,
    and one that has been named often can overrule them.
    """

    senses: int
    counts: dict[Scene, dict[str, float]] = field(default_factory=dict)
    """A part is keyed as a scene with -1 for the senses it leaves out."""
    part_credit: Floats = field(default_factory=lambda: np.zeros(0))
    lag_credit: Floats = field(default_factory=lambda: np.array([3.0, *[0.25] * (LAGS - 1)]))

    def __post_init__(self) -> None:
        sizes = range(1, min(self.senses, 3))
        self._parts = [set(part) for n in sizes for part in combinations(range(self.senses), n)]
        if not len(self.part_credit):
            self.part_credit = np.array([1 / len(part) for part in self._parts])

    def words(self, scene: Scene) -> dict[str, float]:
        """The chance of each word. They sum to less than 1, as far as the scene is unknown."""
        own = self.counts.get(scene, {})
        chances, total = dict(own), sum(own.values()) + (_BACKING if self._parts else 1)
        for weight, part in zip(_shares(self.part_credit), self._keys(scene), strict=True):
            for word, chance in self._frequencies(part).items():
                chances[word] = chances.get(word, 0.0) + _BACKING * weight * chance
        return {word: chance / total for word, chance in chances.items()}

    def hear(self, word: str, recent: deque[Scene]) -> None:
        """One step of recursive EM, on which of the `recent` scenes (newest first) it was about."""
        scenes = {scene: self.words(scene).get(word, 0.0) + 0.1 for scene in recent if any(scene)}
        if not scenes:
            return
        fits = [scenes.get(scene, 0.0) for scene in recent] + [0.0] * (LAGS - len(recent))
        blame = _shares(self.lag_credit * fits)
        self.lag_credit = _faded(self.lag_credit, blame) + _TRACE / LAGS
        for scene in scenes:
            share = float(blame[: len(recent)] @ [other == scene for other in recent])
            parts = self._keys(scene)
            fits = [self._frequencies(part).get(word, 0.0) + _TRACE for part in parts]
            credit = share * _shares(np.sqrt(self.part_credit) * np.square(fits))
            self.part_credit = _faded(self.part_credit, credit)
            for key in [scene, *parts]:
                self._count(key, word, share)

    def recall(self, word: str) -> Scene:
        """The scene that the word stands for; all 0 if it has not been heard."""
        heard = {
            scene: counts[word] * self.words(scene)[word] ** 2 * (1 + np.count_nonzero(scene)) ** 2
            for scene, counts in self.counts.items()
            if word in counts and min(scene) >= 0
        }
        return max(heard, key=heard.__getitem__, default=(0,) * self.senses)

    def as_plain(self) -> list[Any]:
        """What JSON can hold."""
        return [list(self.counts.items()), self.part_credit.tolist(), self.lag_credit.tolist()]

    @classmethod
    def from_plain(cls, senses: int, plain: list[Any]) -> "Lexicon":
        counts, parts, lags = plain
        return cls(
            senses, {tuple(k): words for k, words in counts}, np.array(parts), np.array(lags)
        )

    def _keys(self, scene: Scene) -> list[Scene]:
        return [tuple(c if s in part else -1 for s, c in enumerate(scene)) for part in self._parts]

    def _frequencies(self, key: Scene) -> dict[str, float]:
        counts = self.counts.get(key, {})
        total = sum(counts.values()) + 0.5
        return {word: count / total for word, count in counts.items()}

    def _count(self, key: Scene, word: str, share: float) -> None:
        if share < _TRACE or (0 in key and -1 in key):  # That a sense has nothing means nothing.
            return
        kept = 1 - share / _MEMORY
        counts = {w: n * kept for w, n in self.counts.get(key, {}).items() if n > _TRACE}
        counts[word] = counts.get(word, 0.0) + share
        self.counts[key] = counts


def _shares(credit: Floats) -> Floats:
    return credit / float(credit.sum() or 1.0)


def _faded(credit: Floats, more: Floats) -> Floats:
    return credit * (1 - float(more.sum()) / _MEMORY) + more
