"""The numbers that make a model."""

from typing import NamedTuple

from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.hmm.chain import Chain
from hmmann_ros.model.discriminant import Discriminant
from hmmann_ros.model.network import Networks
from hmmann_ros.model.regions import Regions
from hmmann_ros.model.scaling import Scaling
from hmmann_ros.model.surprise import Calibration


class Labelling(NamedTuple):
    """A concept's score is the weighted sum of two log densities."""

    network_weight: float
    discriminant_weight: float
    bound: float
    """The most that one step counts against a concept."""
    delay: int
    """How many steps late the scores show a switch. Hindsight takes that back."""
    patience: int
    """For how many missing steps a label and a prediction last."""


class Parameters(NamedTuple):
    """All that a step needs, for K states in C concepts.

    Concepts are numbered here by position, not by id. Concept 0 is the background, with the one
    state 0: it is fitted to all steps together, and wins those that are unfamiliar.
    """

    scaling: Scaling
    groups: Ints
    """C + 1: concept c has the states from groups[c] up to groups[c + 1]."""
    chain: Chain
    networks: Networks
    regions: Regions
    discriminant: Discriminant
    labelling: Labelling
    calibration: Calibration


class Plasticity(NamedTuple):
    """What adapting the networks needs to know of their training."""

    preconditioners: Floats
    """K x F x F: the inverse curvature of each read-out, which frees step sizes of units."""
    variances: Floats
    """K x d: as trained. Adaptation stays within bounds around them."""
