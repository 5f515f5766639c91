"""A pinhole camera with a blob detector, and wheel odometry."""

from dataclasses import dataclass

import numpy as np

from hmmann_ros.sim.world import Truth

COLOURS = {
    "red": (0.8, 0.15, 0.1),
    "green": (0.15, 0.65, 0.2),
    "blue": (0.1, 0.25, 0.8),
    "yellow": (0.85, 0.8, 0.15),
}

_WIDTH, _HEIGHT, _FOCAL_LENGTH = 640, 480, 320.0  # pixels: 90 degrees from side to side
_PIXEL_NOISE = 0.5
_COLOUR_NOISE = 0.03
_MISSES, _FALSE_DETECTIONS = 0.05, 0.1  # the chance of each object, and of each picture
_SPEED_NOISE, _TURN_NOISE = 0.005, 0.01


def in_view(truth: Truth) -> bool:
    right, down, ahead = truth.in_camera
    half_frame = ahead / _FOCAL_LENGTH / 2
    return abs(right) < _WIDTH * half_frame and abs(down) < _HEIGHT * half_frame


@dataclass
class Sensors:
    noise: np.random.Generator
    offset_drift: float
    gain_drift: float

    def pixel(self, truth: Truth, time: float) -> tuple[float, float]:
        """The box's centre in the image, from the top left corner."""
        right, down, ahead = truth.in_camera
        scale = _FOCAL_LENGTH * (1 + self.gain_drift * time) / ahead
        offset = self.offset_drift * time
        return (
            self.noise.normal(_WIDTH / 2 + offset + scale * right, _PIXEL_NOISE),
            self.noise.normal(_HEIGHT / 2 + offset + scale * down, _PIXEL_NOISE),
        )

    def detections(self, things: list[Truth], time: float) -> tuple[tuple[float, float], ...]:
        """What a real detector reports: in any order, with misses and false detections."""
        seen = [thing for thing in things if in_view(thing) and self.noise.random() > _MISSES]
        pixels = [self.pixel(thing, time) for thing in seen]
        if self.noise.random() < _FALSE_DETECTIONS:
            pixels.append((self.noise.uniform(0, _WIDTH), self.noise.uniform(0, _HEIGHT)))
        return tuple(pixels[n] for n in self.noise.permutation(len(pixels)))

    def colour(self, name: str) -> tuple[float, ...]:
        return tuple(self.noise.normal(channel, _COLOUR_NOISE) for channel in COLOURS[name])

    def odometry(self, truth: Truth) -> tuple[float, float]:
        return (
            self.noise.normal(truth.wheel_speed, _SPEED_NOISE),
            self.noise.normal(truth.wheel_turn, _TURN_NOISE),
        )
