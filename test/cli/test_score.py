import re

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from support.bags import driving
from support.commands import driving_csv, driving_model, hmmann, refusal, saved_model

from hmmann_ros.structure.agreement import adjusted_rand_index, confusion

LABELS = np.array(["stop", "drive", "turn"])


def figures(text):
    return [float(each) for each in re.findall(r"(?:name: |ARI: |accuracy to )(-?[\d.]+\d)", text)]


def named_model(folder, names):
    """`names` are for the concepts of stopping, driving and turning."""
    motion, doing = driving()
    concept = driving_model().segment(motion).concept
    ids = [int(np.bincount(concept[doing == each]).argmax()) for each in range(3)]
    driving_model().renamed(dict(zip(ids, names, strict=True))).save(path := folder / "named.npz")
    return path


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["stop", "drive", "turn"], [100, 1]),
        (["stop", "turn", "drive"], [100 / 3, 1]),
        (["stop", "", "spin"], [100 / 3, 1, 200 / 3]),
        (["stop", "drive", "drive"], [200 / 3, 4 / 7]),
    ],
)
def test_only_a_concept_with_the_labels_name_counts_as_right(tmp_path, names, expected):
    rows = [f"{5 * n + 1},{5 * n + 4},{LABELS[n % 3]}\n" for n in range(6)]
    (marks := tmp_path / "marks.csv").write_text("".join(["start,end,label\n", *rows]))
    run, model = driving_csv(tmp_path / "run.csv"), named_model(tmp_path, names)
    out = hmmann("score", run, "-m", model, "--marks", marks).out
    assert figures(out) == pytest.approx(expected, rel=0.02)
    assert "180 marked steps" in out
    assert re.search(r"drive +stop +turn\n", out)
    assert re.search(r"\nstop +0 +60 +0\n", out)


def test_labels_may_come_from_a_column(tmp_path):
    run = driving_csv(tmp_path / "run.csv")
    rows = zip(run.read_text().split(), ["mode", *LABELS[driving(30)[1]]], strict=True)
    run.write_text("\n".join(map(",".join, rows)))
    out = hmmann("score", run, "-m", named_model(tmp_path, LABELS), "--marks-from", "mode").out
    assert "300 marked steps" in out
    assert figures(out)[0] > 90


def test_it_takes_one_kind_of_labels(tmp_path):
    command = "score", driving_csv(tmp_path / "run.csv"), "-m", saved_model(tmp_path)
    assert "Give --marks or --marks-from" in refusal(*command)
    assert "not both" in refusal(*command, "--marks", "marks.csv", "--marks-from", "mode")


@pytest.mark.parametrize(("steps", "kinds"), [(1, 1), (9, 1), (9, 2), (500, 7), (200_000, 3)])
def test_the_ari_is_that_of_scikit_learn(steps, kinds):
    random = np.random.default_rng(0)
    truth = random.integers(kinds, size=steps)
    said = np.where(random.random(steps) < 0.6, truth, random.integers(kinds + 1, size=steps))
    index = adjusted_rand_index(confusion(said, truth)[2])
    assert index == pytest.approx(adjusted_rand_score(truth, said))
