"""Each concept's states: the phases that its signals pass through, and the chain over them."""

import numpy as np

from hmmann_ros import constants
from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.hmm.chain import Chain, count_transitions, normalised, runs
from hmmann_ros.induction.examples import Examples
from hmmann_ros.induction.kmeans import bisect, refine, renumbered
from hmmann_ros.induction.train import student_variance
from hmmann_ros.model.regions import Regions
from hmmann_ros.model.steps import ABSURD


def find_states(
    examples: Examples, labels: Ints, concepts: int, wandering: Floats
) -> tuple[Ints, Ints]:
    """Each example's state, from 1 up, and where each concept's states begin.

    `labels` has each example's concept, from 1 up to `concepts`.
    """
    path, groups = np.zeros(len(labels), dtype=np.int64), [0, 1]
    least = max(constants.STATE_STEPS, 3 * examples.inputs.shape[1])
    for concept in range(1, concepts + 1):
        own = examples.where(labels == concept)
        points = _places(own, len(wandering)) / np.sqrt(1 + np.pad(wandering, (0, len(wandering))))
        phases = _phases(points, np.diff(own.rows, prepend=-2) > 1, least)
        path[labels == concept] = groups[-1] + phases
        groups.append(groups[-1] + phases.max(initial=0) + 1)
    return path, np.array(groups, dtype=np.int64)


def _places(examples: Examples, signals: int) -> Floats:
    """The values and changes from which each step was predicted."""
    return examples.inputs[:, 1 : 1 + 2 * signals]


def _phases(points: Floats, first: Bools, least: int) -> Ints:
    phases = np.zeros(len(points), dtype=np.int64)
    if len(points) < 2 * least:
        return phases
    # Noise has no phases, so a coordinate counts as far as it carries over to the next step.
    points = points - points.mean(axis=0)
    persistence = np.sum(points[1:] * points[:-1], axis=0) / (np.sum(points**2, axis=0) + 1e-9)
    points = np.ascontiguousarray(points * persistence.clip(0))
    while phases.max() + 1 < constants.MOST_STATES:
        rows = np.flatnonzero(phases == np.bincount(phases).argmax())
        gain, side = bisect(points[rows], first[rows], 0.0)
        finer = phases.copy()
        finer[rows[side]] = phases.max() + 1
        finer = renumbered(refine(points, finer, first, 0.0)[0])
        if (
            gain <= constants.STATE_SPREAD * len(rows)
            or np.bincount(finer).min() < least
            or finer.max() <= phases.max()
        ):
            break
        phases = finer
    return phases


def fit_regions(examples: Examples, path: Ints, states: int, wandering: Floats) -> Regions:
    """With no limit yet. State 0, like any that has no example, takes all of them."""
    places = _places(examples, len(wandering))
    centres, variances = np.empty((2, states, places.shape[1]))
    for k in range(states):
        own = places[path == k] if k and (path == k).any() else places
        own = own if len(own) else np.zeros((1, places.shape[1]))
        centres[k] = np.median(own, axis=0)
        variances[k] = student_variance(own - centres[k]) + constants.REGION_BLUR
    variances[:, : len(wandering)] += wandering
    return Regions(centres, variances, -np.log(variances).sum(axis=1) / 2, ABSURD)


def concept_chain(labels: Ints, first: Bools, concepts: int) -> Chain:
    """Over the background and the concepts, with room for switches that `labels` lack."""
    starts, ends = runs(labels, first)
    known = labels[starts] > 0
    order, steps = labels[starts][known], (ends - starts)[known]
    begins = np.diff(np.cumsum(first)[starts][known], prepend=0) > 0
    follows = count_transitions(order, begins, concepts + 1)[1:, 1:] * (1 - np.eye(concepts))
    others = normalised(1 - np.eye(concepts))
    onward = (normalised(follows + others) + others) / 2
    leave = np.bincount(order, minlength=concepts + 1) + 0.1
    leave = (leave / (np.bincount(order, steps, concepts + 1) + 1 + leave))[1:, None]
    transitions = np.full((concepts + 1, concepts + 1), constants.RECOVERY / concepts)
    transitions[1:, 1:] = ((1 - leave) * np.eye(concepts) + leave * onward) * (
        1 - constants.NOVELTY
    )
    transitions[:, 0] = [1 - constants.RECOVERY, *[constants.NOVELTY] * concepts]
    start = np.array([constants.NOVELTY / constants.RECOVERY, *[1 / concepts] * concepts])
    return Chain(normalised(start), transitions)


def state_chain(chain: Chain, groups: Ints, path: Ints, first: Bools) -> Chain:
    """A `chain` over concepts, in which each concept moves among its states as `path` does."""
    concept = np.repeat(np.arange(len(groups) - 1), np.diff(groups))
    together = concept[:, None] == concept
    sizes = np.bincount(path, minlength=groups[-1]) + 1.0
    entry = sizes / (together @ sizes)
    within = normalised((count_transitions(path, first, groups[-1]) + entry) * together)
    transitions = chain.transitions[concept][:, concept] * np.where(together, within, entry)
    return Chain(chain.start[concept] * entry, np.ascontiguousarray(transitions))
