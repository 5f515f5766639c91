"""Made-up robots that switch among a few behaviours, each hard in its own way."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from hmmann_ros.arrays import Floats, Ints

World = Callable[[Ints, Generator], tuple[Floats, Floats | None]]
"""From each step's behaviour, 0 to 3, to the predicted and the given signals."""

COMMANDS = np.array([[0.3, 0.0], [0.0, 0.6], [0.0, 0.0], [-0.25, -0.4]])


def schedule(
    random: Generator, steps: int, behaviours: Sequence[int], runs: tuple[int, int] = (50, 110)
) -> Ints:
    behaviour: list[int] = []
    while len(behaviour) < steps:
        others = [each for each in behaviours if [each] != behaviour[-1:]]
        behaviour += [random.choice(others or behaviours)] * random.integers(*runs)
    return np.array(behaviour[:steps])


def perform(world: World, seed: int, steps: int = 3000) -> tuple[Floats, Floats | None, Ints]:
    random = np.random.default_rng(seed)
    behaviour = schedule(random, steps, range(3))
    return *world(behaviour, random), behaviour


def _noisy(signals: Floats, noise: float, random: Generator) -> Floats:
    return signals + random.normal(0, noise, signals.shape)


def wheels(behaviour: Ints, random: Generator) -> tuple[Floats, Floats]:
    """Wheel speeds that follow a command at once."""
    command = _noisy(COMMANDS[behaviour], 0.01, random)
    return _noisy(command @ [[1, 0.3], [-0.5, 1]], 0.02, random), command


def motors(behaviour: Ints, random: Generator) -> tuple[Floats, Floats]:
    """The same with inertia, so that each run opens with a transient."""
    speeds, command = wheels(behaviour, random)
    return lfilter([1], [1, -0.8], speeds, axis=0), command


def camera(behaviour: Ints, random: Generator) -> tuple[Floats, Floats]:
    """An object that moves in the image as the robot drives, and jumps back at each switch."""
    speeds = _noisy(
        np.array([[0.3, 0], [0.2, 0.4], [0.2, -0.4], [-0.2, 0]])[behaviour], 0.01, random
    )
    runs = np.split(speeds, np.flatnonzero(np.diff(behaviour)) + 1)
    image = np.vstack([random.normal(100, 8, 2) + 4 * run.cumsum(axis=0) for run in runs])
    return _noisy(image, 0.4, random), speeds


def pose(behaviour: Ints, random: Generator) -> tuple[Floats, None]:
    """A position that moves at one of a few velocities, and never comes back."""
    velocities = np.array([[1, 0], [-0.5, 0.8], [-0.5, -0.8], [0, 0]])[behaviour]
    return _noisy(velocities.cumsum(axis=0), 0.2, random), None


def swing(behaviour: Ints, random: Generator) -> tuple[Floats, None]:
    """A smooth oscillation that changes nothing but its frequency."""
    phase = np.array([0.15, 0.4, 0.9, 1.6])[behaviour].cumsum()
    return _noisy(np.sin(phase)[:, None], 0.05, random), None


def joints(behaviour: Ints, random: Generator) -> tuple[Floats, None]:
    """Three oscillations, which also lose their phase at each switch."""
    rates = np.array([[0.1, 0.23, 0.31], [0.5, 0.4, 0.7], [0.25, 0.9, 0.15], [1.2, 0.1, 0.5]])
    return _noisy(np.sin(rates[behaviour] * np.arange(len(behaviour))[:, None]), 0.05, random), None


def vibration(behaviour: Ints, random: Generator) -> tuple[Floats, None]:
    """Noise that changes nothing but its size."""
    sizes = np.array([0.1, 0.4, 1.5, 5])[behaviour, None]
    return sizes * random.normal(size=(len(behaviour), 2)), None


def linkage(behaviour: Ints, random: Generator) -> tuple[Floats, Floats]:
    """The same commands throughout, and a different answer to them."""
    command = random.uniform(-1, 1, len(behaviour)).repeat(5)[: len(behaviour), None]
    drive = np.array([0.4, -0.4, 0, 1])[behaviour, None] * np.roll(command, 1)
    return lfilter([1], [1, -0.6], _noisy(drive, 0.02, random), axis=0), command


WORLDS: tuple[World, ...] = (wheels, motors, camera, pose, swing, joints, vibration, linkage)
