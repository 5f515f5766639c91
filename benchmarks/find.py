"""`hmmann find` beside stumpy's MASS: python -m benchmarks.find DATA

Runs of each behaviour are sought in the other recordings of their set. A hit is right if most of
its steps have that behaviour. The five best hits count, or as many as the others have runs of it.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numba
import numpy as np
import pandas as pd
import stumpy

from benchmarks.harness import cpu_seconds, table, use_one_thread
from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.hmm.chain import runs
from hmmann_ros.structure.matching import Example, Hit

DESIGN = (
    *("baxter_kitting", "genesis_pick_place", "hiro_snap", "husky_vineyard_terrain"),
    *("lasa_grating", "screwdriving_steps", "skab"),
)
"""The sets on which the search was designed."""
HELD_OUT = (
    *("dji_missions", "harvester_field_road", "jigsaws_suturing", "mocap6", "ncsu_lower_limb"),
    "talos_gait_sim",
)
HITS, EXAMPLES, SHORTEST = 5, 3, 8
"""At most 3 examples of each behaviour in each recording, and each of at least 8 steps."""

Method = Callable[[Floats, slice, Sequence[Floats]], list[list[Hit]]]


def ours(like: Floats, steps: slice, others: Sequence[Floats]) -> list[list[Hit]]:
    example = Example.of(like, steps)
    return [example.search([y], HITS) for y in others]


def mass(like: Floats, steps: slice, others: Sequence[Floats], normalize: bool) -> list[list[Hit]]:
    """The sum of the signals' distance profiles, each in units of its spread in `like`."""
    spread = np.where(like.std(axis=0) > 0, like.std(axis=0), 1)
    example, length = (like[steps] / spread).T.copy(), steps.stop - steps.start
    found: list[list[Hit]] = [[] for _ in others]
    for hits, y in zip(found, others, strict=True):
        if len(y) < length:
            continue
        pairs = zip(example, (y / spread).T.copy(), strict=True)
        profile = sum(stumpy.mass(*pair, normalize=normalize) for pair in pairs)
        while len(hits) < HITS and np.isfinite(profile[first := int(profile.argmin())]):
            hits.append(Hit(profile[first], first, first + length))
            profile[max(first - length + 1, 0) : first + length] = np.inf
    return found


METHODS: dict[str, Method] = {
    "find": ours,
    "MASS": partial(mass, normalize=True),
    "MASS, not normalised": partial(mass, normalize=False),
}


def read_set(folder: Path) -> list[tuple[Floats, Ints]]:
    """Each recording's signals, and its behaviours by the set's own numbers."""
    tables = [pd.read_csv(path) for path in sorted(folder.glob("*.csv*"))]
    names = pd.Index(pd.concat([each["label"] for each in tables]).dropna().unique())
    return [
        (each.drop(columns=["t", "label"]).to_numpy(float), names.get_indexer(each["label"]))
        for each in tables
    ]


def runs_of(truth: Ints, behaviour: int) -> list[slice]:
    starts, stops = runs(truth, np.arange(len(truth)) == 0)
    return [slice(*run) for run in zip(starts, stops, strict=True) if truth[run[0]] == behaviour]


def shares_right(recordings: list[tuple[Floats, Ints]]) -> Iterator[list[float]]:
    """For each example: how many hits count, and each method's share of right ones."""
    for place, (like, truth) in enumerate(recordings):
        others, truths = zip(*recordings[:place], *recordings[place + 1 :], strict=True)
        for behaviour in np.unique(truth[truth >= 0]):
            count = min(HITS, sum(len(runs_of(each, behaviour)) for each in truths))
            own = [run for run in runs_of(truth, behaviour) if run.stop - run.start >= SHORTEST]
            for steps in own[:: len(own) // EXAMPLES + 1] if count else ():
                found = (method(like, steps, others) for method in METHODS.values())
                yield [count, *(_right(hits, truths, behaviour, count) for hits in found)]


def _right(found: list[list[Hit]], truths: Sequence[Ints], behaviour: int, count: int) -> float:
    judged = sorted(
        (hit.distance, place, 2 * np.mean(truth[hit.first : hit.stop] == behaviour) > 1)
        for place, (hits, truth) in enumerate(zip(found, truths, strict=True))
        for hit in hits
    )
    return sum(is_right for *_, is_right in judged[:count]) / count


def accuracy(data: Path, sets: Sequence[str]) -> Iterator[list[object]]:
    means, recurring = [], []
    for name in sets:
        rows = np.array(list(shares_right(read_set(data / "series" / name))))
        means.append(rows[:, 1:].mean(axis=0))
        if (has_five := rows[:, 0] == HITS).any():
            recurring.append(rows[has_five, 1:].mean(axis=0))
        yield [name, len(rows), *means[-1]]
    yield ["mean", None, *np.mean(means, axis=0)]
    yield [f"mean of {len(recurring)} sets, with five runs to find", None, *np.mean(recurring, 0)]


def speed() -> Iterator[list[object]]:
    y = np.random.default_rng(9001).normal(size=(360_000, 6)).cumsum(axis=0)
    for seconds in (1, 5):
        searches = (partial(m, y, slice(0, 100 * seconds), [y]) for m in METHODS.values())
        yield [f"{seconds} s", *(f"{1000 * cpu_seconds(search, 2):.0f}" for search in searches)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with series/SET/*.csv")
    data = parser.parse_args().data
    use_one_thread()
    numba.set_num_threads(1)
    for title, sets in ("Sets used for the design", DESIGN), ("Other sets", HELD_OUT):
        table(f"{title}: hits that are right", ["Set", "Examples", *METHODS], accuracy(data, sets))
    table("CPU ms to search an hour of 6 signals at 100 Hz", ["Example", *METHODS], speed())
