"""Simulated runs as arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.sim.sensors import COLOURS
from hmmann_ros.sim.simulator import Sample, Simulator
from hmmann_ros.sim.world import RATE

BOXES = ("", *COLOURS)

# Like Firoiu and Cohen's 14 kinds of experience, these overlap: many share their parts.
PAPER_KINDS = (
    "approach",
    "approach parked",
    "approach parked back_away",
    "approach pass_left",
    "approach pass_right",
    "push",
    "push parked",
    "push back_away",
    "approach pass_left nothing_seen push",
    "approach pass_right nothing_seen push",
    "approach pass_left nothing_seen approach parked",
    "approach pass_right nothing_seen approach parked",
    "approach pass_left nothing_seen approach pass_right",
    "approach pass_right nothing_seen approach pass_left",
)


@dataclass(frozen=True)
class Run:
    """One row a step. `y` and `colour` are NaN while nothing is in view."""

    t: Floats
    y: Floats
    """vis_a_x and vis_a_y, in pixels."""
    u: Floats
    """trans_vel and rot_vel."""
    behaviour: Ints
    """Indexes BEHAVIOURS."""
    colour: Floats
    """Red, green and blue, as the camera measures them."""
    box: Ints
    """Which box is really in view. Indexes BOXES; 0 is none."""

    @classmethod
    def of(cls, samples: Iterable[Sample]) -> "Run":
        rows = np.fromiter(map(_row, samples), np.dtype([
            ("t", float), ("y", float, 2), ("u", float, 2),
            ("behaviour", np.int64), ("colour", float, 3), ("box", np.int64),
        ]))  # fmt: skip
        return cls(**{name: rows[name].copy() for name in cls.__dataclass_fields__})


def _row(sample: Sample) -> tuple[object, ...]:
    pixel, colour = sample.pixel or np.nan, sample.colour or np.nan
    box = BOXES.index(sample.box or "")
    return sample.time, pixel, sample.odometry, sample.behaviour, colour, box


def record(seed: int, seconds: float | None = None, **options: Any) -> Run:
    """`seconds` of `Simulator(seed, **options)`. A script needs no `seconds`: it ends itself."""
    steps = None if seconds is None else round(seconds * RATE)
    return Run.of(islice(Simulator(seed, **options), steps))


def paper_experiences(seed: int, repeats: int = 3) -> list[tuple[str, Run]]:
    """Each of PAPER_KINDS in turn, `repeats` times over, every one from a standing start."""
    kinds = PAPER_KINDS * repeats
    seeds = np.random.SeedSequence(seed).generate_state(len(kinds)).tolist()
    return [
        (kind, record(own, script=kind.split())) for kind, own in zip(kinds, seeds, strict=True)
    ]
