import numpy as np
import pytest
import torch

from hmmann_ros.model.network import forward, idle_networks, remember, rest
from hmmann_ros.paper.network import change, hidden_units


def test_numba_and_torch_agree_on_a_recurrent_network():
    random = np.random.default_rng(0)
    networks = idle_networks(states=2, signals=3, predicted=2, units=4)
    networks.widths[1] = 4
    for weights in networks.units, networks.readouts:
        weights[:] = random.normal(size=weights.shape)
    steps, activity = random.normal(size=(9, 3)), rest(networks)
    for step in steps:
        remember(activity.inputs, activity.streaks, np.ones(3), step, np.zeros(2), 10)
        forward(networks, activity)

    windows = torch.tensor(np.insert(steps, 0, 1, axis=1)[:, None])
    hidden, _ = hidden_units(torch.tensor(networks.units[1]), windows)
    expected = change(
        torch.tensor(networks.readouts[1]), torch.tensor(activity.inputs[None]), hidden
    )
    assert activity.means[1] == pytest.approx(expected[0].numpy())


def test_inputs_hold_the_values_and_their_last_changes():
    activity = rest(idle_networks(states=1, signals=2, predicted=1))
    for step in np.array([[1.0, 10], [3, 20], [9, 50]]):
        remember(activity.inputs, activity.streaks, np.array([2.0, 10]), step, np.zeros(1), 10)
    assert list(activity.inputs) == [1, 9, 50, 3, 3, 1]
