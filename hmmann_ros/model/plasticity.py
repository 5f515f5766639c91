"""What adapting a model's networks needs to know of their training."""

from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Floats
from hmmann_ros.model.network import Networks

_DAMPING = 1e-3


class Plasticity(NamedTuple):
    preconditioners: Floats
    """K x F x F: the inverse curvature of each readout, which frees step sizes of units."""
    variances: Floats
    """K x d: as trained. Adaptation stays within bounds around them."""

    @classmethod
    def of(cls, networks: Networks, curvatures: Floats) -> "Plasticity":
        """`curvatures` holds the mean outer product of what feeds each state's readout."""
        damped = curvatures + _DAMPING * np.eye(curvatures.shape[1])
        return cls(np.asarray(np.linalg.inv(damped), dtype=float), networks.variances.copy())
