"""The physics: a MuJoCo robot and one box on an endless floor."""

import math
from pathlib import Path
from typing import NamedTuple

import mujoco

RATE = 10.0
"""Steps a second, of the sensors and of the pilot."""

BEHIND = (3.0, math.pi)
"""The gap and bearing of a box that is out of the way."""

_WHEEL_RADIUS = 0.06
_HALF_TRACK = 0.17
_REACH = 0.28  # from the robot's origin to the centre of a box that touches its bumper
_SIDE_REACH = 0.24
_POSTS = ((7.0, 0.35), (9.0, -0.3))  # the distance and bearing of each, as the box is set down


class Truth(NamedTuple):
    """What is really so, in metres, radians and seconds."""

    speed: float
    turn: float
    """Positive to the left, like `bearing`."""
    gap: float
    """From the bumper to the box."""
    bearing: float
    in_camera: tuple[float, float, float]
    """The box's centre: right, down and ahead of the lens."""
    wheel_speed: float
    wheel_turn: float
    """`speed` and `turn` as the wheels have them, slip included."""


class World:
    def __init__(self, drag: float = 0.0) -> None:
        """`drag` is the share of its speed that the left wheel loses to a rubbing brake."""
        self._model = mujoco.MjModel.from_xml_path(str(Path(__file__).with_name("robot.xml")))
        servo_gain = self._model.actuator_gainprm[0, 0]
        self._model.joint("left").damping[0] = servo_gain * drag / (1 - drag)
        self._data = mujoco.MjData(self._model)
        self._substeps = round(1 / RATE / self._model.opt.timestep)
        self.place_box(*BEHIND)

    def drive(self, speed: float, turn: float) -> Truth:
        """Advance one step under a velocity command."""
        rims = (speed - turn * _HALF_TRACK, speed + turn * _HALF_TRACK)
        self._data.ctrl = [rim / _WHEEL_RADIUS for rim in rims]
        mujoco.mj_step(self._model, self._data, self._substeps)
        return self._sense()

    def place_box(self, gap: float, bearing: float) -> None:
        """Set the box down, square to the robot."""
        x, y, _, cos_half, _, _, sin_half = self._data.joint("robot").qpos
        heading = 2 * math.atan2(sin_half, cos_half)
        self._data.joint("box_x").qpos = x + (gap + _REACH) * math.cos(heading + bearing)
        self._data.joint("box_y").qpos = y + (gap + _REACH) * math.sin(heading + bearing)
        self._data.joint("box_yaw").qpos = heading
        self._posts = [
            (x + far * math.cos(way := heading + bearing + aside), y + far * math.sin(way), 0.0)
            for far, aside in _POSTS
        ]
        mujoco.mj_forward(self._model, self._data)
        self._sense()

    def posts_in_camera(self) -> list[tuple[float, float, float]]:
        """Two things that stand beyond the box, which the robot never meets."""
        camera = self._data.site("camera")
        places = (self._posts - camera.xpos) @ camera.xmat.reshape(3, 3)
        return [(right, down, ahead) for right, down, ahead in places.tolist()]

    def _sense(self) -> Truth:
        right, down, ahead, x, y, _, speed, _, _, _, _, turn, left_spin, right_spin = (
            self._data.sensordata.tolist()
        )
        self.truth = Truth(
            speed=speed,
            turn=turn,
            gap=math.hypot(abs(x) - _REACH, max(0.0, abs(y) - _SIDE_REACH)),
            bearing=math.atan2(y, x),
            in_camera=(right, down, ahead),
            wheel_speed=_WHEEL_RADIUS * (right_spin + left_spin) / 2,
            wheel_turn=_WHEEL_RADIUS * (right_spin - left_spin) / (2 * _HALF_TRACK),
        )
        return self.truth
