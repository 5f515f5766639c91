"""A signal's trait in a roboticist's words, with units where its path fixes them."""

import math
import re
from typing import NamedTuple

from hmmann_ros.induction.traits import Trait
from hmmann_ros.model.schema import Schema

_UNITS = {
    r"(twist|vel|velocity)\.linear\.[xyz]$": "m/s",
    r"((twist|vel|velocity)\.angular|\.angular_velocity)\.[xyz]$": "rad/s",
    r"(accel\.linear|\.linear_acceleration)\.[xyz]$": "m/s^2",
    r"accel\.angular\.[xyz]$": "rad/s^2",
    r"\.force\.[xyz]$": "N",
    r"\.torque\.[xyz]$": "N m",
    r"(\.pose\.position|\.transform\.translation)\.[xyz]$": "m",
}
# Only odometry and drive commands are sure to be in the body's axes (REP 103).
_BODY_TWIST = re.compile(r"(?:\.twist\.twist|cmd_vel(?:\.twist)?)\.(\w+\.[xyz])$")
_DIRECTIONS = {
    "linear.x": ("reversing", "forward"),
    "linear.y": ("moving right", "moving left"),
    "linear.z": ("descending", "climbing"),
    "angular.z": ("turning right", "turning left"),
}
_STILL = 0.01
"""In m/s or rad/s: less is an odometer's offset."""


class Wording(NamedTuple):
    name: str
    unit: str
    directions: tuple[str, str] | None
    """What its negative and its positive values mean, if it is the robot's own velocity."""
    span: float
    """How far apart its usual values lie, over all concepts."""
    rate: float | None

    @property
    def is_speed(self) -> bool:
        return self.directions == _DIRECTIONS["linear.x"]

    def is_zero(self, trait: Trait) -> bool:
        """Whether it stays at a level that is lost in its own noise or in the signal's span."""
        if self.directions and trait.kind != "missing" and max(-trait.low, trait.high) <= _STILL:
            return True
        least = max((trait.high - trait.low) / 6, self.span / 100, _STILL if self.directions else 0)
        return trait.kind == "level" and abs(trait.median) <= least

    def phrase(self, trait: Trait, is_wide: bool, in_full: bool) -> str:
        """The range is given `in_full`, and where it `is_wide` about a level."""
        if trait.kind == "missing":
            return f"no {self.name}"
        extent = f"{_rounded(trait.low, self.span)} to {self._amount(trait.high)}"
        is_level, keeps_sign = trait.kind == "level", trait.low * trait.high > 0
        has_direction = (is_level and not is_wide) or (keeps_sign and not in_full)
        if self.directions and has_direction and not self.is_zero(trait):
            return f"{self.directions[trait.median > 0]}, {self._amount(abs(trait.median))}"
        if not is_level:
            return f"{self.name} {self._movement(trait)}" + (f", {extent}" if in_full else "")
        if is_wide or (in_full and trait.high > trait.low):
            return f"{self.name} {extent}"
        return f"{self.name} {self._amount(0 if self.is_zero(trait) else trait.median)}"

    def _amount(self, value: float) -> str:
        return f"{_rounded(value, self.span)} {self.unit}".rstrip()

    def _movement(self, trait: Trait) -> str:
        pace = trait.pace * (self.rate or 1)
        if trait.kind != "swinging":
            change = f"{_rounded(pace)} {self.unit}".rstrip()
            return f"{trait.kind}, {change} a {'second' if self.rate else 'step'}"
        if self.rate:
            return f"swinging, about {_rounded(pace)} Hz"
        return f"swinging, about every {_rounded(1 / pace)} steps"


def wordings(schema: Schema, spans: list[float]) -> list[Wording]:
    """One for each signal. Only the first with a meaning gets its words: others keep their name."""
    found, unused = [], dict(_DIRECTIONS)
    paths = schema.paths or [""] * len(spans)
    for name, path, span in zip(schema.names, paths, spans, strict=True):
        unit = next((unit for pattern, unit in _UNITS.items() if re.search(pattern, path)), "")
        directions = unused.pop(axis[1], None) if (axis := _BODY_TWIST.search(path)) else None
        found.append(Wording(name, unit, directions, span, schema.step_rate))
    return found


def _rounded(value: float, span: float = 0.0) -> str:
    """To two digits, or to two of the `span` of a signal that is far from zero."""
    if not value:
        return "0"
    size = min(abs(value), span or math.inf)
    return f"{round(value, 1 - math.floor(math.log10(size))):.12g}"
