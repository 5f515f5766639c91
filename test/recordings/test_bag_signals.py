import re
from pathlib import Path

import numpy as np
import pytest
from support.bags import SPEED, START, TURN, driving, ramp, write_bag
from support.commands import share_right
from support.messages import detections, joints, message, odometry, point, poses, stamped

from hmmann_ros import fit
from hmmann_ros.errors import HmmannError
from hmmann_ros.recordings.reader import read_recordings
from hmmann_ros.recordings.request import Request
from hmmann_ros.settings import Settings, read_parameter_file
from hmmann_ros.signals.choice import choose_signals
from hmmann_ros.signals.messages import field_names
from hmmann_ros.signals.sampler import Sampler

CONFIG = Path(__file__).parents[2] / "config"


def read(*bags, ignore=(), **settings):
    return read_recordings(bags, Request(Settings().updated(settings), ignore))[-1]


def stream(topic, make, count=30, rate=10):
    return [(n / rate, topic, make(float(n))) for n in range(count)]


def imu(value):
    return message("sensor_msgs/msg/Imu", angular_velocity__z=value, orientation__x=value)


def command(value):
    return message("geometry_msgs/msg/Twist", linear__x=value)


def wheel(value):
    return message("acme_msgs/msg/Wheel", speed=value)


def test_the_detection_config_follows_one_class_through_a_bag(tmp_path):
    def seen(n):
        return (
            detections()
            if n == 0
            else detections(plate=(0.0, 0.0), **{"cup" if n != 5 else "fork": (n, -n)})
        )

    bag = write_bag(tmp_path / "run", stream("/detections", seen, 10) + ramp(10))
    request = Request(read_parameter_file(CONFIG / "detections.yaml"))
    (recording,) = read_recordings([bag], request)
    cup = np.array([np.nan, 1, 2, 3, 4, np.nan, 6, 7, 8, 9])
    np.testing.assert_equal(recording.y[:, :2], np.column_stack([cup, -cup]))
    assert recording.u[:, 0].tolist() == list(range(10))


def test_a_bag_gives_the_steps_that_the_same_messages_give_live(tmp_path):
    random = np.random.default_rng(0)
    times = np.sort(random.uniform(0, 30, 1500)).round(6)
    events = [
        (t, "/odom", odometry(t)) if n % 3 == 0 else (t, "/vis_a", point(t, -t))
        for n, t in enumerate(times.tolist())
        if not (10 < t < 14 and n % 3)
    ]
    sampler = Sampler(choose_signals(Settings()))
    live = [step for t, topic, heard in events for step in sampler.feed(topic[1:], heard, t)]
    recording = read(write_bag(tmp_path / "run", events))
    np.testing.assert_equal(recording.y, [step.y for step in live])
    np.testing.assert_equal(recording.u, [step.u for step in live])
    assert recording.frame_id == "camera"


@pytest.mark.parametrize("frame", ["", "odd", "a_longer_frame"])
def test_a_number_named_alone_is_the_one_that_its_sub_message_gives(tmp_path, frame):
    fix = message("sensor_msgs/msg/NavSatFix", header__frame_id=frame, status__status=-1)
    fix.status.service, fix.longitude, fix.position_covariance_type = 3, 4.5, 2
    fix.position_covariance[4] = 7.0
    bag = write_bag(tmp_path / "run", [(0.0, "/fix", fix)])
    whole = read(bag, predict=["fix"])
    alone = read(bag, predict=whole.schema.paths, given=["fix.position_covariance[4]"])
    assert alone.y.tolist() == whole.y.tolist() == [[-1, 3, 0, 4.5, 0]]
    assert (alone.u.tolist(), alone.frame_id) == ([[7.0]], frame)
    assert alone.schema.paths[:-1] == whole.schema.paths


def test_a_silence_gives_missing_steps_and_a_leap_in_time_a_new_experience(tmp_path):
    events = ramp(20) + ramp(20, first=320) + ramp(20, first=10**6)
    recording = read(write_bag(tmp_path / "run", events), predict=[SPEED])
    assert np.isnan(recording.y).sum() == 298
    assert recording.starts.tolist() == [0, 338]


def test_a_signal_that_expands_late_is_missing_until_then(tmp_path):
    events = [*ramp(3), (0.15, "/arm", joints(elbow=1.0, wrist=2.0))]
    recording = read(write_bag(tmp_path / "run", events), predict=[SPEED], given=["arm.effort"])
    np.testing.assert_equal(recording.u, [[np.nan] * 2, [np.nan] * 2, [1, 2]])


@pytest.mark.parametrize(
    ("topics", "predict", "given"),
    [
        ({"/vis_a": point, "/odom": odometry}, ["vis_a_x", "vis_a_y"], ["trans_vel", "rot_vel"]),
        ({"/vis_a": point, "/imu": imu}, ["vis_a_x", "vis_a_y"], []),
        (
            {"/imu": imu, "/odom": odometry, "/odom_raw": odometry, "/cmd_vel": command},
            ["linear.x", "angular_velocity.z"],
            [],
        ),
        ({"/l": imu, "/r": imu}, ["l.angular_velocity.z", "r.angular_velocity.z"], []),
        ({"/arm": lambda n: joints(elbow=n, wrist=np.nan)}, ["effort.elbow"], []),
        ({"/left": wheel, "/cmd_vel": command}, ["speed"], []),
        ({"/cmd_vel": command, "/goal": point}, ["linear.x"], []),
    ],
)
def test_with_no_signals_named_the_defaults_or_the_motion_are_used(
    tmp_path, topics, predict, given
):
    events = [event for topic, make in topics.items() for event in stream(topic, make)]
    schema = read(write_bag(tmp_path / "run", events)).schema
    assert (list(schema.predict), list(schema.given)) == (predict, given)


def test_a_slow_topic_does_not_pace_the_steps(tmp_path):
    events = stream("/odom", odometry, 10, rate=1) + stream("/imu", imu, 100)
    assert len(read(write_bag(tmp_path / "run", events)).t) == 100


def test_a_fleet_gets_what_moves_in_any_bag_on_topics_that_all_have(tmp_path):
    straight = write_bag(tmp_path / "a", stream("/odom", odometry) + stream("/imu", imu))
    turning = write_bag(tmp_path / "b", stream("/odom", lambda n: odometry(0.0, n)))
    assert read(straight, turning).schema.predict == ("linear.x", "angular.z")


def test_joints_line_up_across_bags_that_order_them_differently(tmp_path):
    first = write_bag(tmp_path / "a", stream("/arm", lambda n: joints(elbow=1.0, wrist=2.0)))
    second = write_bag(tmp_path / "b", stream("/arm", lambda n: joints(wrist=2.0, elbow=1.0)))
    assert read(first, second, predict=["arm.effort"]).y[0].tolist() == [1.0, 2.0]


def test_ignore_takes_a_signal_or_a_whole_topic(tmp_path):
    bag = write_bag(tmp_path / "run", stream("/odom", odometry) + stream("/imu", imu))
    assert read(bag, ignore=["/odom"]).schema.names == ("angular_velocity.z",)
    assert read(bag, ignore=["angular_velocity.z"]).schema.names == ("linear.x",)


@pytest.mark.parametrize(
    ("signal", "advice"),
    [
        ("odom.twist.twist.linear.x", "Did you mean '/base/odom'"),
        ("amr.effort", "Did you mean '/arm'"),
        ("arm.efort", "Did you mean 'arm.effort'"),
        ("arm.effort[elbw]", r"Did you mean 'arm.effort\[elbow\]'"),
    ],
)
def test_a_mistyped_path_gets_the_nearest_match(tmp_path, signal, advice):
    events = stream("/base/odom", odometry) + stream("/arm", lambda n: joints(elbow=n, wrist=n))
    with pytest.raises(HmmannError, match=advice):
        read(write_bag(tmp_path / "run", events), predict=[signal])


def test_a_bag_without_motion_says_how_to_name_signals(tmp_path):
    with pytest.raises(HmmannError, match="--predict"):
        read(write_bag(tmp_path / "run", stream("/goal", point)))


def filled(kind, value):
    """A message with `value` in every number."""

    def fill(part):
        for name in field_names(part):
            if isinstance(inner := getattr(part, name), np.ndarray):
                inner[:] = value
            elif isinstance(inner, int | float):
                setattr(part, name, type(inner)(value))
            else:
                for each in inner if isinstance(inner, list) else [inner]:
                    fill(each)
        return part

    return fill(message(f"acme_msgs/msg/{kind}"))


@pytest.mark.parametrize(
    ("kind", "motion"),
    [
        ("Combined", [f"{name}.{n}" for name in ("gyro_rad", "velocity") for n in range(3)]),
        (
            "LowState",
            [f"imu_state.gyroscope.{n}" for n in range(3)]
            + [f"motors.{n}.{name}" for n in range(2) for name in ("dq", "tau_est")]
            + ["foot_force.0"],
        ),
    ],
)
def test_nested_motion_is_chosen_and_bookkeeping_is_not(tmp_path, kind, motion):
    bag = write_bag(tmp_path / "run", stream("/state", lambda n: filled(kind, n)))
    assert list(read(bag).schema.predict) == motion


def test_joints_of_every_publisher_are_chosen_though_the_first_is_still(tmp_path):
    events = stream("/arm", lambda n: joints(finger=0.0), 60, 20)
    for delay, name in (0.004, "left"), (0.011, "right"):
        own = stream("/arm", lambda n, name=name: joints(**{name: n}), 150, 50)
        events += [(t + delay, *rest) for t, *rest in own]
    recording = read(write_bag(tmp_path / "run", sorted(events, key=lambda event: event[0])))
    assert recording.schema.predict == ("effort.left", "effort.right", "effort_vibration")
    assert np.isfinite(recording.y[1:, :2]).all()
    assert len(recording.t) == pytest.approx(30, abs=1)


def test_a_command_alone_is_held_at_the_rate(tmp_path):
    recording = read(write_bag(tmp_path / "run", stream("/cmd_vel", command, 18, rate=0.2)))
    assert recording.y[:, 0].tolist() == (np.arange(851) // 50).tolist()
    assert recording.notes == ()


@pytest.mark.parametrize(("path", "value"), [("linear.x", 1.0), ("twist.linear.x", 2.0)])
def test_of_two_types_on_a_topic_the_one_that_fits_is_used_and_both_are_named(
    tmp_path, path, value
):
    other = message("geometry_msgs/msg/TwistStamped", twist__linear__x=2.0)
    events = stream("/cmd_vel", lambda n: other if n % 3 else command(1.0)) + ramp(30)
    recording = read(
        write_bag(tmp_path / "run", events), predict=[SPEED], given=[f"cmd_vel.{path}"]
    )
    assert set(recording.u[1:, 0]) == {value}
    assert re.search("carries both .*Twist.* and .*Twist", recording.notes[0])


def test_messages_from_before_a_simulated_clock_make_no_steps(tmp_path):
    events = [(0.0, "/odom", odometry(-1.0))] * 40 + ramp(90, first=1000)
    recording = read(write_bag(tmp_path / "run", events, start=0), predict=[SPEED])
    assert recording.y[:, 0].tolist() == list(range(1000, 1090))
    assert recording.t[0] == 100


def test_a_mostly_missing_signal_and_another_rate_each_get_a_line(tmp_path):
    events = stream("/odom", odometry, 40, rate=1) + stream("/imu", imu, 50)
    bag = write_bag(tmp_path / "run", events)
    recording = read(bag, predict=[SPEED], given=["turn=imu.angular_velocity.z"])
    missing, rate = recording.notes
    assert "missing at most steps: turn (85%)" in missing
    assert "gives 1 steps a second, not 10" in rate


def test_a_byte_is_unsigned_as_it_is_live(tmp_path):
    bag = write_bag(tmp_path / "run", [(0.0, "/level", ("std_msgs/msg/Byte", b"\0\1\0\0\xc8"))])
    assert read(bag, predict=["level.data"]).y.tolist() == [[200]]


@pytest.mark.parametrize("clock", [START / 1e9, 7.0])
def test_a_bag_recorded_in_bursts_gives_the_steps_of_one_recorded_evenly(tmp_path, clock):
    motion = np.repeat(driving(20)[0], 5, axis=0)
    even = [(n / 50, "/odom", stamped(odometry(*v), clock + n / 50)) for n, v in enumerate(motion)]
    bursty = [(n // 15 * 0.3 + 0.28 + n % 15 * 1e-5, *event[1:]) for n, event in enumerate(even)]
    one, other = (
        read(write_bag(tmp_path / name, events), predict=[SPEED, TURN])
        for name, events in (("even", even), ("bursty", bursty))
    )
    np.testing.assert_equal(other.y, one.y)
    np.testing.assert_allclose(other.t, one.t, rtol=0, atol=1e-3)


def motor_bag(path, hertz):
    """An IMU at 200 Hz, on a robot whose motor is on for 10 s in every 20."""
    t = np.arange(12_000) / 200
    shake = 9.8 + np.random.default_rng(0).normal(0, 0.05, len(t))
    shake += t // 10 % 2 * np.sin(2 * np.pi * hertz * t)
    made = (message("sensor_msgs/msg/Imu", linear_acceleration__z=z) for z in shake)
    return write_bag(
        path, [(time, "/imu", each) for time, each in zip(t, made, strict=True)]
    ), shake


@pytest.mark.parametrize("hertz", [23, 33, 50.05])
def test_a_motor_that_vibrates_faster_than_the_rate_is_one_concept(tmp_path, hertz):
    recording = read(motor_bag(tmp_path / "run", hertz)[0])
    concept = fit(recording.y, schema=recording.schema).segment(recording.y).concept
    assert len(set(concept) - {0}) == 2
    assert share_right(concept, ((recording.t - recording.t[0]) // 10 % 2).astype(int)) > 0.95


def test_a_model_of_a_bag_finds_its_means_and_vibration_in_the_bags_export(tmp_path):
    bag, shake = motor_bag(tmp_path / "run", 23)
    rows = np.column_stack([np.arange(len(shake)) / 200, shake])
    header = "__time,/imu/linear_acceleration/z"
    np.savetxt(tmp_path / "run.csv", rows, "%.12f", ",", header=header, comments="")
    from_bag, exported = read_recordings([bag, tmp_path / "run.csv"], Request())
    np.testing.assert_allclose(exported.y[1:], from_bag.y[1:], atol=1e-9)
    assert read(bag, ignore=[from_bag.schema.predict[1]]).schema.predict == (
        "linear_acceleration.z",
    )


def test_a_bag_with_more_objects_than_the_first_has_a_line(tmp_path):
    few, many = (
        write_bag(tmp_path / str(len(places)), stream("/seen", lambda _, p=places: poses(*p)))
        for places in ([(1.0, 1.0)], [(5.0, 1.0), (1.0, 1.0)])
    )
    recording = read(few, many, predict=["seen.poses[*].position.x"])
    assert recording.y[-1].tolist() == [1.0]
    assert "more objects in view than its 1 slots" in recording.notes[0]
