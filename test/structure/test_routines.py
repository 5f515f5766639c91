import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score as ari

from benchmarks.worlds.routines import ORDERS, SHAKE, WAVE, lessons, perform, wander
from hmmann_ros.errors import HmmannError
from hmmann_ros.hmm.chain import normalised
from hmmann_ros.structure.routines import Routines


def live(routines, concept):
    tracker = routines.tracker()
    return np.array([tracker.step(c) for c in concept.tolist()])


def fitted(patterns, seed=0, previous=None, **how):
    concept, _ = perform(patterns, np.random.default_rng(seed), **how)
    return Routines.fit([concept], previous=previous)


def ids_of(routines):
    return dict(zip(routines.patterns, routines.ids, strict=False))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "how", [{}, {"noise": 0.1}, {"repeats": (1, 1), "blocks": 120}, {"repeats": (4, 4)}], ids=str
)
def test_three_orders_of_the_same_four_concepts_are_told_apart(how, seed):
    routines = fitted(ORDERS, seed, **how)
    concept, truth = perform(ORDERS, np.random.default_rng(seed + 100), **how)
    assert len(routines.patterns) == 3
    assert ari(truth, routines.segment(concept)) >= 0.8


def test_the_live_routine_follows_from_the_past_alone():
    concept, truth = perform(ORDERS, np.random.default_rng(1))
    assert ari(truth, live(fitted(ORDERS), concept)) >= 0.85


def test_the_live_routine_carries_over_a_refit():
    before = fitted(ORDERS)
    after = fitted(ORDERS, seed=1, previous=before)
    concept, _ = perform(ORDERS, np.random.default_rng(2), blocks=10)
    tracker, heard = before.tracker(), []
    for step, now in enumerate(concept.tolist()):
        if step % 50 == 0:
            tracker.follow(after)
        heard.append(tracker.step(now))
    assert heard == live(after, concept).tolist()


@pytest.mark.parametrize(
    "patterns",
    [
        [(1, 2, 3), (4, 5, 6)],
        [(1, 2), (3, 4), (1, 3)],
        [(1, 2, 3), (1, 4, 5), (1, 6, 7, 8)],
        [(7, 40, 900), (7, 40, 7, 900, 12), (12, 40, 900, 40, 7, 12, 900), (900, 40)],
    ],
)
def test_their_number_and_lengths_come_from_the_data(patterns):
    assert set(fitted(patterns, blocks=60, repeats=(1, 4)).patterns) == set(patterns)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("between", ["break", "rest"])
def test_wave_and_shake_are_found_and_greet_one_level_up(between, seed):
    rng = np.random.default_rng(seed)
    shown = lessons(rng)
    if between == "rest":
        shown = [np.concatenate([np.append(lesson, [7] * 20) for lesson in shown])]
    routines = Routines.fit(shown)

    assert set(routines.patterns) == {WAVE, SHAKE}
    assert routines.above.patterns == ((ids_of(routines)[WAVE], ids_of(routines)[SHAKE]),)
    greeting, _ = perform([WAVE, SHAKE], rng, repeats=(1, 1), order=[0, 1])
    gestures, greet = routines.levels(greeting)
    assert len(set(gestures)) == 2
    assert set(greet) == {routines.above.ids[0]}


def test_levels_go_on_while_there_are_patterns():
    gestures = [(1, 2, 3), (1, 3, 2), (4, 2, 1, 3), (4, 3, 1, 2)]
    rng = np.random.default_rng(0)
    order, truth = perform([(0, 1, 2, 3), (0, 2, 1, 3), (3, 2, 1, 0)], rng, blocks=30)
    changes = np.diff(order, prepend=-1) != 0
    concept, _ = perform(gestures, rng, repeats=(1, 2), order=order[changes])
    routines = Routines.fit([concept])
    assert len(routines.patterns) == 4
    assert len(routines.above.patterns) == len(set(truth))


@pytest.mark.parametrize("concepts", [2, 3, 4, 8])
@pytest.mark.parametrize("evenness", [1, 1000])
@pytest.mark.parametrize("runs", [5, 60, 1000])
def test_without_a_pattern_there_is_one_routine(concepts, evenness, runs):
    rng = np.random.default_rng(runs)
    transitions = normalised(rng.gamma(evenness, size=(concepts,) * 2) * (1 - np.eye(concepts)))
    concept = wander(transitions, rng, runs)
    concept[rng.random(len(concept)) < 0.005] = 1  # A flicker now and then.
    routines = Routines.fit([concept])
    assert set(routines.segment(concept)) == set(live(routines, concept)) == {1}


@pytest.mark.parametrize("sequences", [[], [[]], [[0, 0]], [[3]], [[3], [], [3]] * 20])
def test_next_to_nothing_gives_one_routine(sequences):
    routines = Routines.fit([np.array(s, dtype=np.int64) for s in sequences])
    assert routines.segment([0, 3]).tolist() == [0, 1]
    assert len(routines.segment([])) == 0


def test_many_short_experiences_will_do():
    rng = np.random.default_rng(0)
    concept, truth = perform(ORDERS, rng, blocks=80)
    pieces = np.split(concept, np.arange(150, len(concept), 150))
    assert ari(truth, Routines.fit(pieces).segment(concept)) >= 0.9


def test_no_concept_is_no_routine_and_a_new_concept_is_in_no_pattern():
    routines = fitted(ORDERS)
    concept = np.repeat([1, 2, 0, 3, 4, 1, 2, 3, 4, *[77, 78] * 10], 5)
    for routine in routines.segment(concept), live(routines, concept):
        assert np.array_equal(routine == 0, concept == 0)
        assert routine[40] == ids_of(routines)[ORDERS[0]]
        assert routines.label(routine[-1]) == "no pattern"


def test_ids_and_names_last_and_a_new_routine_gets_a_new_id():
    before = fitted(ORDERS[:2])
    before = before.renamed({ids_of(before)[ORDERS[1]]: "patrol"})
    after = fitted(ORDERS[::-1], seed=1, previous=before)
    assert ids_of(after) == ids_of(before) | {ORDERS[2]: before.next_id}
    assert after.label(ids_of(after)[ORDERS[1]]) == "patrol"
    assert after.label(ids_of(after)[ORDERS[0]]) == "1-2-3-4"


@pytest.mark.parametrize("seed", range(5))
def test_refitting_as_the_record_grows_ends_with_the_true_routines(seed):
    concept, _ = perform(ORDERS, np.random.default_rng(seed), blocks=250, repeats=(1, 1))
    routines = None
    for steps in np.geomspace(220, len(concept), 12).astype(int):
        routines = Routines.fit([concept[:steps]], previous=routines)
    assert set(routines.patterns) == set(ORDERS)


def test_a_routine_outlasts_a_record_that_does_not_show_it():
    before = fitted(ORDERS)
    assert ids_of(fitted(ORDERS[:1], previous=before, blocks=2)) == ids_of(before)


def test_a_routine_keeps_its_id_when_one_of_its_concepts_splits():
    before = fitted([(1, 2, 3, 4), (1, 3, 2, 4)])
    after = fitted([(1, 2, 9, 3, 4), (1, 3, 2, 9, 4)], previous=before)
    assert ids_of(after) == {
        (1, 2, 9, 3, 4): ids_of(before)[1, 2, 3, 4],
        (1, 3, 2, 9, 4): ids_of(before)[1, 3, 2, 4],
    }


def test_the_id_of_a_routine_that_proved_false_is_never_used_again():
    before = fitted(ORDERS)
    chance = wander(normalised(1 - np.eye(4)), np.random.default_rng(0), 3000)
    between = Routines.fit([chance], previous=before)
    assert between.ids == before.ids[-1:]
    assert not set(ids_of(fitted([WAVE, SHAKE], previous=between)).values()) & set(before.ids)


def test_a_longer_wave_is_still_a_wave():
    waves = [(1, *(5, 6) * n, 2) for n in (2, 3, 4)]
    concept, truth = perform([*waves, SHAKE], np.random.default_rng(0), blocks=120, repeats=(1, 1))
    assert ari(truth == 3, Routines.fit([concept]).segment(concept)) > 0.95


def test_naming_an_unknown_routine_is_refused():
    with pytest.raises(HmmannError, match="no routine 9"):
        Routines().renamed({9: "patrol"})
