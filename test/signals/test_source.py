"""What a step makes of its period's messages."""

from dataclasses import replace

import numpy as np
import pytest
from support.messages import imu, joints, message, odometry, point, twist
from support.sampling import sampled

from hmmann_ros.model.schema import Schema

SHAKE = "shake=imu.linear_acceleration.z"
SPEED = "speed=odom.twist.twist.linear.x"


def stream(topic, make, rate, start=0, end=10):
    return [(t, topic, make(t)) for t in np.arange(start * rate, end * rate) / rate]


@pytest.mark.parametrize("hertz", [23, 33, 50])
def test_vibration_faster_than_the_rate_leaves_the_mean_and_has_a_column(hertz):
    def motor(t):
        return imu(shake=9.8 + (t >= 5) * np.sin(2 * np.pi * hertz * t + 1))

    t, columns, sampler = sampled(stream("imu", motor, 200), predict=[SHAKE])
    assert sampler.schema.predict == ("shake", "shake_vibration")
    np.testing.assert_allclose(columns["shake"][t > 5.2], 9.8, atol=0.12)
    np.testing.assert_allclose(columns["shake_vibration"][t > 5.2], 0.5**0.5, rtol=0.1)
    assert not columns["shake_vibration"][(t > 0.5) & (t < 5)].any()


def test_a_vector_has_one_vibration_and_a_ramp_is_none():
    events = stream("imu", lambda t: imu(turn=t), 100)
    t, columns, _ = sampled(events, predict=["imu.angular_velocity"])
    assert list(columns)[3:] == ["angular_velocity_vibration"]
    assert not columns["angular_velocity_vibration"][t > 0.5].any()


def test_the_default_signals_gain_no_column_however_fast():
    events = stream("vis_a", point, 60) + stream("odom", odometry, 100)
    assert list(sampled(events).columns) == ["vis_a_x", "vis_a_y", "trans_vel", "rot_vel"]


def test_a_models_schema_says_how_its_steps_are_made():
    events = stream("imu", lambda t: imu(shake=t), 100)
    thinning = Schema(("shake",), paths=("imu.linear_acceleration.z",), rate=10.0)
    t, columns, sampler = sampled(events, thinning)
    assert (columns["shake"].tolist(), sampler.schema) == (t.tolist(), thinning)
    t, columns, sampler = sampled(events, replace(thinning, summarised=True))
    np.testing.assert_allclose(columns["shake"][5:], t[5:] - 0.045)
    assert sampler.schema.names == ("shake",)


@pytest.mark.parametrize(("left", "right"), [(50, 50), (1, 50), (20, 50), (10, 10)])
def test_each_publisher_of_a_topic_brings_its_joints_and_the_fastest_paces(left, right):
    events = stream("arm", lambda t: joints(left=1.0), left)
    events += [(t + 0.003, *rest) for t, *rest in stream("arm", lambda t: joints(right=2.0), right)]
    t, columns, _ = sampled(events, predict=["arm.effort"])
    assert len(t) == pytest.approx(100, abs=2)
    assert set(columns["arm.effort[left]"][1:]) == {1.0}
    assert set(columns["arm.effort[right]"][1:]) == {2.0}


def test_when_one_publisher_dies_its_joints_are_missing_and_the_rest_go_on():
    events = stream("arm", lambda t: joints(left=1.0), 10, end=5)
    events += stream("arm", lambda t: joints(right=2.0), 10)
    t, columns, _ = sampled(events, predict=["arm.effort"])
    assert np.isnan(columns["arm.effort[left]"][t > 5.5]).all()
    assert columns["arm.effort[right]"][t > 5.5].tolist() == [2.0] * 44


def test_frames_from_several_publishers_go_by_name():
    def frame(name, x):
        kind = "geometry_msgs/msg/TransformStamped"
        moved = message(kind, child_frame_id=name, transform__translation__x=x)
        return message("tf2_msgs/msg/TFMessage", transforms=[moved])

    events = stream("tf", lambda t: frame("base", t), 10)
    events += stream("tf", lambda t: frame("wheel", -1.0), 30)
    path = "x=tf.transforms[child_frame_id==base].transform.translation.x"
    t, columns, _ = sampled(events, predict=[path])
    assert columns["x"].tolist() == t.tolist() == (np.arange(100) / 10).tolist()


def test_a_heading_is_unwrapped_before_its_mean_is_taken():
    def heading(t):
        return message("geometry_msgs/msg/Pose2D", theta=(2 * t + np.pi) % (2 * np.pi) - np.pi)

    t, columns, _ = sampled(stream("pose", heading, 100), predict=["pose.theta"])
    np.testing.assert_allclose(columns["pose.theta"][5:], 2 * (t[5:] - 0.045))


def test_a_quaternion_that_flips_its_sign_keeps_it():
    def attitude(t):
        sign = (-1) ** round(t * 7)
        return message("sensor_msgs/msg/Imu", orientation__z=0.6 * sign, orientation__w=0.8 * sign)

    columns = sampled(stream("imu", attitude, 100), predict=["q=imu.orientation"]).columns
    assert (set(columns["q.z"]), set(columns["q.w"])) == ({0.6}, {0.8})


def test_a_command_that_paces_is_held_at_the_rate():
    t, columns, _ = sampled(stream("cmd_vel", twist, 0.2, end=90), predict=["v=cmd_vel.linear.x"])
    np.testing.assert_allclose(t, np.arange(851) / 10)
    np.testing.assert_allclose(columns["v"], np.arange(851) // 50 * 5)


@pytest.mark.parametrize("topic", ["cmd_vel", "nav_vel"])
def test_a_command_that_repeats_while_a_key_is_down_is_held(topic):
    events = [e for e in stream(topic, lambda t: twist(t // 5), 30, end=20) if e[0] % 5 < 0.5]
    events += stream("odom", odometry, 10, end=20)
    t, columns, _ = sampled(events, predict=[SPEED], given=[f"v={topic}.linear.x"])
    assert columns["v"].tolist() == (t // 5).tolist()


def test_a_slow_topic_sets_the_pace_and_the_period():
    sampler = sampled(stream("odom", odometry, 1, end=30), predict=[SPEED]).sampler
    assert (sampler.schema.rate, sampler.schema.step_rate, sampler.period) == (10, 1, 1)
