import numpy as np
import pytest

pytest.importorskip("rclpy")

from rclpy.qos import ReliabilityPolicy, qos_profile_sensor_data
from std_msgs.msg import Int32, Int32MultiArray, String

from benchmarks.worlds.words import COLOURS, encounters, spoken
from hmmann_ros.nodes.base import LATCHED
from hmmann_ros.structure.cascade import Cascade

SCENES = {(10 + c, c): COLOURS[c - 1] for c in range(1, 5)}


class Robot:
    """Two senses and a teacher, in step with a cascade node."""

    def __init__(self, graph, **parameters):
        self.process = graph.start("cascade", **parameters)
        self.probe = probe = graph.probe(self.process)
        self.concepts = probe.listen(Int32, "cascade/concept")
        self.labels = probe.listen(String, "cascade/label", LATCHED)
        self.recalls = probe.listen(Int32MultiArray, "cascade/recall")
        self.motion, self.vision = (probe.publisher(Int32, name) for name in ("motion", "vision"))
        self.word, self.ask = (probe.publisher(String, name) for name in ("word", "cascade/ask"))
        topics = self.motion, self.vision, self.word, self.ask
        probe.wait(lambda: all(topic.get_subscription_count() for topic in topics))
        # Being matched here does not yet mean being matched there.
        self.repeat(lambda: self.motion.publish(Int32()), lambda: self.concepts)

    def repeat(self, action, until):
        timer = self.probe.every(0.1, action)
        self.probe.wait(until)
        timer.cancel()

    def sense(self, motion, vision, words=()):
        count = len(self.concepts)
        for word in words:
            self.word.publish(String(data=word))
        self.vision.publish(Int32(data=vision))
        self.motion.publish(Int32(data=motion))
        self.probe.wait(lambda: len(self.concepts) > count)

    def learn(self):
        rng = np.random.default_rng(0)
        concepts, names = encounters(SCENES, rng, 40)
        for sensed, words in zip(concepts, spoken(names, rng), strict=True):
            self.sense(*sensed, words)

    def name(self, scene):
        for _ in range(20):
            self.sense(*scene)
        return self.labels[-1].data, self.concepts[-1].data

    def recall(self, word):
        self.recalls.clear()
        self.ask.publish(String(data=word))
        self.probe.wait(lambda: self.recalls)
        return tuple(self.recalls[0].data)


def test_it_learns_words_recalls_them_and_resumes(graph):
    robot = Robot(graph, senses="[motion,vision]")
    robot.learn()
    named = [robot.name(scene) for scene in SCENES]
    assert [label for label, _ in named] == list(COLOURS)
    assert len({concept for _, concept in named}) == 4
    assert [robot.recall(word) for word in (*COLOURS, "purple")] == [*SCENES, (0, 0)]
    assert robot.probe.set("learn", False, node="cascade").successful
    successor = graph.start("cascade", senses="[motion,vision]")
    graph.probe(successor).wait_for_log("Loaded")
    assert robot.process.stop() == successor.stop() == 0

    resumed = Robot(graph, senses="[motion,vision]")
    assert [resumed.name(scene) for scene in SCENES] == named


def test_words_are_taken_reliably_and_once_and_best_effort_is_heard_too(graph):
    robot = Robot(graph, senses="[motion,vision]")
    for topic in robot.word, robot.ask:
        robot.probe.wait(lambda topic=topic: topic.get_subscription_count() == 2)
        readers = robot.probe.get_subscriptions_info_by_topic(topic.topic_name)
        assert ReliabilityPolicy.RELIABLE in {each.qos_profile.reliability for each in readers}
    robot.recall("red")
    robot.name((1, 1))
    assert len(robot.recalls) == 1

    ask = robot.probe.create_publisher(String, "cascade/ask", qos_profile_sensor_data)
    robot.repeat(lambda: ask.publish(String(data="red")), lambda: len(robot.recalls) > 1)


def test_another_sense_paces_when_the_first_falls_silent(graph, tmp_path):
    cascade = Cascade(["motion", "vision"])
    for scene, word in [*SCENES.items()] * 5:
        for step in range(20):
            cascade.step(scene, word if step > 15 else None)
    model = tmp_path / "words.npz"
    cascade.save(model)
    saved = model.read_bytes()

    robot = Robot(graph, model=model, learn="false")

    def says(word):
        return lambda: robot.labels and robot.labels[-1].data == word

    robot.repeat(lambda: robot.vision.publish(Int32(data=3)), says("blue"))
    assert not robot.probe.call("cascade/save").success
    assert robot.process.stop() == 0
    assert model.read_bytes() == saved


@pytest.mark.parametrize(
    ("senses", "cause"),
    [("[a,b]", "was learned from motion, vision"), ("[1,2]", "'senses' must be a list")],
)
def test_wrong_senses_are_refused_in_one_line(graph, tmp_path, senses, cause):
    Cascade(["motion", "vision"]).save(tmp_path / "words.npz")
    process = graph.start("cascade", senses=senses, model=tmp_path / "words.npz")
    assert process.popen.wait() == 1
    assert cause in process.output
    assert "Traceback" not in process.output


def test_the_launch_file_takes_its_arguments_and_the_node_saves_on_shutdown(graph, tmp_path):
    pytest.importorskip("launch_ros")
    if "hmmann_ros" not in pytest.importorskip("ament_index_python").get_packages_with_prefixes():
        pytest.skip("no built workspace is sourced")
    params, model = tmp_path / "params.yaml", tmp_path / "words.npz"
    params.write_text('/**:\n  ros__parameters:\n    senses: ["touch"]\n')
    arguments = f"params_file:={params}", "namespace:=r1", f"model:={model}"
    launch = ["launch", "hmmann_ros", "cascade.launch.py", *arguments]
    probe = graph.probe(process := graph.spawn(launch, program=["ros2"]))
    concepts = probe.listen(Int32, "/r1/cascade/concept")
    touch = probe.publisher(Int32, "/r1/touch")
    probe.every(0.1, lambda: touch.publish(Int32(data=7)))
    probe.wait(lambda: concepts and concepts[-1].data == 1)

    assert process.stop() == 0
    assert Cascade.load(model).senses == ("touch",)
