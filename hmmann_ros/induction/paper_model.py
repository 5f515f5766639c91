"""The paper's states as a model like any other, labelled by its networks' densities."""

import math
from collections.abc import Sequence

import numpy as np

from hmmann_ros.arrays import Ints
from hmmann_ros.induction.calibrate import calibrate
from hmmann_ros.induction.describe import describe
from hmmann_ros.induction.induce import Induced
from hmmann_ros.induction.labelling import chain_of
from hmmann_ros.induction.paper_points import Points
from hmmann_ros.induction.paper_states import State
from hmmann_ros.induction.sample import plain_lens
from hmmann_ros.model.hindsight import decode, trace
from hmmann_ros.model.model import Model
from hmmann_ros.model.network import Networks, idle_networks
from hmmann_ros.model.plasticity import Plasticity
from hmmann_ros.model.scaling import Scaling
from hmmann_ros.model.schema import Schema
from hmmann_ros.model.signatures import Signatures
from hmmann_ros.model.stepping import Core, Labelling
from hmmann_ros.model.steps import Steps
from hmmann_ros.model.surprise import UNCALIBRATED


def assemble(
    states: list[State], path: Ints, points: Points, scaling: Scaling, steps: Steps, schema: Schema
) -> Induced:
    """`path` has the state of each of `points`."""
    if len(states) == 1:  # Nothing could be predicted, but a model needs a concept.
        states, path = states * 2, path + 1
    count, networks = len(states), _networks(states, steps)
    chain = chain_of(path, points.first, count)
    switches = np.count_nonzero(np.diff(path)) + 1
    switch_cost = math.log((count - 1) * max(len(path) / switches - 1, 1))
    labelling = Labelling(chain, 1.0, 1, switch_cost, 1e9, schema.patience)
    ones = np.ones(count - 1)
    unused = Signatures(ones[:, None, None], ones[:, None], ones, ones, np.ones(1), 0, 1.0)
    core = Core(scaling, plain_lens([]), unused, labelling, networks, chain, UNCALIBRATED)
    core = core._replace(calibration=calibrate(core, networks.variances, steps))

    labels = np.maximum(decode(labelling, trace(core, steps).scores, steps), 0)
    concepts = tuple(describe(steps, labels, range(1, count), schema.names))
    curvatures = np.tile(np.eye(networks.readouts.shape[2]), (count, 1, 1))
    model = Model(schema, core, Plasticity.of(networks, curvatures), concepts, count)
    return Induced(model, labels)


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
