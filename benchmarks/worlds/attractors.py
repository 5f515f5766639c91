"""Runs of the three-variable system in Duda's paper, whose attractors depend on `b`."""

import numpy as np


def orbits(b, count, rng, steps=3000, period=0.1):
    """count x steps x 3, from random starts, once they have settled."""

    def slope(x):
        following = np.roll(x, -1, axis=1)
        return -b * x + following - following**3

    x, kept = rng.uniform(-0.3, 0.3, (count, 3)), []
    for _ in range(steps + round(400 / period)):
        k1 = slope(x)
        k2 = slope(x + period / 2 * k1)
        k3 = slope(x + period / 2 * k2)
        x = x + period / 6 * (k1 + 2 * k2 + 2 * k3 + slope(x + period * k3))
        x = np.where(np.abs(x) < 10, x, np.nan)  # A few starts escape.
        kept.append(x)
    runs = np.stack(kept[-steps:], axis=1)
    return runs[np.isfinite(runs).all(axis=(1, 2))]


def runs_on_attractors(rng, each=2, **how):
    """`each` runs on every attractor at the paper's three values of b, and which it is."""
    runs, attractors = [], []
    for b in 0.30, 0.28, 0.235:
        for run in orbits(b, 50, rng, **how):
            centre = run.mean(axis=0)
            side, corner = bool(centre.sum() > 0), int(np.abs(centre).argmax())
            attractor = {0.30: (b, side, corner), 0.28: (b, side), 0.235: (b,)}[b]
            if attractors.count(attractor) < each:
                runs.append(run)
                attractors.append(attractor)
    return runs, attractors
