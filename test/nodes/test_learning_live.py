"""The main job, over DDS, from no model."""

import numpy as np
import pytest

pytest.importorskip("rclpy")

from nav_msgs.msg import Odometry
from support.feeding import play_bag, rehearse

from hmmann_ros import load
from hmmann_ros.sim import Behaviour


@pytest.mark.parametrize("seed", [9001, 9002])
def test_the_simulated_robots_behaviours_are_learned_and_predicted(graph, tmp_path, seed):
    rehearsal = rehearse(graph, 900, seed=seed, model=tmp_path / "robot.npz")
    card, probe = rehearsal.score(), rehearsal.follower
    print(card)

    assert card.right >= 0.9
    assert min(card.found[Behaviour.PARKED], card.found[Behaviour.PUSH]) > 0.5
    assert card.error <= 0.9 * min(card.no_change_error, card.constant_velocity_error)

    learned = probe.column("concept") > 0
    assert not learned[0]
    assert probe.column("t")[learned][0] <= 60
    assert probe.process.stop() == 0
    saved = len(load(tmp_path / "robot.npz").concepts)
    assert max(saved, card.concepts) <= 2 * (len(Behaviour) - 1)


def test_a_real_robots_bag_is_labelled_as_it_plays(graph, data):
    probe = graph.segmenter(
        use_sim_time=True, predict="[odom.twist.twist.linear.x, odom.twist.twist.angular.z]"
    )
    play_bag(probe, data / "bags" / "neato_real_square", odom=Odometry)

    t, concept = probe.column("t"), probe.column("concept")
    assert t[-1] - t[0] == pytest.approx(94, abs=2)
    assert np.mean(concept[t > t[0] + 60] > 0) > 0.8
    assert 2 <= len(set(concept) - {0}) <= 6
