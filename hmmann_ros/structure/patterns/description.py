"""How many nats it takes to describe a sequence, with patterns and without."""

import math

import numpy as np
from scipy.special import gammaln

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.hmm.chain import runs
from hmmann_ros.structure.patterns.parse import AGAIN, CUT, JUMP, REPLACE, STRAY, Parse

_READINGS = 1e-3 + np.array(
    [
        [8, 0.2, 0.01, 0.1, 0.1, 0.1, 0.05, 0, 0],  # Usually.
        [1, 0.1, 1, 0.05, 0.05, 0.05, 0.05, 0, 0],  # After a stray symbol.
        [1, 0, 0, 0.01, 0.01, 0, 0.01, 0, 0],  # At the start of an experience.
        [0, 0, 0, 0, 0, 0, 0, 0.3, 1],  # At the end of a loop, in each pattern.
    ]
)
_REPEATS = 1 / (np.arange(1, 33) * np.arange(2, 34))


def with_patterns(patterns: tuple[str, ...], parse: Parse, symbols: Ints, first: Bools) -> float:
    """Which pattern comes next, how often it repeats, its slips, and the loose symbols."""
    alphabet, kinds = int(symbols.max()) + 1, len(patterns) + 1
    occurrences, opens = parse.pattern[parse.begins], first[parse.begins]
    starts, ends = runs(occurrences, opens)
    order = occurrences[starts]
    nats = _chain(order, opens[starts], kinds, 1.0)

    # Loose symbols end by chance, where a pattern may have a usual number of repeats.
    repeated, repeats = order < len(patterns), ends - starts
    capped = np.minimum(repeats[repeated], len(_REPEATS)) - 1
    nats += _code(order[repeated], capped, 2 * _REPEATS)
    if patterns:
        stretches = np.count_nonzero(~repeated)
        nats += _counts_code(np.array([[stretches, repeats[~repeated].sum() - stretches]]), 0.5)

    loose = parse.pattern == len(patterns)
    place = np.where(first, 2, np.roll(parse.reading == STRAY, 1))
    place = np.where(parse.reading >= AGAIN, 3 + parse.pattern, place)
    bound = ~loose | (parse.reading == CUT)
    nats += _code(place[bound], parse.reading[bound], _READINGS[[0, 1, 2, *[3] * kinds]])
    odd = symbols[(parse.reading == STRAY) | (parse.reading == REPLACE)]
    nats += _counts_code(np.bincount(odd, minlength=alphabet)[None], 1.0)
    nats += sum(math.log(len(patterns[k])) for k in parse.pattern[parse.reading == JUMP])

    counts = np.bincount(symbols[loose], minlength=alphabet)
    others = 1 - (counts + 1.5) / (counts + 1.5).sum()  # No symbol follows itself.
    followed = symbols[:-1][loose[1:] & ~first[1:]]
    return nats + _counts_code(counts[None], 1.5) + float(np.log(others)[followed].sum())


def as_chain(symbols: Ints, first: Bools) -> float:
    """As a Markov chain, perhaps one that flickers: it returns to where it just came from."""
    alphabet = int(symbols.max()) + 1
    plain = min(_chain(symbols, first, alphabet, weight) for weight in (0.3, 1.0, 5.0))
    returns = (symbols == np.roll(symbols, 2)) & ~first & ~np.roll(first, 1)
    if returns.mean() > 0.6:
        return plain  # That is no flicker, but a pattern of two.
    context = 2 * np.roll(symbols, 1) + np.roll(returns, 1)
    flickering = _code(context, returns, np.ones(2))
    flickering += _chain(symbols, first, alphabet, 1.0, ~returns)
    return min(plain, flickering)


def _chain(
    path: Ints, first: Bools, states: int, weight: float, told: Bools | slice = slice(None)
) -> float:
    """The code of each `told` state, given the different one before it."""
    prior = np.full((states + 1, states), weight)
    np.fill_diagonal(prior, 1e-9)
    return _code(np.where(first, states, np.roll(path, 1))[told], path[told], prior)


def _code(contexts: Ints | Bools, outcomes: Ints | Bools, prior: Floats) -> float:
    """The code of outcomes whose distribution is learned, in each context, as they come."""
    size = prior.shape[-1]
    rows = len(prior) if prior.ndim == 2 else int(contexts.max(initial=0)) + 1
    counts = np.bincount(contexts * size + outcomes, minlength=rows * size)
    return _counts_code(counts.reshape(rows, size), prior)


def _counts_code(counts: Ints, prior: Floats | float) -> float:
    """Minus the log of the Dirichlet-multinomial evidence, summed over rows."""
    weights = prior + np.zeros(counts.shape)
    totals = weights.sum(axis=1)
    rows = gammaln(totals + counts.sum(axis=1)) - gammaln(totals)
    return float(rows.sum() - (gammaln(weights + counts) - gammaln(weights)).sum())
