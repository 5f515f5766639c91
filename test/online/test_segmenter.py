import subprocess
import sys
import time

import numpy as np
import pytest
from support.kills import steps_learned
from support.series import cart, live, purity

import hmmann_ros
from hmmann_ros import HmmannError
from hmmann_ros.model.schema import Schema
from hmmann_ros.online.helper import Helper
from hmmann_ros.online.segmenter import Segmenter

SCHEMA = Schema(("left", "right"), ("forward", "turn"), rate=10.0)


@pytest.fixture(scope="module")
def model():
    return hmmann_ros.fit(*cart(0, 6000)[:2], schema=SCHEMA)


def test_saves_after_an_induction_each_minute_and_at_the_end(model):
    saved = []
    segmenter = Segmenter(SCHEMA, model, rate=10, save=saved.append)
    live(segmenter, *cart(1, 1250)[:2])
    assert len(saved) == 2
    segmenter.relearn()
    assert len(saved) == 3
    segmenter.close()
    assert [each.origin for each in saved] == ["node"] * 4


def test_a_frozen_model_never_changes_and_is_never_written(model):
    saved = []
    segmenter = Segmenter(SCHEMA, model, rate=10, learn=False, save=saved.append)
    live(segmenter, *cart(1, 2000, behaviours=range(4))[:2])
    for action in segmenter.save, segmenter.relearn:
        with pytest.raises(HmmannError, match="frozen"):
            action()
    segmenter.close()
    assert segmenter.model.parameters is model.parameters
    assert not saved


def test_learning_can_be_switched_on(model):
    segmenter = Segmenter(SCHEMA, model, rate=10, learn=False)
    y, u, _ = cart(1, 300, behaviours=[3])
    assert live(segmenter, y, u).concept[-1] == 0
    segmenter.learn = True
    assert live(segmenter, y, u).concept[-1] == model.next_id


def test_a_full_disk_is_reported_once_and_labelling_goes_on(model):
    def save(_):
        raise OSError(28, "No space left on device")

    logged = []
    segmenter = Segmenter(
        SCHEMA, model, rate=10, save=save, log=lambda *entry: logged.append(entry)
    )
    assert live(segmenter, *cart(1, 2000)[:2]).concept[-1] > 0
    assert [level for level, _ in logged] == ["error"]
    assert "No space" in segmenter.status().error


def test_a_name_waits_for_its_concept():
    segmenter = Segmenter(SCHEMA, rate=10)
    segmenter.rename({1: "cruise"})
    live(segmenter, *cart(1, 300)[:2])
    assert segmenter.model.label(1) == "cruise"


def test_the_caller_may_reuse_its_arrays(model):
    (y, u, _), row = cart(1, 400, behaviours=range(4)), np.empty(4)
    reusing, heard = Segmenter(SCHEMA, rate=10), []
    for row[:2], row[2:] in zip(y, u, strict=True):
        heard.append(reusing.step(row[:2], row[2:])[0].prediction)
    np.testing.assert_array_equal(heard, live(Segmenter(SCHEMA, rate=10), y, u).prediction)


def test_learns_in_the_background_and_outlives_its_helper_process():
    segmenter = Segmenter(SCHEMA, rate=10, threaded=True)

    def perform(seed):
        y, u, behaviour = cart(seed, 1000)
        concept, deadline = live(segmenter, y, u).concept, time.monotonic() + 300
        segmenter.relearn()
        while segmenter.status().activity == "inducing" and time.monotonic() < deadline:
            time.sleep(0.02)
        return purity(behaviour, concept)

    try:
        perform(0)
        segmenter._worker.learner.helper.close()
        assert perform(1) > 0.95
        assert segmenter.status() == ("adapting", 3, 0, 0, "")
    finally:
        segmenter.close()


@pytest.mark.parametrize(("rate", "saves"), [(0.1, 2), (0.01, 12)])
def test_a_slow_robot_saves_each_minute_and_not_while_nothing_is_new(model, rate, saves):
    saved = []
    segmenter = Segmenter(SCHEMA, model, rate=rate, save=saved.append)
    live(segmenter, *cart(1, 12)[:2])
    assert len(saved) == saves
    segmenter._worker._work()  # As the thread does many times a second.
    assert len(saved) == saves


def test_a_minute_is_of_robot_time_however_slow_the_topic(model):
    saved = []
    segmenter = Segmenter(SCHEMA, model, rate=10, save=saved.append)
    for step, (y, u) in enumerate(zip(*cart(1, 250)[:2], strict=True)):
        segmenter.step(y, u, time=1e9 + step / 2)
    assert [steps_learned(each) - steps_learned(model) for each in saved] == [119, 237]


def test_a_segmenter_started_from_anothers_model_keeps_its_concepts():
    first = Segmenter(SCHEMA, rate=10)
    live(first, *cart(0, 2000)[:2])
    second = Segmenter(SCHEMA, first.model, rate=10)
    live(second, *cart(1, 600, behaviours=[3])[:2])
    y, u, _ = cart(2, 1000)
    before, after = (each.model.segment(y, given=u).concept for each in (first, second))
    assert np.mean(before == after) > 0.95
    assert len(second.model.section("buffer")["first"]) == 2600


def test_an_induction_that_cannot_start_is_reported_and_tried_again(monkeypatch):
    def no_room(*_):
        raise OSError(12, "Cannot allocate memory")

    segmenter = Segmenter(SCHEMA, rate=10)
    with monkeypatch.context() as patch:
        patch.setattr(Helper, "_start", no_room)
        live(segmenter, *cart(0, 250)[:2])
    assert "Cannot allocate memory" in segmenter.status().error
    assert live(segmenter, *cart(1, 400)[:2]).concept[-1] > 0
    assert not segmenter.status().error


def test_names_given_while_frozen_apply_at_once_and_last_into_learning(model):
    segmenter = Segmenter(SCHEMA, model, rate=10, learn=False)
    segmenter.rename({1: "one", 2: "two", 3: "three", model.next_id: "new"})
    y, u, _ = cart(1, 40)
    now = [segmenter.step(*step)[0] for step in zip(y, u, strict=True)][-1]
    assert now.label in ("one", "two", "three")
    segmenter.learn = True
    live(segmenter, *cart(1, 300, behaviours=[3])[:2])
    assert [segmenter.model.label(id_) for id_ in (1, model.next_id)] == ["one", "new"]


def test_a_frozen_segmenter_loads_no_code_that_learns():
    script = """
import sys
from hmmann_ros.model.schema import Schema
from hmmann_ros.online.segmenter import Segmenter

Segmenter(Schema(("y",)), rate=10, learn=False, threaded=True).step([0.0], [])
sys.exit("hmmann_ros.induction" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
