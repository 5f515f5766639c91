"""Small made-up robots, and the scores of their labels."""

import numpy as np
from sklearn.metrics import adjusted_rand_score as ari

from benchmarks.lifelong import live, purity
from benchmarks.worlds.motions import schedule, wheels

__all__ = ["ari", "cart", "live", "purity"]


def cart(seed, steps, behaviours=(0, 1, 2), runs=(50, 110)):
    """Two noisy speeds that follow one of a few commands. Returns y, u and the command's index."""
    random = np.random.default_rng(seed)
    behaviour = schedule(random, steps, behaviours, runs)
    return *wheels(behaviour, random), behaviour
