"""Other people's bags, byte for byte as they saved them."""

import numpy as np
import pytest
from support.bags import SPEED, TURN
from support.commands import hmmann, read_output, refusal, share_right

from hmmann_ros.recordings.bags.bag import open_bag


@pytest.mark.parametrize(
    ("bag", "seconds"),
    [
        ("neato_real_fsm", 48),
        ("husky_gazebo", 41),
        ("abitobot_mcap_v9", 95),
        ("jetacker_clock_skew", 43),
        ("renamed_db3", 200),
        ("ros1_husky", 395),
    ],
)
def test_a_bag_is_labelled_from_end_to_end_with_no_options(data, tmp_path, bag, seconds):
    hmmann("segment", data / "bags" / bag, "-o", tmp_path / "out.csv")
    table = read_output(tmp_path / "out.csv")
    # The motion topics of some start a few seconds after the recorder did.
    assert seconds - 4 < np.ptp(table["t"]) < seconds + 1
    assert (table["concept"] > 0).mean() > 0.9


def test_the_real_square_is_stop_straight_and_turn(data, tmp_path):
    path = data / "bags/neato_real_square"
    hmmann("segment", path, "--predict", SPEED, "--predict", TURN, "-o", tmp_path / "out.csv")
    table = read_output(tmp_path / "out.csv")
    times, commanded = [0.0], [0]
    with open_bag(path) as bag:
        topic = bag.topic("cmd_vel")
        for time, _, raw in bag.records(topic.channels):
            command = bag.decoder(topic)(raw)
            times.append(time / 1e9)
            commanded.append(2 if command.angular.z else 1 if command.linear.x else 0)
    truth = np.array(commanded)[np.searchsorted(times, table["t"], side="right") - 1]
    assert np.ptp(table["t"]) == pytest.approx(94, abs=1)
    assert len(set(table["concept"]) - {0}) <= 6
    assert share_right(table["concept"], truth) >= 0.85


@pytest.mark.parametrize(
    ("bag", "messages", "listed"),
    [
        ("zstd_file_db3", 6, "rosout.level"),
        ("zstd_file_mcap", 6, "rosout.level"),
        ("rosbag2_talker_mcap", 20, "rosout.level"),
        ("rosbag2_split_db3", 6074, "AAA"),
        ("rosbag2_no_metadata_db3", 3177, "no numbers"),
        ("rosbag2_cdr_test", 7, "array_topic.float64_values[0] to [2]"),
        ("rosbag2_services_mcap", 10, "/test_topic2"),
        ("rosbag2_zstd_message", 1127, "rosout.level"),
    ],
)
def test_inspect_counts_and_decodes(data, bag, messages, listed):
    shown = hmmann("inspect", data / "bags" / bag).out
    assert f": {messages} messages in" in shown
    assert listed in shown


def test_a_bag_with_a_negative_duration_has_no_messages(data):
    assert "No messages" in refusal("inspect", data / "bags/rosbag2_empty")
