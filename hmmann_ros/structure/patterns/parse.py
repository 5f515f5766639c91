"""Reading a sequence as repeats of patterns, with slips, and loose symbols between them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.compiled import kernel

# How a symbol was read. After a stray symbol a pattern may resume the one it interrupted.
MATCH, STRAY, RESUME, REPLACE, SKIP, CUT, JUMP = range(7)
# Where a pattern has a pair of symbols twice, as a wave does, it may have them again.
AGAIN, ENOUGH = 7, 8

_SLIP = 3.0  # Nats, about one in twenty. Only for parsing: the description uses the true rates.
_REPEAT = 0.7
_STAY_LOOSE = 0.4


class Parse(NamedTuple):
    pattern: Ints
    """T: the pattern that each symbol belongs to. One past the last stands for loose symbols."""
    reading: Ints
    """T: `MATCH`, or how else it was read."""
    begins: Bools
    """T: where an occurrence of a pattern begins. Each loose symbol is one."""

    @property
    def slips(self) -> Bools:
        return (self.reading > MATCH) & (self.reading < AGAIN)


def loop_ends(pattern: Sequence[object]) -> list[bool]:
    n = len(pattern)
    return [2 < j < n - 1 and pattern[j - 3 : j - 1] == pattern[j - 1 : j + 1] for j in range(n)]


def parse(patterns: tuple[str, ...], symbols: Ints, first: Bools, loose_cost: Floats) -> Parse:
    """The cheapest reading, where a loose symbol costs `loose_cost` (T) nats."""
    letters = np.array([*map(ord, "".join(patterns)), -1])
    edges = np.cumsum([0, *map(len, patterns), 1])
    loops = np.array([*(loop for p in patterns for loop in loop_ends(p)), False])
    result = Parse(np.empty_like(symbols), np.empty_like(symbols), np.empty_like(first))
    _parse(letters, edges, loops, symbols, first, loose_cost, *result)
    return result


@kernel
def _parse(
    letters: Ints,
    edges: Ints,
    loops: Bools,
    symbols: Ints,
    first: Bools,
    loose_cost: Floats,
    pattern: Ints,
    reading: Ints,
    begins: Bools,
) -> None:
    """Viterbi over the letters. Each has few ways in, so a step is linear in their number."""
    steps, count, loose = len(symbols), len(edges) - 1, len(letters) - 1
    trail = np.empty((steps, len(letters), 3), dtype=np.int16)
    cost, following = np.zeros(len(letters)), np.zeros(len(letters))
    choice = 0.4 + math.log(count)
    leader = 0
    for t in range(steps):
        symbol, odd = symbols[t], _SLIP + loose_cost[t]
        finished = loose
        for k in range(count):
            if cost[edges[k + 1] - 1] < cost[finished]:
                finished = edges[k + 1] - 1
        anywhere = cost[leader] + choice + (1.0 if first[t] else 2 * _SLIP)
        opener, opening = leader if first[t] else finished, choice
        if cost[leader] + _SLIP < cost[opener]:
            opener, opening = leader, choice + _SLIP

        for k in range(count):
            head, tail = edges[k], edges[k + 1] - 1
            entrance, entry = opener, cost[opener] + opening
            entered = CUT if opening > choice else MATCH
            again = cost[tail] + (_STAY_LOOSE if tail == loose else _REPEAT)
            if not first[t] and again < entry:
                entrance, entry, entered = tail, again, MATCH
            for j in range(head, tail + 1):
                source, best, how, new = entrance, entry, entered, j == head
                if j > head:
                    source, best, how = j - 1, math.inf if first[t] else cost[j - 1], MATCH
                if j == loose:
                    best += loose_cost[t]
                elif letters[j] != symbol:
                    best, how = best + odd if how == MATCH else math.inf, REPLACE
                    if not first[t] and cost[j] + odd <= best:
                        source, best, how, new = j, cost[j] + odd, STRAY, False
                else:
                    if j > head and loops[j - 1]:
                        how = ENOUGH
                    if loops[j + 1] and cost[j + 1] + _REPEAT < best and not first[t]:
                        source, best, how = j + 1, cost[j + 1] + _REPEAT, AGAIN
                    if anywhere < best:
                        source, best, how, new = leader, anywhere, JUMP, True
                    if not first[t]:
                        if cost[j] + (_REPEAT if symbols[t - 2] == symbol else _SLIP) < best:
                            source, best, how, new = j, cost[j] + _REPEAT, RESUME, False
                        if j > head + 1 and cost[j - 2] + _SLIP < best:
                            source, best, how, new = j - 2, cost[j - 2] + _SLIP, SKIP, False
                        # One run serves two patterns if the first ends as the second begins.
                        shared = letters[head] == symbols[t - 1]
                        late = entry + (0.1 if shared else _SLIP)
                        if j == head + 1 and late < best:
                            how = entered if shared else SKIP if entered == MATCH else JUMP
                            source, best, new = entrance, late, True
                following[j] = best
                trail[t, j, 0], trail[t, j, 1], trail[t, j, 2] = source, how, new
        for j in range(len(letters)):
            cost[j] = following[j]
            if following[j] < following[leader]:
                leader = j

    for t in range(steps - 1, -1, -1):
        k = 0
        while edges[k + 1] <= leader:
            k += 1
        pattern[t], reading[t], begins[t] = k, trail[t, leader, 1], trail[t, leader, 2]
        leader = trail[t, leader, 0]
