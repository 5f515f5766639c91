import numpy as np
import pytest
from support.bags import START, driving_bag
from support.commands import attempt, driving_csv, hmmann, read_output, refusal


def test_a_folder_of_bags_is_searched_alike_by_one_job_or_two(tmp_path):
    (folder := tmp_path / "bags").mkdir()
    like, other = (driving_bag(folder / name, 30, seed) for seed, name in enumerate("ab"))
    start = START / 1e9
    command = "find", folder, "--like", like, "--start", start + 8, "--end", start + 12, "--top", 9
    hmmann(*command, "-o", folder / "hits.csv")
    first = (folder / "hits.csv").read_text()
    hmmann(*command, "-o", folder / "hits.csv", "--jobs", 2)
    assert (folder / "hits.csv").read_text() == first
    hits = read_output(folder / "hits.csv")
    assert list(hits) == ["recording", "start", "end", "distance"]
    assert len(hits["start"]) == 9
    assert (np.diff(hits["distance"]) >= 0).all()
    # Driving gives way to turning at 10 s and 25 s. The example itself is no hit.
    best = sorted((hits["recording"][n], hits["start"][n], hits["end"][n]) for n in range(3))
    for (name, first, last), (bag, time) in zip(
        best, [(like, 25), (other, 10), (other, 25)], strict=True
    ):
        assert name == str(bag)
        assert first < start + time < last


def test_a_recording_that_fails_does_not_stop_the_others(tmp_path):
    like, hits = driving_csv(tmp_path / "run.csv"), tmp_path / "hits.csv"
    (bad := tmp_path / "bad.csv").write_text("t,other\n0,1\n1,2\n")
    finished = attempt("find", bad, like, "--like", like, "--start", 5, "--end", 9, "-o", hits)
    assert finished.code == 1
    assert "Could not search" in finished.err and "no column 'speed'" in finished.err
    assert set(read_output(hits)["recording"]) == {str(like)}


def test_where_time_starts_over_the_episode_tells_which_is_meant(tmp_path):
    like, hits = driving_csv(tmp_path / "run.csv"), tmp_path / "hits.csv"
    like.write_text(like.read_text() * 2)
    command = "find", like, "--like", like, "--start", 8, "--end", 12.8, "-o", hits
    assert "which episode" in refusal(*command)
    hmmann(*command, "--episode", 1)
    found = read_output(hits)
    assert found["episode"][0] == "0"
    assert found["start"][0] == pytest.approx(8, abs=1)


@pytest.mark.parametrize(
    ("start", "end", "words"),
    [(40, 50, "from 0 to 30"), (9, 5, "before its start"), (5, 5, "too short"), ("nan", 5, "nan")],
)
def test_a_bad_example_is_refused(tmp_path, start, end, words):
    like, hits = driving_csv(tmp_path / "run.csv"), tmp_path / "hits.csv"
    assert words in refusal(
        "find", like, "--like", like, "--start", start, "--end", end, "-o", hits
    )


def test_no_file_is_lost_to_the_hits(tmp_path):
    like, other = driving_csv(tmp_path / "run.csv"), driving_csv(tmp_path / "other.csv")
    command = "find", tmp_path, "--like", like, "--start", 5, "--end", 9, "-o"
    assert "one of the inputs" in refusal(*command, like)
    assert "exists" in refusal(*command, other)
