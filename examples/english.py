"""What HMMs find in English text, given nothing but the letters.

Two states separate the vowels from the consonants (Cave and Neuwirth 1980), and the upper level of
a hierarchy finds units such as "th" and "ing" (Fine, Singer and Tishby 1998).
"""

import re
from collections import Counter
from pydoc_data.topics import topics

import numpy as np

from hmmann_ros.hmm.baum_welch import DiscreteHmm, baum_welch, smooth
from hmmann_ros.hmm.chain import first_steps, normalised, sticky_chain
from hmmann_ros.hmm.hierarchy import Hierarchy, fit_hierarchy, level_from_counts
from hmmann_ros.hmm.viterbi import viterbi

LETTERS = " abcdefghijklmnopqrstuvwxyz"


def english(length: int = 12_000) -> str:
    """Prose from Python's own manual."""
    lines = [line for topic in topics.values() for line in topic.splitlines()]
    prose = [line for line in lines if len(line) > 50 and line[0].isalpha()]
    return " ".join(re.findall("[a-z]+", " ".join(prose[::8]).lower()))[:length]


def two_classes(text: str, rng: np.random.Generator) -> list[str]:
    """The letters that mostly come from each state of a two-state HMM."""
    symbols, first = np.array([*map(LETTERS.index, text)]), first_steps([len(text)])
    guesses = normalised(rng.uniform(1, 2, (4, 2, len(LETTERS))))
    hmms = [DiscreteHmm(sticky_chain(2, 0.3), emissions) for emissions in guesses]
    fits = [baum_welch(hmm, symbols, first, iterations=300, tolerance=1e-6) for hmm in hmms]
    best, _ = max(fits, key=lambda fit: fit[1])
    shares = smooth(best.chain, best.log_likelihoods(symbols), first).probabilities
    state = (np.eye(len(LETTERS))[symbols].T @ shares).argmax(axis=1)
    return ["".join(np.array([*LETTERS])[state == k]).strip() for k in (0, 1)]


def units(text: str, count: int = 40, longest: int = 3) -> list[str]:
    """The commonest strings of letters that one state of the upper level emits in one go."""
    symbols, first = np.array([*map(LETTERS.index, text)]), first_steps([len(text)])
    parent, place = np.divmod(np.arange(count * longest), longest)
    onward = np.eye(len(parent), k=1) * (place > 0)
    levels = (
        level_from_counts(0 * parent[:count], *sticky_chain(count, 1 / count), np.zeros(count)),
        level_from_counts(parent, 1.0 * (place == 0), onward, np.full(len(parent), 0.4)),
    )
    # EM from a random start depends on luck, so each unit starts out leaning to a common string.
    common = Counter(text[t : t + longest] for t in range(len(text) - longest)).most_common(count)
    leaning = [LETTERS.index(letter) for string, _ in common for letter in string]
    emissions = normalised(np.eye(len(LETTERS))[leaning] + normalised(np.bincount(symbols) + 1.0))
    flat = fit_hierarchy(Hierarchy(levels, emissions), symbols, first, iterations=25).flattened()

    path = viterbi(flat.chain, flat.log_likelihoods(symbols), first).path
    pieces = map("".join, np.split(np.array([*text]), np.flatnonzero(place[path] == 0)))
    strings = Counter(piece.strip() for piece in pieces)
    return [string for string, times in strings.most_common() if len(string) > 1 and times >= 25]


if __name__ == "__main__":
    text, rng = english(), np.random.default_rng(0)
    print("Two states:", *two_classes(text, rng))
    print("Units:", ", ".join(units(text)))
