"""Firoiu and Cohen's robot experiment: do experiences of one kind get one state sequence?

As in the paper, there are 42 experiences of 14 kinds, two thirds of them for training, and the
image point is predicted from itself and the forward speed.
"""

from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

import numpy as np
from rich.console import Console
from rich.table import Table

import hmmann_ros
from hmmann_ros.sim import paper_experiences


class Result(NamedTuple):
    states: int
    same_kind: float
    other_kinds: float
    """Mean similarity, from 0 to 1, of a test experience's state sequence to training ones."""
    recognised: float
    """The share of test experiences that are most like the training ones of their own kind."""


def measure(seed: int, method: str = "default") -> Result:
    kinds, runs = zip(*paper_experiences(seed), strict=True)
    split = len(runs) * 2 // 3
    y, speed = [run.y for run in runs], [run.u[:, :1] for run in runs]
    model = hmmann_ros.fit(y[:split], given=speed[:split], method=method)
    sequences = [
        [state for state, _ in groupby(model.segment(points, given=given).state.tolist())]
        for points, given in zip(y, speed, strict=True)
    ]
    similarity = np.array(
        [
            [SequenceMatcher(a=test, b=training).ratio() for training in sequences[:split]]
            for test in sequences[split:]
        ]
    )
    same = np.equal.outer(np.array(kinds[split:], object), np.array(kinds[:split], object))
    best_same, best_other = (similarity * same).max(axis=1), (similarity * ~same).max(axis=1)
    return Result(
        len(set().union(*sequences) - {0}),
        similarity[same].mean(),
        similarity[~same].mean(),
        (best_same > best_other).mean(),
    )


def main() -> None:
    table = Table("Method", "Seed", "States", "Same kind", "Other kinds", "Kind recognised")
    for method in ("default", "paper"):
        for seed in range(9001, 9004):
            states, *shares = measure(seed, method)
            table.add_row(method, str(seed), str(states), *(f"{share:.2f}" for share in shares))
    Console().print(table)


if __name__ == "__main__":
    main()
