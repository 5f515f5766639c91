"""How much the labels change when the data or a setting does."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.metrics import adjusted_rand_score

import hmmann_ros
from benchmarks.functions import four_functions
from benchmarks.harness import Run, table
from hmmann_ros.arrays import Floats, Ints

DETAILS = (0.25, 0.5, 1, 2, 4)


def _sprinkled(y: Floats, share: float, value: Any) -> Floats:
    return np.where(np.random.default_rng(0).random(y.shape) < share, value, y)


def _stuck(y: Floats) -> Floats:
    y = y.copy()
    y[: len(y) // 10, 0] = y[len(y) // 10, 0]
    return y


CHANGES: dict[str, Callable[[Floats], Floats]] = {
    "The same again": lambda y: y,
    "Channels rescaled by 0.001 to 1,000": lambda y: y * np.geomspace(1e-3, 1e3, y.shape[1]),
    "Channels offset by 1,000 deviations": lambda y: y + 1000 * y.std(axis=0),
    "Channels in reverse order": lambda y: y[:, ::-1],
    "A channel duplicated": lambda y: np.hstack([y, y[:, :1]]),
    "A constant channel added": lambda y: np.hstack([y, np.ones((len(y), 1))]),
    "2% of values missing": lambda y: _sprinkled(y, 0.02, np.nan),
    "0.2% of values 100 deviations out": lambda y: _sprinkled(y, 0.002, y + 100 * y.std(axis=0)),
    "A channel stuck for the first tenth": _stuck,
}


def invariance(run: Run) -> None:
    cases = _cases(run)
    usual = {name: _labels(y) for name, y in cases.items()}

    def row(title: str, labels: Callable[[Floats], Ints]) -> Sequence[object]:
        aris = {name: adjusted_rand_score(usual[name], labels(y)) for name, y in cases.items()}
        worst = min(aris, key=aris.__getitem__)
        return title, np.median([*aris.values()]), aris[worst], worst if aris[worst] < 1 else None

    def rows() -> Iterator[Sequence[object]]:
        yield row("Another seed", lambda y: _labels(y, seed=1))
        for title, change in CHANGES.items():
            yield row(title, lambda y, change=change: _labels(change(y)))  # type: ignore[misc]

    title = f"ARI against the labels before a change, over {len(cases)} series"
    table(title, ["Change", "Median", "Least", "Least on"], rows())

    def noise(steps: int, signals: int) -> Sequence[object]:
        draws = (np.random.default_rng(seed).normal(size=(steps, signals)) for seed in run.seeds)
        ones = sum(len(hmmann_ros.fit(y).concepts) == 1 for y in draws)
        return f"{steps:,}", signals, f"{ones} of {len(run.seeds)}"

    shapes = (30, 2), (500, 1), (2000, 3), (5000, 12)
    table("Plain noise", ["Steps", "Signals", "One concept"], (noise(*shape) for shape in shapes))


def detail(run: Run) -> None:
    rows = (
        [name, *(len(hmmann_ros.fit(y, detail=each).concepts) for each in DETAILS)]
        for name, y in _cases(run).items()
    )
    table("Concepts found at each `detail`", ["Series", *map(str, DETAILS)], rows)


def _cases(run: Run) -> dict[str, Floats]:
    """The four functions, and the first recording of each set."""
    firsts = {series.group: series for series in reversed(run.series)}
    recordings = {series.title: series.y for series in reversed(firsts.values())}
    return {"Four functions": four_functions(run.seeds[0])[0], **recordings}


def _labels(y: Floats, seed: int = 0) -> Ints:
    return hmmann_ros.fit(y, seed=seed).segment(y).concept
