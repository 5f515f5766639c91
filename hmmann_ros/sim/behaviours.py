"""The true behaviour of a step, read from the robot's motion and never from its plan."""

from enum import IntEnum

from hmmann_ros.errors import HmmannError
from hmmann_ros.sim.sensors import in_view
from hmmann_ros.sim.world import Truth

TOUCHING = 0.02  # m
_MOVING = 0.02  # m/s
_TURNING = 0.08  # rad/s


class Behaviour(IntEnum):
    NOTHING_SEEN = 0
    APPROACH = 1
    PASS_LEFT = 2
    PASS_RIGHT = 3
    PUSH = 4
    PARKED = 5
    BACK_AWAY = 6

    @property
    def label(self) -> str:
        return self.name.lower()

    @classmethod
    def named(cls, label: str) -> "Behaviour":
        if label.upper() not in cls.__members__:
            known = ", ".join(behaviour.label for behaviour in cls)
            raise HmmannError(f"The simulator has no behaviour {label!r}; choose from {known}.")
        return cls[label.upper()]


BEHAVIOURS = tuple(behaviour.label for behaviour in Behaviour)


def behaviour_of(before: Truth, after: Truth) -> Behaviour:
    if not in_view(after):
        return Behaviour.NOTHING_SEEN
    # The faster end of the step, so that reversing through zero does not count as parking.
    speed = max(before.speed, after.speed, key=abs)
    if abs(speed) < _MOVING:
        return Behaviour.PARKED
    if speed < 0:
        return Behaviour.BACK_AWAY
    if after.gap < TOUCHING:
        return Behaviour.PUSH
    if abs(after.turn) < _TURNING:
        return Behaviour.APPROACH
    return Behaviour.PASS_LEFT if after.turn > 0 else Behaviour.PASS_RIGHT
