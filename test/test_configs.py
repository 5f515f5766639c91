"""The parameter files that are shipped."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from support.bags import write_bag
from support.commands import hmmann, read_output, share_right
from support.messages import detections, message, odometry

from hmmann_ros.settings import Settings, read_parameter_file
from hmmann_ros.signals.choice import choose_signals
from hmmann_ros.sim import record

CONFIG = Path(__file__).parents[1] / "config"


def segment(config, events, folder):
    bag = write_bag(folder / "bag", events)
    hmmann("segment", bag, "-c", CONFIG / config, "-o", folder / "labels.csv")
    return read_output(folder / "labels.csv")


def test_the_default_file_states_the_defaults():
    stated = read_parameter_file(CONFIG / "segmenter.yaml")
    assert choose_signals(stated) == choose_signals(Settings())
    assert replace(stated, predict=None, given=None, rate=None) == Settings()


def test_the_detections_file_follows_the_cup_among_other_objects(tmp_path):
    run, events = record(1, 120), []
    for time, cup, motion in zip(run.t, run.y, run.u, strict=True):
        found = detections(chair=(1.0, 2.0), **({} if np.isnan(cup[0]) else {"cup": cup}))
        events += [(time, "/odom", odometry(*motion)), (time + 0.001, "/detections", found)]
    labels = segment("detections.yaml", events, tmp_path)

    assert share_right(labels["concept"], run.behaviour) > 0.8
    assert np.nanmedian(np.abs(labels["cup_y_next"][:-1] - run.y[1:, 1])) < 2


def test_the_imu_file_takes_every_axis_and_joint(tmp_path):
    noise, events = np.random.default_rng(0), []
    for step in range(3000):
        turn, wheel = step // 500 % 2 + noise.normal(0, 0.05, 2)
        events.append(
            (step / 100, "/imu", message("sensor_msgs/msg/Imu", angular_velocity__z=turn))
        )
        joints = message("sensor_msgs/msg/JointState", name=["l", "r"], velocity=[-wheel, wheel])
        events.append((step / 100 + 0.005, "/joint_states", joints))
    labels = segment("imu_joints.yaml", events, tmp_path)

    assert {"gyro.z_next", "accel.x_next", "joint_vel[r]_next"} <= labels.keys()
    turning = ((labels["t"] - labels["t"][0]) // 5 % 2).astype(int)
    assert share_right(labels["concept"], turning) > 0.95
