"""Bad input gets one line with the cause and the fix, and a non-zero exit."""

import re

import numpy as np
import pytest

pytest.importorskip("rclpy")

from nav_msgs.msg import Odometry


def refusal(process):
    assert process.popen.wait(timeout=300) != 0
    assert "Traceback" not in process.output
    [line] = [line for line in process.output.splitlines() if not line.startswith("[")]
    return line


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-p", "rate:=-1"], "'rate' must be a number above 0"),
        (["-p", "predict:=[y, n]"], "quoted signals"),
        (["-p", "predict:=[odom..x]"], "odom..x"),
        (["-p", "predict:=[2d.x]"], "not a valid topic name"),
        (["-p", "predcit:=[odom.pose]"], "Did you mean 'predict'?"),
        (["-p", "use_sim_time:=1"], "'use_sim_time'"),
        (["--params-file", "absent.yaml"], "absent.yaml"),
    ],
)
def test_a_bad_parameter(graph, arguments, words):
    assert words in refusal(graph.start("segmenter", *arguments))


def test_a_bad_field_is_refused_though_its_topic_sends_nothing(graph):
    process = graph.start("segmenter", predict="[odom.twist.linear.x]")
    graph.probe(process).publisher(Odometry, "odom")
    assert "Did you mean 'odom.twist.twist.linear.x'?" in refusal(process)


@pytest.mark.parametrize("fault", ["corrupt", "newer version", "other signals"])
def test_a_model_that_does_not_fit_is_named_and_left_as_it_was(graph, model_file, fault):
    if fault == "corrupt":
        model_file.write_bytes(model_file.read_bytes()[:1000])
    elif fault == "newer version":
        np.savez(model_file, kind="model", format_version=999)
    before = model_file.read_bytes()
    process = graph.start("segmenter", model=model_file, predict="[imu.angular_velocity]")
    assert re.search(f"{model_file}.*{fault}", refusal(process))
    assert model_file.read_bytes() == before


def test_one_node_at_a_time_learns_into_a_file_and_a_frozen_one_makes_way(graph, model_file):
    first = graph.segmenter(model=model_file)
    assert "Another node" in refusal(graph.start("segmenter", model=model_file))
    reader = graph.probe(graph.start("segmenter", "-r", "__node:=b", model=model_file, learn=False))
    assert "Another node" in reader.set("learn", True, node="b").reason

    assert first.set("learn", False).successful
    assert "has changed" in reader.set("learn", True, node="b").reason
    assert first.set("learn", True).successful
    assert first.set("learn", False).successful
    graph.probe(graph.start("segmenter", "-r", "__node:=c", model=model_file)).wait_for_log(
        "Loaded"
    )


def test_a_bad_simulator_parameter(graph):
    assert "'speed' must be" in refusal(graph.start("simulator", speed=0))
