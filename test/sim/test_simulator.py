from itertools import groupby, islice

import numpy as np
import pytest

from hmmann_ros.errors import HmmannError
from hmmann_ros.sim import BOXES, Behaviour, Run, Simulator, paper_experiences, record


@pytest.fixture(scope="module")
def run():
    return record(1, 600)


def image_motion(run, behaviour):
    """The mean change of pixel over the steps inside a behaviour."""
    inside = (run.behaviour[1:] == behaviour) & (run.behaviour[:-1] == behaviour)
    return np.diff(run.y, axis=0)[inside].mean(axis=0)


def test_a_seed_gives_one_run_and_another_seed_another():
    np.testing.assert_array_equal(record(2, 30).y, record(2, 30).y)
    assert not np.allclose(record(2, 30).u, record(3, 30).u)


def test_every_behaviour_occurs_and_lasts_a_few_seconds(run):
    spans = [(kind, len(list(steps))) for kind, steps in groupby(run.behaviour)]
    for behaviour in Behaviour:
        assert 20 <= np.median([length for kind, length in spans if kind == behaviour]) <= 60


def test_the_camera_is_silent_exactly_when_nothing_is_seen(run):
    unseen = run.behaviour == Behaviour.NOTHING_SEEN
    np.testing.assert_array_equal(np.isnan(run.y).any(axis=1), unseen)
    np.testing.assert_array_equal(run.box == 0, unseen)


def test_only_odometry_tells_pushing_from_parking(run):
    for behaviour, speed in [(Behaviour.PUSH, 0.2), (Behaviour.PARKED, 0.0)]:
        assert np.abs(image_motion(run, behaviour)).max() < 0.05
        assert run.u[run.behaviour == behaviour, 0].mean() == pytest.approx(speed, abs=0.05)


def test_the_image_moves_as_the_robot_does(run):
    assert image_motion(run, Behaviour.APPROACH)[1] > 1
    assert image_motion(run, Behaviour.BACK_AWAY)[1] < -1
    assert image_motion(run, Behaviour.PASS_LEFT)[0] > 3
    assert image_motion(run, Behaviour.PASS_RIGHT)[0] < -3


def test_colour_tells_the_four_boxes_apart(run):
    seen = run.box > 0
    means = np.array([run.colour[run.box == box].mean(axis=0) for box in range(1, len(BOXES))])
    nearest = np.linalg.norm(run.colour[seen, None] - means, axis=2).argmin(axis=1) + 1
    np.testing.assert_array_equal(nearest, run.box[seen])


def test_a_behaviour_can_join_later():
    three = ["approach", "parked", "back_away"]
    simulator = Simulator(4, behaviours=three)
    assert set(Run.of(islice(simulator, 1500)).behaviour) == set(map(Behaviour.named, three))
    simulator.allow([*three, "push"])
    assert Behaviour.PUSH in Run.of(islice(simulator, 1500)).behaviour


def test_drift_moves_the_image_and_nothing_else():
    steady, drifting = record(5, 20), record(5, 20, offset_drift=0.5)
    np.testing.assert_allclose(drifting.y[:, 0], steady.y[:, 0] + 0.5 * steady.t)
    np.testing.assert_array_equal(drifting.u, steady.u)


def test_a_dragging_wheel_makes_a_push_veer_and_never_traps_the_robot():
    run = record(1, 600, drag=0.15)
    assert run.u[run.behaviour == Behaviour.PUSH, 1].mean() > 0.04
    assert max(len(list(steps)) for _, steps in groupby(run.behaviour)) < 300


def test_the_papers_experiences_do_what_their_kind_says():
    experiences = paper_experiences(0)
    assert (len(experiences), len(dict(experiences))) == (42, 14)
    for kind, run in experiences:
        done = iter(run.behaviour)
        assert all(Behaviour.named(label) in done for label in kind.split()), kind


def test_an_unknown_behaviour_is_refused_with_the_choices():
    with pytest.raises(HmmannError, match=r"'fly'.*approach"):
        record(0, 1, behaviours=["fly"])
