"""Labels and predictions, one step at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hmmann_ros.compiled import Parcel, pack
from hmmann_ros.errors import HmmannError
from hmmann_ros.model.parameters import Parameters
from hmmann_ros.model.results import Estimate
from hmmann_ros.model.schema import Schema
from hmmann_ros.model.stepping import blank_memory, step


class Compiled(NamedTuple):
    """What a tracker needs of a model."""

    parameters: Parameters
    packed: Parcel[Parameters]
    meanings: tuple[tuple[int, int, str], ...]


class Tracker:
    """Causal: what it says of a step depends on no later one. It never changes its model."""

    def __init__(self, schema: Schema, model: Compiled) -> None:
        self._memory = blank_memory(model.parameters)
        self._packed = pack(self._memory)
        self._predicted, self._given = len(schema.predict), len(schema.given)
        self._values = np.empty(len(schema.names))
        self._y, self._u = self._values[: self._predicted], self._values[self._predicted :]
        self.follow(model)
        # Calling the compiled code itself skips numba's check of the argument types.
        arguments = self._parameters, self._packed, self._values, self._y, self._y
        self._step = step.compile(tuple(map(step.typeof_pyval, arguments)))  # type: ignore[attr-defined]

    def step(self, y: ArrayLike, u: ArrayLike | None = None) -> Estimate:
        """Take in one step. NaN is missing, and so are all given signals if `u` is left out."""
        try:
            if (self._predicted > 1 and len(y) != self._predicted) or (  # type: ignore[arg-type]
                u is not None and self._given != 1 and len(u) != self._given  # type: ignore[arg-type]
            ):
                raise ValueError("numpy would repeat a single number")
            self._y[...] = y
            if self._given:
                self._u[...] = np.nan if u is None else u
        except (TypeError, ValueError) as error:
            raise HmmannError(
                f"A step needs {self._predicted} numbers in y and {self._given} in u, "
                f"but they are {y!r} and {u!r}."
            ) from error
        prediction, spread = np.empty(self._predicted), np.empty(self._predicted)
        state, confidence, surprise = self._step(
            self._parameters, self._packed, self._values, prediction, spread
        )
        state, concept, label = self._meanings[state]
        return Estimate(state, concept, confidence, surprise, prediction, spread, label)

    def reset(self) -> None:
        """Start a new experience."""
        self._memory.reading["age"] = 0

    def follow(self, model: Compiled) -> None:
        """Go on with a model that differs in its numbers and names, but not in its states."""
        self._parameters, self._meanings = model.packed, model.meanings
