import numpy as np
import pytest

import hmmann_ros
from benchmarks.worlds.routines import ORDERS, perform, signals
from benchmarks.worlds.words import spoken, teach
from hmmann_ros.errors import HmmannError
from hmmann_ros.structure.cascade import Cascade
from hmmann_ros.structure.generation import generate
from hmmann_ros.structure.routines import Routines


@pytest.fixture(scope="module")
def robot():
    run = pytest.importorskip("hmmann_ros.sim").record(3, 300)
    return hmmann_ros.fit(run.y, given=run.u), run


@pytest.fixture(scope="module")
def dancer():
    rng = np.random.default_rng(0)
    return hmmann_ros.fit(signals(perform(ORDERS, rng, blocks=20)[0], rng))


@pytest.fixture(scope="module")
def cart():
    """It follows its throttle, or else is stuck."""
    rng = np.random.default_rng(0)
    throttle = np.repeat(rng.uniform(-1, 1, 300), 10)
    stuck, speed = np.arange(3000) // 300 % 2 == 1, np.zeros(3000)
    for t in range(1, 3000):
        goal = 5.0 if stuck[t] else throttle[t - 1]
        speed[t] = speed[t - 1] + 0.5 * (goal - speed[t - 1]) + rng.normal(0, 0.02)
    model = hmmann_ros.fit(speed, given=throttle)
    return model, int(np.bincount(model.segment(speed, throttle).concept[~stuck]).argmax())


def test_samples_are_labelled_as_asked_stay_bounded_and_are_new(robot):
    model, run = robot
    for concept in model.concepts:
        samples = [generate(model, concept.id, seed=seed) for seed in range(3)]
        for y, given, agreement in samples:
            assert np.mean(model.segment(y, given).concept == concept.id) == agreement >= 0.9
            assert np.all((y >= np.nanmin(run.y, axis=0)) & (y <= np.nanmax(run.y, axis=0)))
            assert np.isin(y, run.y).mean() < 0.5
        assert len({sample.y.tobytes() for sample in samples}) == 3


def test_a_word_becomes_an_example_of_its_motion(robot):
    model, run = robot
    names = pytest.importorskip("hmmann_ros.sim").BEHAVIOURS
    heard = spoken([names[behaviour] for behaviour in run.behaviour], np.random.default_rng(0))
    cascade = Cascade(["motion"])
    teach(cascade, model.segment(run.y, run.u).concept[:, None].tolist(), heard)
    # A box that comes nearer sinks in the image.
    for word, direction in ("approach", 1), ("back_away", -1):
        for seed in range(8):
            y, given, _ = generate(model, cascade.recall(word)[0], seed=seed)
            assert np.sign(y[-1, 1] - y[0, 1]) == np.sign(given[:, 0].mean()) == direction


def test_a_long_sample_stays_bounded(robot):
    model, run = robot
    y = generate(model, model.concepts[0].id, steps=1500, seed=0).y
    assert len(y) == 1500
    assert np.abs(y).max() <= np.nanmax(run.y)


def test_a_seed_repeats_a_sample_and_none_gives_a_fresh_one(dancer):
    assert np.array_equal(generate(dancer, 1, seed=4).y, generate(dancer, 1, seed=4).y)
    assert generate(dancer, 1).y.tobytes() != generate(dancer, 1).y.tobytes()


@pytest.mark.parametrize("steps", [None, 300])
def test_a_routine_is_performed_by_name(dancer, steps):
    routines = Routines.of(dancer)
    assert len(routines.patterns) == 3
    for routine in routines.ids[:-1]:
        named = routines.renamed({routine: "dance"}).attach(dancer)
        y = generate(named, routine="dance", steps=steps, seed=0).y
        assert np.mean(routines.segment(dancer.segment(y).concept) == routine) >= 0.9


def test_a_sample_answers_to_the_given_signals(cart):
    model, following = cart
    throttle = np.repeat([0.7, -0.7], 40)
    y, given, _ = generate(model.renamed({following: "free"}), "free", given=throttle, seed=0)
    assert np.array_equal(given[:, 0], throttle)
    assert y[[39, 79], 0] == pytest.approx([0.7, -0.7], abs=0.15)


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({}, "either"),
        ({"concept": 1, "routine": 1}, "either"),
        ({"concept": "waltz"}, "no concept 'waltz'. Choose from 1"),
        ({"routine": 0}, "no routine 0"),
        ({"concept": 1, "steps": 0}, "0 steps"),
        ({"concept": 1, "given": np.ones((5, 2))}, "given signals: none"),
    ],
)
def test_a_bad_request_is_refused(dancer, request_, cause):
    with pytest.raises(HmmannError, match=cause):
        generate(dancer, **request_)


def test_routines_are_saved_with_the_model(dancer, tmp_path):
    Routines.of(dancer).renamed({2: "waltz"}).attach(dancer).save(tmp_path / "dancer.npz")
    before, after = Routines.of(dancer), Routines.of(hmmann_ros.load(tmp_path / "dancer.npz"))
    concept = np.random.default_rng(0).integers(6, size=300)
    assert np.array_equal(after.segment(concept), before.segment(concept))
    assert (after.label(2), after.next_id) == ("waltz", before.next_id)
