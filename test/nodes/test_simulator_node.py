import numpy as np
import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import PointStamped
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from std_msgs.msg import String

from hmmann_ros.nodes.stamps import seconds_of
from hmmann_ros.sim import BEHAVIOURS, RATE, record


def test_the_node_publishes_the_run_of_its_seed(graph):
    probe = graph.probe(graph.start("simulator", seed=7, speed=50))
    points, odometry = probe.listen(PointStamped, "vis_a"), probe.listen(Odometry, "odom")
    clock, truth = probe.listen(Clock, "/clock"), probe.listen(String, "simulator/behaviour")
    probe.wait(lambda: min(map(len, (points, odometry, clock, truth))) >= 100)
    assert probe.process.stop() == 0

    def rows(messages):
        return [round(seconds_of(each.header.stamp) * RATE) - 1 for each in messages]

    run = record(7, max(rows(points) + rows(odometry)) / RATE + 1)
    np.testing.assert_array_equal([(m.point.x, m.point.y) for m in points], run.y[rows(points)])
    speeds = [each.twist.twist.linear.x for each in odometry]
    np.testing.assert_array_equal(speeds, run.u[rows(odometry), 0])
    np.testing.assert_allclose(np.diff([seconds_of(each.clock) for each in clock]), 1 / RATE)
    assert {each.data for each in truth} <= set(BEHAVIOURS)
