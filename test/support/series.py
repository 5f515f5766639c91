"""Small made-up robots, and the scores of their labels."""

import numpy as np
from sklearn.metrics import adjusted_rand_score as ari

from benchmarks.lifelong import live, purity

__all__ = ["ari", "cart", "live", "purity"]

COMMANDS = np.array([[0.3, 0.0], [0.0, 0.6], [0.0, 0.0], [-0.25, -0.4]])


def cart(seed, steps, behaviours=(0, 1, 2), runs=(50, 110)):
    """Two noisy speeds that follow one of a few commands. Returns y, u and the command's index."""
    random, behaviour, now = np.random.default_rng(seed), [], -1
    while len(behaviour) < steps:
        now = random.choice([b for b in behaviours if b != now] or behaviours)
        behaviour += [now] * random.integers(*runs)
    behaviour = np.array(behaviour[:steps])
    u = COMMANDS[behaviour] + random.normal(0, 0.01, (steps, 2))
    return u @ [[1, 0.3], [-0.5, 1]] + random.normal(0, 0.02, (steps, 2)), u, behaviour
