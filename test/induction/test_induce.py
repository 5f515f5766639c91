import numpy as np
import pytest
from scipy.signal import lfilter
from support.series import ari, cart

import hmmann_ros
from benchmarks.functions import four_functions, two_functions
from benchmarks.worlds.motions import WORLDS, perform
from hmmann_ros import HmmannError

SEEDS = range(9001, 9006)


def labels(y, given=None, **options):
    return hmmann_ros.fit(y, given, **options).segment(y, given).concept


@pytest.mark.parametrize(
    ("series", "count", "least"), [(two_functions, 2, 0.98), (four_functions, 4, 0.95)]
)
def test_finds_the_papers_functions(series, count, least):
    results = [(truth, labels(y)) for y, truth in map(series, SEEDS)]
    assert all(found.all() for _, found in results)
    assert np.median([ari(*result) for result in results]) >= least
    assert sum(len(set(found)) == count for _, found in results) >= len(SEEDS) - 1


def test_a_channel_of_noise_does_not_hide_the_functions():
    noise = np.random.default_rng(0).normal(size=(582, 1))
    scores = [ari(truth, labels(np.hstack([y, noise]))) for y, truth in map(four_functions, SEEDS)]
    assert np.median(scores) > 0.85


@pytest.mark.parametrize("world", WORLDS)
def test_finds_three_behaviours_and_knows_them_in_another_run(world):
    model = hmmann_ros.fit(*perform(world, 9001)[:2])
    y, u, behaviour = perform(world, 9002)
    assert len(model.concepts) == 3
    assert ari(behaviour, model.segment(y, u).concept) > 0.9


@pytest.mark.parametrize("memory", [0.8, 0.95])
def test_filtered_noise_is_one_concept(memory):
    y = lfilter([1], [1, -memory], np.random.default_rng(1).normal(size=(3000, 8)), axis=0)
    assert set(labels(y)) == {1}


def test_tells_regimes_that_differ_only_in_their_memory():
    random = np.random.default_rng(0)
    poles = [[1, -0.8, 0.8], [1, -0.2, -0.5]]
    y = np.concatenate([lfilter([1], poles[k % 2], random.normal(size=150)) for k in range(10)])
    assert ari(np.arange(1500) // 150 % 2, labels(y)) > 0.85


@pytest.mark.parametrize("shape", [(60, 1), (1000, 1), (3000, 6), (20_000, 2)])
@pytest.mark.parametrize("draw", ["normal", "exponential", "laplace"])
def test_plain_noise_is_one_concept(draw, shape):
    assert set(labels(getattr(np.random.default_rng(1), draw)(size=shape))) == {1}


@pytest.mark.parametrize(
    "change",
    [
        lambda y: y * [1e-6, 1e9],
        lambda y: y * -1 + [1e6, -40],
        lambda y: y[:, ::-1],
        lambda y: np.hstack([y, 3 * y[:, :1]]),
        lambda y: np.insert(y, 0, 0.1, axis=1),
        lambda y: np.insert(y, 1, np.nan, axis=1),
    ],
)
def test_units_order_copies_and_constants_do_not_matter(change):
    y, _, _ = cart(0, 1500)
    assert ari(labels(y), labels(change(y))) > 0.98


def test_one_seed_repeats_and_another_agrees():
    y, _ = four_functions(9001)
    assert np.array_equal(labels(y), labels(y))
    assert ari(labels(y), labels(y, seed=1)) > 0.95


@pytest.mark.parametrize("series", [lambda: cart(0, 1500)[::2], lambda: two_functions(1, 1000)])
@pytest.mark.parametrize(("share", "value"), [(0.01, 1e4), (0.01, np.inf), (0.05, np.nan)])
def test_outliers_and_gaps_are_ordinary(series, share, value):
    y, truth = series()
    y[np.random.default_rng(0).random(y.shape) < share] = value
    assert ari(truth, labels(y)) > 0.85


def test_exactly_constant_stretches_are_a_concept_like_any_other():
    y, _, truth = cart(0, 1500)
    y[truth == 2] = 0
    result = hmmann_ros.fit(y).segment(y)
    assert ari(truth, result.concept) > 0.95
    assert np.isfinite([result.prediction, result.spread]).all()


@pytest.mark.parametrize("y", [np.zeros((50, 2)), np.arange(10.0), [[1, 2], [2, 1]] * 6])
def test_tiny_and_dull_recordings_are_labelled(y):
    assert set(labels(y)) == {1}


def test_a_rare_behaviour_in_a_long_recording_is_found():
    y, _, truth = cart(0, 60_000)
    y[41_000:41_150], truth[41_000:41_150] = cart(1, 150, behaviours=[3])[0], 3
    found = labels(y)
    assert ari(truth, found) > 0.95
    assert set(found[41_010:41_140]) == {4}


def test_nothing_is_learned_across_a_break():
    random = np.random.default_rng(0)
    ramps = [100 * random.normal() + np.arange(30) + random.normal(0, 0.01, 30) for _ in range(20)]
    result = hmmann_ros.fit(ramps).segment(ramps)
    assert np.isnan(result.surprise[::30]).all()
    assert result.prediction[10::30, 0] == pytest.approx([ramp[11] for ramp in ramps], abs=0.1)


def test_given_signals_tell_concepts_apart():
    y, u, truth = cart(0, 1500)
    assert ari(truth, labels(np.random.default_rng(0).normal(size=y.shape), given=u)) > 0.95


def test_detail_makes_concepts_coarser_and_finer():
    levels = np.array([0, 1, 10, 11, 30, 31, 40, 41])[np.arange(4000) // 100 * 3 % 8]
    y = levels + np.random.default_rng(0).normal(0, 0.1, 4000)
    counts = [len(hmmann_ros.fit(y, detail=detail).concepts) for detail in (0.1, 1, 10)]
    assert counts == sorted(counts)
    assert counts[0] < counts[-1]


def test_concepts_say_what_sets_them_apart():
    _, u, truth = cart(0, 1500)
    model = hmmann_ros.fit(u[:, :1], given=u[:, 1:])
    label = model.segment(u[:, :1], u[:, 1:]).label
    assert label[truth == 0][20] == "y0 0.3"
    assert label[truth == 1][20] == "u0 0.6"
    assert len({concept.label for concept in model.concepts}) == 3
    assert sum(concept.share for concept in model.concepts) == pytest.approx(1)


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (np.zeros((3, 1)), {}, "at least 10"),
        (np.full((99, 1), np.nan), {}, "value, not 0"),
        ([], {}, "value, not 0"),
        (np.zeros((20, 300)), {}, "at most 256"),
        (np.zeros((20, 0)), {}, "no signal"),
        (np.zeros((20, 2, 2)), {}, "T x d"),
        ([np.zeros((20, 1)), np.zeros((20, 2))], {}, "one d throughout"),
        (["a"] * 20, {}, "not an array of numbers"),
        (np.zeros(20), {"given": np.zeros(19)}, "one row of each"),
        (np.zeros(20), {"detail": 0}, "above 0"),
        (np.zeros(20), {"method": "best"}, "'default' or 'paper'"),
    ],
)
def test_bad_input_gets_a_clear_error(y, options, message):
    with pytest.raises(HmmannError, match=message):
        hmmann_ros.fit(y, **options)


def test_a_range_of_given_speeds_is_one_concept_and_rest_is_another():
    random = np.random.default_rng(0)
    moving = np.arange(60) % 4 > 0
    speed = np.repeat(moving * random.uniform(0.2, 0.6, 60), 50) + random.normal(0, 0.005, 3000)
    assert ari(np.repeat(moving, 50), labels(random.normal(size=3000), given=speed)) > 0.98


def test_a_spike_is_not_a_segment():
    y, _, truth = cart(0, 1500)
    y = np.tile(y, 5) + np.random.default_rng(0).normal(0, 0.02, (1500, 10))
    y[25::100] = y[truth == 0][0]
    assert np.count_nonzero(np.diff(labels(y))) == np.count_nonzero(np.diff(truth))


def test_plain_states_are_found_among_many_signals():
    random, truth = np.random.default_rng(0), np.arange(3000) // 75 % 4
    y = random.normal(0, 0.7, (4, 60))[truth] + random.normal(size=(3000, 60))
    assert ari(truth, labels(y)) > 0.98


def test_a_signal_without_noise_is_ordinary():
    truth = np.arange(3000) // 75 % 3
    assert ari(truth, labels(np.sin(np.array([0.15, 0.4, 0.9])[truth].cumsum()))) > 0.9
