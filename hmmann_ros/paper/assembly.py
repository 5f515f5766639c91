"""The paper's states as a model like any other, labelled by its networks' densities."""

from collections.abc import Sequence

import numpy as np

from hmmann_ros.arrays import Ints
from hmmann_ros.induction.build import build
from hmmann_ros.induction.induce import Induced, finish, hindsight_of
from hmmann_ros.induction.train import Trained
from hmmann_ros.model.network import Networks, idle_networks
from hmmann_ros.model.parameters import Plasticity
from hmmann_ros.model.scaling import Scaling
from hmmann_ros.model.schema import Schema
from hmmann_ros.model.steps import Steps
from hmmann_ros.paper.points import Points
from hmmann_ros.paper.states import State


def assemble(
    states: list[State], path: Ints, points: Points, scaling: Scaling, steps: Steps, schema: Schema
) -> Induced:
    """`path` has the state of each of `points`."""
    if len(states) == 1:  # Nothing could be predicted, but a model needs a concept.
        states, path = states * 2, path + 1
    labels, networks = np.zeros(len(steps.first), dtype=np.int64), _networks(states, steps)
    labels[points.rows] = path
    plain = np.tile(np.eye(networks.readouts.shape[2]), (len(states), 1, 1))
    trained = Trained(networks, networks.variances, Plasticity(plain, networks.variances.copy()))
    built = build(steps, labels, scaling, None, schema.patience, trained)
    return finish(built, hindsight_of(built, steps), list(range(1, len(states))), steps, schema)


def _networks(states: Sequence[State], steps: Steps) -> Networks:
    signals, width = steps.values.shape[1], len(states[-1].units)
    networks = idle_networks(len(states), signals, steps.predicted, width)
    for k, state in enumerate(states):
        networks.widths[k], networks.variances[k] = len(state.units), state.variances
        networks.readouts[k, :, : 1 + signals] = state.readout[:, : 1 + signals]
        if len(state.units):
            networks.units[k] = state.units
            networks.readouts[k, :, -width:] = state.readout[:, -width:]
    return networks
