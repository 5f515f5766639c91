"""The switching functions of Firoiu and Cohen's two experiments."""

from collections.abc import Callable

import numpy as np

from hmmann_ros.arrays import Floats, Ints

STAY = 0.9
NOISE = 0.1

TWO: dict[str, Callable[[float], float]] = {
    "f": lambda x: -1.05 * x + 0.05,
    "g": lambda x: (-2 * x + 5) / (0.5 * x**2 + 1),
}
FOUR: dict[str, Callable[[float], float]] = {
    "lin1": lambda x: 0.9 * x + 0.1,
    "lin2": lambda x: 0.9 * x + 0.5,
    "quad": lambda x: -1.05 * x**2 - 1.75 * x + 0.25,
    "frac": lambda x: (-1.75 * x**2 - 2.5 * x + 0.5) / (1.5 * x**2 + 0.5 * x + 0.17),
}


def two_functions(seed: int, steps: int = 257) -> tuple[Floats, Ints]:
    return _switch(TWO, steps, seed)


def four_functions(seed: int, steps: int = 582) -> tuple[Floats, Ints]:
    return _switch(FOUR, steps, seed)


def _switch(
    functions: dict[str, Callable[[float], float]], steps: int, seed: int
) -> tuple[Floats, Ints]:
    """A T x 1 series, and the index of the function that produced each step."""
    rng, names = np.random.default_rng(seed), list(functions)
    series, labels = np.empty((steps, 1)), np.empty(steps, dtype=np.int64)
    x, name = 0.0, str(rng.choice(names))
    for t in range(steps):
        # As printed, the experiment diverges: `quad` escapes from outside this range.
        allowed = [n for n in names if n != "quad" or -2.3 < x < 0.9]
        if name not in allowed or rng.random() > STAY:
            name = str(rng.choice([n for n in allowed if n != name]))
        x = functions[name](x) + NOISE * rng.normal()
        series[t], labels[t] = x, names.index(name)
    return series, labels
