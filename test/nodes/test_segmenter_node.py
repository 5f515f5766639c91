import signal
import sys
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import PointStamped
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Float64, Int32, String
from support.bags import write_bag
from support.commands import hmmann, read_output
from support.feeding import play_bag, rehearse
from support.messages import odometry, point

from hmmann_ros import load
from hmmann_ros.nodes.base import LATCHED
from hmmann_ros.nodes.rehearsal import Rehearsal
from hmmann_ros.nodes.stamps import seconds_of
from hmmann_ros.sim import Simulator, record


def events(run):
    for time_, y, u in zip(run.t, run.y, run.u, strict=True):
        yield time_, "/odom", odometry(*u)
        if not np.isnan(y[0]):
            yield time_ + 0.001, "/vis_a", point(*y)


def test_the_node_publishes_the_steps_that_replay_gives(graph, model_file, tmp_path):
    bag, table, config = tmp_path / "bag", tmp_path / "replay.csv", tmp_path / "frozen.yaml"
    write_bag(bag, events(record(3, 90)))
    config.write_text("/**:\n  ros__parameters:\n    learn: false\n")
    hmmann("replay", bag, "-m", model_file, "-c", config, "-o", table)
    probe = graph.segmenter("--params-file", str(config), use_sim_time=True, model=model_file)
    play_bag(probe, bag, odom=Odometry, vis_a=PointStamped)

    replayed = read_output(table)
    assert list(probe.steps[0]) == [name for name in replayed if name != "label"]
    for name in probe.steps[0]:
        np.testing.assert_allclose(probe.column(name), replayed[name], 1e-5, 1e-5, err_msg=name)


def test_every_topic_agrees_with_the_step_record_and_a_frozen_model_is_left_alone(
    graph, model_file
):
    before = model_file.stat()
    probe = graph.segmenter(use_sim_time=True, model=model_file, learn=False)
    ids = {name: probe.listen(Int32, f"hmmann/{name}") for name in ("state", "concept", "routine")}
    surprises = probe.listen(Float64, "hmmann/surprise")
    predictions = probe.listen(PointStamped, "hmmann/prediction")
    labels = probe.listen(String, "hmmann/label")
    Rehearsal(probe, Simulator(2)).play(70)

    for name, heard in ids.items():
        assert [message.data for message in heard] == probe.column(name).tolist()
    surprise, ahead = probe.column("surprise"), probe.column("vis_a_x_next")
    assert [message.data for message in surprises] == surprise[~np.isnan(surprise)].tolist()
    assert [message.point.x for message in predictions] == ahead[~np.isnan(ahead)].tolist()
    assert {message.header.frame_id for message in predictions} == {"camera"}
    stamps = [seconds_of(message.header.stamp) for message in predictions]
    np.testing.assert_allclose(stamps, probe.column("t")[~np.isnan(ahead)] + 0.1)
    assert all(one.data != other.data for one, other in pairwise(labels))
    assert "nothing seen" in {message.data for message in labels}
    late = probe.listen(String, "hmmann/label", LATCHED)
    probe.wait(lambda: late == labels[-1:])

    libraries = Path(f"/proc/{probe.process.popen.pid}/maps").read_text()
    assert not any(name in libraries for name in ("libtorch", "pydantic"))
    assert not probe.call("hmmann/save").success
    assert probe.process.stop() == 0
    assert model_file.stat().st_mtime_ns == before.st_mtime_ns


def test_names_and_learn_change_while_running_and_the_rest_is_refused(graph, fitted, model_file):
    original = model_file.read_bytes()
    rehearsal = rehearse(graph, 2, model=model_file, learn=False)
    probe = rehearsal.follower
    names = {concept.id: f"name {concept.id}" for concept in fitted.concepts}
    assert probe.set("names", [f"{number}={name}" for number, name in names.items()]).successful
    assert probe.set("learn", True).successful
    rehearsal.play(10)
    assert probe.label == names[probe.steps[-1]["concept"]]

    assert "3=approach" in probe.set("names", ["approach"]).reason
    assert not probe.set("rate", 5.0).successful
    assert not probe.set("use_sim_time", False).successful
    assert all(
        probe.call(f"hmmann/{name}").success for name in ("end_experience", "relearn", "save")
    )
    assert names.items() <= {each.id: each.label for each in load(model_file).concepts}.items()
    assert model_file.with_stem("robot.original-1").read_bytes() == original


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_burst_of_signals_ends_the_node_cleanly_with_its_model_saved(graph, model_file, stop):
    process = rehearse(graph, 5, model=model_file).follower.process
    while process.popen.poll() is None:
        process.popen.send_signal(stop)
        time.sleep(0.01)
    assert process.popen.returncode == 0
    assert "Traceback" not in process.output
    assert load(model_file).origin == "node"


def test_a_restart_finds_its_model_under_ros_home_and_keeps_the_ids(graph, tmp_path):
    first = rehearse(graph, 100).follower
    first.process.stop()
    [path] = (tmp_path / "ros_home").rglob("[!.]*.npz")
    ids = {concept.id for concept in load(path).concepts}

    second = rehearse(graph, 10).follower
    assert f"Loaded {len(ids)} concepts from {path}" in second.process.output
    assert np.isin(second.column("concept"), list(ids)).mean() > 0.7


def test_topics_follow_the_namespace_and_remapping_and_expand_to_their_numbers(graph):
    process = graph.start(
        "segmenter", "-r", "__ns:=/r1", "-r", "odom:=/wheels", predict="[v=odom.twist.twist.linear]"
    )
    probe = graph.probe(process, segmenter="/r1/hmmann")
    best_effort = probe.create_publisher(Odometry, "/wheels", qos_profile_sensor_data)
    probe.every(0.1, lambda: best_effort.publish(Odometry()))
    probe.wait(lambda: probe.steps and probe.label)

    assert [name for name in probe.steps[0] if name.endswith("_next")] == [
        f"v.{axis}_next" for axis in "xyz"
    ]
    assert probe.steps[0]["t"] == pytest.approx(time.time(), abs=600)
    assert (probe.steps[0]["concept"], probe.label) == (0, "learning")


def test_a_latched_topic_is_held_from_before_the_node_started(graph):
    probe = graph.probe(graph.start("segmenter", predict="[vis_a.point.x, load.data]"))
    probe.publisher(Float64, "load", latched=True).publish(Float64(data=7.0))
    probe.wait(lambda: probe.diagnostics.get("/load", {}).get("messages") == "1")
    plain = probe.publisher(Float64, "load")
    probe.every(0.1, lambda: plain.publish(Float64(data=8.0)))
    probe.wait(lambda: int(probe.diagnostics["/load"]["messages"]) > 1)


def test_the_example_reacts_to_concepts(graph, model_file):
    example = graph.spawn(
        [Path(__file__).parents[2] / "examples/react.py"], program=[sys.executable]
    )
    probe = graph.segmenter(use_sim_time=True, model=model_file, learn=False)
    rehearsal = Rehearsal(probe, Simulator(2))
    # Nothing tells when the two have found each other, so the robot goes on until they have.
    probe.wait(lambda: rehearsal.play(5) or "gave way to" in example.output)
    assert example.stop() == 0


def test_a_file_may_hold_whole_numbers_empty_lists_and_other_nodes_parameters(graph, tmp_path):
    values = "rate: 20", "given: []", "names: []", "learn: false"
    values += "wheel_base: 0.3", "speed: 2", "max_rate: 5", "senses: [motion]"
    (tmp_path / "all.yaml").write_text("\n    ".join(["/**:\n  ros__parameters:", *values]))
    log = graph.segmenter("--params-file", str(tmp_path / "all.yaml")).process.output
    assert "given nothing, at 20 steps a second" in log
    assert "Ignoring the parameter 'wheel_base'" in log
    assert "'learn' is false: every concept will be 0" in log
