from itertools import islice

import numpy as np
import pytest
from support.series import ari, cart, live, purity

import hmmann_ros
from benchmarks.functions import two_functions
from benchmarks.worlds.motions import camera, motors, perform
from hmmann_ros.model.schema import Schema
from hmmann_ros.online import improve, learner
from hmmann_ros.online.segmenter import Segmenter

SCHEMA = Schema(("left", "right"), ("forward", "turn"), rate=10.0)


@pytest.fixture(scope="module")
def taught():
    """What a node has saved after twenty minutes of three behaviours."""
    saved = []
    segmenter = Segmenter(SCHEMA, rate=10, save=saved.append)
    live(segmenter, *cart(0, 12_000)[:2])
    segmenter.close()
    return saved[-1].renamed({1: "first"})


def ids(model):
    return [concept.id for concept in model.concepts]


def kept(old, new):
    y, u, _ = cart(7, 2000)
    return np.mean(old.segment(y, u).concept == new.segment(y, u).concept)


def test_has_a_first_model_within_a_minute():
    y, u, behaviour = cart(0, 1500)
    concept = live(Segmenter(SCHEMA, rate=10), y, u).concept
    assert not concept[:100].any()
    assert concept[:600].any()
    assert ari(behaviour[1000:], concept[1000:]) > 0.9


def test_learns_switching_functions_live():
    y, truth = two_functions(9001, 3000)
    heard = live(Segmenter(Schema(("x",)), rate=10), y, np.empty((len(y), 0)))
    assert purity(truth[2000:], heard.concept[2000:]) > 0.95


def test_a_fourth_behaviour_gets_a_new_id_and_the_others_keep_theirs(taught, tmp_path):
    taught.save(tmp_path / "model.npz")
    segmenter = Segmenter(SCHEMA, hmmann_ros.load(tmp_path / "model.npz"), rate=10)
    y, u, behaviour = cart(1, 2500, behaviours=range(4))
    heard = live(segmenter, y, u)
    new = heard.concept[behaviour == 3]
    assert heard.surprise[behaviour == 3][:5].max() > 3
    assert np.mean(new[:100] == 0) > 0.9
    assert np.mean(new[200:] == taught.next_id) > 0.95
    assert ids(segmenter.model) == [*ids(taught), taught.next_id]
    assert kept(taught, segmenter.model) > 0.97
    assert segmenter.model.label(1) == "first"


def test_a_new_behaviour_that_a_broad_concept_takes_for_its_own_gets_an_id():
    sim = pytest.importorskip("hmmann_ros.sim")
    three, segmenter = ["approach", "parked", "back_away"], Segmenter(SCHEMA, rate=10)
    simulator = sim.Simulator(9101, behaviours=three)
    before = sim.Run.of(islice(simulator, 3000))
    live(segmenter, before.y, before.u)
    old = segmenter.model
    simulator.allow([*three, "push"])
    after = sim.Run.of(islice(simulator, 6000))
    pushing = after.behaviour == sim.BEHAVIOURS.index("push")
    concept = live(segmenter, after.y, after.u).concept[pushing]
    assert np.mean(concept[-200:] >= old.next_id) > 0.9
    then, now = (model.segment(before.y, before.u).concept for model in (old, segmenter.model))
    assert np.mean(then == now) > 0.9


def test_a_model_from_fit_goes_on_learning_without_forgetting():
    y, u, _ = cart(0, 30_000)
    fitted = hmmann_ros.fit(y, u, schema=SCHEMA)
    segmenter = Segmenter(SCHEMA, fitted, rate=10)
    assert live(segmenter, *cart(1, 400, behaviours=[3])[:2]).concept[-1] == fitted.next_id
    assert kept(fitted, segmenter.model) > 0.97


def test_nothing_new_needs_no_induction(taught):
    logged = []
    segmenter = Segmenter(SCHEMA, taught, rate=10, log=lambda *entry: logged.append(entry))
    live(segmenter, *cart(1, 20_000)[:2])
    assert logged == []


def test_drift_makes_no_new_concept(taught):
    y, u, behaviour = cart(1, 12_000)
    y += np.linspace(0, 0.6, len(y))[:, None]
    segmenter = Segmenter(SCHEMA, taught, rate=10)
    heard = live(segmenter, y, u)
    assert ids(segmenter.model) == ids(taught)
    assert ari(behaviour[-2000:], heard.concept[-2000:]) > 0.95


@pytest.mark.parametrize("world", [motors, camera])
def test_a_refit_takes_neither_drift_nor_transients_for_new_concepts(world):
    model = hmmann_ros.fit(*perform(world, 9001)[:2], schema=SCHEMA)
    y, u, _ = perform(world, 9002)
    segmenter = Segmenter(SCHEMA, model, rate=10)
    live(segmenter, y + np.linspace(0, y.std(axis=0) / 2, len(y)), u)
    segmenter.relearn()
    assert ids(segmenter.model) == ids(model)


def test_no_id_goes_to_a_state_that_wins_no_step():
    sim = pytest.importorskip("hmmann_ros.sim")
    taught, drifting = sim.record(5, 600), sim.record(105, 300, offset_drift=0.1)
    model = hmmann_ros.fit(taught.y, taught.u, schema=SCHEMA)
    segmenter = Segmenter(SCHEMA, model, rate=10)
    live(segmenter, drifting.y, drifting.u)
    assert segmenter.model.next_id == model.next_id
    assert all(concept.share for concept in segmenter.model.concepts)


@pytest.mark.parametrize("noise", [0, 1])
def test_an_hour_parked_erases_nothing_and_collapses_no_variance(taught, noise):
    saved = []
    segmenter = Segmenter(SCHEMA, taught, rate=10, save=saved.append)
    live(segmenter, *(noise * signals for signals in cart(1, 36_000, behaviours=[2])[:2]))
    buffered = saved[-1].section("buffer")["concept"]
    assert len(buffered) < 6500
    assert np.bincount(buffered)[ids(taught)].min() > 1000

    y, u, behaviour = cart(1, 1000)
    heard = live(segmenter, y, u)
    assert ari(behaviour, heard.concept) > 0.95
    assert np.mean(heard.surprise > 3) < 0.05
    segmenter.relearn()
    assert ids(segmenter.model)[:3] == ids(taught)
    assert kept(taught, segmenter.model) > 0.97


def test_a_model_that_explains_less_is_turned_down(taught, monkeypatch):
    def from_noise(steps, *arguments, induce=improve.induce, **options):
        noise = np.random.default_rng(0).normal(size=steps.values.shape)
        return induce(steps._replace(values=noise * 100), *arguments, **options)

    monkeypatch.setattr(improve, "induce", from_noise)
    segmenter = Segmenter(SCHEMA, taught, rate=10)
    segmenter.relearn()
    assert segmenter.model.concepts == taught.concepts


def test_a_failed_induction_is_reported_and_labelling_goes_on(taught, monkeypatch):
    monkeypatch.setattr(learner, "improve", lambda _: 1 / 0)
    segmenter = Segmenter(SCHEMA, taught, rate=10)
    segmenter.relearn()
    assert "Learning failed" in segmenter.status().error
    assert live(segmenter, *cart(1, 100)[:2]).concept[5:].all()
