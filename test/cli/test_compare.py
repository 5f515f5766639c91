import csv

import numpy as np
import pytest
from support.bags import SPEED, TURN, driving_bag
from support.commands import hmmann, refusal


def circling_csv(path, turn, seed):
    angle = np.cumsum(np.random.default_rng(seed).normal(turn, 0.02, 600))
    path.parent.mkdir(exist_ok=True)
    table = np.column_stack([np.arange(600) / 10, np.cos(angle), np.sin(angle)])
    np.savetxt(path, table, "%.5f", ",", header="t,x,y", comments="")
    return path


def read_distances(path):
    header, *rows = csv.reader(path.read_text().splitlines())
    assert header[1:] == [row[0] for row in rows]
    return header[1:], np.array([row[1:] for row in rows], dtype=float)


def test_it_writes_the_distances_and_names_the_run_that_differs(tmp_path):
    turns = {"a": 0.2, "b": 0.2, "odd": -0.2, "c": 0.2}
    runs = [circling_csv(tmp_path / f"{name}.csv", turns[name], n) for n, name in enumerate(turns)]
    lines = hmmann("compare", *runs, "-o", tmp_path / "distances.csv").out.splitlines()
    names, distances = read_distances(tmp_path / "distances.csv")
    assert names == list(turns)
    assert distances[0, 2] > 10 * distances[0, 1] > distances[0, 0] == 0
    assert lines[1].split()[1] in ("b", "c")
    assert lines[-1] == "Outliers: odd"


def test_recordings_of_one_name_are_told_apart_by_their_paths(tmp_path):
    runs = [circling_csv(tmp_path / day / "run.csv", 0.2, len(day)) for day in ("one", "three")]
    hmmann("compare", *runs, "-o", tmp_path / "distances.csv")
    assert read_distances(tmp_path / "distances.csv")[0] == list(map(str, runs))


def test_bags_are_compared_on_the_chosen_signals(tmp_path):
    bags = [driving_bag(tmp_path / f"run{seed}", 30, seed=seed) for seed in (1, 2)]
    out = hmmann("compare", *bags, "--predict", SPEED, "--given", TURN).out
    assert out.splitlines()[1].split()[:2] == ["run1", "run2"]


@pytest.mark.parametrize(
    ("others", "cause"), [([], "two recordings"), (["b.csv", "-o", "a.csv"], "one of the inputs")]
)
def test_it_refuses_a_lone_recording_and_to_overwrite_one(tmp_path, monkeypatch, others, cause):
    monkeypatch.chdir(tmp_path)
    for name in "a.csv", "b.csv":
        circling_csv(tmp_path / name, 0.2, 0)
    assert cause in refusal("compare", "a.csv", *others)


def test_the_episodes_of_one_file_are_compared(tmp_path):
    lines = ["episode,t,x,y"]
    for episode, turn in enumerate([0.2, 0.2, -0.2, 0.2]):
        rows = circling_csv(tmp_path / "part.csv", turn, episode).read_text().splitlines()
        lines += [f"{episode},{row}" for row in rows[1:]]
    (run := tmp_path / "run.csv").write_text("\n".join([*lines, "aborted,0,1,0"]))
    finished = hmmann("compare", run, "-o", tmp_path / "distances.csv")
    assert read_distances(tmp_path / "distances.csv")[0] == ["0", "1", "2", "3"]
    assert finished.out.splitlines()[-1] == "Outliers: 2"
    assert "Episode aborted" in finished.err
