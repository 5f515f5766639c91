import json
import re

import numpy as np
import pytest
from support.bags import driving, driving_bag
from support.commands import driving_csv, hmmann, refusal, saved_model


def findings_in(page):
    return json.loads(re.search(r'id="findings">(.*?)</script>', page.read_text())[1])


def report_on(tmp_path, header, *columns):
    np.savetxt(
        tmp_path / "run.csv", np.column_stack(columns), "%.6f", ",", header=header, comments=""
    )
    hmmann("report", tmp_path / "run.csv", "-o", tmp_path / "run.html")
    return findings_in(tmp_path / "run.html")


def test_a_bag_needs_no_options(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hmmann("report", driving_bag(tmp_path / "drive"))
    found = findings_in(tmp_path / "report.html")
    assert [kind["count"] for kind in found["kinds"]] == [6, 6, 6]
    assert [kind["duration"] for kind in found["kinds"]] == pytest.approx([5, 5, 5], abs=0.3)
    assert [kind["share"] for kind in found["kinds"]] == pytest.approx([1 / 3] * 3, abs=0.02)
    assert sorted(np.ravel(found["transitions"]))[-4:] == [0, 5, 6, 6]


def test_shares_are_of_this_recording_and_not_of_the_models(tmp_path):
    standing = driving_csv(tmp_path / "standing.csv", seconds=4)
    hmmann("report", standing, "-m", saved_model(tmp_path), "-o", tmp_path / "r.html")
    found = findings_in(tmp_path / "r.html")
    assert [kind["share"] for kind in found["kinds"]] == [1]
    assert len(found["absent"]) == 2


def test_a_glitch_is_the_most_surprising_moment_but_does_not_set_the_scale(tmp_path):
    motion, _ = driving()
    motion[420, 1] = 500
    found = report_on(tmp_path, "speed,turn", motion)
    moment, *others = found["moments"]
    assert (moment["step"], moment["signal"], moment["observed"]) == (420, 1, 500)
    assert min(abs(other["step"] - 420) for other in others) > 10
    assert found["signals"][1]["limits"][1] < 1.2


def test_nothing_is_counted_across_the_break_between_experiences(tmp_path):
    motion, doing = driving()
    found = report_on(
        tmp_path, "speed,turn,episode", motion, np.cumsum(np.diff(doing, prepend=0) != 0)
    )
    assert len(found["starts"]) == 18
    assert not np.any(found["transitions"])


def test_other_files_are_never_replaced(tmp_path):
    recording, other = driving_csv(tmp_path / "run.csv"), driving_csv(tmp_path / "other.csv")
    assert "one of the inputs" in refusal("report", recording, "-o", recording)
    assert ".html" in refusal("report", recording, "-o", other)
