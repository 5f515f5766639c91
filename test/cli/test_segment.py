import re
from collections import defaultdict

import numpy as np
import pytest
from rosbags.highlevel import AnyReader
from support.bags import SPEED, START, TURN, driving, driving_bag, storage_file, write_bag
from support.commands import (
    driving_csv,
    driving_model,
    hmmann,
    read_output,
    refusal,
    saved_model,
    share_right,
)
from support.messages import odometry

import hmmann_ros


@pytest.fixture
def segment(tmp_path):
    def segment(*arguments, output="out.csv"):
        hmmann("segment", *arguments, "-m", saved_model(tmp_path), "-o", tmp_path / output)
        return read_output(tmp_path / output) if output.endswith(".csv") else tmp_path / output

    return segment


def test_without_a_model_one_is_fitted_first(tmp_path):
    hmmann("segment", driving_csv(tmp_path / "run.csv", 90), "-o", tmp_path / "out.csv")
    table = read_output(tmp_path / "out.csv")
    assert ",".join(table) == (
        "t,state,concept,routine,label,confidence,surprise,"
        "speed_next,speed_next_std,turn_next,turn_next_std"
    )
    assert share_right(table["concept"], driving()[1]) > 0.95
    assert table["routine"][table["concept"] > 0].min() >= 1


def test_a_bag_gets_the_python_apis_labels_at_its_receive_times(tmp_path, segment):
    table = segment(driving_bag(tmp_path / "run", 30, seed=1))
    expected = driving_model().segment(driving(30, seed=1)[0])
    np.testing.assert_allclose(table["t"], START / 1e9 + np.arange(300) / 10, rtol=0, atol=1e-6)
    assert table["label"].tolist() == expected.label.tolist()
    np.testing.assert_allclose(table["surprise"], expected.surprise, rtol=1e-8)
    np.testing.assert_allclose(table["turn_next"], expected.prediction[:, 1], rtol=1e-8)
    np.testing.assert_allclose(table["turn_next_std"], expected.spread[:, 1], rtol=1e-8)


def test_a_thinned_csv_file_still_gets_a_row_for_each_of_its_rows(tmp_path, segment):
    rows = np.column_stack([np.arange(900) / 30, np.repeat(driving(30, seed=1)[0], 3, axis=0)])
    np.savetxt(fast := tmp_path / "fast.csv", rows, "%.6f", ",", header="t,speed,turn", comments="")
    thinned, plain = segment(fast), segment(driving_csv(tmp_path / "run.csv"))
    assert thinned["concept"].tolist() == np.repeat(plain["concept"], 3).tolist()
    np.testing.assert_equal(thinned["speed_next"][::3], plain["speed_next"])
    assert np.isnan(thinned["speed_next"][1::3]).all()


def test_a_bag_is_sampled_at_the_rate_of_the_rows_that_the_model_was_fitted_on(tmp_path):
    motion, doing = driving(60)
    rows = np.column_stack([np.arange(600) / 200, motion])
    np.savetxt(run := tmp_path / "run.csv", rows, "%.6f", ",", header="t,speed,turn", comments="")
    assert "at 200 steps a second" in hmmann("fit", run, "-o", model := tmp_path / "m.npz").err
    bag = write_bag(tmp_path / "bag", [(t, "/odom", odometry(*row)) for t, *row in rows])
    signals = ("--predict", SPEED, "--predict", TURN)
    assert (
        hmmann("segment", bag, "-m", model, *signals, "-o", tmp_path / "out.csv").err.count("\n")
        == 1
    )
    assert share_right(read_output(tmp_path / "out.csv")["concept"], doing) > 0.95


def test_a_model_with_no_rate_says_how_a_bag_is_sampled(tmp_path):
    hmmann_ros.fit(driving(30)[0]).save(model := tmp_path / "arrays.npz")
    arguments = ("-m", model, "--predict", SPEED, "--predict", TURN, "-o", tmp_path / "out.csv")
    bag = driving_bag(tmp_path / "run", 5)
    assert "has no rate" in hmmann("segment", bag, *arguments).err
    assert "has no rate" not in hmmann("segment", bag, *arguments, "--rate", 10).err


def test_segments_sum_up_the_steps(tmp_path, segment):
    run = driving_csv(tmp_path / "run.csv")
    steps, segments = segment(run), segment(run, "--segments")
    assert ",".join(segments) == "start,end,concept,label,confidence,peak_surprise"
    assert segments["end"].tolist() == [*segments["start"][1:], pytest.approx(30)]
    assert (np.diff(segments["concept"]) != 0).all()
    for start, end, concept, _, confidence, peak in zip(*segments.values(), strict=True):
        inside = (steps["t"] >= start) & (steps["t"] < end)
        assert set(steps["concept"][inside]) == {concept}
        assert confidence == pytest.approx(steps["confidence"][inside].mean())
        assert peak == pytest.approx(np.fmax.reduce(steps["surprise"][inside]), nan_ok=True)


def test_an_mcap_file_has_the_nodes_topics_at_the_recordings_times(tmp_path, segment):
    bag = driving_bag(tmp_path / "run", 30, seed=1)
    table, heard = segment(bag), defaultdict(dict)
    with AnyReader([segment(bag, output="out.mcap")]) as reader:
        for link, time, data in reader.messages():
            heard[link.topic.removeprefix("/hmmann/")][time] = reader.deserialize(
                data, link.msgtype
            )
    times = [START + n * 10**8 for n in range(300)]
    for topic in ("state", "concept", "routine"):
        assert [heard[topic][time].data for time in times] == table[topic].tolist()
    assert len(heard["label"]) == 1 + (table["label"][1:] != table["label"][:-1]).sum()
    assert len(heard["surprise"]) == np.isfinite(table["surprise"]).sum()
    step, prediction = heard["step"][times[-1]], heard["prediction"][times[-1]]
    last_row = {name: column[-1] for name, column in table.items() if name != "label"}
    assert dict(zip(step.name, step.position, strict=True)) == pytest.approx(last_row)
    assert prediction.point.y == pytest.approx(last_row["turn_next"])
    stamp = prediction.header.stamp
    assert stamp.sec * 10**9 + stamp.nanosec == pytest.approx(times[-1] + 10**8, abs=1000)


@pytest.mark.parametrize("form", [(), ("--segments",)])
def test_names_stay_text(tmp_path, segment, form):
    names = """['1=007', '2==1+1', '3=banana, "ripe"']"""
    (config := tmp_path / "node.yaml").write_text(f"/**: {{ros__parameters: {{names: {names}}}}}")
    table = segment(driving_csv(tmp_path / "run.csv"), "-c", config, *form)
    assert set(table["label"][table["concept"] > 0]) == {"007", "'=1+1", 'banana, "ripe"'}


def test_several_recordings_may_share_one_csv_file(tmp_path, segment):
    runs = driving_csv(tmp_path / "a.csv"), driving_bag(tmp_path / "b", 20)
    assert segment(*runs)["recording"].tolist() == [str(runs[0])] * 300 + [str(runs[1])] * 200


@pytest.mark.parametrize("command", ["segment", "replay", "fit", "inspect"])
def test_no_command_overwrites_an_input(tmp_path, command):
    run, bag = driving_csv(tmp_path / "run.csv"), driving_bag(tmp_path / "bag", 5)
    (link := tmp_path / "link.csv").symlink_to(run)
    before = run.read_bytes(), storage_file(bag).read_bytes()
    for recording, output in [(run, run), (run, link), (bag, storage_file(bag))]:
        assert "input" in refusal(command, recording, "-o", output)
    assert (run.read_bytes(), storage_file(bag).read_bytes()) == before


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("fit", "b.csv"),
        ("inspect", "robot.npz"),
        ("compare", "bag/bag.mcap"),
        ("segment", "bag/bag.mcap"),
    ],
)
def test_no_command_overwrites_another_kind_of_file(tmp_path, command, name):
    driving_csv(tmp_path / "b.csv"), driving_bag(tmp_path / "bag", 5), saved_model(tmp_path)
    before = (tmp_path / name).read_bytes()
    assert "Give -o" in refusal(command, driving_bag(tmp_path / "run", 5), "-o", tmp_path / name)
    assert (tmp_path / name).read_bytes() == before


def test_earlier_labels_are_replaced(tmp_path, segment):
    sizes = [
        segment(driving_csv(tmp_path / "run.csv", seconds), output="out.mcap").stat().st_size
        for seconds in (5, 10)
    ]
    assert sizes[0] < sizes[1]


def test_a_signal_that_the_model_needs_is_never_silently_absent(tmp_path):
    run, arguments = tmp_path / "run.csv", ("-m", saved_model(tmp_path), "-o", tmp_path / "out.csv")
    run.write_text("t,speed,turn\n0,1,\n0.1,0,\n")
    assert "no value of turn" in hmmann("segment", run, *arguments).err
    assert "needs 'turn'" in refusal("segment", run, "--ignore", "turn", *arguments)
    run.write_text("t,speed\n0,1\n0.1,0\n")
    assert re.search("no column 'turn', which .*robot.npz has", refusal("segment", run, *arguments))


def test_a_folder_of_outputs_does_not_overwrite_the_inputs_in_it(tmp_path):
    assert "one of the inputs" in refusal(
        "segment", driving_csv(tmp_path / "a.csv"), "-o", tmp_path
    )


def test_a_model_of_bare_arrays_takes_columns_by_position_and_uses_their_names(tmp_path):
    hmmann_ros.fit(driving(30)[0]).save(model := tmp_path / "arrays.npz")
    file = driving_csv(tmp_path / "run.csv")
    hmmann("segment", file, "-m", model, "-o", tmp_path / "out.csv")
    assert {"speed_next", "turn_next_std"} < set(read_output(tmp_path / "out.csv"))
    line = refusal("segment", file, "-m", model, "--given", "turn", "-o", tmp_path / "other.csv")
    assert "other signals" in line


@pytest.mark.parametrize("form", [(), ("--segments",)])
def test_outputs_name_the_episode_as_the_table_does(tmp_path, segment, form):
    rows = [f"{name},{n / 10},0.5,0\n" for name in ("007", "=b") for n in range(30)]
    (run := tmp_path / "run.csv").write_text("episode,t,speed,turn\n" + "".join(rows))
    table = segment(run, driving_csv(tmp_path / "plain.csv", 3), *form)
    firsts = table["start" if form else "t"] == 0
    assert list(table)[-2:] == ["episode", "recording"]
    assert table["episode"][firsts].tolist() == ["007", "'=b", ""]


def test_the_clock_may_be_named(tmp_path, segment):
    (run := tmp_path / "run.csv").write_text("speed,turn,tick\n0,1,1500\n0,1,1600\n")
    assert segment(run, "--time", "tick:ms")["t"].tolist() == [1.5, 1.6]


def test_an_mcap_file_offers_the_qos_of_the_nodes_publishers(tmp_path, segment):
    with AnyReader([segment(driving_csv(tmp_path / "run.csv", 3), output="out.mcap")]) as reader:
        offered = {link.topic: link.ext.offered_qos_profiles for link in reader.connections}
    assert {qos.reliability.name for (qos,) in offered.values()} == {"RELIABLE"}
    assert offered["/hmmann/label"][0].durability.name == "TRANSIENT_LOCAL"
    assert offered["/hmmann/concept"][0].durability.name == "VOLATILE"


def test_episodes_whose_times_overlap_are_not_mixed_in_an_mcap_file(tmp_path):
    rows = "".join(f"{n // 9},{n % 9 / 10},0.5,0\n" for n in range(18))
    (run := tmp_path / "run.csv").write_text(f"episode,t,speed,turn\n{rows}")
    arguments = "-m", saved_model(tmp_path), "-o", tmp_path / "out.mcap"
    assert "starts over" in refusal("segment", run, *arguments)


def test_concepts_that_share_a_name_are_one_segment(tmp_path):
    model = hmmann_ros.load(saved_model(tmp_path))
    model.renamed({concept.id: "busy" for concept in model.concepts}).save(tmp_path / "one.npz")
    run, out = driving_csv(tmp_path / "run.csv"), tmp_path / "segments.csv"
    hmmann("segment", run, "-m", tmp_path / "one.npz", "--segments", "-o", out)
    assert read_output(out)["label"].tolist() == ["busy"]
