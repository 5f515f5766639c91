import numpy as np
import pytest

from benchmarks.worlds.attractors import runs_on_attractors
from hmmann_ros.errors import HmmannError
from hmmann_ros.structure.distances import compare


@pytest.fixture(scope="module")
def attractors():
    return runs_on_attractors(np.random.default_rng(0))


def circling(rng, turn=0.2, steps=1000):
    angle = np.cumsum(rng.normal(turn, 0.02, steps))
    return np.column_stack([np.cos(angle), np.sin(angle)])


@pytest.mark.parametrize("noise", [0.0, 0.02])
def test_every_run_is_nearest_to_another_on_its_attractor(attractors, noise):
    runs, truth = attractors
    rng = np.random.default_rng(0)
    result = compare([run + rng.normal(0, noise, run.shape) for run in runs])
    assert len(set(truth)) == 6 + 2 + 1
    assert [truth[j] for j in result.nearest] == truth


def test_the_run_with_a_dragging_wheel_is_the_farthest_of_ten():
    sim = pytest.importorskip("hmmann_ros.sim")
    runs = [sim.record(seed, 180, drag=0.15 * (seed == 106)) for seed in range(100, 110)]
    result = compare([np.hstack([run.y, run.u]) for run in runs])
    assert result.distances.mean(axis=1).argmax() == result.remoteness.argmax() == 6
    assert result.outliers.tolist() == [6]


@pytest.mark.parametrize("signals", [4, 7, 24])
def test_a_difference_in_two_of_many_signals_is_found(signals):
    rng = np.random.default_rng(0)
    wandering = rng.normal(size=(6, 1000, signals - 2)).cumsum(axis=1)
    runs = [np.hstack([w, circling(rng, -0.2 if n == 2 else 0.2)]) for n, w in enumerate(wandering)]
    assert compare(runs).outliers.tolist() == [2]


@pytest.mark.parametrize("count", [2, 3, 8])
def test_runs_that_move_alike_have_no_outlier(count):
    rng = np.random.default_rng(0)
    assert not len(compare([circling(rng) for _ in range(count)]).outliers)


def test_distances_are_symmetric_and_ignore_units_and_place():
    rng = np.random.default_rng(0)
    one, other = circling(rng), circling(rng, 0.3)
    distances = compare([one, one + 50, other]).distances
    assert np.array_equal(distances, distances.T)
    assert distances[0].tolist()[:2] == pytest.approx([0, 0], abs=1e-9)
    rescaled = compare([run * [1024, 1 / 64] for run in (one, one, other)]).distances
    assert rescaled == pytest.approx(distances, rel=0.1, abs=1e-9)


def test_gaps_still_signals_and_experiences_give_finite_distances():
    rng = np.random.default_rng(0)
    gappy = np.where(rng.random((1000, 2)) < 0.3, np.nan, circling(rng))
    runs = [gappy, np.zeros((50, 2)), np.full((50, 2), np.nan), np.split(circling(rng), [1, 400])]
    assert np.isfinite(compare(runs).distances).all()
    assert compare([np.ones(20), np.ones(20)]).distances.max() == 0


@pytest.mark.parametrize(
    ("shapes", "cause"),
    [
        ([(50, 2)], "two recordings"),
        ([(50, 2), (3, 2)], "3 steps"),
        ([(50, 2), (50, 3)], "signals"),
    ],
)
def test_what_cannot_be_compared_is_refused(shapes, cause):
    with pytest.raises(HmmannError, match=cause):
        compare([np.zeros(shape) for shape in shapes])
