"""What robots do to a node."""

import random
import resource
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import Point, PointStamped, Twist
from nav_msgs.msg import Odometry
from support.feeding import Feed, rehearse
from support.kills import steps_learned

from hmmann_ros import load
from hmmann_ros.sim import Simulator


def messages(sample, pixel=None):
    odom = Odometry()
    odom.twist.twist.linear.x, odom.twist.twist.angular.z = sample.odometry
    x, y = pixel or sample.pixel
    return {"odom": odom, "vis_a": PointStamped(point=Point(x=x, y=y))}


def test_bad_values_floods_and_clock_jumps_leave_the_model_working(graph, fitted, model_file):
    probe = graph.segmenter(use_sim_time=True, model=model_file)
    feed = Feed(probe, odom=Odometry, vis_a=PointStamped)
    samples = Simulator(2, behaviours=["approach", "push", "parked", "back_away"])

    def play(steps, period=0.1, pixel=None, topics=("odom", "vis_a")):
        for sample in islice(samples, steps):
            feed.send(feed.time + period, **{t: messages(sample, pixel)[t] for t in topics})

    play(30, topics=["vis_a"])
    for value in (np.nan, np.inf, -np.inf, 1e300):
        play(10)
        play(5, pixel=(value, value))
    play(30, topics=["odom"])
    play(20, period=0.0)
    for jump in (1e6, -1e6 + 10):
        feed.time += jump
        play(20)
        # A report from before the clock went back would pass for a later one.
        probe.wait(lambda: abs(probe.steps[-1]["t"] - feed.time) < 0.5)
    flood_start, sample = feed.time, next(samples)
    for _ in range(1000):
        feed.send(feed.time + 0.001, **messages(sample))
        probe.inbox.deliver()
    play(300)
    feed.finish()

    t = probe.column("t")[-330:]
    assert np.sum((t > flood_start) & (t <= flood_start + 1)) <= 30
    assert np.isin(probe.column("concept")[-250:], [c.id for c in fitted.concepts]).mean() > 0.9
    assert np.median(probe.column("vis_a_y_next_std")[-250:]) < 3
    assert probe.process.stop() == 0
    assert len(load(model_file).concepts) == len(fitted.concepts)


def test_silence_is_named_in_the_log_and_diagnostics_with_its_likely_cause(graph):
    probe = graph.segmenter(use_sim_time=True)
    probe.publisher(Odometry, "/robot1/odom")
    probe.publisher(PointStamped, "vis_a")
    probe.wait_for_log("/odom is silent: nothing publishes it. If /robot1/odom is meant")
    probe.wait_for_log("/vis_a is silent: its publisher sends nothing")
    probe.wait_for_log("/clock is silent: use_sim_time is true")

    feed = Feed(probe, odom=Odometry, vis_a=PointStamped)
    for sample in islice(Simulator(2), 30):
        feed.send(sample.time, **messages(sample))
    feed.finish()
    assert "Hearing /odom" in probe.process.output
    assert float(probe.diagnostics["/odom"]["rate"]) == pytest.approx(10)
    assert float(probe.diagnostics["/vis_a"]["age"]) == 0
    learner = probe.diagnostics["learner"]
    assert [learner[key] for key in ("activity", "concepts", "dropped_steps")] == [
        "collecting",
        "0",
        "0",
    ]


def test_a_topic_that_adds_columns_after_learning_costs_neither_the_model_nor_the_labels(graph):
    probe = graph.segmenter(use_sim_time=True, given="[cmd_vel.linear]")
    feed = Feed(probe, vis_a=PointStamped)
    while not probe.steps or not probe.steps[-1]["concept"]:
        feed.send(feed.time + 0.1, vis_a=PointStamped(point=Point(x=random.gauss(0, 1))))
    feed.advertise(cmd_vel=Twist)
    for _ in range(20):
        point = PointStamped(point=Point(x=random.gauss(0, 1)))
        feed.send(feed.time + 0.1, cmd_vel=Twist(), vis_a=point)
    feed.finish()
    assert "Ignoring cmd_vel.linear.x" in probe.process.output
    assert probe.steps[-1]["concept"] > 0


def test_a_disk_that_takes_no_more_is_reported_and_labels_go_on(graph, fitted, model_file):
    rehearsal = rehearse(graph, 1, model=model_file)
    probe = rehearsal.follower
    assert probe.call("hmmann/save").success
    before = model_file.read_bytes()
    resource.prlimit(probe.process.popen.pid, resource.RLIMIT_FSIZE, (len(before) // 2,) * 2)
    rehearsal.play(75)

    assert str(model_file) in probe.call("hmmann/save").message
    assert "Cannot write" in probe.diagnostics["learner"]["message"]
    assert "Cannot write" in probe.process.output
    assert probe.column("concept")[-100:].any()
    assert model_file.read_bytes() == before


def test_a_killed_node_leaves_its_last_minutes_save_and_no_process_or_lock(
    graph, fitted, model_file
):
    probe = graph.segmenter(use_sim_time=True, model=model_file)
    feed = Feed(probe, odom=Odometry, vis_a=PointStamped)
    for sample in islice(Simulator(2, behaviours=["parked", "push", "back_away", "approach"]), 130):
        feed.send(feed.time + 0.5, **messages(sample))  # Far slower than the rate.
    feed.finish()
    probe.wait(lambda: load(model_file).origin == "node")
    popen = probe.process.popen
    lists = Path(f"/proc/{popen.pid}/task").glob("*/children")
    helpers = [pid for each in lists for pid in each.read_text().split()]
    popen.kill()
    popen.wait()

    assert 0 <= len(probe.steps) - (steps_learned(load(model_file)) - steps_learned(fitted)) < 120

    successor = graph.probe(graph.start("segmenter", model=model_file))
    successor.wait_for_log("Loaded")
    successor.wait(lambda: not any(map(is_running, helpers)))


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False
