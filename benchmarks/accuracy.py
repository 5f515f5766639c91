"""How well `fit` labels and predicts with default settings, beside its peers and the paper."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from sklearn.metrics import adjusted_rand_score

import hmmann_ros
from benchmarks.functions import four_functions
from benchmarks.harness import Run, main, table
from benchmarks.invariance import detail, invariance
from benchmarks.peers import dynamax, hmmlearn
from benchmarks.published import EXPERIMENTS, beside_the_default
from benchmarks.series import Series, recorded_peers
from benchmarks.worlds.motions import WORLDS, World, perform
from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.model.forecast import INTERVAL

PEERS = (
    "hmmlearn diag, BIC",
    "hmmlearn full, BIC",
    "hmmlearn diag, told the count",
    "dynamax, told the count",
)
LAGS = 3


def synthetic(run: Run) -> None:
    def rows() -> Iterator[Sequence[object]]:
        for name, make in (EXPERIMENTS | {"Four functions and noise": _with_noise}).items():
            draws = [Series(name, str(seed), *make(seed)) for seed in run.seeds]
            scores = np.array([_scores(series, run.peers) for series in draws])
            right = np.count_nonzero(scores[:, 0] == [series.classes for series in draws])
            yield name, f"{right} of {len(draws)}", *np.median(scores[:, 1:], axis=0)

    header = ["Series", "Count right", "Hindsight", "Causal", *PEERS * run.peers]
    table(f"Switching functions: median ARI over {len(run.seeds)} seeds", header, rows())


def motions(run: Run) -> None:
    def scores(world: World, seed: int) -> list[float]:
        y, u, truth = perform(world, seed)
        model, (other_y, other_u, other_truth) = hmmann_ros.fit(y, u), perform(world, seed + 1000)
        aris = [
            adjusted_rand_score(truth, model.segment(y, u).concept),
            adjusted_rand_score(other_truth, model.segment(other_y, other_u).concept),
        ]
        if run.peers:
            signals = y if u is None else np.hstack([y, u])
            peers = hmmlearn(signals, "diag", range(3, 4)), dynamax(signals, 3)
            aris += [adjusted_rand_score(truth, labels) for labels in peers]
        return [len(model.concepts), *aris]

    def row(world: World) -> Sequence[object]:
        each = np.array([scores(world, seed) for seed in run.seeds[:5]])
        right = f"{np.count_nonzero(each[:, 0] == 3)} of {len(each)}"
        return world.__name__, right, *np.median(each[:, 1:], axis=0)

    peers = PEERS[2:] * run.peers
    header = ["World", "Count right", "Hindsight", "Another run", *peers]
    table("Three behaviours of made-up robots: median ARI", header, map(row, WORLDS))


def recordings(run: Run) -> None:
    scores = {}

    def each() -> Iterator[Sequence[object]]:
        for series in run.series:
            found, *aris = _scores(series, run.peers)
            scores[series.title] = aris
            yield series.title, series.classes, int(found), *aris

    def sets() -> Iterator[Sequence[object]]:
        recorded = recorded_peers(run.data)
        for group, members in groupby(run.series, lambda series: series.group):
            own = [scores[series.title] for series in members]
            peers = recorded[recorded["set"] == group].groupby("peer")["ari"]
            means = peers.mean()[peers.count() == len(own)]
            best = f"{means.max():.2f} ({means.idxmax()})" if len(means) else None
            yield group, len(own), *np.mean(own, axis=0), best

    columns = ["Hindsight", "Causal", *PEERS * run.peers]
    table("Each recording: ARI", ["Recording", "Classes", "Concepts", *columns], each())
    table("Each set: mean ARI", ["Set", "Recordings", *columns, "Best in peers.csv"], sets())


def prediction(run: Run) -> None:
    def row(series: Series) -> Sequence[object]:
        seen, fresh = np.split(series.y, [len(series.y) // 2])
        result = hmmann_ros.fit(seen).segment(fresh)
        misses = fresh[LAGS:] - result.prediction[LAGS - 1 : -1]
        coverage = np.mean(np.abs(misses) <= INTERVAL * result.spread[LAGS - 1 : -1])
        alone = [_regression_misses(seen[:, [j]], fresh[:, [j]]) for j in range(seen.shape[1])]
        spread = series.y.std(axis=0)
        ours, *others = (
            float(np.sqrt(np.mean((each[:, spread > 0] / spread[spread > 0]) ** 2)))
            for each in (misses, _regression_misses(seen, fresh), np.hstack(alone))
        )
        beside = (f"{other:.4f} ({ours / other:.2f})" for other in others)
        return series.title, f"{ours:.4f}", *beside, f"{coverage:.1%}"

    table(
        "One-step RMS error on the second half, in standard deviations (ours / theirs)",
        ["Recording", "Ours", "AR(3), all channels", "AR(3), each alone", "90% intervals cover"],
        map(row, run.series),
    )


def _regression_misses(seen: Floats, fresh: Floats) -> Floats:
    """The errors on `fresh` of a linear autoregression that is fitted to `seen`."""

    def pasts(y: Floats) -> Floats:
        lagged = [y[lag : len(y) - LAGS + lag] - seen.mean(axis=0) for lag in range(LAGS)]
        return np.column_stack([*lagged, np.ones(len(y) - LAGS)])

    weights = np.linalg.lstsq(pasts(seen), seen[LAGS:], rcond=None)[0]
    misses: Floats = fresh[LAGS:] - pasts(fresh) @ weights
    return misses


def _with_noise(seed: int) -> tuple[Floats, Ints]:
    y, truth = four_functions(seed)
    noise = np.random.default_rng([seed, 1]).normal(size=y.shape)
    return np.hstack([y, noise]), truth


def _scores(series: Series, with_peers: bool) -> list[float]:
    """The count of concepts, then the ARI in hindsight, of the tracker, and of each of PEERS."""
    y, model = series.y, hmmann_ros.fit(series.y)
    tracker = model.tracker()
    labels = [model.segment(y).concept, np.array([tracker.step(step).concept for step in y])]
    if with_peers:
        count = series.classes
        labels += [hmmlearn(y, "diag"), hmmlearn(y, "full")]
        labels += [hmmlearn(y, "diag", range(count, count + 1)), dynamax(y, count)]
    return [len(model.concepts), *map(series.ari, labels)]


if __name__ == "__main__":
    main(
        __doc__,
        {
            "synthetic": synthetic,
            "motions": motions,
            "recordings": recordings,
            "prediction": prediction,
            "invariance": invariance,
            "detail": detail,
            "paper": beside_the_default,
        },
    )
