"""What a model says: of one step, of many, and of its concepts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmann_ros.arrays import Floats, Ints

LEARNING, NOTHING_SEEN_LABEL, UNFAMILIAR = "learning", "nothing seen", "unfamiliar"


class Estimate(NamedTuple):
    state: int
    concept: int
    confidence: float
    """The probability of the concept."""
    surprise: float
    """-log10 of the chance of a step at least this unexpected. NaN if it was not judged."""
    prediction: Floats
    """d: the next step. NaN for a signal that has been missing for long."""
    spread: Floats
    """d: nine steps in ten fall within 1.645 of these of their prediction."""
    label: str


class Labels(NamedTuple):
    """The fields of `Estimate`, with a row for each step."""

    state: Ints
    concept: Ints
    confidence: Floats
    surprise: Floats
    prediction: Floats
    spread: Floats
    label: NDArray[np.object_]


class Concept(NamedTuple):
    id: int
    name: str
    """Given by the user, or empty."""
    description: str
    """A few words on what sets it apart."""
    share: float
    """Of the steps that it was learned from."""
    duration: float
    """The median length of its runs, in steps."""
    states: tuple[int, ...]

    @property
    def label(self) -> str:
        return self.name or self.description
