"""Which patterns a sequence really has, and which are chance."""

import math
from collections import Counter

import numpy as np

from hmmann_ros.arrays import Bools
from hmmann_ros.structure.patterns.description import as_chain
from hmmann_ros.structure.patterns.search import MARGIN, Patterns, Search, evidence


def find_patterns(text: str, first: Bools, known: Patterns = ()) -> list[str]:
    """In order of appearance, and none unless they beat a Markov chain."""
    letters, symbols = np.unique([*map(ord, text)], return_inverse=True)
    to_symbols = {letter: symbol for symbol, letter in enumerate(letters.tolist())}
    present = tuple(pattern.translate(to_symbols) for pattern in known if pattern in text)
    search = Search(symbols, first, present)
    found = search.run()
    if not found:
        return []
    # What has been believed once needs less proof, or its id would come and go.
    length = search.length(found) + MARGIN * (1 - 3 * len(set(found) & set(present)))
    if length > search.length(()):
        return []

    # A chain can mimic patterns that have symbols of their own: a near tie goes to long ones.
    read = search.parse(found)
    loose = read.pattern == len(found)
    allowance = 1.3 if np.mean(~loose & ~read.begins & ~read.slips) > 0.6 else 1.0
    if length > allowance * as_chain(symbols, first):
        return []

    # A symbol that is most of what lies between the patterns is a pause, and no part of them.
    between = np.bincount(symbols[loose], minlength=1)
    if between.max() > max(0.7 * loose.sum(), 0.08 * read.begins.sum()):
        pause = chr(between.argmax())
        found = tuple({p.strip(pause) for p in found if len(p.strip(pause)) > 1})
    return sorted((p.translate(letters.tolist()) for p in found), key=lambda p: (text.find(p), p))


def find_pairs(text: str, first: Bools, pause: str) -> list[str]:
    """Symbols that tend to come in one order: all that a short sequence can show."""
    pairs = Counter(text[t - 1 : t + 1] for t in np.flatnonzero(~first))
    leading = Counter(pair[0] for pair in pairs.elements())
    found: list[str] = []
    for pair, count in pairs.most_common():
        reverse = pairs[pair[::-1]]
        if count < reverse or set(pair) & {pause, *"".join(found)}:
            continue
        chance = text.count(pair[1]) / (len(text) - text.count(pair[0]))
        often, one_way = (
            _excess(count, leading[pair[0]], chance),
            _excess(count, count + reverse, 0.5),
        )
        if max(often, one_way) > math.log(len(pairs)) + MARGIN:
            found.append(pair)
    return found


def _excess(count: int, trials: int, chance: float) -> float:
    """In nats, the evidence that the rate of successes is above `chance`."""
    if count <= trials * chance:
        return 0.0
    failures = evidence(trials - count + 1e-9, trials * (1 - chance))
    return float(evidence(count, trials * chance) + failures)
