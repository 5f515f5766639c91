import re

import numpy as np
import pytest
from support.messages import detections, joints, message, odometry

from hmmann_ros.errors import HmmannError
from hmmann_ros.signals.getters import number_reader
from hmmann_ros.signals.messages import expand
from hmmann_ros.signals.paths import parse_signal

CUP = "seen.detections[results[0].hypothesis.class_id==cup].bbox.center.position"


def read(text, example, *later):
    columns = expand(parse_signal(text), example)
    numbers = number_reader([column.parts for column in columns])((example, *later)[-1])
    return {column.name: number for column, number in zip(columns, numbers, strict=True)}


def test_a_sub_message_gives_every_number_but_headers_and_covariances():
    assert read("v=odom.twist", odometry(1.0, 2.0)) == {
        "v.twist.linear.x": 1.0,
        "v.twist.linear.y": 0.0,
        "v.twist.linear.z": 0.0,
        "v.twist.angular.x": 0.0,
        "v.twist.angular.y": 0.0,
        "v.twist.angular.z": 2.0,
    }
    assert len(read("odom", odometry(1.0))) == 13


def test_constants_are_not_signals_and_flags_are():
    wheel = message("acme_msgs/msg/Wheel", speed=2.0, braking=True)
    assert read("wheel", wheel) == {"wheel.speed": 2.0, "wheel.braking": 1.0}


def test_rclpy_messages_give_what_rosbags_messages_do():
    pytest.importorskip("rclpy")
    from nav_msgs.msg import Odometry
    from sensor_msgs.msg import JointState
    from std_msgs.msg import Byte

    live = Odometry()
    live.twist.twist.linear.x = 1.5
    assert read("odom.twist", live) == read("odom.twist", odometry(1.5))
    assert read("arm", JointState(name=["a"], effort=[3.0])) == read("arm", joints(a=3.0))
    assert read("level", Byte(data=b"\x02")) == {"level.data": 2.0}


def test_joints_are_picked_by_name_whatever_their_order():
    first, swapped = joints(wrist=1.0, elbow=2.0), joints(elbow=4.0, wrist=3.0)
    assert read("arm.effort", first, swapped) == {"arm.effort[wrist]": 3, "arm.effort[elbow]": 4}


def test_a_match_picks_the_first_entry_that_fits():
    seen = detections(plate=(1.0, 2.0), cup=(3.0, 4.0))
    assert read(f"cup={CUP}", seen) == {"cup.x": 3.0, "cup.y": 4.0}
    assert read("x=seen.detections[bbox.center.position.y==4].bbox.center.position.x", seen) == {
        "x": 3.0
    }


@pytest.mark.parametrize(
    ("text", "example", "later"),
    [
        (f"{CUP}.x", detections(cup=(1.0, 2.0)), detections(plate=(1.0, 2.0))),
        (f"{CUP}.x", detections(cup=(1.0, 2.0)), detections()),
        ("arm.effort[elbow]", joints(elbow=1.0), joints(wrist=1.0)),
        ("arm.effort[1]", joints(a=1.0, b=2.0), joints(a=1.0)),
    ],
)
def test_no_match_is_missing(text, example, later):
    assert np.isnan([*read(text, example, later).values()]).tolist() == [True]


@pytest.mark.parametrize(
    ("text", "example", "advice"),
    [
        ("odom.twist.twist.liner.x", odometry(0.0), "'odom.twist.twist.linear.x'?"),
        ("odom.twist.linear.x", odometry(0.0), "'odom.twist.twist.linear.x'?"),
        ("odom.twist.twist.linear.x.y", odometry(0.0), "'odom.twist.twist.linear.x'?"),
        ("odom.qqq", odometry(0.0), "It has header, child_frame_id, pose, twist"),
        ("odom.child_frame_id", odometry(0.0), "is text"),
        ("odom.twist[0]", odometry(0.0), "not an array"),
        ("seen.detections.bbox", detections(), "'seen.detections[0].bbox'?"),
        ("seen.detections[cup]", detections(), "no 'name' list"),
        ("seen.detections[idd==1]", detections(cup=(0.0, 0.0)), "'seen.detections[0].id'?"),
        ("eye.data", message("sensor_msgs/msg/Image", data=[0] * 2000), "more than 1024"),
    ],
)
def test_a_wrong_path_is_told_the_fix(text, example, advice):
    with pytest.raises(HmmannError, match=re.escape(advice)):
        expand(parse_signal(text), example)
