"""The score of a way to divide steps among states: what the search climbs."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.compiled import lean_kernel
from hmmann_ros.hmm.viterbi import best_path
from hmmann_ros.induction.fitting import Prior, fit_signatures
from hmmann_ros.induction.lineage import count_wronged
from hmmann_ros.model.lens import Lens
from hmmann_ros.model.signatures import Signatures, measure, score

_RECENT_STATES = 128


class Temperament(NamedTuple):
    """How readily a lens's evidence is believed."""

    reluctance: float
    """What the cost of describing each switch is multiplied by."""
    least_run: float
    """A state whose runs are shorter on average only collects outliers."""
    sway: float
    """In switches: the most that one step counts, so that a spike is not a segment."""
    attempts: int
    """Random seeds for each split. Sharp laws are harder to hit upon than textures."""
    price: float
    """What a concept must gain; see `reduce`."""


@dataclass(frozen=True)
class Evidence:
    """A sample of steps seen through one lens. A path gives each a state, from 0 without gaps."""

    lens: Lens
    stride: int
    rows: Ints
    """N: the steps in the sample."""
    first: Bools
    """N: where the sample breaks."""
    known: Ints
    """N: each step's concept in the model that is being improved, or 0."""
    features: Floats
    """N x D, none missing."""
    prior: Prior
    temperament: Temperament

    def subset(self, chosen: Bools) -> "Evidence":
        pieces = np.cumsum(self.first)[chosen]
        first = np.diff(pieces, prepend=-1) != 0
        rows, known = self.rows[chosen], self.known[chosen]
        return replace(self, rows=rows, first=first, known=known, features=self.features[chosen])

    def allows(self, before: Ints, after: Ints) -> bool:
        """No move may merge known concepts, or turn one into something else."""
        if not self.known.any():
            return True
        return count_wronged(after, self.known) <= count_wronged(before, self.known)

    def moments(self, path: Ints) -> Floats:
        """K x D x D: all that a fit needs to know of each state's steps."""
        return np.array([self._state(path == k).moments for k in range(path.max() + 1)])

    def fit(self, moments: Floats) -> tuple[Signatures, Floats]:
        """The states' signatures, and the log evidence of each."""
        return fit_signatures(self.prior, moments)

    def worth(self, moments: Floats) -> float:
        return float(self.fit(moments)[1].sum())

    def score(self, path: Ints) -> float:
        return self.worth(self.moments(path)) - self.path_cost(path)

    def path_cost(self, path: Ints) -> float:
        """Nats to say where the switches are and what they lead to."""
        steps, switches = len(path), np.count_nonzero((path[1:] != path[:-1]) & ~self.first[1:])
        choices = max(int(np.count_nonzero(np.bincount(path))) - 1, 1)
        places = math.lgamma(steps) - math.lgamma(switches + 1) - math.lgamma(steps - switches)
        cost = places + math.log(switches + 1) + switches * math.log(choices)
        return self.temperament.reluctance * cost

    def switch_cost(self, path: Ints, states: int) -> float:
        """What one more switch would add to `path_cost`."""
        switches = int(np.count_nonzero(path[1:] != path[:-1]))
        odds = max(4, (len(path) - switches) / (switches + 1))
        return self.temperament.reluctance * math.log(max(states - 1, 1) * odds)

    def table(self, path: Ints) -> Floats:
        """N x K: each step's score in each state. Steps at -1 belong to none."""
        return np.column_stack([self._state(path == k).scores for k in range(path.max() + 1)])

    def errors(self, path: Ints) -> Floats:
        """N x D: each step's whitened errors in its own state."""
        errors = np.empty_like(self.features)
        for k, whitener in enumerate(self.fit(self.moments(path))[0].whiteners):
            errors[path == k] = self.features[path == k] @ whitener.T
        return errors

    def decode(self, table: Floats, switch_cost: float) -> Ints:
        states = table.shape[1]
        switches = (np.eye(states) - 1) * switch_cost
        return best_path(np.full(states, -switch_cost), switches, table, self.first).path

    def refine(self, path: Ints, rounds: int, states: int = 0) -> Ints:
        """Viterbi training. Switches cost what they would among `states`, if that is given."""
        path = compact(path)
        for _ in range(rounds):
            if not path.any():
                return path
            cost, table = self.switch_cost(path, states or path.max() + 1), self.table(path)
            decoded = self.decode(table, cost)
            if not self.allows(path, decoded):
                return path
            before, path = path, compact(decoded)
            if np.array_equal(before, path):
                break
        while (lengths := mean_runs(decoded)).min() < self.temperament.least_run:
            table[:, lengths.argmin()] = -1e9
            decoded = self.decode(table, cost)
        return compact(decoded) if self.allows(path, decoded) else path

    def _state(self, members: Bools) -> "_State":
        return self._recent_states(members.tobytes())

    @cached_property
    def _recent_states(self) -> Callable[[bytes], "_State"]:
        """Most moves leave most states as they were."""
        return lru_cache(_RECENT_STATES)(partial(_State, self.features, self.prior))


class _State:
    def __init__(self, features: Floats, prior: Prior, members: bytes) -> None:
        self._features, self._prior = features, prior
        self._members = np.frombuffer(members, dtype=bool)
        own = features.compress(self._members, axis=0)
        self.moments: Floats = own.T @ own

    @cached_property
    def scores(self) -> Floats:
        """N: of every step, whether it is a member or not."""
        signature, _ = fit_signatures(self._prior, self.moments[None])
        scores = np.empty(len(self._members))
        _score_errors(signature, self._features @ signature.whiteners[0].T, self._members, scores)
        return scores


def mean_runs(path: Ints) -> Floats:
    """Of each state. Infinite for one that is never left."""
    visits = np.bincount(path[:-1][path[1:] != path[:-1]], minlength=path.max() + 1)
    return np.where(visits > 0, np.bincount(path) / np.maximum(visits, 1), np.inf)


def compact(path: Ints) -> Ints:
    """Renumber the states so that none is empty."""
    numbers: Ints = np.cumsum(np.bincount(path) > 0) - 1
    return numbers[path]


@lean_kernel
def _score_errors(signature: Signatures, errors: Floats, members: Bools, out: Floats) -> None:
    for t in range(len(members)):
        peak, distance, weight, doubt = measure(signature, 0, errors[t], members[t])
        out[t] = score(peak - doubt, distance, weight, signature.tails)
