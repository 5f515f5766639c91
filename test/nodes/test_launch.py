"""The real `ros2` command on the installed package, as under `colcon test`."""

import pytest

pytest.importorskip("launch_ros")

from ament_index_python import get_packages_with_prefixes
from geometry_msgs.msg import PointStamped
from support.bags import SPEED, START, ramp, write_bag
from support.messages import twist

from hmmann_ros import load

pytestmark = pytest.mark.skipif(
    "hmmann_ros" not in get_packages_with_prefixes(), reason="no built workspace is sourced"
)


def ros2(graph, verb, *arguments):
    return graph.spawn([verb, "hmmann_ros", *arguments], program=["ros2"])


def parameter_file(folder, **values):
    lines = "".join(f"    {name}: {value}\n" for name, value in values.items())
    (folder / "params.yaml").write_text(f"/**:\n  ros__parameters:\n{lines}")
    return folder / "params.yaml"


def test_the_segmenter_takes_its_launch_arguments_and_saves_on_shutdown(
    graph, model_file, tmp_path
):
    params = parameter_file(tmp_path, names='["1=first"]', model=tmp_path / "overridden.npz")
    arguments = f"params_file:={params}", "namespace:=r1", f"model:={model_file}"
    process = ros2(graph, "launch", "segmenter.launch.py", *arguments, "use_sim_time:=false")
    probe = graph.probe(process, segmenter="/r1/hmmann")
    camera = probe.publisher(PointStamped, "/r1/vis_a")
    probe.every(0.1, lambda: camera.publish(PointStamped()))
    probe.wait(lambda: probe.steps)

    assert process.stop() == 0
    assert "process has finished cleanly" in process.output
    assert load(model_file).label(1) == "first"


def test_the_simulation_learns_into_a_scratch_model_never_the_robots(graph, tmp_path):
    params = parameter_file(tmp_path, model=tmp_path / "own.npz")
    process = ros2(graph, "launch", "simulation.launch.py", f"params_file:={params}", "speed:=10")
    probe = graph.probe(process)
    probe.wait(lambda: probe.steps and probe.steps[-1]["concept"])
    assert not any(map(probe.count_publishers, ["/odom", "/clock"]))

    assert process.stop() == 0
    assert process.output.count("process has finished cleanly") == 2
    assert not list(tmp_path.rglob("*.npz"))


def test_a_replay_labels_a_bag_and_never_plays_a_topic_under_its_own_name(graph, tmp_path):
    events = [(n / 10, "/cmd_vel", twist(1.0)) for n in range(50)] + ramp(50)
    bag = write_bag(tmp_path / "bag", sorted(events, key=lambda event: event[0]))
    params = parameter_file(tmp_path, predict=[SPEED], given=["cmd_vel.linear.x"])
    arguments = f"bag:={bag}", f"params_file:={params}", "speed:=5"
    probe = graph.probe(process := ros2(graph, "launch", "replay.launch.py", *arguments))
    probe.wait(lambda: probe.steps)
    assert not any(map(probe.count_publishers, ["/cmd_vel", "/odom", "/clock"]))
    probe.wait(lambda: probe.steps[-1]["t"] > START / 1e9 + 4.85)
    assert process.popen.wait() == 0
    assert process.output.count("process has finished cleanly") == 2


def test_a_missing_parameter_file_stops_the_node(graph):
    process = ros2(graph, "launch", "segmenter.launch.py", "params_file:=absent.yaml")
    process.popen.wait(timeout=300)
    assert "absent.yaml" in process.output
    assert "exit code 1" in process.output


def test_ros2_run_starts_the_segmenter(graph):
    process = ros2(graph, "run", "segmenter", "--ros-args", "-p", "rate:=0")
    assert process.popen.wait(timeout=300) != 0
    assert "'rate' must be" in process.output
