"""From the search's path over a sample to the part of a model that labels any step."""

from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.hmm.chain import Chain, count_transitions, normalised, sticky_chain
from hmmann_ros.hmm.filter import forward
from hmmann_ros.induction.division import Division
from hmmann_ros.induction.evidence import compact
from hmmann_ros.induction.pruning import idle_inputs, values_of, wandering_signals, without
from hmmann_ros.model.hindsight import decode, trace
from hmmann_ros.model.network import idle_networks
from hmmann_ros.model.scaling import Scaling
from hmmann_ros.model.signatures import Signatures
from hmmann_ros.model.stepping import Core, Labelling
from hmmann_ros.model.steps import Steps
from hmmann_ros.model.surprise import UNCALIBRATED

_LEAST_LIMIT, _LIMIT_MARGIN = 2.5, 2.0
_SAME = 0.95
"""The share of labels that must stay when a signature does without wandering signals..."""
_ROAMING = 1000
"""...and how much farther those may then go before they are strays."""
_HASTES = (0.5, 1, 2, 4, 8, 16)
_REHEARSAL = 30_000
_NOVELTY, _RECOVERY = 1e-4, 0.02
"""The chance, at each step, of entering the non-content state and of leaving it."""


class Labelled(NamedTuple):
    core: Core
    """Its networks are not trained yet."""
    path: Ints
    """T: each step's state in hindsight."""
    partial: bool
    """Whether whole stretches of the steps were left out of the search's sample."""


def label(division: Division, scaling: Scaling, steps: Steps, patience: int) -> Labelled:
    """Where a signal wanders, later steps will find it elsewhere. So do without it, if possible."""
    division = without(idle_inputs(division), division)
    labelled = _label(division, scaling, steps, patience)
    if not len(wandering := wandering_signals(division)):
        return labelled
    reach = scaling.reach.copy()
    reach[wandering] *= _ROAMING
    division = without(values_of(wandering, division), division)
    portable = _label(division, scaling._replace(reach=reach), steps, patience)
    return portable if np.mean(portable.path == labelled.path) > _SAME else labelled


def _label(division: Division, scaling: Scaling, steps: Steps, patience: int) -> Labelled:
    evidence, sampled, _ = division
    states = sampled.max() + 2
    chain = sticky_chain(states, 0.5)
    cost = evidence.switch_cost(sampled, states - 1)
    labelling = Labelling(
        chain, 1.0, evidence.stride, cost, evidence.temperament.sway * cost, patience
    )
    networks = idle_networks(states, steps.values.shape[1], steps.predicted)
    signatures = _signatures(division)
    core = Core(scaling, evidence.lens, signatures, labelling, networks, chain, UNCALIBRATED)

    scores = trace(core, steps).scores
    path = decode(labelling, scores, steps)
    used = np.isin(sampled + 1, path)
    if used.any() and not used.all():  # A state that wins no step would be a concept in name only.
        fewer = division._replace(evidence=evidence.subset(used), path=compact(sampled[used]))
        return _label(fewer, scaling, steps, patience)
    chain = chain_of(path, steps.first, states)
    haste = _best_haste(chain, scores / evidence.stride, path, steps.first) / evidence.stride
    labelling = labelling._replace(chain=chain, haste=haste)
    partial = len(sampled) * evidence.stride < 0.9 * int(steps.seen.sum())
    return Labelled(core._replace(labelling=labelling, chain=chain), path, partial)


def chain_of(path: Ints, first: Bools, states: int) -> Chain:
    """The chain that a path shows, with room for every switch that it does not show."""
    gap = path <= 0
    counts = count_transitions(np.maximum(path, 0), first | gap | np.roll(gap, 1), states)[1:, 1:]
    transitions = np.full((states, states), _RECOVERY / (states - 1))
    transitions[1:, 1:] = normalised(counts + 1 / states + np.eye(states - 1)) * (1 - _NOVELTY)
    transitions[:, 0] = [1 - _RECOVERY, *[_NOVELTY] * (states - 1)]
    return Chain(normalised(np.array([_NOVELTY, *[1.0] * (states - 1)])), transitions)


def _signatures(division: Division) -> Signatures:
    evidence, path, _ = division
    signatures, _ = evidence.fit(evidence.moments(path))
    distances = evidence.errors(path) ** 2 @ normalised(signatures.weights)
    # It takes several steps to be unfamiliar, so the spikes at switches do not set the limit.
    distances = np.median([np.roll(distances, shift) for shift in range(-2, 3)], axis=0)
    usual = np.array([np.quantile(distances[path == k], 0.98) for k in range(path.max() + 1)])
    # A signature fitted to few steps suits them better than it will suit others.
    optimism = 1 + len(signatures.weights) / signatures.support
    return signatures._replace(limits=np.maximum(_LIMIT_MARGIN * usual, _LEAST_LIMIT) * optimism)


def _best_haste(chain: Chain, scores: Floats, path: Ints, first: Bools) -> float:
    """The haste with which causal labels agree most with those in hindsight."""
    scores, path, first = scores[:_REHEARSAL], path[:_REHEARSAL], first[:_REHEARSAL]

    def agreement(haste: float) -> int:
        filtered = forward(chain, haste * np.minimum(scores, 0), first).probabilities
        return int(np.count_nonzero(filtered.argmax(axis=1) == path))

    return float(max(_HASTES, key=agreement))
