import numpy as np
import pytest
from support.messages import message, poses
from support.sampling import sampled

from hmmann_ros.signals.paths import parse_signal

X = "x=seen.poses[*].position.x"


def markers(**places):
    found = [message("visualization_msgs/msg/Marker", action=3)]
    for name, x in places.items():
        marker = message("visualization_msgs/msg/Marker", id=int(name[1:]), pose__position__x=x)
        found.append(marker)
    return message("visualization_msgs/msg/MarkerArray", markers=found)


def at_10_hz(messages):
    return [(n / 10, "seen", each) for n, each in enumerate(messages)]


def contents(columns):
    """The whole numbers that each column has been nearest to."""
    return sorted(sorted(set(np.round(v[~np.isnan(v)]))) for v in columns.values())


def crowd(random, most=5, steps=400):
    """From none to `most` objects, one at each whole x, in any order."""
    for step in range(steps):
        xs = random.permutation(step // 20 % (most + 1)) + 1
        yield poses(*((x + random.normal(0, 0.02), 1.0) for x in xs))


@pytest.mark.parametrize("path", [X, "seen.poses"])
def test_objects_keep_their_slots_however_many_there_are_and_in_whatever_order(path):
    columns = sampled(at_10_hz(crowd(np.random.default_rng(0))), predict=[path]).columns
    xs = {name: v for name, v in columns.items() if name[0] == "x" or name.endswith("position.x")}
    assert contents(xs) == [[1], [2], [3], [4], [5]]


@pytest.mark.parametrize("seed", range(5))
def test_objects_that_each_show_in_half_of_the_messages_keep_their_slots(seed):
    random = np.random.default_rng(seed)
    places = np.array([(1.0, 1.0), (3.0, 1.0), (5.0, 2.0), (2.0, 4.0), (4.0, 5.0)])
    messages = [poses(*random.permutation(places)[: random.integers(6)]) for _ in range(300)]
    assert contents(sampled(at_10_hz(messages), predict=[X]).columns) == [[1], [2], [3], [4], [5]]


def test_false_detections_get_no_slot_and_a_miss_is_missing():
    random, messages = np.random.default_rng(0), []
    for step in range(300):
        false = [random.uniform(-5, 5, 2)] if random.random() < 0.3 else []
        true = [] if 100 <= step < 120 else [(2.0, 9.0)]
        messages.append(poses(*false, *true))
    columns = sampled(at_10_hz(messages), predict=[X]).columns
    assert contents(columns) == [[2]]
    assert np.isnan(columns["x[0]"][103:120]).all()


def test_objects_that_cross_keep_their_course():
    messages = [poses(*sorted([(n / 20, 5.0), (5 - n / 20, 5.0)])) for n in range(100)]
    columns = sampled(at_10_hz(messages), predict=[X]).columns
    np.testing.assert_allclose(np.diff(columns["x[0]"][7:]), 0.05)


def test_an_id_holds_a_slot_however_far_its_object_leaps():
    messages = [markers(m0=1.0, m9=5.0)] * 10 + [markers(m9=1.2, m0=5.2)] * 10
    columns = sampled(at_10_hz(messages), predict=["x=seen.markers[*].pose.position.x"]).columns
    assert [values[[8, -1]].tolist() for values in columns.values()] == [[1, 5.2], [5, 1.2]]


def test_a_tracker_that_never_reuses_an_id_needs_no_more_slots_than_it_sees_objects():
    messages = [markers(**{f"m{1 + n // 20}": 1.0}) for n in range(200)]
    columns = sampled(at_10_hz(messages), predict=["x=seen.markers[*].pose.position.x"]).columns
    assert list(columns) == ["x[0]"]


def test_a_model_finds_its_objects_in_a_later_run_and_names_those_it_has_no_room_for():
    model = sampled(at_10_hz(crowd(np.random.default_rng(0), most=2)), predict=[X]).sampler.schema
    assert [parse_signal(path).path for path in model.paths] == list(model.paths)
    later = [poses((2.0, 1.0))] * 20 + [poses((2.0, 1.0), (4.0, 1.0), (1.0, 1.0))] * 20
    _, columns, sampler = sampled(at_10_hz(later), model, predict=[X])
    assert {name: values[-1] for name, values in columns.items()} == {"x[0]": 1.0, "x[1]": 2.0}
    assert "'seen.poses' has had more objects in view than its 2 slots" in next(sampler.overflows())
