import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support.series import ari, cart

import hmmann_ros
from hmmann_ros import HmmannError


def track(model, y, u):
    tracker = model.tracker()
    return [tracker.step(*step) for step in zip(y, u, strict=True)]


def test_labels_fresh_steps_causally(model):
    y, u, behaviour = cart(1, 2000)
    assert ari(behaviour, [now.concept for now in track(model, y, u)]) > 0.95


def test_segment_gives_the_trackers_predictions_and_surprise(model):
    y, u, _ = cart(1, 300)
    result, estimates = model.segment(y, given=u), track(model, y, u)
    for name in "prediction", "spread", "surprise":
        np.testing.assert_allclose(getattr(result, name), [getattr(e, name) for e in estimates])


def test_reset_forgets_the_last_experience(model):
    (y, u, _), tracker = cart(1, 200), model.tracker()
    for step in zip(y[::-1], u[::-1], strict=True):
        tracker.step(*step)
    tracker.reset()
    first = tracker.step(y[0], u[0])
    assert np.isnan(first.surprise)
    assert first.confidence == pytest.approx(track(model, y, u)[0].confidence)


def test_surprise_and_spread_are_calibrated_on_fresh_steps(model):
    y, u, _ = cart(2, 30_000)
    result = model.segment(y, given=u)
    for level in 1, 2, 3:
        assert 1 / 3 < np.mean(result.surprise > level) * 10**level < 3
    covered = np.abs(y[1:] - result.prediction[:-1]) < 1.645 * result.spread[:-1]
    assert covered.mean() == pytest.approx(0.9, abs=0.02)


def test_a_brief_dropout_keeps_the_label_and_a_long_absence_is_zero(model):
    y, u, _ = cart(1, 100, behaviours=[1])
    y[20:28] = y[50:] = np.nan
    estimates = track(model, y, u)
    assert {now.concept for now in estimates[10:60]} == {estimates[10].concept} != {0}
    assert {(now.concept, now.label) for now in estimates[60:]} == {(0, "nothing seen")}
    assert np.isfinite(estimates[25].prediction).all()
    assert np.isnan(estimates[70].prediction).all()
    assert list(np.flatnonzero(model.segment(y, given=u).concept == 0)) == list(range(50, 100))


def test_new_behaviour_is_surprising_and_unfamiliar(model):
    steps = [cart(1, 50, behaviours=[b])[:2] for b in (0, 3)]
    estimates = track(model, *map(np.vstack, zip(*steps, strict=True)))
    assert max(now.surprise for now in estimates[50:55]) > 3
    assert {(now.concept, now.label) for now in estimates[55:]} == {(0, "unfamiliar")}


@pytest.mark.parametrize("glitch", [np.nan, np.inf, 1e300, -1e6, 30.0])
def test_one_glitch_does_not_change_the_label(model, glitch):
    y, u, _ = cart(1, 60, behaviours=[1])
    y[30, 0] = glitch
    assert len({now.concept for now in track(model, y, u)[5:]}) == 1
    assert len(set(model.segment(y, given=u).concept)) == 1


@settings(deadline=None, derandomize=True)
@given(arrays(float, st.tuples(st.integers(1, 40), st.just(4))))
def test_any_numbers_give_sound_estimates_and_leave_no_trace(model, steps):
    y, u, _ = cart(1, 60, behaviours=[1])
    estimates = track(model, np.vstack([steps[:, :2], y]), np.vstack([steps[:, 2:], u]))
    for now in estimates:
        assert 0 <= now.confidence <= 1
        assert np.isnan(now.surprise) or 0 <= now.surprise < np.inf
        assert not np.isinf([now.prediction, now.spread]).any()
    assert estimates[-1].concept == track(model, y, u)[-1].concept
    assert estimates[-1].prediction == pytest.approx(y[-1], abs=0.15)


@pytest.mark.parametrize(("y", "u"), [([1], [0, 0]), (1.0, None), ([1, 2], [0]), (["a", 2], None)])
def test_a_step_of_the_wrong_shape_is_refused(model, y, u):
    with pytest.raises(HmmannError, match="2 numbers in y and 2 in u"):
        model.tracker().step(y, u)


def test_given_signals_may_be_left_out_of_a_step(model):
    (y, u, _), tracker = cart(1, 30, behaviours=[1]), model.tracker()
    assert [tracker.step(row).concept for row in y][-1] == track(model, y, u)[-1].concept


def test_data_with_other_signals_is_refused(model):
    with pytest.raises(HmmannError, match="2 predicted and 2 given"):
        model.segment(np.zeros((5, 3)))


def test_running_a_model_needs_neither_torch_nor_ros(model, tmp_path):
    model.save(tmp_path / "model.npz")
    script = (
        "import sys, hmmann_ros; model = hmmann_ros.load(sys.argv[1]);"
        "model.tracker().step([0, 0]); model.segment([[0, 0]], [[0, 0]]);"
        "assert not {'torch', 'rclpy'} & set(sys.modules)"
    )
    root = hmmann_ros.__path__[0] + "/.."
    subprocess.run([sys.executable, "-c", script, tmp_path / "model.npz"], check=True, cwd=root)
