"""Labels and predictions, one step at a time."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from hmmann_ros.arrays import Floats
from hmmann_ros.compiled import pack
from hmmann_ros.errors import HmmannError
from hmmann_ros.model.results import Estimate
from hmmann_ros.model.stepping import blank_memory, step

if TYPE_CHECKING:
    from hmmann_ros.model.model import Model


class Tracker:
    """Causal: what it says of a step depends on no later one. It never changes its model."""

    def __init__(self, model: Model) -> None:
        self._memory = blank_memory(model.core)
        self._packed = pack(self._memory)
        self._predicted = len(model.schema.predict)
        self._values = np.empty(len(model.schema.names))
        self._y, self._u = self._values[: self._predicted], self._values[self._predicted :]
        self.follow(model)
        # Calling the compiled code itself skips numba's check of the argument types.
        arguments = self._core, self._packed, self._values, self._y, self._y
        self._step = step.compile(tuple(map(step.typeof_pyval, arguments)))  # type: ignore[attr-defined]

    def step(self, y: ArrayLike, u: ArrayLike | None = None) -> Estimate:
        """Take in one step. NaN is missing, and so are all given signals if `u` is left out."""
        _fill(self._y, y, "y")
        if u is not None:
            _fill(self._u, u, "u")
        elif len(self._u):
            self._u.fill(np.nan)
        prediction, spread = np.empty(self._predicted), np.empty(self._predicted)
        state, confidence, surprise = self._step(
            self._core, self._packed, self._values, prediction, spread
        )
        state, concept, label = self._meanings[state]
        return Estimate(state, concept, confidence, surprise, prediction, spread, label)

    def reset(self) -> None:
        """Start a new experience."""
        self._memory.counts[0] = 0

    def follow(self, model: Model) -> None:
        """Go on with a model that differs in its numbers and names, but not its states or lens."""
        self._core, self._meanings = model.packed, model.meanings


def _fill(slots: Floats, values: ArrayLike, name: str) -> None:
    try:
        if len(slots) > 1 and len(values) != len(slots):  # type: ignore[arg-type]
            raise ValueError("numpy would repeat a single number")
        slots[...] = values
    except (TypeError, ValueError) as error:
        raise HmmannError(
            f"{name} must hold {len(slots)} numbers, one for each signal, but it is {values!r}."
        ) from error
