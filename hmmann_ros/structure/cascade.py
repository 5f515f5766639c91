"""The cascade of HMMs: concepts that span several senses, and the words that name them."""

import json
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Floats
from hmmann_ros.errors import HmmannError
from hmmann_ros.model.archive import damaged, read_archive, write_archive
from hmmann_ros.model.results import LEARNING, NOTHING_SEEN_LABEL, UNFAMILIAR
from hmmann_ros.structure.lexicon import LAGS, Lexicon, Scene
from hmmann_ros.structure.scenes import ABSENT, SceneHmm

MOST_SENSES = 16
_KIND = "cascade"
_NOVELTY = 3  # Steps that an unknown scene must last, to be more than a flicker.
_LEAST_FIT = 0.12
_STRAY_WORD = 0.2


class Percept(NamedTuple):
    concept: int
    """Of all the senses together. 0 when none has a concept."""
    label: str
    """The word that fits, or else why none does."""


class Cascade:
    """Learns online from the concepts of named senses, and the words heard meanwhile."""

    def __init__(self, senses: Sequence[str]) -> None:
        if not 1 <= len(senses) <= MOST_SENSES:
            raise HmmannError(f"There are {len(senses)} senses. Give from 1 to {MOST_SENSES}.")
        self.senses = tuple(senses)
        self.learn = True
        self._hmm, self._lexicon = SceneHmm(len(senses)), Lexicon(len(senses))
        self._recent: deque[Scene] = deque(maxlen=LAGS)
        self._labels: dict[Scene, str] = {}
        self._lasted = 0

    def step(self, concepts: Sequence[int | None], *words: str | None) -> Percept:
        """Take in each sense's concept (None if it is absent) and any words heard since."""
        if len(concepts) != len(self.senses):
            raise HmmannError(
                f"There are {len(concepts)} concepts. Give one each for {', '.join(self.senses)}."
            )
        sensed = np.array([ABSENT if c is None else max(c, 0) for c in concepts], dtype=np.int64)
        scene = tuple(np.maximum(sensed, 0).tolist())
        self._lasted = self._lasted + 1 if self._recent and scene == self._recent[0] else 1
        self._recent.appendleft(scene)
        if self.learn and self._lasted >= _NOVELTY and not self._hmm.knows(sensed):
            self._hmm.add(sensed)

        heard = [word.strip() for word in words if word and word.strip()]
        likelihood = self._likelihood(heard[-1]) if heard else 1.0
        state = self._hmm.step(sensed, likelihood, learn=self.learn)
        for word in heard if self.learn else ():
            self._lexicon.hear(word, self._recent)
            self._labels.clear()

        if not any(scene) and (self._lasted >= _NOVELTY or not state):
            return Percept(0, NOTHING_SEEN_LABEL)
        if not state or (self._lasted >= _NOVELTY and not self._hmm.knows(sensed)):
            return Percept(0, self._label(scene))
        return Percept(
            int(self._hmm.ids[state]), self._label(tuple(self._hmm.scenes[state].tolist()))
        )

    def recall(self, word: str) -> tuple[int, ...]:
        """Each sense's concept that the word stands for; all 0 for a word never heard."""
        return self._lexicon.recall(word.strip())

    def reset(self) -> None:
        """Start a new experience."""
        self._hmm.restart()
        self._recent.clear()

    def save(self, path: str | Path) -> None:
        text = {"senses": self.senses, "lexicon": self._lexicon.as_plain()}
        encoded = np.frombuffer(json.dumps(text).encode(), dtype=np.uint8)
        write_archive(path, _KIND, {**self._hmm.arrays(), "text": encoded})

    @classmethod
    def load(cls, path: str | Path) -> "Cascade":
        arrays, _ = read_archive(path, _KIND)
        try:
            text = json.loads(arrays["text"].tobytes())
            cascade = cls(text["senses"])
            cascade._lexicon = Lexicon.from_plain(len(cascade.senses), text["lexicon"])
            cascade._hmm.restore(arrays)
        except (KeyError, ValueError) as error:
            raise damaged(path) from error
        return cascade

    def _likelihood(self, word: str) -> Floats:
        scenes = map(tuple, self._hmm.scenes.tolist())
        return np.array([_STRAY_WORD + self._lexicon.words(s).get(word, 0.0) for s in scenes])

    def _label(self, scene: Scene) -> str:
        if scene not in self._labels:
            fits = {UNFAMILIAR if self._lexicon.counts else LEARNING: _LEAST_FIT}
            fits |= self._lexicon.words(scene)
            self._labels[scene] = max(fits, key=fits.__getitem__)
        return self._labels[scene]
