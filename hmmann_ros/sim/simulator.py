"""The world, its pilot and its sensors as a stream of samples."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hmmann_ros.errors import HmmannError
from hmmann_ros.sim.behaviours import BEHAVIOURS, Behaviour, behaviour_of
from hmmann_ros.sim.pilot import Pilot
from hmmann_ros.sim.sensors import Sensors
from hmmann_ros.sim.world import RATE, World


class Sample(NamedTuple):
    """One step. `pixel`, `colour` and `box` are None while nothing is in view."""

    time: float
    odometry: tuple[float, float]
    behaviour: Behaviour
    pixel: tuple[float, float] | None = None
    colour: tuple[float, ...] | None = None
    box: str | None = None
    objects: tuple[tuple[float, float], ...] | None = None
    """With `clutter`, the pixels of all that the detector reports."""


class Simulator(Iterator[Sample]):
    def __init__(
        self,
        seed: int,
        *,
        behaviours: Sequence[str] = BEHAVIOURS,
        script: Sequence[str] | None = None,
        offset_drift: float = 0.0,
        gain_drift: float = 0.0,
        drag: float = 0.0,
        clutter: bool = False,
    ) -> None:
        """Roams for ever among `behaviours`, or performs `script` once and ends.

        `offset_drift` moves the image, in pixels a second on both axes. `gain_drift` zooms it, as
        a share of the focal length a second. `drag` is the share of speed the left wheel loses.
        `clutter` adds a faulty detector that sees two posts too, and changes nothing else.
        """
        if not 0 <= drag < 1:
            raise HmmannError(f"drag is {drag}; give a share of the wheel's speed, from 0 to 1.")
        plan, noise, faults = map(np.random.default_rng, np.random.SeedSequence(seed).spawn(3))
        self._world = World(drag)
        self._sensors = Sensors(noise, offset_drift, gain_drift)
        self._detector = Sensors(faults, offset_drift, gain_drift) if clutter else None
        self._pilot = Pilot(self._world, plan, ())
        self.allow(behaviours)
        self._commands = (
            self._pilot.roam()
            if script is None
            else self._pilot.follow([Behaviour.named(label) for label in script])
        )
        self._steps = 0

    def allow(self, behaviours: Sequence[str]) -> None:
        """Choose among these from the next move on."""
        self._pilot.allowed = {Behaviour.named(label) for label in behaviours}

    def __next__(self) -> Sample:
        command = next(self._commands)
        before, after = self._world.truth, self._world.drive(*command)
        self._steps += 1
        time = self._steps / RATE
        blind = Sample(time, self._sensors.odometry(after), behaviour_of(before, after))
        if self._detector:
            posts = (after._replace(in_camera=place) for place in self._world.posts_in_camera())
            blind = blind._replace(objects=self._detector.detections([after, *posts], time))
        if blind.behaviour is Behaviour.NOTHING_SEEN:
            return blind
        box = self._pilot.colour
        return blind._replace(
            pixel=self._sensors.pixel(after, time), colour=self._sensors.colour(box), box=box
        )
