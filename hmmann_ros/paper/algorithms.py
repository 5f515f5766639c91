"""Algorithms 1 to 4 of Firoiu and Cohen (2002), as published."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Ints
from hmmann_ros.hmm.baum_welch import DiscreteHmm, baum_welch
from hmmann_ros.hmm.chain import Chain, count_transitions, normalised, sticky_chain
from hmmann_ros.hmm.viterbi import Decoded, viterbi
from hmmann_ros.induction.induce import Induced, check_size
from hmmann_ros.induction.standardise import measure_scaling
from hmmann_ros.model.schema import Schema
from hmmann_ros.model.steps import Steps
from hmmann_ros.paper.assembly import assemble
from hmmann_ros.paper.points import DEPTH, Points
from hmmann_ros.paper.states import Architecture, State

INITIAL = Architecture(hidden=2, state=1, frequency=0.5)
"""A network that starts smooth is less apt to serve two functions in different places."""
FINAL = Architecture(hidden=6, state=2, frequency=2.0)
_MOST_NETWORKS = 12
_MOST_ROUNDS = 10
_RESTARTS = 3
_PSEUDOCOUNT = 0.1


class Hybrid(NamedTuple):
    """A model and its Viterbi path. State 0 is the non-content state."""

    states: list[State]
    path: Ints
    log_likelihood: float


def induce_as_published(
    steps: Steps, schema: Schema, *, seed: int = 0, progress: Callable[[str], None] = lambda _: None
) -> Induced:
    check_size(steps)
    scaling = measure_scaling(steps)
    points = Points.of(steps, scaling, schema.patience)
    _, final = Induction(points, np.random.default_rng(seed), progress).induce()
    return assemble(final.states, final.path, points, scaling, steps, schema)


@dataclass(frozen=True)
class Induction:
    points: Points
    random: np.random.Generator
    progress: Callable[[str], None] = lambda _: None

    def induce(self) -> tuple[Hybrid, Hybrid]:
        """Algorithm 1. Returns the initial model and the final one."""
        available = np.arange(len(self.points.rows))
        path = np.zeros_like(available)
        model = Hybrid([State.non_content(self.points)], path, -math.inf)
        for network in range(1, _MOST_NETWORKS + 1):
            self.progress(f"adding network {network}")
            state, support = self.reduced_support(available, model.path)
            path = model.path.copy()
            path[support] = len(model.states)
            grown = self.best_model([*model.states, state], path)
            if grown.log_likelihood <= model.log_likelihood:
                break
            model = grown
            available = np.flatnonzero((model.path == 0) | self._poorly_predicted(model))
            if not len(available):
                break
        self.progress("reducing the model")
        return model, self.reduce(model)

    def best_model(self, states: list[State], path: Ints) -> Hybrid:
        """Algorithm 2: the best model with a fixed number of states."""
        for _ in range(_MOST_ROUNDS):
            ages = self.points.ages(path)
            states = [
                state.trained(self.points, np.flatnonzero(path == k), ages)
                for k, state in enumerate(states)
            ]
            counts = count_transitions(path, self.points.first, len(states))
            starts = np.bincount(path[self.points.first], minlength=len(states)).astype(float)
            chain = Chain(normalised(starts + _PSEUDOCOUNT), normalised(counts + _PSEUDOCOUNT))
            before, (path, log_likelihood) = path, self.best_runs(states, chain)
            if np.array_equal(path, before):
                break
        used = np.union1d(0, path)
        return Hybrid([states[k] for k in used], np.searchsorted(used, path), log_likelihood)

    def best_runs(self, states: list[State], chain: Chain) -> Decoded:
        """The likeliest sequence of state runs, each of which starts its network from rest.

        A network forgets its start within DEPTH steps, so this is Viterbi over (state, age).
        """
        stay = np.diag(np.diag(chain.transitions))
        newborn, older = np.eye(DEPTH)[0], np.eye(DEPTH, k=1)
        older[-1, -1] = 1
        transitions = np.kron(stay, older)
        transitions += np.kron(chain.transitions - stay, np.tile(newborn, (DEPTH, 1)))
        aged = Chain(np.outer(chain.start, newborn).ravel(), transitions.astype(float))
        table = np.hstack([state.log_densities(self.points) for state in states])
        path, log_likelihood = viterbi(aged, table, self.points.first)
        return Decoded(path // DEPTH, log_likelihood)

    def reduced_support(self, available: Ints, path: Ints) -> tuple[State, Ints]:
        """Algorithm 3: a new network, and the points that it chooses."""
        state, support = State.untrained(INITIAL, self.points, self.random), available
        while True:
            ages = self.points.ages(np.isin(np.arange(len(path)), support).astype(np.int64))
            state = state.trained(self.points, support, ages)
            errors = state.errors(self.points, support, ages)
            kept = (errors <= errors.mean()) | (errors <= self.points.acceptable_error)
            if kept.all() or kept.sum() < state.least_support:
                return state, support
            support = support[kept]

    def reduce(self, model: Hybrid) -> Hybrid:
        """Algorithm 4: a larger network for each state of a discrete HMM over the path."""
        path = self.patterns(model.path, len(model.states))
        networks = [State.untrained(FINAL, self.points, self.random) for _ in range(path.max() + 1)]
        return self.best_model([model.states[0], *networks], path + 1)

    def patterns(self, path: Ints, symbols: int) -> Ints:
        """Equation 5: the Viterbi path of the discrete HMM that describes `path` most briefly."""
        first = self.points.first

        def description(k: int) -> tuple[float, DiscreteHmm]:
            start = DiscreteHmm(sticky_chain(k, 0.9), self.random.dirichlet(np.ones(symbols), k))
            hmm, log_probability = baum_welch(start, path, first)
            return k * (1 + k + symbols) * math.log(len(path)) / 2 - log_probability, hmm

        candidates = (description(k) for k in range(1, symbols + 1) for _ in range(_RESTARTS))
        _, hmm = min(candidates, key=lambda candidate: candidate[0])
        decoded = viterbi(hmm.chain, hmm.log_likelihoods(path), first).path
        return np.unique(decoded, return_inverse=True)[1]

    def _poorly_predicted(self, model: Hybrid) -> Bools:
        errors, ages = np.zeros(len(model.path)), self.points.ages(model.path)
        for k, state in enumerate(model.states):
            own = np.flatnonzero(model.path == k)
            errors[own] = state.errors(self.points, own, ages)
        return errors > self.points.acceptable_error
