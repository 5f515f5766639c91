"""The cascade's upper HMM. Each state stands for a scene: one concept of each sense."""

import numpy as np

from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.hmm.chain import normalised
from hmmann_ros.hmm.rmle import LEAST_TRANSITION, ascend, score_step, start_recursion
from hmmann_ros.model.archive import Arrays

ABSENT = -1
MOST_STATES = 128

_FIRST_SLIP, _LEAST_SLIP, _MOST_SLIP = 0.02, 1e-3, 0.3
_FIRST_LEAVE = 0.1
_WRONG_CONCEPTS = 5  # A sense that slips reports one of about this many others.
_PRIOR_STEPS, _LONGEST_MEMORY = 50.0, 2000.0
_BEAM = 1e-3


class SceneHmm:
    """Given the state, each sense reports the state's concept or else slips, independently.

    The chances of a slip and the transitions are learned by RMLE.
    """

    def __init__(self, senses: int) -> None:
        self.scenes: Ints = np.zeros((1, senses), dtype=np.int64)
        """K x senses. In state 0, no sense has a concept."""
        self.ids: Ints = np.zeros(1, dtype=np.int64)
        self.reports: Floats = np.tile([1 - _FIRST_SLIP, _FIRST_SLIP], (1, senses, 1))
        """K x senses x 2: the chances of the state's concept, and of a slip."""
        self.transitions: Floats = np.ones((1, 1))
        self.occupancy: Floats = np.zeros(1)
        """K: the steps spent in each state, the older ones counting less."""
        self.restart()

    def restart(self, state: int = 0) -> None:
        self._recursion = start_recursion(np.eye(len(self.ids))[state], self.reports[0].size)

    def knows(self, sensed: Ints) -> bool:
        return bool(((self.scenes == sensed) | (sensed == ABSENT)).all(axis=1).any())

    def add(self, sensed: Ints) -> None:
        """Enter a new state for this scene. When there is no room, the least used one goes."""
        kept, new_id = np.arange(len(self.ids)), self.ids.max() + 1
        if len(kept) == MOST_STATES:
            kept = np.delete(kept, 1 + self.occupancy[1:].argmin())
        entry = _FIRST_LEAVE / len(kept)
        transitions = np.pad(self.transitions[np.ix_(kept, kept)], (0, 1), constant_values=entry)
        transitions[-1, -1] = 1 - _FIRST_LEAVE
        self.transitions = normalised(transitions)
        usual = np.average(self.reports, axis=0, weights=self.occupancy + 1)
        self.reports = np.concatenate([self.reports[kept], usual[None]])
        self.scenes = np.vstack([self.scenes[kept], np.maximum(sensed, 0)])
        self.ids = np.append(self.ids[kept], new_id)
        self.occupancy = np.append(self.occupancy[kept], 0.0)
        self.restart(len(kept))

    def step(self, sensed: Ints, word_likelihood: Floats | float, *, learn: bool) -> int:
        """Filter one step, and return the likeliest state."""
        present = (sensed != ABSENT)[:, None]
        outcomes = np.stack([self.scenes == sensed, self.scenes != sensed], axis=2) & present
        chances = np.where(outcomes, self.reports * [1, 1 / _WRONG_CONCEPTS], 1.0)
        likelihood = chances.prod(axis=(1, 2)) * word_likelihood
        # The recursion pays for every state that is possible at all, so rule out the hopeless.
        joint = likelihood * self._recursion.predicted
        hopeless = (joint < _BEAM * joint.max()) & (likelihood < likelihood.max())
        log_likelihood = np.where(hopeless, -np.inf, np.log(likelihood))
        gradient = (outcomes - self.reports * present).reshape(len(self.ids), -1)
        score_step(self._recursion, self.transitions, log_likelihood, gradient)
        if learn:
            self._ascend()
        return int(self._recursion.filtered.argmax())

    def _ascend(self) -> None:
        _, filtered, _, score, active, _ = self._recursion
        self.occupancy = self.occupancy * (1 - 1e-5) + filtered
        own, least = self.reports[0].size, max(LEAST_TRANSITION, 1e-3 / len(self.ids))
        for state in np.flatnonzero(active):
            step_size = 1 / min(_PRIOR_STEPS + self.occupancy[state], _LONGEST_MEMORY)
            ascend(self.transitions[state], score[state, own:], step_size, least)
            slips = self.reports[state, :, 1] + step_size * score[state, 1:own:2]
            self.reports[state, :, 1] = slips.clip(_LEAST_SLIP, _MOST_SLIP)
            self.reports[state, :, 0] = 1 - self.reports[state, :, 1]

    def arrays(self) -> Arrays:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def restore(self, arrays: Arrays) -> None:
        vars(self).update({name: arrays[name] for name in self.arrays()})
        self.restart()
