"""Drives the robot from one box to the next, at random or by a script."""

from collections.abc import Collection, Iterable, Iterator
from itertools import takewhile
from typing import TypeAlias

import numpy as np

from hmmann_ros.sim.behaviours import TOUCHING, Behaviour
from hmmann_ros.sim.sensors import COLOURS, in_view
from hmmann_ros.sim.world import BEHIND, RATE, World

Commands: TypeAlias = Iterator[tuple[float, float]]
"""Speed and turn rate, one pair a step. The world moves between one and the next."""

_PASSES = (Behaviour.PASS_LEFT, Behaviour.PASS_RIGHT)
_STEERING_GAIN = 0.8
_PATIENCE = 15.0  # s: a robot with a dragging wheel may never get where it is going
_ROOM_TO_APPROACH = 0.7  # m
_ROOM_TO_PASS = 1.0
_ROOM_TO_BACK_AWAY = 1.6


class Pilot:
    def __init__(
        self, world: World, random: np.random.Generator, allowed: Collection[Behaviour]
    ) -> None:
        self.allowed = allowed
        self.colour = ""
        self._world = world
        self._random = random
        self._colours_to_come: list[str] = []
        self._next_box()

    def roam(self) -> Commands:
        while True:
            yield from self.follow(self._encounter())

    def follow(self, script: Iterable[Behaviour]) -> Commands:
        for behaviour in script:
            if behaviour is Behaviour.NOTHING_SEEN:
                yield from self._search()
            elif behaviour is Behaviour.APPROACH:
                yield from self._approach(max(0.1, self._gap - self._random.uniform(0.7, 1.2)))
            elif behaviour is Behaviour.PUSH:
                yield from self._approach(TOUCHING)
                yield from self._push()
            elif behaviour is Behaviour.PARKED:
                yield from ((0.0, 0.0) for _ in self._steps(3, 6))
            elif behaviour is Behaviour.BACK_AWAY:
                yield from self._back_away()
            else:
                yield from self._pass(1 if behaviour is Behaviour.PASS_LEFT else -1)

    def _encounter(self) -> Iterator[Behaviour]:
        """A few moves in front of one box, then past it. Each is chosen as the last one ends."""
        last = None
        moves_left = self._random.integers(2, 6)
        while options := [move for move in self._possible() if move is not last]:
            passes = [move for move in options if move in _PASSES]
            others = [move for move in options if move not in _PASSES]
            choices = passes if passes and (moves_left <= 0 or not others) else others
            last = choices[self._random.integers(len(choices))]
            yield last
            moves_left -= 1
        yield Behaviour.NOTHING_SEEN

    def _possible(self) -> list[Behaviour]:
        if not in_view(self._world.truth):
            return []
        gap = self._gap
        can_approach = gap > _ROOM_TO_APPROACH and Behaviour.APPROACH in self.allowed
        fits = {
            Behaviour.APPROACH: can_approach,
            Behaviour.PUSH: can_approach or gap < TOUCHING,
            Behaviour.PARKED: True,
            Behaviour.BACK_AWAY: gap < _ROOM_TO_BACK_AWAY,
            **dict.fromkeys(_PASSES, gap > _ROOM_TO_PASS),
        }
        return [move for move in fits if fits[move] and move in self.allowed]

    def _approach(self, until_gap: float) -> Commands:
        speed = self._random.uniform(0.2, 0.4)
        for _ in self._while_in_view():
            if self._gap <= until_gap:
                return
            yield self._facing_box(speed)

    def _push(self) -> Commands:
        speed = self._random.uniform(0.15, 0.3)
        for _ in self._steps(3, 6):
            yield speed, 0.0

    def _back_away(self) -> Commands:
        speed = self._random.uniform(0.2, 0.3)
        for _ in self._steps(3, 5):
            yield self._facing_box(-speed)

    def _pass(self, side: int) -> Commands:
        speed, turn = self._random.uniform(0.2, 0.35), self._random.uniform(0.13, 0.2)
        for _ in self._while_in_view():
            yield speed, side * turn

    def _search(self) -> Commands:
        self._world.place_box(*BEHIND)
        speed = self._random.uniform(0.2, 0.4)
        for _ in self._steps(2, 5):
            yield speed, 0.0
        self._next_box()

    def _next_box(self) -> None:
        if not self._colours_to_come:
            self._colours_to_come = self._random.permutation(list(COLOURS)).tolist()
        self.colour = self._colours_to_come.pop()
        self._world.place_box(self._random.uniform(2.0, 2.6), self._random.uniform(-0.06, 0.06))

    def _facing_box(self, speed: float) -> tuple[float, float]:
        return speed, _STEERING_GAIN * self._world.truth.bearing

    def _while_in_view(self) -> Iterator[int]:
        return takewhile(lambda _: in_view(self._world.truth), range(round(_PATIENCE * RATE)))

    def _steps(self, least_seconds: float, most_seconds: float) -> range:
        return range(round(self._random.uniform(least_seconds, most_seconds) * RATE))

    @property
    def _gap(self) -> float:
        return self._world.truth.gap
