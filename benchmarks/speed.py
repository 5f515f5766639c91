"""CPU time on one thread: fitting, tracking, adapting and reporting."""

import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.signal import lfilter

import hmmann_ros
from benchmarks import peers
from benchmarks.harness import Run, cpu_seconds, main, table, use_one_thread
from benchmarks.series import Series, recorded_peers
from hmmann_ros.api import warm_up
from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.hmm.chain import first_steps
from hmmann_ros.induction.identity import Past
from hmmann_ros.induction.induce import Options, induce
from hmmann_ros.model.model import Model
from hmmann_ros.model.schema import Schema
from hmmann_ros.model.steps import gather
from hmmann_ros.online.adaptation import Adapter
from hmmann_ros.recordings.labelled import label
from hmmann_ros.recordings.recording import Recording
from hmmann_ros.report import write_report

LONG = 4000


def fitting(run: Run) -> None:
    recorded = recorded_peers(run.data).set_index(["set", "recording", "peer"])["cpu_s"].to_dict()
    kinds = ("diag", "full") if run.peers else ()

    def row(series: Series) -> Sequence[object]:
        ours = cpu_seconds(partial(hmmann_ros.fit, series.y))
        theirs = [cpu_seconds(partial(peers.hmmlearn, series.y, kind)) for kind in kinds]
        beside = (f"{seconds:.2f} ({ours / seconds:.2f})" for seconds in theirs)
        before = recorded.get((series.group, series.name, "hmmlearn-bic"))
        return series.title, "{:,} x {}".format(*series.y.shape), ours, *beside, before

    table(
        "`fit` beside hmmlearn choosing 1 to 10 states by BIC: CPU seconds (ours / theirs)",
        ["Recording", "Size", "Ours", *(f"hmmlearn {kind}" for kind in kinds), "In peers.csv"],
        (row(series) for series in run.series if len(series.y) > LONG),
    )


def scaling(_: Run) -> None:
    results = {}
    for steps in 20_000, 200_000:
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh_process:
            results[f"{steps:,}"] = fresh_process.submit(_cost_of_fit, steps).result()
    header = ["Steps", "CPU seconds", "Peak MB", "MB added by the fit"]
    table("`fit` on 12 signals", header, _with_ratios(results))


def stepping(run: Run) -> None:
    def row(what: str, states: int, signals: int) -> Sequence[object]:
        y, model = _model_with(states, signals)
        if what == "RMLE":
            adapter, first = Adapter(model), first_steps([len(y)])
            ours = cpu_seconds(lambda: adapter.learn(y, first), 5)
        else:
            step = model.tracker().step
            ours = cpu_seconds(lambda: [step(now) for now in y], 5)
        theirs = cpu_seconds(peers.dynamax_filter(y, states), 5) if run.peers else None
        microseconds = (seconds and 1e6 * seconds / len(y) for seconds in (ours, theirs))
        return what, len(model.concepts), signals, *microseconds, theirs and theirs / ours

    cases = ("`tracker.step`", 4, 1), ("`tracker.step`", 4, 12), ("RMLE", 8, 3)
    table(
        "One step beside dynamax's jitted filter: CPU microseconds",
        ["What", "States", "Signals", "Ours", "dynamax", "Times faster"],
        (row(*case) for case in cases),
    )


def reporting(_: Run) -> None:
    model = _model_with(4, 3)[1]

    def cost(steps: int, page: Path) -> tuple[float, float]:
        y, t = regimes(steps, 3, 4), np.arange(steps) / 10
        recording = Recording(page, model.schema, t, y, y[:, :0], np.array([0]))
        seconds = cpu_seconds(lambda: write_report(page, model, label(model, recording)), 3)
        return seconds, page.stat().st_size / 1e6

    with TemporaryDirectory() as folder:
        results = {f"{n:,}": cost(n, Path(folder, "report.html")) for n in (100_000, 1_000_000)}
    header = ["Steps", "CPU seconds", "File MB"]
    table("Labelling 3 signals and writing their report", header, _with_ratios(results))


def regimes(steps: int, signals: int, states: int) -> Floats:
    """Noisy signals that relax towards a level, which changes every 200 steps."""
    random = np.random.default_rng(0)
    levels = random.permuted(np.tile(np.arange(states), (signals, 1)), axis=1).T
    path = _path(steps, states)
    y: Floats = lfilter([1], [1, -0.3], levels[path] + random.normal(0, 0.1, (steps, signals)), 0)
    return y


def _model_with(states: int, signals: int) -> tuple[Floats, Model]:
    """Steps, and a model of them that starts from their true states, so that it has as many."""
    y = regimes(10_000, signals, states)
    schema = Schema(tuple(f"y{j}" for j in range(signals)))
    truth = Past(*[1 + _path(len(y), states)] * 2, {}, next_id=1 + states)
    return y, induce(gather(y), schema, Options(detail=0.1), truth).model


def _path(steps: int, states: int) -> Ints:
    return np.repeat(np.random.default_rng(1).integers(states, size=steps // 200), 200)


def _cost_of_fit(steps: int) -> tuple[float, float, float]:
    def megabytes(field: str) -> float:
        return int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1e3

    warm_up()
    use_one_thread()
    y = regimes(steps, 12, 8)
    before = megabytes("VmRSS")
    seconds = cpu_seconds(lambda: hmmann_ros.fit(y))
    return seconds, megabytes("VmHWM"), megabytes("VmHWM") - before


def _with_ratios(results: Mapping[str, Sequence[float]]) -> Iterator[Sequence[object]]:
    yield from ([size, *figures] for size, figures in results.items())
    yield "Ratio", *(large / small for small, large in zip(*results.values(), strict=True))


if __name__ == "__main__":
    main(__doc__, {"fit": fitting, "scaling": scaling, "step": stepping, "report": reporting})
