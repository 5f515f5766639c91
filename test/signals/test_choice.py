import pytest

from hmmann_ros.errors import HmmannError
from hmmann_ros.model.schema import Schema
from hmmann_ros.settings import Settings
from hmmann_ros.signals.choice import choose_signals

MODEL = Schema(("v.x", "v.y"), ("c",), ("odom.linear.x", "odom.linear.y", "cmd.data"), 20.0)


def choose(model=None, **settings):
    return choose_signals(Settings().updated(settings), model, "robot.npz")


def test_the_defaults_are_the_papers_signals():
    schema = choose()
    assert (schema.predict, schema.given) == (("vis_a_x", "vis_a_y"), ("trans_vel", "rot_vel"))
    assert schema.rate == 10.0


def test_nothing_is_given_once_predict_is_set_or_given_is_blank():
    assert choose(predict=["imu.angular_velocity"]).given == choose(given=[""]).given == ()


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"predict": ["odom.linear"], "rate": 20},
        {"predict": ["odom.linear.y", "other_name=odom.linear.x"], "given": ["cmd"]},
    ],
)
def test_a_model_supplies_its_columns_and_rate(settings):
    assert choose(MODEL, **settings) == MODEL


def test_the_same_named_fields_may_come_from_another_topic():
    assert choose(MODEL, predict=["v=/r2/odom.linear"]).paths[0] == "/r2/odom.linear.x"


@pytest.mark.parametrize(
    "settings",
    [
        {"predict": ["v=odom.angular"]},
        {"predict": ["odom.linear.x"]},
        {"predict": ["odom.linear", "imu.x"]},
        {"given": [""]},
        {"rate": 10},
    ],
)
def test_a_model_for_other_signals_or_another_rate_is_refused_by_name(settings):
    with pytest.raises(HmmannError, match=r"^robot\.npz "):
        choose(MODEL, **settings)


def test_a_model_of_columns_takes_topics_by_name_and_one_of_arrays_by_position():
    assert choose(Schema(("b", "a")), predict=["a=t.x", "b=t.y"]).paths == ("t.y", "t.x")
    assert choose(Schema(("y0", "y1"))).paths == ("vis_a.point.x", "vis_a.point.y")
    assert choose(Schema(("y0", "y1"))).predict == ("vis_a_x", "vis_a_y")
    with pytest.raises(HmmannError, match="NAME=topic"):
        choose(Schema(("b", "a")))


def test_a_name_is_used_once():
    with pytest.raises(HmmannError, match="'a' is listed twice"):
        choose(predict=["a=t.x"], given=["a=t.y"])
