"""Feeding a segmenter node on simulated time."""

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore
from rosgraph_msgs.msg import Clock

from hmmann_ros.nodes.rehearsal import Rehearsal
from hmmann_ros.nodes.stamps import set_stamp
from hmmann_ros.sim import Simulator


def rehearse(graph, seconds, *arguments, seed=2, **parameters):
    """A segmenter that has been played `seconds` of the simulated robot."""
    probe = graph.segmenter(*arguments, use_sim_time=True, **parameters)
    rehearsal = Rehearsal(probe, Simulator(seed))
    rehearsal.play(seconds)
    return rehearsal


class Feed:
    """Publishes each message after a /clock, as `ros2 bag play --clock` does."""

    def __init__(self, probe, **types):
        self.time = 0.0
        self._probe = probe
        self._topics = {}
        self.advertise(**{"/clock": Clock}, **types)

    def advertise(self, **types):
        self._topics |= {name: self._probe.publisher(kind, name) for name, kind in types.items()}
        self._probe.wait(lambda: all(t.get_subscription_count() for t in self._topics.values()))

    def send(self, time, **messages):
        self.time, clock = time, Clock()
        set_stamp(clock.clock, time)
        for name, message in {"/clock": clock, **messages}.items():
            self._topics[name].publish(message)
        self._probe.keep_pace(time)

    def finish(self):
        self._probe.catch_up(self.time)


def play_bag(probe, bag, **types):
    """Publish the bag's own bytes."""
    feed = Feed(probe, **types)
    with AnyReader([bag], default_typestore=get_typestore(Stores.ROS2_HUMBLE)) as reader:
        wanted = [each for each in reader.connections if each.topic.lstrip("/") in types]
        for connection, nanoseconds, data in reader.messages(wanted):
            feed.send(nanoseconds / 1e9, **{connection.topic.lstrip("/"): bytes(data)})
    feed.send(feed.time + 0.01)  # A burst ends only when time moves on.
    feed.finish()
