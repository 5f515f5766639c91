"""A simulated robot that meets boxes. Needs MuJoCo and no ROS."""

from hmmann_ros.sim.behaviours import BEHAVIOURS, Behaviour
from hmmann_ros.sim.runs import BOXES, PAPER_KINDS, Run, paper_experiences, record
from hmmann_ros.sim.simulator import Sample, Simulator
from hmmann_ros.sim.world import RATE

__all__ = [
    "BEHAVIOURS",
    "BOXES",
    "PAPER_KINDS",
    "RATE",
    "Behaviour",
    "Run",
    "Sample",
    "Simulator",
    "paper_experiences",
    "record",
]
