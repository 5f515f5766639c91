"""How messages arrive does not change the steps."""

import math

import numpy as np
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from support.messages import imu, joints, odometry, stamped
from support.sampling import sampled

START = 1000.0
SIGNALS = {
    "predict": ["arm.effort", "imu.angular_velocity.z"],
    "given": ["odom.twist.twist.linear.x"],
}
JOINTS = "abcd"


def robot(random, rates, clock, shares=(JOINTS,), seconds=4):
    """Each message at the time that it was measured. `shares` are each publisher's joints."""
    events = []
    for topic, rate in zip(("odom", "imu", "arm"), rates, strict=True):
        times = (
            np.arange(seconds * rate) + random.uniform() + random.uniform(0, 0.03, seconds * rate)
        )
        for time in START + times / rate:
            values = dict(zip(JOINTS, random.normal(size=4), strict=True))
            if topic == "arm":
                made = [joints(**{name: values[name] for name in share}) for share in shares]
            else:
                made = [(odometry if topic == "odom" else imu)(values["a"])]
            events += [(time, topic, stamped(each, time + clock)) for each in made]
    return sorted(events, key=lambda event: event[0])


def in_bursts(events, random, longest, shuffle):
    """As a link gives them that stalls for up to `longest` seconds at a time."""
    ends = START + np.cumsum(random.uniform(0.02, longest, 1000))
    order = random.permutation(len(events)) if shuffle else range(len(events))
    return [(ends[np.searchsorted(ends, events[n][0])], *events[n][1:]) for n in order]


def assert_same(found, expected, shift=1e-6, steps=None):
    late = found.t[:steps] - expected.t[:steps]
    assert np.ptp(late) < 1e-6
    assert abs(late[0]) < shift
    assert found.columns.keys() == expected.columns.keys()
    for name, values in expected.columns.items():
        np.testing.assert_allclose(found.columns[name][:steps], values[:steps], 0, 1e-9, True, name)


seeds = st.integers(0, 2**32 - 1)
rates = st.tuples(*[st.sampled_from([10, 20, 33, 50, 100])] * 3)
shares = st.sampled_from([("abcd",), ("ab", "cd"), ("d", "cba"), ("c", "a", "db")])


@seed(0)
@settings(max_examples=40, deadline=None)
@given(
    seeds, rates, st.sampled_from([0.0, -900.0, 4e5]), shares, st.booleans(), st.floats(0.03, 0.45)
)
def test_bursts_their_order_and_a_split_among_publishers_change_no_step(
    number, rates, clock, shares, shuffle, longest
):
    whole = robot(np.random.default_rng(number), rates, clock)
    random = np.random.default_rng(number)
    split = in_bursts(robot(random, rates, clock, shares), random, longest, shuffle)
    last = [START + 6]  # So that both have heard the topics fall silent.
    found, expected = (sampled(e, ticks=last, **SIGNALS) for e in (split, whole))
    # Another clock can only be mapped to within the least delay.
    assert_same(found, expected, shift=0.11 if clock else 1e-6, steps=50)


@seed(0)
@settings(max_examples=15, deadline=None)
@given(seeds, rates)
def test_ticks_change_no_step_of_stamped_messages_that_come_late_or_not_at_all(number, rates):
    random = np.random.default_rng(number)
    events = [e for e in robot(random, rates, 0.0, seconds=6) if e[1] != "arm" or e[0] % 4 < 2]
    events = in_bursts(events, random, 0.8, shuffle=True)
    ticks = random.uniform(START, max(event[0] for event in events), 300)
    assert_same(sampled(events, ticks=ticks, **SIGNALS), sampled(events, **SIGNALS))


@pytest.mark.parametrize("late", ["arm", "imu", "odom"])
def test_one_topic_may_come_in_bursts_while_the_others_are_even(late):
    events = robot(np.random.default_rng(0), (20, 100, 50), 0.0)
    bursty = [
        (math.ceil(t / 0.3) * 0.3 if topic == late and t > START + 0.3 else t, topic, message)
        for t, topic, message in events
    ]
    assert_same(sampled(bursty, **SIGNALS), sampled(events, **SIGNALS))


def test_a_stall_of_a_second_loses_no_step():
    events = robot(np.random.default_rng(0), (20, 100, 50), 0.0)
    stalled = [(START + 3 if 2 < t - START < 3 else t, *rest) for t, *rest in events]
    assert_same(sampled(stalled, **SIGNALS), sampled(events, **SIGNALS))


STAMPS = {
    "days off": lambda t: t + 4e5,
    "stuck": lambda t: 5.0,
    "slow": lambda t: t / 2,
    "fast": lambda t: t * 3,
    "coarse": lambda t: math.floor(t),
    "set back": lambda t: t - 500 * (t > START + 20),
    "set forward": lambda t: t + 500 * (t > START + 20),
    "random": lambda t: np.random.default_rng(round(t * 1000)).uniform(1, 2000),
}


@pytest.mark.parametrize("rate", [10, 50])
@pytest.mark.parametrize("stamps", STAMPS)
def test_stamps_that_do_not_keep_time_give_the_steps_that_none_give(stamps, rate):
    times = START + np.arange(40 * rate) / rate
    bare = sampled([(t, "imu", imu(t)) for t in times], predict=["z=imu.angular_velocity.z"])
    events = [(t, "imu", stamped(imu(t), STAMPS[stamps](t))) for t in times]
    found = sampled(events, predict=["z=imu.angular_velocity.z"])
    np.testing.assert_allclose(found.columns["z"], bare.columns["z"], rtol=0, atol=0.1)
    np.testing.assert_allclose(found.t, bare.t, rtol=0, atol=1e-6)


@pytest.mark.parametrize("speed", [0.8, 0.9, 0.99, 1.01, 1.1])
def test_stamps_that_drift_slowly_make_no_missing_step_and_stay_near_the_clock(speed):
    times = START + np.arange(3000) / 50
    events = [(t, "imu", stamped(imu(t), (t - START + 1) * speed)) for t in times]
    t, columns, _ = sampled(events, predict=["z=imu.angular_velocity.z"])
    assert len(t) == pytest.approx(600, rel=0.01)
    np.testing.assert_allclose(columns["z"], t, rtol=0, atol=0.5)


def test_a_message_in_step_with_its_stamps_is_a_step_at_once():
    events = robot(np.random.default_rng(0), (10, 10, 10), 0.0)
    sampler = sampled([], predict=["imu.angular_velocity.z"]).sampler
    made = [sampler.feed(topic, message, t) for t, topic, message in events if topic == "imu"]
    assert [len(steps) for steps in made[3:]] == [1] * 37
