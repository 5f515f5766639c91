from types import SimpleNamespace

import numpy as np
import pytest

from hmmann_ros.cli.summaries import show_concepts
from hmmann_ros.induction.describe import describe
from hmmann_ros.model.results import Concept
from hmmann_ros.model.schema import Schema
from hmmann_ros.model.steps import gather

ODOMETRY = ("odom.twist.twist.linear.x", "odom.twist.twist.angular.z")
DRIVE = Schema(("v", "w"), paths=ODOMETRY, rate=10)
T = np.arange(100)


def series(behaviours, noise=0.005, repeats=5):
    """Each behaviour has a number or 100 values for each signal."""
    one = np.vstack([np.column_stack([v + 0.0 * T for v in each]) for each in behaviours])
    values = np.tile(one, (repeats, 1))
    path = np.arange(len(values)) // len(T) % len(behaviours) + 1
    return values + np.random.default_rng(0).normal(0, noise, values.shape), path


def words(schema, values, path, count=None):
    ids = list(range(1, (count or path.max()) + 1))
    concepts = describe(gather(values), path, ids, np.arange(len(ids) + 2), schema)
    return [concept.description for concept in concepts]


def swing(period):
    return np.sin(2 * np.pi * T / period + 0.4)


def test_a_drive_is_told_in_directions_and_units():
    drive = [(0, 0), (-0.25, 0), (0.75, 0), (0, 0.8), (0.3, -0.5)]
    assert words(DRIVE, *series(drive)) == [
        "standing still",
        "reversing, 0.25 m/s",
        "forward, 0.75 m/s",
        "turning left, 0.8 rad/s",
        "forward, 0.3 m/s; turning right, 0.5 rad/s",
    ]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("", "s -0.25"),
        ("joint_states.velocity[elbow]", "s -0.25"),
        ("robot/cmd_vel.linear.x", "reversing, 0.25 m/s"),
        ("tool.twist.linear.x", "s -0.25 m/s"),
        ("imu.angular_velocity.z", "s -0.25 rad/s"),
        ("imu.linear_acceleration.x", "s -0.25 m/s^2"),
        ("wrist.wrench.force.z", "s -0.25 N"),
    ],
)
def test_a_path_gives_only_the_meaning_that_it_fixes(path, expected):
    schema = Schema(("s",), paths=(path,) if path else ())
    assert words(schema, *series([(-0.25,), (1,)]))[0] == expected


def test_a_ripple_hides_neither_driving_nor_standing():
    drive = [(0.5 + 0.01 * swing(10), 0), (0.004 * swing(10), 0), (0, swing(10))]
    assert words(DRIVE, *series(drive, 0.0005)) == [
        "forward, 0.5 m/s",
        "standing still",
        "w swinging, about 1 Hz",
    ]


def test_a_robot_of_unknown_speed_is_not_said_to_stand():
    schema = Schema(("w",), paths=ODOMETRY[1:])
    assert words(schema, *series([(0,), (1,)])) == ["w 0 rad/s", "turning left, 1 rad/s"]


def test_what_differs_is_added_to_the_same_motion():
    schema = Schema(("v", "noise", "load"), paths=(ODOMETRY[0], "a.data", "b.data"))
    assert words(schema, *series([(0.5, 0, 2), (0.5, 0, 7), (0, 0, 2)])) == [
        "forward, 0.5 m/s; load 2",
        "forward, 0.5 m/s; load 7",
        "standing still",
    ]


@pytest.mark.parametrize("repeats", [5, 1000])
def test_swings_have_their_frequency_however_long_the_data(repeats):
    data = series([(swing(10),), (swing(25),), (0,)], 0.05, repeats)
    assert words(Schema(("effort.elbow",), rate=20), *data) == [
        "effort.elbow swinging, about 2 Hz",
        "effort.elbow swinging, about 0.8 Hz",
        "effort.elbow 0",
    ]
    assert words(Schema(("y",)), *data)[0] == "y swinging, about every 10 steps"


def test_noise_is_a_range_and_no_swing():
    noise = np.random.default_rng(1).uniform(-1.25, 1.25, 5000)
    values, path = series([(0,), (0,)], repeats=50)
    values[path == 2, 0] = noise.round(1)
    assert words(Schema(("y",)), values, path) == ["y 0", "y -1 to 1"]


def test_trends_have_their_slope():
    data = series([(0.3 * T,), (30 - 0.1 * T,)], 0.2)
    expected = ["x rising, 3 a second", "x falling, 1 a second"]
    assert words(Schema(("x",), rate=10), *data) == expected


def test_values_far_from_zero_keep_the_digits_that_differ():
    assert words(Schema(("p",)), *series([(101325,), (101340,)])) == ["p 101325", "p 101340"]


def test_no_two_concepts_get_the_same_words():
    same = [(1,), (1,), (swing(10),), (3 * swing(10),), (np.nan,)]
    found = words(Schema(("y",)), *series(same, 0), count=7)
    assert len(set(found)) == 7
    assert found[:2] == ["y 1 (1)", "y 1 (2)"]
    assert found[3] == "y swinging, about every 10 steps, -2.6 to 2.6"  # Percentiles, not peaks.


@pytest.mark.parametrize("row", [0, 150, 250, 399])
def test_one_wild_sample_changes_no_words(row):
    values, path = series([(0, 0), (-0.25, 0), (0, swing(10)), (0.01 * T, 0)])
    clean = words(DRIVE, values, path)
    values[row] = 1e9
    assert words(DRIVE, values, path) == clean


@pytest.mark.parametrize(("rate", "lasts"), [(None, "25 steps"), (10, "2.5 s"), (0.1, "250 s")])
def test_durations_are_in_seconds_where_there_is_a_rate(rate, lasts, capsys):
    concepts = [Concept(1, "", "y 1", 1.0, 25.0, (1,))]
    show_concepts(SimpleNamespace(schema=Schema(("y",), rate=rate), concepts=concepts))
    assert f"  {lasts}  " in capsys.readouterr().out
