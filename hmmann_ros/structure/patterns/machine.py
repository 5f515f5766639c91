"""The hierarchical HMM that performs patterns, with slips.

It sees each run as two halves. Where one pattern ends with the symbol that the next begins with,
their runs have merged, and each can then have a half.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.hmm.baum_welch import smooth
from hmmann_ros.hmm.chain import first_steps, normalised, sticky_chain
from hmmann_ros.hmm.hierarchy import Hierarchy, fit_hierarchy, level_from_counts
from hmmann_ros.structure.patterns.parse import loop_ends

_SLIP = 0.02


class Machine:
    """Its top level has a state for each pattern, then one for loose symbols. Each has an id."""

    def __init__(
        self, patterns: Sequence[Sequence[int]], ids: Sequence[int], fitted: Hierarchy | None = None
    ) -> None:
        # Symbol 0 stands for every concept that is in no pattern.
        self._symbols = {c: symbol for symbol, c in enumerate(sorted({*chain(*patterns)}), start=1)}
        spelt = [[self._symbols[concept] for concept in pattern] for pattern in patterns]
        self._hierarchy = fitted or _guess(spelt, len(self._symbols) + 1)
        self._flat, self._ids = self._hierarchy.flattened(), np.array(ids)
        self._members = np.eye(len(ids))[self._hierarchy.levels[1].parent]

    def fit(self, concepts: Ints, first: Bools) -> Hierarchy:
        begins = np.column_stack([first, np.zeros_like(first)]).ravel()
        return fit_hierarchy(
            self._hierarchy, self._halves(concepts), begins, iterations=3, trust=10
        )

    def segment(self, concepts: Ints) -> Ints:
        """The id for each half of each run of one experience, in hindsight."""
        table = self._flat.log_likelihoods(self._halves(concepts))
        states = smooth(self._flat.chain, table, first_steps([len(table)])).probabilities
        likeliest: Ints = self._ids[(states @ self._members).argmax(axis=1)]
        return likeliest

    def step(self, predicted: Floats | None, concept: int) -> tuple[Floats, int]:
        """Filter one run: the prediction for the next (None at the start), and the id now."""
        (start, transitions), emissions = self._flat
        likelihood = emissions[:, self._symbols.get(concept, 0)]
        first_half = (start if predicted is None else predicted) * likelihood
        second_half = first_half @ transitions * likelihood
        likeliest = self._ids[(second_half @ self._members).argmax()]
        return second_half @ transitions / second_half.sum(), int(likeliest)

    def _halves(self, concepts: Ints) -> Ints:
        return np.repeat([self._symbols.get(concept, 0) for concept in concepts.tolist()], 2)


def _guess(patterns: list[list[int]], alphabet: int) -> Hierarchy:
    parts = [*(_pattern(pattern, alphabet) for pattern in patterns), _loose(alphabet)]
    starts, moves, finishes, emissions = zip(*parts, strict=True)
    parent = np.repeat(np.arange(len(parts)), [len(start) for start in starts])
    siblings = np.zeros((len(parent), len(parent)))
    siblings[parent[:, None] == parent] = np.concatenate([block.ravel() for block in moves])

    start, order = sticky_chain(len(parts), 0.5)
    order[-1, -1] = 0.0
    top = level_from_counts(np.zeros(len(parts), dtype=np.int64), start, order, 0 * start)
    lower = level_from_counts(parent, np.concatenate(starts), siblings, np.concatenate(finishes))
    return Hierarchy((top, lower), normalised(np.vstack(emissions)))


def _pattern(pattern: list[int], alphabet: int) -> tuple[Floats, Floats, Floats, Floats]:
    """One state for each letter, then one for a stray symbol after each letter."""
    n = len(pattern)
    stay, step, skip = (np.eye(n, k=k) for k in range(3))
    again = 0.1 * np.eye(n, k=-1) * np.c_[loop_ends(pattern)]
    moves = np.block(
        [[stay + step + _SLIP * skip + again, 4 * _SLIP * stay], [stay + step + skip, 3 * stay]]
    )
    last = np.arange(n) == n - 1
    finish = np.concatenate([last + _SLIP, last + 0.5 * np.roll(last, -1) + _SLIP])
    start = np.full(2 * n, _SLIP / n)
    start[0] = 1.0
    return start, moves, finish, np.vstack([np.eye(alphabet)[pattern], np.ones((n, alphabet))])


def _loose(alphabet: int) -> tuple[Floats, Floats, Floats, Floats]:
    moves = sticky_chain(alphabet, 0.6).transitions
    return np.ones(alphabet), moves, np.full(alphabet, 0.2), np.eye(alphabet)
