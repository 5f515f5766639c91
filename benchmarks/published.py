"""The paper's own method beside the default, and the equivalent of the paper's Table 1."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np

import hmmann_ros
from benchmarks.functions import FOUR, four_functions, two_functions
from benchmarks.harness import Run, table
from benchmarks.series import Series
from hmmann_ros.arrays import Ints
from hmmann_ros.induction.standardise import measure_scaling
from hmmann_ros.model.steps import gather
from hmmann_ros.paper.algorithms import Induction
from hmmann_ros.paper.points import Points

EXPERIMENTS = {"Two functions": two_functions, "Four functions": four_functions}
SHORT = 2000


def beside_the_default(run: Run) -> None:
    def row(name: str, draws: list[Series], middle: Callable[..., Any]) -> Sequence[object]:
        results = [[*_result(series, "default"), *_result(series, "paper")] for series in draws]
        return name, *middle(results, axis=0)

    def rows() -> Iterator[Sequence[object]]:
        for name, make in EXPERIMENTS.items():
            draws = [Series(name, str(seed), *make(seed)) for seed in run.seeds]
            yield row(f"{name}, median of {len(draws)}", draws, np.median)
        short = [series for series in run.series if len(series.y) < SHORT]
        for group, members in groupby(short, lambda series: series.group):
            draws = list(members)
            yield row(f"{group}, mean of {len(draws)}", draws, np.mean)

    header = [f"{who}: {what}" for who in ("Default", "Paper") for what in ("ARI", "concepts", "s")]
    table("The paper's method beside the default", ["Series", *header], rows())

    y, truth = four_functions(run.seeds[0])
    points = Points.of(gather(y), measure_scaling(gather(y)), patience=0)
    initial, final = Induction(points, np.random.default_rng(0)).induce()
    _allocation("the paper's initial model", truth[points.rows], initial.path)
    _allocation("the paper's final model", truth[points.rows], final.path)
    _allocation("the default", truth, hmmann_ros.fit(y).segment(y).state)


def _result(series: Series, method: str) -> tuple[float, int, float]:
    start = time.process_time()
    model = hmmann_ros.fit(series.y, method=method)
    seconds = time.process_time() - start
    return series.ari(model.segment(series.y).concept), len(model.concepts), seconds


def _allocation(model: str, truth: Ints, path: Ints) -> None:
    states = path.max() + 1
    rows = ([name, *np.bincount(path[truth == f], minlength=states)] for f, name in enumerate(FOUR))
    header = ["Function", *(f"s{state}" for state in range(states))]
    table(f"Table 1: each function's points in the states of {model}", header, rows)
