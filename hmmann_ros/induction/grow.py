"""Add states for as long as they raise the evidence."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.induction.correlation import running_sum
from hmmann_ros.induction.evidence import Evidence

_ROUNDS = 6
_LEAST_SHARE = 0.004
"""Of all the evidence gained so far: a state that adds less is not worth the time."""
_LEAST_SPLIT = 10
_BIRTH_SEEDS = 3


def grow(evidence: Evidence, path: Ints, most: int, random: np.random.Generator) -> Ints:
    """More states than there are concepts, and at most `most`."""
    alone = evidence.score(np.zeros_like(path))
    for _ in range(_ROUNDS):
        before = path.max()
        least_gain = _LEAST_SHARE * max(evidence.score(path) - alone, 0)
        for state in np.argsort(-np.bincount(path), kind="stable"):
            if path.max() + 1 < most:
                path = _split(evidence, path, state, least_gain, random)
        grown = path.max() > before
        path = evidence.refine(path, 3)
        if path.max() + 1 < most:
            born = _bear(evidence, path, least_gain)
            grown, path = grown or born is not path, born
        if not grown:
            break
    return path


def _split(
    evidence: Evidence, path: Ints, state: int, least_gain: float, random: np.random.Generator
) -> Ints:
    """The best way found to make two states of one, or else `path`."""
    inside, new = path == state, path.max() + 1
    # Known concepts are guarded once the halves are back in the whole.
    part = replace(evidence, known=0 * evidence.known).subset(inside)
    if len(part.rows) < _LEAST_SPLIT:
        return path

    def joined(halves: Ints) -> Ints:
        candidate = path.copy()
        candidate[inside] = np.where(halves, new, state)
        return candidate

    def score(halves: Ints) -> float:
        return part.worth(part.moments(halves)) - evidence.path_cost(joined(halves))

    # Every seed gets a short trial, and the best of them a longer one.
    trials = [part.refine(seed.astype(np.int64), 2, new + 1) for seed in _halves(part, random)]
    finalists = sorted(trials, key=score)[-(len(trials) // 3) :]
    best = max((part.refine(halves, 4, new + 1) for halves in finalists), key=score)
    gain = score(best) - score(np.zeros_like(best))
    return joined(best) if gain > least_gain and evidence.allows(path, joined(best)) else path


def _halves(part: Evidence, random: np.random.Generator) -> Iterator[Bools]:
    """Seeds for a split: along the errors' slowest trend at three time scales, and by chance."""
    count, weights = len(part.rows), part.prior.weights
    errors = part.errors(np.zeros_like(part.rows)).clip(-4, 4)
    scored = errors[:, weights > 0]
    # What would move the mean, the slope on the first input if there is one, or the spread.
    slope = [scored * errors[:, 1:2]] if weights[1] == 0 else []
    traits = np.hstack(
        [t * np.sqrt(weights[weights > 0]) for t in [scored, *slope, 1.5 * np.abs(scored)]]
    )
    traits -= traits.mean(axis=0)
    for length in (3, 12, 48):
        if 4 * length <= count:
            slow = running_sum(traits, length)
            yield slow @ np.linalg.eigh(slow.T @ slow)[1][:, -1] > 0
    for _ in range(part.temperament.attempts):
        length = int(
            np.exp(
                random.uniform(
                    np.log(min(2 * part.temperament.least_run, count / 2)), np.log(count / 2)
                )
            )
        )
        yield _window(count, int(random.integers(count - length + 1)), length)


def _bear(evidence: Evidence, path: Ints, least_gain: float) -> Ints:
    """The best new state grown from badly predicted steps, wherever they are, or else `path`."""
    table, new = evidence.table(path), path.max() + 1
    cost = evidence.switch_cost(path, new + 1)
    best, top = path, evidence.score(path) + least_gain
    for support in _misfits(table, path, round(2.5 * evidence.temperament.least_run)):
        for _ in range(5):
            challenger = evidence.table(np.where(support, 0, -1))
            candidate = evidence.decode(np.hstack([table, challenger]), cost)
            before, support = support, candidate == new
            if not support.any() or np.array_equal(before, support):
                break
        if support.any():
            candidate = evidence.refine(candidate, 2)
            if (score := evidence.score(candidate)) > top and evidence.allows(path, candidate):
                best, top = candidate, score
    return best


def _misfits(table: Floats, path: Ints, length: int) -> Iterator[Bools]:
    """Seeds for a birth: the worst windows, and the worst steps all together."""
    own = table[np.arange(len(path)), path]
    usual = np.array([np.median(own[path == k]) for k in range(table.shape[1])])
    badness = usual[path] - own
    yield badness >= np.quantile(badness, 0.95)
    sustained = running_sum(np.minimum(badness, 6), length)
    for _ in range(_BIRTH_SEEDS):
        worst = int(sustained.argmax())
        sustained[max(worst - length, 0) : worst + length] = -np.inf
        yield _window(len(path), worst - length // 2, length)


def _window(count: int, start: int, length: int) -> Bools:
    steps = np.arange(count)
    return (start <= steps) & (steps < start + length)
