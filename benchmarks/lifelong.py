"""A robot that keeps learning: new behaviour, drift, fault alarms, and a day's soak.

python -m benchmarks.lifelong [DATA] [--only live|novelty|drift|alarm|soak]
"""

import argparse
import resource
import time
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rich.console import Console
from rich.table import Table

import hmmann_ros
from hmmann_ros import sim
from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.model.schema import Schema
from hmmann_ros.online.segmenter import Segmenter

RATE = 10
SCHEMA = Schema(("vis_a_x", "vis_a_y"), ("trans_vel", "rot_vel"), rate=RATE)
SEEDS = range(9301, 9311)


class Heard(NamedTuple):
    concept: Ints
    prediction: Floats
    surprise: Floats


def live(segmenter: Segmenter, y: Floats, u: Floats) -> Heard:
    estimates = [segmenter.step(*step)[0] for step in zip(y, u, strict=True)]
    return Heard(*(np.array([getattr(now, name) for now in estimates]) for name in Heard._fields))


def purity(truth: Ints, concept: Ints) -> float:
    """The share of right steps, when each concept stands for the truth that it most often meets."""
    return sum(np.bincount(truth[concept == c]).max() for c in set(concept)) / len(truth)


def from_nothing() -> Table:
    table = Table("Seed", "Right", "Concepts", "Error / no change", "Error / constant velocity")
    for seed in SEEDS:
        run, segmenter = sim.record(seed, 600), Segmenter(SCHEMA, rate=RATE)
        heard, y, last = live(segmenter, run.y, run.u), run.y, slice(-2000, None)
        errors = np.array([heard.prediction[1:-1], y[1:-1], 2 * y[1:-1] - y[:-2]]) - y[2:]
        errors = errors[:, last][:, ~np.isnan(errors[:, last]).any(axis=(0, 2))]
        ours, *others = np.sqrt((errors**2).mean(axis=(1, 2)))
        right = purity(run.behaviour[last], heard.concept[last])
        ratios = (f"{ours / other:.2f}" for other in others)
        table.add_row(str(seed), f"{right:.1%}", str(segmenter.status().concepts), *ratios)
    return table


def novelty() -> Table:
    table = Table("Seed", "Concepts", "First surprise", "0 meanwhile", "New id after", "Ids kept")
    for seed in SEEDS:
        three, segmenter = ["approach", "parked", "back_away"], Segmenter(SCHEMA, rate=RATE)
        simulator = sim.Simulator(seed, behaviours=three)
        before = sim.Run.of(islice(simulator, 3000))
        live(segmenter, before.y, before.u)
        old = segmenter.model
        simulator.allow([*three, "push"])
        after = sim.Run.of(islice(simulator, 3000))
        heard, new = live(segmenter, after.y, after.u), segmenter.model
        assert old and new
        pushing = after.behaviour == sim.BEHAVIOURS.index("push")
        concept = heard.concept[pushing]
        named = np.flatnonzero(concept >= old.next_id)
        kept = old.segment(before.y, before.u).concept == new.segment(before.y, before.u).concept
        table.add_row(
            str(seed),
            f"{len(old.concepts)} to {len(new.concepts)}",
            f"{np.nanmax(heard.surprise[pushing][:RATE]):.1f}",
            f"{(concept[: named[0] if len(named) else None] == 0).mean():.0%}",
            f"{named[0] / RATE:.0f} s" if len(named) else "never",
            f"{kept.mean():.0%}",
        )
    return table


def drift() -> Table:
    table = Table("Drift in 20 min", "Model", "New concepts", "Right", "Error (px)")
    drifts = {"offset 120 px": {"offset_drift": 0.1}, "gain 48%": {"gain_drift": 0.0004}}
    for name, options in drifts.items():
        rows: dict[bool, list[tuple[float, ...]]] = {True: [], False: []}
        for seed in SEEDS[:5]:
            taught, run = sim.record(seed, 600), sim.record(seed + 100, 1200, **options)
            model, last = hmmann_ros.fit(taught.y, taught.u, schema=SCHEMA), slice(-4000, None)
            for learn, results in rows.items():
                segmenter = Segmenter(SCHEMA, model, rate=RATE, learn=learn)
                heard = live(segmenter, run.y, run.u)
                error = np.sqrt(np.nanmean((run.y[1:] - heard.prediction[:-1])[last] ** 2))
                added = segmenter.status().concepts - len(model.concepts)
                results.append((added, purity(run.behaviour[last], heard.concept[last]), error))
        for learn, results in rows.items():
            added, right, error = np.mean(results, axis=0)
            kind = "learning" if learn else "frozen"
            table.add_row(name, kind, f"{added:.1f}", f"{right:.1%}", f"{error:.2f}")
    return table


def alarm(data: Path) -> Table:
    surprises, faults = [], []
    for file in sorted((data / "series" / "skab").glob("*.csv")):
        rows = np.loadtxt(file, delimiter=",", skiprows=1)
        y = rows[:, 1:-1]
        surprises.append(hmmann_ros.fit(y[:400]).segment(y).surprise[400:])
        faults.append(rows[400:, -1] == 1)
    surprise, fault = np.concatenate(surprises), np.concatenate(faults)
    table = Table("Threshold", "F1", "False alarms")
    for threshold in 2, 3, 5:
        raised = surprise > threshold
        f1 = 2 * (raised & fault).sum() / (raised.sum() + fault.sum())
        table.add_row(str(threshold), f"{f1:.2f}", f"{raised[~fault].mean():.1%}")
    return table


def soak() -> Table:
    table = Table("Hour", "Peak memory (MB)", "Concepts", "Right", "CPU a step (µs)")
    simulator, segmenter = sim.Simulator(SEEDS[0]), Segmenter(SCHEMA, rate=RATE)
    for hour in range(1, 25):
        run, began = sim.Run.of(islice(simulator, 3600 * RATE)), time.process_time()
        heard = live(segmenter, run.y, run.u)
        cost = (time.process_time() - began) / len(run.y) * 1e6
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        right, concepts = purity(run.behaviour, heard.concept), segmenter.status().concepts
        if hour in (1, 2, 3, 6, 12, 18, 24):
            table.add_row(str(hour), f"{memory:.0f}", str(concepts), f"{right:.1%}", f"{cost:.0f}")
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="a folder with series/skab in it")
    parts = {"live": from_nothing, "novelty": novelty, "drift": drift, "soak": soak}
    parser.add_argument("--only", choices=[*parts, "alarm"])
    arguments = parser.parse_args()
    if arguments.data:
        parts["alarm"] = lambda: alarm(arguments.data)
    for name, part in parts.items():
        if arguments.only in (None, name):
            Console().print(part())


if __name__ == "__main__":
    main()
