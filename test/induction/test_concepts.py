"""What a concept is: a whole cycle, a held level, and never an outlier or a drift."""

import numpy as np
import pytest
from scipy.signal import sawtooth
from support.series import ari, cart, purity

import hmmann_ros
from benchmarks.worlds.motions import schedule
from hmmann_ros import HmmannError
from hmmann_ros.model.schema import Schema


def labels(y, given=None, **options):
    return hmmann_ros.fit(y, given, **options).segment(y, given).concept


def noisy(y, noise, seed=0):
    return y + np.random.default_rng(seed).normal(0, noise, np.shape(y))


def behaviours(steps, count, runs, seed=0):
    return schedule(np.random.default_rng(seed), steps, range(count), runs)


def test_a_gait_is_one_concept_and_its_states_are_its_phases():
    walking, phase = behaviours(6000, 2, (300, 600)), np.arange(6000) * 2 * np.pi / 31
    y = noisy(walking[:, None] * np.column_stack([np.sin(phase), np.cos(phase) ** 3]), 0.05)
    result = hmmann_ros.fit(y).segment(y)
    assert ari(walking, result.concept) > 0.95
    states, phase = result.state[walking == 1], phase[walking == 1]
    common = np.flatnonzero(np.bincount(states) > 200)
    assert len(common) >= 3
    assert all(abs(np.exp(1j * phase[states == state]).mean()) > 0.7 for state in common)


@pytest.mark.parametrize(
    "shapes",
    [
        lambda p: [[sawtooth(p, 0.15)], [sawtooth(p, 0.85)]],
        lambda p: [[np.sin(p)], [np.sin(p + 0.8 * np.sin(2 * p))]],
        lambda p: [[np.sin(p), np.cos(p)], [np.sin(p), -np.cos(p)]],
        lambda p: [[np.sin(p), np.sin(p)], [np.sin(p), -np.sin(p)]],
    ],
    ids=["slant", "sharpness", "direction of a circle", "in step or against"],
)
def test_cycles_that_differ_only_in_shape_are_two_concepts(shapes):
    truth, steps = behaviours(6000, 2, (300, 600)), np.arange(6000)
    y = noisy(np.array(shapes(steps * 2 * np.pi / 29.3))[truth, :, steps], 0.05)
    assert ari(truth, labels(y)) > 0.85


def test_timescale_chooses_between_a_routine_and_its_parts():
    part, routine = np.arange(9000) // 25 % 2, behaviours(9000, 2, (600, 900))
    y = noisy(np.array([[0, 1.0], [0, 2.0]])[routine, part], 0.05)
    schema = Schema(("speed",), rate=10.0)
    assert ari(part * (1 + routine), labels(y, schema=schema, timescale=2.5)) > 0.9
    assert ari(routine, labels(y, schema=schema, timescale=75)) > 0.9


def test_the_model_says_which_timescale_it_found():
    y, u, _ = cart(0, 3000)
    assert hmmann_ros.fit(y, u).timescale == pytest.approx(80, rel=0.2)
    schema = Schema(("a", "b"), ("c", "d"), rate=20.0)
    assert hmmann_ros.fit(y, u, schema=schema).timescale == pytest.approx(4, rel=0.2)


@pytest.mark.parametrize("seed", range(4))
def test_opposite_directions_are_never_one_concept(seed):
    truth, random = behaviours(4000, 5, (15, 60), seed), np.random.default_rng(seed)
    speeds = random.uniform(0.4, 1, 4000)[np.cumsum(np.diff(truth, prepend=0) != 0), None]
    y = np.array([[0, 0], [0.5, 0], [-0.2, 0], [0, 1], [0, -1]])[truth] * speeds
    found = labels(noisy(y, 0.01))
    for pair in (1, 2), (3, 4):
        assert purity(truth[np.isin(truth, pair)], found[np.isin(truth, pair)]) > 0.98


def test_creeping_is_not_standing():
    truth = behaviours(3000, 3, (50, 110))
    assert ari(truth, labels(noisy(np.array([0, 0.1, 2])[truth], 0.01))) > 0.98


@pytest.mark.parametrize("length", [1, 3])
def test_wild_samples_change_neither_concepts_nor_their_words(length):
    y, _, truth = cart(0, 3000)
    clean = hmmann_ros.fit(y)
    y[1234 : 1234 + length, 0] = 255
    model = hmmann_ros.fit(y)
    assert [c.description for c in model.concepts] == [c.description for c in clean.concepts]
    assert ari(truth, model.segment(y).concept) > 0.99


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["bias", "walk"])
@pytest.mark.parametrize("shape", [(3000, 1), (6000, 3)])
def test_drift_is_one_concept(kind, shape, seed):
    noise, steps = np.random.default_rng(seed).normal(size=(2, *shape))
    y = steps.cumsum(axis=0) if kind == "walk" else noise + np.linspace(0, [8], shape[0])
    assert len(hmmann_ros.fit(y).concepts) == 1


@pytest.mark.parametrize("count", [50, 64, 70])
def test_many_behaviours_are_all_found_up_to_the_limit(count):
    random = np.random.default_rng(count)
    truth = np.concatenate([random.permutation(count) for _ in range(4)]).repeat(40)
    y = noisy(random.normal(size=(count, 6))[truth], 0.03)
    model = hmmann_ros.fit(y)
    assert len(model.concepts) == min(count, 64)
    assert ari(truth, model.segment(y).concept) > 0.9


def test_a_schema_of_the_wrong_width_is_refused():
    with pytest.raises(HmmannError, match="3 predicted and 0 given"):
        hmmann_ros.fit(cart(0, 100)[0], schema=Schema(("a", "b", "c")))


def test_live_confidence_is_a_probability():
    def draw(seed):
        truth = behaviours(20_000, 3, (20, 60), seed)
        return noisy(np.array([[0, 0], [1, 0], [0, 1.0]])[truth], 0.6, seed), truth

    model, (y, _) = hmmann_ros.fit(draw(0)[0], timescale=40), draw(1)
    _, concept, confidence, *_ = map(np.array, zip(*map(model.tracker().step, y), strict=True))
    right = concept == model.segment(y).concept
    for low, high in (0.4, 0.7), (0.7, 0.9), (0.9, 1):
        chosen = (low < confidence) & (confidence <= high)
        assert right[chosen].mean() == pytest.approx(confidence[chosen].mean(), abs=0.12)
