import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score as ari

from benchmarks.worlds.words import (
    ALIKE,
    COLOURS,
    encounters,
    naming_errors,
    naming_experiment,
    spoken,
    teach,
)
from hmmann_ros.errors import HmmannError
from hmmann_ros.structure.cascade import Cascade
from hmmann_ros.structure.scenes import MOST_STATES

BY_COLOUR = {(motion, c): COLOURS[c - 1] for motion in range(11, 17) for c in range(1, 5)}
BY_BOTH = {(10 + c, c): COLOURS[c - 1] for c in range(1, 5)}


def taught(scenes, seed=0, cascade=None, count=85, **how):
    """After about five minutes at ten steps a second."""
    rng = np.random.default_rng(seed)
    cascade = cascade or Cascade(["motion", "vision"])
    concepts, names = encounters(scenes, rng, count, **how)
    teach(cascade, concepts, spoken(names, rng))
    return cascade


def errors(cascade, scenes, **how):
    return naming_errors(cascade, *encounters(scenes, np.random.default_rng(99), 40, **how))[0]


def settled(cascade, concepts):
    return [cascade.step(concepts) for _ in range(6)][-1]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("flicker", [0.0, 0.1])
def test_late_and_wrong_words_teach_the_right_names(seed, flicker):
    assert errors(taught(BY_COLOUR, seed, flicker=flicker), BY_COLOUR, flicker=flicker) == 0


def test_the_simulated_robot_names_four_boxes_after_five_minutes():
    pytest.importorskip("mujoco")
    wrong, fresh_encounters = naming_experiment(seed=9001)
    assert fresh_encounters >= 20
    assert wrong == 0


@pytest.mark.parametrize("seed", range(3))
def test_a_word_can_depend_on_two_senses_together(seed):
    cascade = taught(ALIKE, seed)
    assert errors(cascade, ALIKE) == 0
    assert [ALIKE[cascade.recall(word)] for word in ("alike", "unlike")] == ["alike", "unlike"]


def test_a_word_carries_over_to_a_motion_never_seen_with_it():
    assert settled(taught(BY_COLOUR), [99, 3]).label == "blue"


def test_a_word_recalls_each_senses_concept():
    cascade = taught(BY_BOTH)
    assert [cascade.recall(word) for word in COLOURS] == list(BY_BOTH)
    assert cascade.recall("purple") == (0, 0)


@pytest.mark.parametrize("lack", [None, 0])
def test_either_sense_alone_will_do_when_the_other_is_absent(lack):
    cascade = taught(BY_BOTH)
    assert [settled(cascade, [lack, c]).label for _, c in BY_BOTH] == list(COLOURS)
    assert [settled(cascade, [m, lack]).label for m, _ in BY_BOTH] == list(COLOURS)


def test_new_concepts_and_words_can_come_at_any_time():
    more = BY_BOTH | {(700, 800): "purple"}
    cascade = taught(BY_BOTH)
    before = settled(cascade, [11, 1])
    assert errors(taught(more, 1, cascade, count=30), more) == 0
    assert settled(cascade, [11, 1]) == before


def test_a_meaning_can_be_taught_anew():
    renamed = BY_BOTH | {(11, 1): "crimson"}
    assert errors(taught(renamed, 1, taught(BY_BOTH, count=30)), renamed) == 0


def test_it_learns_how_much_its_senses_flicker_and_sees_through_it():
    rng = np.random.default_rng(0)
    concepts, names = encounters(BY_BOTH, rng, 100, flicker=0.15)
    cascade = Cascade(["motion", "vision"])
    found = [cascade.step(sensed).concept for sensed in concepts]
    assert ari(names[-1000:], found[-1000:]) > 0.9
    busiest = cascade._hmm.occupancy.argmax()
    assert cascade._hmm.reports[busiest, :, 1] == pytest.approx(0.15 * 3 / 4, abs=0.04)


def test_the_label_says_why_no_word_fits():
    assert settled(Cascade(["motion", "vision"]), [1, 1]) == (1, "learning")
    cascade = taught(BY_BOTH, count=20)
    assert settled(cascade, [0, None]) == (0, "nothing seen")
    assert settled(cascade, [50, 60]).label == "unfamiliar"


def test_a_wrong_word_is_not_parroted():
    cascade = taught(BY_BOTH)
    settled(cascade, [11, 1])
    assert cascade.step([11, 1], "blue").label == "red"


def test_endless_new_scenes_take_bounded_room_and_new_ids():
    cascade = Cascade(["vision"])
    ids = [settled(cascade, [concept]).concept for concept in range(1, MOST_STATES + 30)]
    assert len(set(ids)) == len(ids)
    assert len(cascade._hmm.ids) == MOST_STATES


def test_it_resumes_from_its_file(tmp_path):
    cascade = taught(BY_COLOUR)
    cascade.save(tmp_path / "words.npz")
    resumed = Cascade.load(tmp_path / "words.npz")
    cascade.reset()
    rng = np.random.default_rng(5)
    concepts, names = encounters(BY_COLOUR, rng, 20)
    words = spoken(names, rng)
    assert teach(resumed, concepts, words) == teach(cascade, concepts, words)


def test_it_does_not_change_unless_it_learns(tmp_path):
    cascade = taught(BY_BOTH, count=20)
    cascade.learn = False
    cascade.save(tmp_path / "before.npz")
    taught(ALIKE, cascade=cascade, count=20).save(tmp_path / "after.npz")
    with np.load(tmp_path / "before.npz") as before, np.load(tmp_path / "after.npz") as after:
        assert all(np.array_equal(before[name], after[name]) for name in before)


def test_bad_input_is_refused():
    with pytest.raises(HmmannError, match="0 senses"):
        Cascade([])
    with pytest.raises(HmmannError, match="motion, vision"):
        Cascade(["motion", "vision"]).step([1])
