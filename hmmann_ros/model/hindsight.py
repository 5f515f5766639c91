"""The best labels for whole experiences."""

import math

import numpy as np

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.compiled import pack
from hmmann_ros.hmm.baum_welch import smooth
from hmmann_ros.hmm.chain import runs, sticky_chain
from hmmann_ros.hmm.viterbi import best_path
from hmmann_ros.model.signatures import ALARM
from hmmann_ros.model.stepping import NOTHING_SEEN, Core, Labelling, Trace, blank_memory, trace_into
from hmmann_ros.model.steps import Steps


def trace(core: Core, steps: Steps) -> Trace:
    """Run a fresh tracker over all steps."""
    count, states = len(steps.values), len(core.chain.start)
    shapes = [count, count, *[(count, steps.predicted)] * 2, count, (count, states)]
    out = Trace(np.empty(count, dtype=np.int64), *map(np.empty, shapes))  # type: ignore[arg-type]
    trace_into(pack(core), pack(blank_memory(core)), steps.values, steps.first, out)
    return out


def decode(labelling: Labelling, scores: Floats, steps: Steps) -> Ints:
    """The state of each step, or NOTHING_SEEN."""
    states = scores.shape[1]
    gone, first = _absences(labelling, steps)
    switches = (np.eye(states) - 1) * labelling.switch_cost
    # Where switches are cheap, one odd step at a switch must still not pass for new behaviour.
    switches[1:, 0] = switches[0, 1:] = -max(labelling.switch_cost, 2 * ALARM)
    start = np.zeros(states)
    start[0] = switches[1, 0]
    path = best_path(start, switches, _tempered(labelling, scores), first).path
    path[gone] = NOTHING_SEEN
    return path


def confidence(labelling: Labelling, scores: Floats, steps: Steps, path: Ints) -> Floats:
    """The probability of each step's state on `path`, given its whole experience."""
    states = scores.shape[1]
    gone, first = _absences(labelling, steps)
    leave = (states - 1) * math.exp(-labelling.switch_cost) / labelling.stride
    smoothed = smooth(sticky_chain(states, 1 / (1 + leave)), _tempered(labelling, scores), first)
    return np.where(gone, 1.0, smoothed.probabilities[np.arange(len(path)), path].clip(0, 1))


def _tempered(labelling: Labelling, scores: Floats) -> Floats:
    return np.maximum(scores, -labelling.sway) / labelling.stride


def _absences(labelling: Labelling, steps: Steps) -> tuple[Bools, Bools]:
    """Where nothing is seen for too long to bridge, and where labels start afresh."""
    seen = steps.seen
    starts, ends = runs(seen.astype(np.int64), steps.first)
    whole = steps.first[starts] & np.append(steps.first, True)[ends]
    gone = np.repeat(whole | (ends - starts > labelling.patience), ends - starts) & ~seen
    return gone, steps.first | np.roll(gone, 1)
