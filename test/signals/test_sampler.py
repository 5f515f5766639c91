import numpy as np
import pytest
from hypothesis import given, seed
from hypothesis import strategies as st
from support.messages import detections, joints, odometry, point

from hmmann_ros.errors import HmmannError
from hmmann_ros.settings import Settings
from hmmann_ros.signals.choice import choose_signals
from hmmann_ros.signals.sampler import Sampler


def sampler_for(**settings):
    return Sampler(choose_signals(Settings().updated(settings)))


def sample(sights, speeds=(), **settings):
    """Steps from messages at these times, each of which carries its own time as its value."""
    events = [(t, 1, "vis_a", point(t)) for t in sights]
    events += [(t, 0, "odom", odometry(t)) for t in speeds]
    sampler = sampler_for(**settings)
    events.sort(key=lambda event: event[:2])
    steps = [step for t, _, topic, message in events for step in sampler.feed(topic, message, t)]
    return tuple(
        np.array(column) for column in zip(*((s.time, s.y[0], s.u[0]) for s in steps), strict=True)
    )


def ticks(rate, start, end, jitter=0.0):
    times = np.arange(round(start * rate), round(end * rate)) / rate
    return times + np.random.default_rng(0).uniform(0, jitter / rate, len(times))


@pytest.mark.parametrize("rate", [1, 4.5, 10, 13])
def test_each_message_of_a_jittery_topic_near_the_rate_is_one_step(rate):
    sights = ticks(rate, 0, 60, jitter=0.3)
    times, seen, _ = sample(sights)
    assert times.tolist() == seen.tolist() == sights.tolist()


def test_one_and_a_half_times_the_rate_is_not_thinned():
    assert len(sample(ticks(15, 0, 60))[0]) == 900


@pytest.mark.parametrize(("rate", "strides"), [(17, {2}), (25, {2, 3}), (30, {3}), (100, {10})])
def test_a_faster_topic_gives_the_mean_of_each_even_stride(rate, strides):
    sights = ticks(rate, 0, 60, jitter=0.3)
    times, seen, _ = sample(sights)
    ends = np.searchsorted(sights, times) + 1
    (stride,) = set(np.diff(ends[10:]))
    assert stride in strides
    np.testing.assert_allclose(seen, [part.mean() for part in np.split(sights, ends)[:-1]])


def test_a_coarse_clock_does_not_change_the_rate():
    times, _, _ = sample(np.floor(ticks(1000, 0, 10) * 40) / 40)
    assert len(times) == pytest.approx(100, abs=5)


def test_no_step_is_lost_or_invented_when_a_fast_topic_comes_in_bursts():
    _, seen, _ = sample(np.ceil(ticks(1000, 0.001, 3) * 50) / 50, rate=1000)
    assert np.isfinite(seen).sum() == len(seen) == 2999


def test_a_flood_neither_floods_the_steps_nor_starves_them_afterwards():
    times, _, _ = sample([*ticks(10, 0, 5), *ticks(1000, 5, 10), *ticks(10, 10, 15)])
    counts, _ = np.histogram(times, [0, 5, 10, 15])
    assert counts[0] == 50
    assert 45 <= counts[1] <= 80
    assert counts[2] >= 49


def test_steps_go_on_with_missing_values_after_three_missed_periods():
    times, seen, speed = sample([*ticks(10, 0, 2), *ticks(10, 4, 5)], ticks(20, 0, 5))
    missing = np.isnan(seen)
    np.testing.assert_allclose(times[missing], ticks(10, 2.2, 4))
    np.testing.assert_allclose(speed[missing][1:], times[missing][1:], atol=0.051)


def test_nothing_is_predicted_from_other_topics_while_the_pacer_is_silent():
    sampler = sampler_for(predict=["vis_a.point.x", "odom.twist.twist.linear.x"])
    sampler.feed("odom", odometry(1.0), 0.0)
    assert np.isnan([step.y for step in sampler.tick(0.5)]).tolist() == [[True, True]] * 2


def test_two_missed_messages_make_no_missing_step():
    assert np.isfinite(sample([*ticks(10, 0, 2), *ticks(10, 2.2, 4)])[1]).all()


def test_steps_begin_though_nothing_has_been_seen_yet():
    times, seen, _ = sample([], ticks(10, 0, 3))
    assert times[0] == pytest.approx(0.3)
    assert np.isnan(seen).tolist() == [True] * 26


def test_a_periodic_topic_is_missing_before_it_appears_and_after_it_dies():
    times, _, speed = sample(ticks(10, 0, 9), ticks(5, 2, 6))
    held = times[np.isfinite(speed)]
    assert (held[0], held[-1]) == pytest.approx((2.0, 6.8), abs=0.11)


@pytest.mark.parametrize(
    "changes", [[1.0], ticks(0.2, 0, 60), np.cumsum([0.1, 0.9, 0.2, 1.4, 0.1, 0.6, 2.0] * 3)]
)
def test_a_topic_that_publishes_on_change_is_held_for_good(changes):
    assert sample(ticks(10, 0, 200), changes)[2][-1] == changes[-1]


@pytest.mark.parametrize("jump", [-3.0, -1e9, 60.0, 1e9])
def test_a_clock_jump_starts_a_new_experience_and_makes_no_steps(jump):
    sampler = sampler_for()
    times = [*ticks(10, 0, 3), *(ticks(10, 3, 6) + jump)]
    steps = [step for t in times for step in sampler.feed("vis_a", point(1.0), t)]
    assert [step.time for step in steps] == times
    assert [i for i, step in enumerate(steps) if step.starts_experience] == [0, 30]


def test_a_paused_clock_makes_no_steps():
    assert len(sample([*ticks(10, 0, 3), *[3.0] * 5000])[0]) < 45


def test_the_schema_grows_once_when_a_message_shows_what_a_path_holds():
    sampler = sampler_for(
        predict=["at=seen.detections[0].bbox.center.position"], given=["arm.effort"]
    )
    (blind,) = sampler.feed("seen", detections(), 0.0)
    sampler.feed("arm", joints(elbow=5.0), 0.05)
    (first,) = sampler.feed("seen", detections(cup=(1.0, 2.0)), 0.1)
    (second,) = sampler.feed("seen", detections(), 0.2)
    assert blind.schema.names == ("at", "arm.effort")
    assert first.schema.names == ("at.x", "at.y", "arm.effort[elbow]")
    assert (first.y.tolist(), first.u.tolist()) == ([1.0, 2.0], [5.0])
    assert second.schema is first.schema
    assert np.isnan(second.y).all()


def test_columns_keep_the_order_that_the_user_gave():
    sampler = sampler_for(predict=["vis_a.point.x", "odom.twist.twist.linear.x", "vis_a.point.y"])
    schema = sampler.schema
    sampler.feed("odom", odometry(2.0), 0.0)
    (step,) = sampler.feed("vis_a", point(1.0, 3.0), 0.0)
    assert step.y.tolist() == [1.0, 2.0, 3.0]
    assert step.schema is schema
    assert (sampler.topics, sampler.frame_id) == (("odom", "vis_a"), "camera")


@pytest.mark.parametrize("absurd", [np.nan, np.inf, -1e300])
def test_no_reading_is_missing_alone_and_spoils_no_mean(absurd):
    sampler = sampler_for()
    for time, speed in enumerate([1.0, absurd, 3.0]):
        sampler.feed("odom", odometry(speed), time / 100)
    (step,) = sampler.feed("vis_a", point(absurd, 5.0), 0.05)
    np.testing.assert_equal([*step.y, *step.u], [np.nan, 5.0, 2.0, 0.0])


def test_messages_before_the_clock_starts_make_no_step_but_are_held():
    sampler = sampler_for()
    assert (
        sampler.feed("odom", odometry(2.0), None) == sampler.feed("vis_a", point(1.0), None) == []
    )
    (step,) = sampler.feed("vis_a", point(3.0), 100.0)
    assert (step.time, step.y[0], step.u[0]) == (100.0, 3.0, 2.0)


def test_a_blank_message_shows_a_wrong_path():
    with pytest.raises(HmmannError, match="no field 'point'"):
        sampler_for().check("vis_a", odometry(0.0))


def test_the_status_gives_each_topics_rate_and_age():
    sampler = sampler_for()
    for time in ticks(400, 0, 1):
        sampler.feed("vis_a", point(0.0), time)
    unheard, heard = sampler.status(1.0)
    assert unheard == ("odom", 0, 0.0, None, True)
    assert heard == ("vis_a", 400, pytest.approx(400), pytest.approx(0.0025), False)
    assert sampler.status(3.0)[1].silent


gaps = st.sampled_from([0.0, 0.001, 0.05, 0.1, 0.37, 2.0]) | st.floats(0, 4)
topics = st.sampled_from(["vis_a", "odom"])
MAKERS = {"vis_a": point, "odom": odometry}


@seed(0)
@given(st.lists(st.tuples(topics, gaps, st.floats(0, 1)), max_size=60))
def test_ticks_between_messages_never_change_the_steps(events):
    plain, ticked = sampler_for(), sampler_for()
    time, expected, found = 0.0, [], []
    for number, (topic, gap, share) in enumerate(events):
        found += ticked.tick(time + gap * share)
        time += gap
        expected += plain.feed(topic, MAKERS[topic](number), time)
        found += ticked.feed(topic, MAKERS[topic](number), time)
    np.testing.assert_equal([step[:4] for step in found], [step[:4] for step in expected])


@seed(0)
@given(st.lists(st.tuples(topics, gaps | st.floats(-1e9, 1e9), st.floats()), max_size=60))
def test_any_clock_and_any_values_give_few_ordered_and_sane_steps(events):
    sampler, time, latest = sampler_for(), 0.0, None
    for topic, gap, value in events:
        time += gap
        steps = sampler.feed(topic, MAKERS[topic](value), time)
        assert len(steps) <= 52
        for step in steps:
            assert step.starts_experience or step.time >= latest
            assert not (np.abs([*step.y, *step.u]) > 1e30).any()
            latest = step.time
