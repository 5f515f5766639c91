"""The simulated robot against a real segmenter process, as fast as the two can go."""

from itertools import islice

import numpy as np

from hmmann_ros.nodes.follower import Follower
from hmmann_ros.nodes.simulator import RobotTopics
from hmmann_ros.sim import RATE, Run, Sample, Simulator
from hmmann_ros.sim.score import Scorecard, score


class Rehearsal:
    """Time stands still during an induction, so the result does not depend on the machine."""

    def __init__(self, follower: Follower, simulator: Simulator) -> None:
        self.follower = follower
        self.samples: list[Sample] = []
        self._simulator = simulator
        self._topics = RobotTopics(follower)

    def play(self, seconds: float) -> None:
        self.follower.wait_until_up()
        self.follower.wait(self._topics.is_heard)
        for sample in islice(self._simulator, round(seconds * RATE)):
            self._topics.publish(sample)
            self.samples.append(sample)
            self.follower.keep_pace(sample.time)
        self.follower.catch_up(self.samples[-1].time)

    def score(self) -> Scorecard:
        names = "t", "concept", "vis_a_x_next", "vis_a_y_next"
        table = np.array([[step[name] for name in names] for step in self.follower.steps])
        return score(Run.of(self.samples), table[:, 0], table[:, 1].astype(np.int64), table[:, 2:])
