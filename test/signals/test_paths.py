import pytest
from hypothesis import example, given, seed
from hypothesis import strategies as st

from hmmann_ros.errors import HmmannError
from hmmann_ros.signals.paths import Field, Index, Match, Named, Signal, parse_signal

words = st.from_regex(r"[a-z][a-z0-9_]{0,6}", fullmatch=True)
fields = st.builds(Field, words)
indices = st.builds(Index, st.integers(-3, 99))
joint_names = st.text("ab1 _/=.", min_size=1, max_size=5)
keys = st.tuples(fields) | st.tuples(fields, indices, fields)
parts = fields | indices | st.builds(Named, joint_names) | st.builds(Match, keys, words)
topics = st.from_regex(r"(~/|/)?[a-z_]{1,5}(/[a-z0-9]{1,5}){0,2}", fullmatch=True)


def test_a_signal_has_a_name_a_topic_and_a_path():
    assert parse_signal("forward speed = /base/odom.twist.x") == Signal(
        "forward speed", "/base/odom", (Field("twist"), Field("x"))
    )


def test_a_match_is_not_taken_for_a_name():
    text = "seen.detections[results[0].hypothesis.class_id==cup].bbox"
    signal = parse_signal(text)
    key = (Field("results"), Index(0), Field("hypothesis"), Field("class_id"))
    assert (signal.name, signal.parts[1]) == (text, Match(key, "cup"))


@pytest.mark.parametrize(
    "text", ["", "x=", ".x", "odom..x", "odom.x.", "odom.a[", "odom.a[]", "odom x", "o.a[id=3]"]
)
def test_a_malformed_signal_is_shown_the_right_form(text):
    with pytest.raises(HmmannError, match=r"Write \[name=\]topic"):
        parse_signal(text)


@seed(0)
@given(st.builds(Signal, words, topics, st.lists(parts, max_size=5).map(tuple)))
def test_any_signal_survives_being_written_and_read(signal):
    assert parse_signal(str(signal)) == signal


@seed(0)
@given(st.text("ab0=.[]/~'- \n", max_size=14) | st.text())
@example("a.b[" + "9" * 5000 + "]")
def test_any_text_is_a_signal_or_gets_one_line(text):
    try:
        signal = parse_signal(text)
    except HmmannError as error:
        assert "\n" not in str(error)
    else:
        assert parse_signal(signal.path).parts == signal.parts
