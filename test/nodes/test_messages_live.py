"""Real robots' topics, over DDS."""

import math
import signal
import sys

import numpy as np
import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import PointStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Float64MultiArray
from support import messages
from support.bags import START, write_bag
from support.commands import hmmann, read_output
from support.feeding import Feed, play_bag

from hmmann_ros.errors import HmmannError
from hmmann_ros.nodes.stamps import seconds_of

FROZEN = "/**:\n  ros__parameters:\n    learn: false\n"


def two_arms_on_wifi(seconds):
    """An IMU at 60 Hz and two arms at 30 Hz, on a clock of their own, in bursts."""
    random = np.random.default_rng(0)
    for tick in range(60 * seconds):
        time, noise = tick / 60, random.normal(tick // 120 % 2, 0.05, 3)
        sent = [("/imu", messages.imu(noise[0]))]
        if tick % 2:
            sent += [
                ("/arm", messages.joints(**{n: x})) for n, x in zip("lr", noise[1:], strict=True)
            ]
        for topic, message in sent:
            yield math.ceil(time / 0.3) * 0.3, topic, messages.stamped(message, time + 50)


def test_the_node_and_replay_agree_on_fast_bursts_from_several_publishers(graph, tmp_path):
    bag, model = write_bag(tmp_path / "bag", two_arms_on_wifi(12)), tmp_path / "robot.npz"
    (config := tmp_path / "frozen.yaml").write_text(FROZEN)
    hmmann("fit", bag, "--predict", "imu.angular_velocity", "--predict", "arm.effort", "-o", model)
    hmmann("replay", bag, "-m", model, "-c", config, "-o", tmp_path / "replay.csv")
    probe = graph.segmenter(use_sim_time=True, model=model, learn=False)
    play_bag(probe, bag, imu=Imu, arm=JointState)

    replayed = read_output(tmp_path / "replay.csv")
    assert {"arm.effort[r]_next", "effort_vibration_next"} <= probe.steps[0].keys()
    for name in probe.steps[0]:
        np.testing.assert_allclose(probe.column(name), replayed[name], 1e-5, 1e-5, err_msg=name)


def test_a_new_node_takes_the_joints_of_every_publisher(graph):
    probe = graph.segmenter(use_sim_time=True, predict="[arm.velocity]")
    feed = Feed(probe, arm=JointState)
    for tick in range(1, 100):
        feed.send(tick / 100, arm=JointState(name=["lr"[tick % 2]], velocity=[1.0]))
    feed.finish()
    assert {"arm.velocity[l]_next", "arm.velocity[r]_next"} <= probe.steps[-1].keys()
    assert len(probe.steps) == pytest.approx(10, abs=1)


def test_a_node_that_stalls_for_a_second_loses_no_step(graph):
    probe = graph.segmenter(use_sim_time=True)
    feed, times = Feed(probe, vis_a=PointStamped), np.arange(1, 41) / 10
    for number, time in enumerate(times):
        if number in (15, 25):
            probe.process.popen.send_signal(signal.SIGSTOP if number == 15 else signal.SIGCONT)
        if number == 14:
            feed.finish()
        feed.send(time, vis_a=PointStamped())
    feed.finish()
    np.testing.assert_allclose(probe.column("t"), times)


def test_of_two_types_on_a_topic_the_one_that_fits_is_used_and_both_are_named(graph):
    program = (
        "import rclpy; from geometry_msgs.msg import Accel; rclpy.init(); "
        "node = rclpy.create_node('other'); node.create_publisher(Accel, 'odom', 1); "
        "rclpy.spin(node)"
    )
    graph.spawn(["-c", program], program=[sys.executable])
    probe = graph.probe(graph.start("segmenter", predict="[odom.twist.twist.linear.x]"))
    odometry = probe.publisher(Odometry, "odom")
    probe.every(0.1, lambda: odometry.publish(Odometry()))
    probe.wait_for_log("carries both nav_msgs/msg/Odometry and geometry_msgs/msg/Accel")
    probe.wait(lambda: probe.steps)


def test_a_slow_topic_gets_a_line_an_early_model_and_predictions_a_period_ahead(graph):
    probe = graph.segmenter(use_sim_time=True, given="[cmd_vel.linear.x]")
    predictions = probe.listen(PointStamped, "hmmann/prediction")
    feed, random = Feed(probe, vis_a=PointStamped), np.random.default_rng(0)
    for second in range(1, 101):
        point = PointStamped()
        point.point.x, point.point.y = random.normal(second // 15 % 2, 0.05, 2).tolist()
        feed.send(float(second), vis_a=point)
    feed.finish()
    probe.wait(lambda: predictions)
    assert seconds_of(predictions[-1].header.stamp) == probe.steps[-1]["t"] + 1
    assert "gives 1 steps a second, not 10" in probe.process.output
    assert "no value of cmd_vel.linear.x" in probe.process.output


def test_more_signals_than_can_be_learned_are_refused(graph):
    probe = graph.segmenter(predict="[wide.data]")
    wide = probe.publisher(Float64MultiArray, "wide")
    probe.every(0.1, lambda: wide.publish(Float64MultiArray(data=[0.0] * 300)))
    with pytest.raises(HmmannError, match=r"status 1: .*300 signals are too many"):
        probe.wait(lambda: False)


def test_a_frozen_node_needs_no_writable_ros_home(graph, model_file, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(model_file / "nobody_can_write_in_a_file"))
    assert "Loaded" in graph.segmenter(model=model_file, learn=False).process.output


def test_the_player_gives_a_segmenter_every_step_and_publishes_nothing_else(graph, tmp_path):
    events = [(n / 200, "/odom", messages.odometry(n)) for n in range(400)]
    events += [(n / 10, "/cmd_vel", messages.twist(1.0)) for n in range(20)]
    events += [(n / 10, "/clock", messages.message("rosgraph_msgs/msg/Clock")) for n in range(20)]
    events += [(n / 10, "/arm", messages.joints(a=1.0)) for n in range(20)]
    bag = write_bag(tmp_path / "bag", sorted(events, key=lambda event: event[0]))
    player = graph.start("player", bag=bag, speed=5, input_prefix="/replay")
    probe = graph.probe(
        graph.start(
            "segmenter",
            *("-r", "/clock:=/replay/clock"),
            use_sim_time=True,
            input_prefix="/replay",
            predict="[odom.twist.twist.linear.x]",
            given="[/cmd_vel.linear.x]",
            rate=200,
        )
    )
    probe.wait(lambda: probe.count_publishers("/replay/cmd_vel"))
    assert not any(map(probe.count_publishers, ["/cmd_vel", "/odom", "/clock", "/replay/arm"]))
    probe.wait(lambda: player.popen.poll() is not None)
    assert player.popen.returncode == 0, player.output
    np.testing.assert_allclose(probe.column("t") - START / 1e9, np.arange(400) / 200, atol=1e-6)
