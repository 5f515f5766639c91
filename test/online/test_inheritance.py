import numpy as np
import pytest

import hmmann_ros
from benchmarks.functions import two_functions
from hmmann_ros.model.network import forward, remember, rest
from hmmann_ros.online.inheritance import with_networks_of


def expectation(model, values):
    """Each concept's mean and variance for the step after `values`, in the signal's own units."""
    scaling, networks = model.core.scaling, model.core.networks
    activity, unit = rest(networks), scaling.scale * scaling.pace
    for step in (values - scaling.centre) / scaling.scale:
        remember(activity.inputs, activity.streaks, scaling.pace, step, np.zeros(1), 10)
        forward(networks, activity)
    return np.hstack([activity.means * unit, networks.variances * unit**2])[1:]


def test_a_network_expects_the_same_in_a_model_with_other_units():
    y, _ = two_functions(1, 1000)
    old, new = hmmann_ros.fit(y), hmmann_ros.fit(3 * two_functions(2, 1000)[0] + 5)
    assert old.core.networks.widths.any()
    heir = with_networks_of(old, [1, 2], new)
    assert expectation(heir, y[:20]) == pytest.approx(expectation(old, y[:20]))
