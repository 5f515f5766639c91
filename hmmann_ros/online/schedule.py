"""When the evidence calls for induction."""

import numpy as np

from hmmann_ros.arrays import Bools, Floats
from hmmann_ros.induction.induce import LEAST_STEPS

_MATURE = 1 / 3
"""Of the buffer. Until an induction has had this much, each finds its concepts anew."""
_FIRST = 20
"""Seconds of experience for the first model. Each doubling brings another, up to a full buffer."""
_UNFAMILIAR = 12
"""Seconds of unfamiliar steps."""
_SURPRISING, _USUAL_SHARE = 1.3, 0.03
"""A batch mostly over this surprise counts as unfamiliar too, beyond the share that is usual.

That finds a new level which a broad concept takes for its own."""
_REST, _LONGEST_REST = 5, 600
"""Seconds between inductions. They double while inductions find nothing new."""


class Schedule:
    def __init__(self, rate: float, experience: int, capacity: int) -> None:
        """`experience` is the number of steps that the model at hand was learned from."""
        self._rate, self._capacity = rate, capacity
        self._seen = self._learned = experience
        self._rest, self._since = _REST, 0
        self._unfamiliar = self._surprising = 0.0

    def observe(self, seen: Bools, unfamiliar: Bools, surprise: Floats) -> None:
        self._seen += int(seen.sum())
        self._since += len(seen)
        if unfamiliar.mean() >= 0.5:  # Fewer are a flicker at a switch.
            self._unfamiliar += int(unfamiliar.sum())
        surprising = np.mean(surprise > _SURPRISING) >= 0.75
        excess = (surprising - _USUAL_SHARE) * int(seen.sum())
        self._surprising = max(self._surprising + excess, 0)

    @property
    def mature(self) -> bool:
        """Whether the last induction had experience enough for its concepts to last."""
        return self._learned >= self._capacity * _MATURE

    @property
    def due(self) -> bool:
        if self._seen < 3 * LEAST_STEPS or self._since < self._rest * self._rate:
            return False
        if not self._learned:
            return self._since >= _FIRST * self._rate and self._seen >= _FIRST * self._rate / 4
        enough = max(_UNFAMILIAR * self._rate, 2 * LEAST_STEPS)
        grown = (
            2 * self._learned if self.mature else min(2 * self._learned, self._capacity * _MATURE)
        )
        outgrown = self._learned < self._capacity and self._seen >= grown
        return outgrown or max(self._unfamiliar, self._surprising) >= enough

    def began(self) -> None:
        if self._since >= 4 * self._rest * self._rate:
            self._rest = _REST
        self._learned = self._seen

    def ended(self, fruitful: bool) -> None:
        self._rest = _REST if fruitful else min(2 * self._rest, _LONGEST_REST)
        self._since, self._unfamiliar, self._surprising = 0, 0.0, 0.0
