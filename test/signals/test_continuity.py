import numpy as np
import pytest

from hmmann_ros.signals.continuity import Continuity

SPIN = np.cumsum(np.repeat([0.0, 0.1, 0.0, -0.15], 100)) + 0.5


def continuous(names, rows, at_a_time):
    continuity, rows = Continuity(names), np.reshape(rows, (len(rows), -1))
    blocks = np.split(rows, range(at_a_time, len(rows), at_a_time))
    return np.vstack([continuity.follow(block.tolist()) for block in blocks]).squeeze()


@pytest.mark.parametrize("at_a_time", [1, 7, 1000])
@pytest.mark.parametrize("name", ["yaw", "column_1"])
@pytest.mark.parametrize(
    ("low", "turn"), [(-np.pi, 2 * np.pi), (0, 2 * np.pi), (-180, 360), (0, 360)]
)
def test_an_angle_goes_on_past_its_wrap(name, low, turn, at_a_time):
    angle = SPIN * turn / (2 * np.pi)
    angle[::17] = np.nan
    wrapped = (angle - low) % turn + low
    np.testing.assert_allclose(continuous([name], wrapped, at_a_time), angle, atol=1e-9)


def test_a_heading_that_rests_on_the_wrap_is_still():
    heading = np.pi + np.random.default_rng(0).normal(0, 0.01, 200)
    assert np.ptp(continuous(["heading"], (heading + np.pi) % (2 * np.pi) - np.pi, 1)) < 0.1


@pytest.mark.parametrize("at_a_time", [1, 1000])
@pytest.mark.parametrize(
    ("name", "levels", "noise"),
    [("speed", [3, -3], 0.02), ("yaw_rate", [3, -3], 0.02), ("rpm", [0, 360], 0)],
)
def test_a_switch_between_two_levels_is_no_wrap(name, levels, noise, at_a_time):
    values = np.tile(np.repeat(levels, 20), 20) + np.random.default_rng(0).normal(0, noise, 800)
    assert continuous([name], values, at_a_time).tolist() == values.tolist()


@pytest.mark.parametrize("at_a_time", [1, 1000])
@pytest.mark.parametrize(
    "names", [["qx", "qy", "qz", "qw"], [f"imu.q[{n}]" for n in range(4)], ["pose.z", "pose.w"]]
)
def test_a_quaternion_keeps_its_sign(names, at_a_time):
    turning = np.column_stack([0 * SPIN, 0 * SPIN, np.sin(SPIN / 2), np.cos(SPIN / 2)])
    turning = turning[:, -len(names) :]
    turning[5::17] = np.nan
    flipped = turning * np.sign(turning[:, -1:])
    np.testing.assert_allclose(continuous(names, flipped, at_a_time), turning)


def test_a_velocity_of_unit_length_may_reverse():
    rows = [[1.0, 0.0, 0.0], [-1.0, 0.0, 0.0]]
    assert continuous(["linear.x", "linear.y", "linear.z"], rows, 1).tolist() == rows
