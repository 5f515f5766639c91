import numpy as np
import pytest
from support.commands import hmmann
from support.series import ari, cart, live

import hmmann_ros
from hmmann_ros import HmmannError
from hmmann_ros.online.segmenter import Segmenter

NAMES = np.array(["drive", "turn", "stand", "back"], dtype=object)


def first_runs(truth, names):
    """The first run of each behaviour that has a name."""
    marks, runs = np.full(len(truth), "", dtype=object), np.cumsum(np.diff(truth, prepend=-1) != 0)
    for behaviour, name in names.items():
        marks[runs == runs[np.argmax(truth == behaviour)]] = name
    return marks


def labels_of(model, behaviour):
    y, u, truth = cart(7, 2000, behaviours=range(4))
    labels, counts = np.unique(model.segment(y, u).label[truth == behaviour], return_counts=True)
    assert counts.max() > 0.95 * counts.sum()
    return labels[counts.argmax()]


def test_a_marked_name_is_one_concept_and_unmarked_behaviours_are_still_found():
    y, u, truth = cart(0, 3000)
    model = hmmann_ros.fit(y, u, marks=first_runs(truth, {0: "drive"}))
    assert labels_of(model, 0) == "drive"
    assert ari(truth, model.segment(y, u).concept) > 0.98


def test_one_name_over_two_behaviours_joins_them():
    y, u, truth = cart(0, 3000)
    old = hmmann_ros.fit(y, u)
    for model in None, old:
        new = hmmann_ros.fit(y, u, marks=first_runs(truth, {0: "move", 1: "move"}), model=model)
        assert len(new.concepts) == 2
        assert labels_of(new, 0) == labels_of(new, 1) == "move" != labels_of(new, 2)


def test_two_names_inside_one_concept_split_it():
    random, moving = np.random.default_rng(0), np.arange(80) % 4 > 0
    speeds = np.repeat(moving * random.uniform(0.2, 0.6, 80), 50)
    y = np.column_stack([speeds, np.zeros(4000)]) + random.normal(0, [0.005, 1], (4000, 2))
    names = np.select([speeds > 0.4, speeds > 0], ["fast", "slow"], "")
    old = hmmann_ros.fit(y)
    assert len(old.concepts) == 2
    new = hmmann_ros.fit(y, marks=np.where(np.arange(4000) < 1500, names, ""), model=old)
    assert np.mean((new.segment(y).label == names)[speeds > 0]) > 0.9
    assert np.mean((new.segment(y).concept == old.segment(y).concept)[speeds == 0]) > 0.98


def test_going_on_from_a_model_keeps_ids_and_names_and_adds_what_is_new():
    y, u, truth = cart(0, 3000)
    old = hmmann_ros.fit(y, u, marks=first_runs(truth, {0: "drive", 1: "turn"}))
    more, commands, behaviour = cart(1, 1500, behaviours=[2, 3])
    new = hmmann_ros.fit(more, commands, marks=first_runs(behaviour, {2: "stand"}), model=old)
    assert [labels_of(new, each) for each in range(3)] == ["drive", "turn", "stand"]
    assert np.mean(new.segment(y, u).concept == old.segment(y, u).concept) > 0.98
    assert np.mean(new.segment(more, commands).concept[behaviour == 3] == old.next_id) > 0.95


def test_later_learning_never_undoes_marks(tmp_path):
    y, u, truth = cart(0, 1000)
    model = hmmann_ros.fit(y, u, marks=first_runs(truth, {0: "move", 1: "move"}))
    model.save(tmp_path / "model.npz")
    segmenter = Segmenter(model.schema, hmmann_ros.load(tmp_path / "model.npz"), rate=10)
    live(segmenter, *cart(1, 15_000, behaviours=range(4))[:2])
    segmenter.relearn()
    assert labels_of(segmenter.model, 0) == labels_of(segmenter.model, 1) == "move"
    assert len(segmenter.model.concepts) == 3
    assert (
        segmenter.model.section("buffer")["marked"].sum() == model.section("buffer")["marked"].sum()
    )


def test_marks_of_the_wrong_length_are_refused():
    with pytest.raises(HmmannError, match="100 steps and marks has 3"):
        hmmann_ros.fit(cart(0, 100)[0], marks=["a", "", "b"])


def test_the_command_takes_a_mode_column_and_then_a_marks_file(tmp_path):
    y, _, truth = cart(0, 2000)
    modes = np.where(truth == 2, "", NAMES[truth])
    rows = [
        f"{t / 10},{a},{b},{mode}" for t, ((a, b), mode) in enumerate(zip(y, modes, strict=True))
    ]
    (run := tmp_path / "run.csv").write_text("\n".join(["t,a,b,mode", *rows]))
    hmmann("fit", run, "--marks-from", "mode", "-o", first := tmp_path / "first.npz")
    start = np.argmax(truth == 2) / 10
    (marks := tmp_path / "marks.csv").write_text(f"start,end,label\n{start},{start + 3},stand\n")
    hmmann("fit", run, "-m", first, "--marks", marks, "-o", tmp_path / "second.npz")
    model = hmmann_ros.load(tmp_path / "second.npz")
    assert model.schema.names == ("a", "b")
    assert np.mean(model.segment(y).label == NAMES[truth]) > 0.98
