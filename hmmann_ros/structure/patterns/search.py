"""The search for the set of patterns that describes a sequence most briefly."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.structure.patterns import description
from hmmann_ros.structure.patterns.parse import Parse, parse

_LONGEST = 24
_MOST = 24
_LONGEST_SEED = 10
_PATIENCE = 3
_LOYALTY = 1.0  # Nats, so that a tie leaves the known patterns as they are.
MARGIN = 3.0  # Nats: odds of twenty to one against chance.

Patterns = tuple[str, ...]


def evidence(count: Any, expected: Any) -> Any:
    """In nats, that something which came `count` times has a rate other than `expected`."""
    return count * np.log(count / expected) - count + expected


class Search:
    """Hill climbing: add the best new pattern, then alter the patterns while that helps."""

    def __init__(self, symbols: Ints, first: Bools, known: Patterns = ()) -> None:
        self._symbols, self._first, self._known = symbols, first, known
        self._text = "".join(map(chr, symbols))
        share = (np.bincount(symbols) + 0.5) / (len(symbols) + 0.5 * symbols.max() + 1)
        self._alphabet = len(share)
        self._loose_cost: Floats = np.log((1 - share[np.roll(symbols, 1)]) / share[symbols])
        self._lengths: dict[Patterns, float] = {}
        self._grams = list(_grams(symbols, self._loose_cost))

    def run(self) -> Patterns:
        # Short seeds can lead to scraps of patterns, and long ones to several joined.
        lengths = {n for n, *_ in self._grams}
        starts = [(_tidy(self._known), 2), ((), 2), ((), 4), ((), 6)]
        climbs = (self._climbed(start, n) for start, n in starts if n <= max(lengths, default=0))
        return min(climbs, key=self.length, default=())

    def _climbed(self, start: Patterns, shortest: int) -> Patterns:
        best = grown = self._polished(start)
        failures = 0
        # A pattern may pay only once others have joined it, or made room for it.
        while failures < _PATIENCE and len(grown) < _MOST:
            seeds = (seed for seed in self._seeds(grown) if len(seed) >= shortest)
            options = sorted({_tidy((*grown, seed)) for seed in seeds} - {grown})
            if not options:
                break
            grown = min(options, key=self.length)
            polished = self._polished(grown)
            failures += 1
            if self.length(polished) < self.length(best):
                best, grown, failures = polished, polished, 0
        return best

    def length(self, patterns: Patterns) -> float:
        if patterns not in self._lengths:
            read = self.parse(patterns)
            nats = description.with_patterns(patterns, read, self._symbols, self._first)
            nats += sum(len(pattern) + 1 for pattern in patterns) * math.log(self._alphabet)
            self._lengths[patterns] = nats - _LOYALTY * len(set(patterns) & set(self._known))
        return self._lengths[patterns]

    def parse(self, patterns: Patterns) -> Parse:
        return parse(patterns, self._symbols, self._first, self._loose_cost)

    def _polished(self, patterns: Patterns) -> Patterns:
        while patterns:
            options = (_tidy(option) for option in self._alterations(patterns))
            better = next((p for p in options if self.length(p) < self.length(patterns)), None)
            if better is None:
                break
            patterns = better
        return patterns

    def _seeds(self, patterns: Patterns) -> Iterator[str]:
        """Of each length, the strings that recur most where the patterns explain least."""
        read = self.parse(patterns)
        unexplained = (read.pattern == len(patterns)) | read.slips
        cost = np.append(
            0, np.cumsum(self._loose_cost * unexplained + 0.5 * read.begins * ~unexplained)
        )
        for n, grams, counts, frequent in self._grams:
            covered = np.bincount(grams, cost[n:] - cost[:-n])
            gain = covered - counts * np.log(len(grams) / counts / n + 1) - n
            gain[~frequent] = 0
            for gram in np.argsort(-gain, kind="stable")[:2]:
                if gain[gram] > 0:
                    start = int(np.argmax(grams == gram))
                    yield self._text[start : start + n]

    def _alterations(self, patterns: Patterns) -> Iterator[Iterable[str]]:
        pattern, _, begins = self.parse(patterns)
        starts = np.flatnonzero(begins).tolist()
        read = [
            patterns[k] if k < len(patterns) else self._text[t]
            for t, k in zip(starts, pattern[begins].tolist(), strict=True)
        ]
        neighbours = [
            pair for pair, _ in Counter(pairwise(read)).most_common() if len(set(pair)) > 1
        ]

        for old in patterns:
            rest = [p for p in patterns if p != old]
            yield rest
            before = next((a for a, b in neighbours if b == old), "")
            after = next((b for a, b in neighbours if a == old), "")
            for neighbour, joined in (after, old + after), (before, before + old):
                yield [joined, *(p for p in rest if p != neighbour)]
            turns = (old[n:] + old[:n] for n in range(1, len(old)))
            for new in (old[1:], old[:-1], old + after[:1], before[-1:] + old, *turns):
                yield [new, *rest]

        ends = {end for p in patterns for n in range(2, len(p) - 1) for end in (p[:n], p[n:])}
        for part in sorted(ends.union(patterns)):
            yield [part, *(piece for p in patterns for piece in p.split(part))]

        # Patterns that share an end can only give it up, or pass it on, together.
        for head in sorted({p[0] for p in patterns}):
            yield [p.removeprefix(head) for p in patterns]
            yield [p.removeprefix(head) + head * _meets(p, head, neighbours) for p in patterns]
        for tail in sorted({p[-1] for p in patterns}):
            yield [p.removesuffix(tail) for p in patterns]
            yield [tail * _met(tail, p, neighbours) + p.removesuffix(tail) for p in patterns]


def _grams(symbols: Ints, loose_cost: Floats) -> Iterator[tuple[int, Ints, Ints, Bools]]:
    """By length: a number for the string at each place, their counts, and which beat chance."""
    cost, grams = np.append(0, np.cumsum(loose_cost)), symbols
    for n in range(2, min(_LONGEST_SEED, len(symbols)) + 1):
        longer = grams[:-1] * (symbols.max() + 1) + symbols[n - 1 :]
        _, grams, counts = np.unique(longer, return_inverse=True, return_counts=True)
        expected = len(grams) * np.exp(-np.bincount(grams, cost[n:] - cost[:-n]) / counts)
        frequent = counts > np.maximum(expected, 2)
        frequent &= evidence(counts, expected) > np.log(len(counts)) + MARGIN
        if frequent.any():
            yield n, grams, counts, frequent


def _meets(pattern: str, head: str, neighbours: list[tuple[str, str]]) -> bool:
    return next((b[0] == head for a, b in neighbours if a == pattern), False)


def _met(tail: str, pattern: str, neighbours: list[tuple[str, str]]) -> bool:
    return next((a[-1] == tail for a, b in neighbours if b == pattern), False)


def _tidy(patterns: Iterable[str]) -> Patterns:
    """Drop what is no pattern. One that is made of others belongs to the level above."""
    singles = {re.sub(r"(?s)(.)\1+", r"\1", pattern) for pattern in patterns if pattern}
    if len(singles) > 1 and len(heads := {pattern[0] for pattern in singles}) == 1:
        singles = {pattern.removesuffix(*heads) for pattern in singles}  # The next one's start.
    kept: list[str] = []
    for pattern in sorted(set(map(_root, singles)), key=lambda p: (len(p), p)):
        if 1 < len(pattern) <= _LONGEST and not _made_of(pattern, kept):
            kept.append(pattern)
    return tuple(kept)


def _root(pattern: str) -> str:
    """What a pattern repeats, if it goes round twice or more."""
    periods = (n for n in range(1, len(pattern) // 2 + 1) if pattern[n:] == pattern[:-n])
    return pattern[: next(periods, None)]


def _made_of(pattern: str, parts: list[str]) -> bool:
    """Neighbouring parts may share a letter."""
    ends = {0}
    for start in range(len(pattern)):
        if start in ends or start + 1 in ends:
            ends |= {start + len(part) for part in parts if pattern.startswith(part, start)}
    return len(pattern) in ends
