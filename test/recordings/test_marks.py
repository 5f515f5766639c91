import numpy as np
import pandas as pd
import pytest
from support.bags import SPEED, ramp, write_bag
from support.commands import driving_csv, hmmann, read_output, saved_model
from support.messages import message

from hmmann_ros.errors import HmmannError
from hmmann_ros.recordings.reader import read_recordings
from hmmann_ros.recordings.request import Request
from hmmann_ros.settings import Settings


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(folder, name="run.csv", **columns):
    frame = pd.DataFrame({"t": np.arange(6) / 2, "x": [3, 1, 4, 1, 5, 9]} | columns)
    (path := folder / name).parent.mkdir(exist_ok=True)
    frame.to_parquet(path) if name.endswith("parquet") else frame.to_csv(path, index=False)
    return path


def marked(paths, text, encoding="utf-8"):
    (file := paths[0].with_name("marks.csv")).write_bytes(text.encode(encoding))
    return read_recordings(paths, Request(marks=file))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("start,end,label\n0.5,1.5,zurück\n2.5,3,None\n", "utf-8"),
        ("Start;End;Label;\r\n0,5;1,5;zurück;\r\n;;;\r\n2,5;3;None;\r\n", "cp1252"),
        ("label\tstart\tend\nNone\t2.5\t3\n zurück \t0.49\t1.51\n", "utf-16"),
        ('start,end,label\n0,1,unfamiliar\n"0,5","1,5",zurück\n1,2,\n"2,5",3,None', "utf-8-sig"),
    ],
)
def test_a_marks_file_names_the_steps_from_start_up_to_end(tmp_path, text, encoding):
    (recording,) = marked([table(tmp_path)], text, encoding)
    assert recording.marks.tolist() == ["", "zurück", "zurück", "", "", "None"]
    assert not recording.notes


@pytest.mark.parametrize("label", ["01", "a; b", "left | right", "=1+1", "turn left", "# 1"])
def test_a_label_is_kept_as_it_is_written(tmp_path, label):
    guarded = f"'{label}" if label.startswith("=") else label
    (recording,) = marked([table(tmp_path)], f"start,end,label\n0,3,{guarded}\n")
    assert set(recording.marks) == {label}


def test_a_last_mark_is_not_taken_for_a_row_of_totals(tmp_path):
    (recording,) = marked([table(tmp_path)], "label,start,end\nslow,0,1\naverage,1,3\n")
    assert recording.marks.tolist() == ["slow"] * 2 + ["average"] * 4


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("0,2,a\n1,3,b", "row 3 .*overlaps row 2"),
        ("0,1,a\n7,9,b", "row 3 .*outside the recording.* 0 to 3"),
        ("2,1,a", "row 2 .*before its start"),
        ("0,1,a\n1,2,b\nsoon,3,c", "row 4 .*not a number"),
        ("0,1,a,rum", "row 2 .*no recording 'rum'. Did you mean 'run'"),
        ("0,1,a,run,4", "row 2 .*no episode '4'"),
        ("0,1,learning", "names no step"),
    ],
)
def test_a_bad_mark_is_refused_with_its_row_and_cause(tmp_path, rows, words):
    with pytest.raises(HmmannError, match=words):
        marked([table(tmp_path)], f"start,end,label,recording,episode\n{rows}\n")


def test_a_file_without_the_columns_is_refused(tmp_path):
    with pytest.raises(HmmannError, match="no column 'end'"):
        marked([table(tmp_path)], "start,stop,label\n0,1,a\n")


def test_a_harmless_fault_gets_a_note(tmp_path):
    (recording,) = marked([table(tmp_path)], "start,end,label\n0,1,a\n0.5,1.5,a\n2,9,b\n")
    assert recording.marks.tolist() == ["a", "a", "a", "", "b", "b"]
    overlap, outside = recording.notes
    assert "row 3" in overlap and "overlaps row 2" in overlap
    assert "row 4" in outside and "partly outside" in outside


def test_marks_go_to_their_recording_and_episode(tmp_path):
    twice = {"t": [0, 0.5, 1] * 2, "episode": list("aaabbb")}
    paths = [table(tmp_path, "one.csv", **twice), table(tmp_path, "two.csv")]
    table(tmp_path, "other/two.csv")
    rows = "0,1,p,one,b\n0,0.5,q,two.csv,\n1,2,r,other/two.csv,\n2,3,s,,"
    one, two = marked(paths, f"start,end,label,recording,episode\n{rows}\n")
    assert one.marks.tolist() == ["", "", "", "p", "p", ""]
    assert two.marks.tolist() == ["q", "", "", "", "s", "s"]
    assert "other/two.csv is not given" in one.notes[-1]
    for given, what in ((paths, "recording"), (paths[:1], "episode")):
        with pytest.raises(HmmannError, match=f"row 2 .*more than one {what}"):
            marked(given, "start,end,label\n0,1,p\n")


def test_a_segments_file_marks_each_step_with_its_label(tmp_path):
    once = driving_csv(tmp_path / "once.csv")
    (twice := tmp_path / "twice.csv").write_text(once.read_text() * 2)
    for name, flags in (("steps.csv", []), ("segments.csv", ["--segments"])):
        hmmann("segment", once, twice, "-m", saved_model(tmp_path), "-o", name, *flags)
    recordings = read_recordings([once, twice], Request(marks=tmp_path / "segments.csv"))
    steps = read_output(tmp_path / "steps.csv")
    expected = np.where(steps["concept"] > 0, steps["label"], "")
    assert np.concatenate([r.marks for r in recordings]).tolist() == expected.tolist()


@pytest.mark.parametrize("name", ["run.csv", "run.parquet"])
@pytest.mark.parametrize(
    ("cells", "names"),
    [
        ([1, 1, np.nan, 2, 2, 2.5], ["1", "1", "", "2", "2", "2.5"]),
        (["1", "2", "2", "idle", None, "3"], ["1", "2", "2", "idle", "", "3"]),
    ],
)
def test_a_mode_column_gives_marks_and_is_no_signal(tmp_path, name, cells, names):
    (recording,) = read_recordings([table(tmp_path, name, Mode=cells)], Request(marks_from="mode"))
    assert recording.marks.tolist() == names
    assert recording.schema.names == ("x",)


def test_a_mode_column_follows_the_rows_that_are_steps(tmp_path):
    path = table(tmp_path, t=np.arange(6)[::-1] / 2, mode=list("fedcba"))
    (recording,) = read_recordings([path], Request(Settings(rate=1.0), marks_from="mode"))
    assert recording.marks.tolist() == ["abcdef"[round(2 * t)] for t in recording.t]
    assert len(recording.t) < 6


def test_a_measurement_or_a_models_signal_gives_no_marks(tmp_path):
    path = driving_csv(tmp_path / "run.csv")
    with pytest.raises(HmmannError, match="not a measurement"):
        read_recordings([path], Request(marks_from="turn"))
    schema = read_recordings([path], Request())[0].schema
    with pytest.raises(HmmannError, match="takes 'turn' as a signal"):
        read_recordings([path], Request(model=schema, marks_from="turn"))


@pytest.mark.parametrize("signal", ["mode", "/mode.data"])
def test_a_topics_text_holds_until_its_next_message(tmp_path, signal):
    sent = {0.2: "go", 0.45: "", 0.6: "stop"}
    modes = [(t, "/mode", message("std_msgs/msg/String", data=text)) for t, text in sent.items()]
    bag = write_bag(tmp_path / "bag", sorted(ramp(8) + modes, key=lambda event: event[0]))
    (recording,) = read_recordings([bag], Request(marks_from=signal))
    assert recording.marks.tolist() == ["", "", "go", "go", "go", "", "stop", "stop"]


def test_a_topics_number_gives_marks_and_is_no_signal(tmp_path):
    wheel = [message("acme_msgs/msg/Wheel", speed=n / 2, braking=n > 1) for n in range(4)]
    bag = write_bag(tmp_path / "bag", [(n / 10, "/wheel", each) for n, each in enumerate(wheel)])
    settings = Settings(predict=("wheel",))
    (recording,) = read_recordings([bag], Request(settings, marks_from="wheel.braking"))
    assert recording.schema.names == ("wheel.speed",)
    assert recording.marks.tolist() == ["False", "False", "True", "True"]
    for signal, words in (("wheel", "wheel.speed, wheel.braking"), ("wheel.brake", "braking")):
        with pytest.raises(HmmannError, match=words):
            read_recordings([bag], Request(Settings(predict=(SPEED,)), marks_from=signal))
