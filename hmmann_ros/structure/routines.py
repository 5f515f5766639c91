"""Routines: the recurring patterns of concepts, and the levels above them."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.errors import HmmannError
from hmmann_ros.hmm.chain import first_steps, runs
from hmmann_ros.hmm.hierarchy import Hierarchy, Level
from hmmann_ros.structure.patterns.lineage import identify
from hmmann_ros.structure.patterns.machine import Machine

if TYPE_CHECKING:
    from hmmann_ros.model.model import Model

_SECTION = "routines"
_LEAST_RUNS = 12
_STRETCHES, _STRETCH = 12, 250  # Of a long record, this many stretches of runs are searched.
_MOST_PATTERNS = 32
_RECALLED_RUNS = 48  # Twice the longest pattern.


@dataclass(frozen=True, eq=False)
class Routines:
    """One level. What is in no pattern is a routine too, and without patterns the only one."""

    patterns: tuple[tuple[int, ...], ...] = ()
    """The concepts of each, in order. On higher levels, the routines of the level below."""
    ids: tuple[int, ...] = (1,)
    """Of each pattern, then of the rest."""
    names: Mapping[int, str] = field(default_factory=dict)
    next_id: int = 2
    hierarchy: Hierarchy | None = None
    """Over runs of concepts. Its top level's states are `ids`."""
    above: Routines | None = None
    """The patterns of these routines, if they have any."""

    @classmethod
    def fit(
        cls, concept_sequences: Sequence[Ints], *, seed: int = 0, previous: Routines | None = None
    ) -> Routines:
        """From each experience's concept at each step. The search draws no random numbers."""
        return _fitted(concept_sequences, previous, pause=0)

    def segment(self, concept: ArrayLike) -> Ints:
        """The routine at each step of one experience, in hindsight."""
        concept = np.asarray(concept, dtype=np.int64)
        routine = np.where(concept > 0, self.ids[-1], 0)
        content = concept[concept > 0]
        if not self._machine or not len(content):
            return routine
        starts, ends = runs(content, first_steps([len(content)]))
        edges = np.column_stack([(starts + ends + 1) // 2, ends]).ravel()
        routine[concept > 0] = np.repeat(
            self._machine.segment(content[starts]), np.diff(edges, prepend=0)
        )
        return routine

    def levels(self, concept: ArrayLike) -> list[Ints]:
        """`segment` on this level, then on each above it."""
        routine = self.segment(concept)
        return [routine, *(self.above.levels(routine) if self.above else [])]

    def tracker(self) -> RoutineTracker:
        return RoutineTracker(self)

    def pattern(self, routine: int) -> tuple[int, ...]:
        """Empty for the routine of all that is in no pattern."""
        return (*self.patterns, ())[self.ids.index(routine)]

    def label(self, routine: int) -> str:
        """The user's name for it, or else its pattern."""
        if routine not in self.ids:
            return "none"
        return self.names.get(routine) or "-".join(map(str, self.pattern(routine))) or "no pattern"

    def renamed(self, names: Mapping[int, str]) -> Routines:
        for routine in names:
            if routine not in self.ids:
                known = ", ".join(map(str, sorted(self.ids)))
                raise HmmannError(f"There is no routine {routine} to name. Choose from {known}.")
        return replace(self, names={**self.names, **names})

    @classmethod
    def of(cls, model: Model) -> Routines:
        return cls._from_arrays(model.section(_SECTION), 1) or cls()

    def attach(self, model: Model) -> Model:
        return model.with_section(_SECTION, self._arrays(1))

    def _arrays(self, depth: int) -> dict[str, NDArray[Any]]:
        arrays = {
            "letters": np.array([*itertools.chain(*self.patterns)], dtype=np.int64),
            "ends": np.cumsum([0, *map(len, self.patterns)]),
            "ids": np.array([*self.ids, self.next_id]),
            "names": np.array([self.names.get(routine, "") for routine in self.ids]),
        }
        if self.hierarchy:
            arrays["emissions"] = self.hierarchy.emissions
            for n, level in enumerate(self.hierarchy.levels):
                arrays |= {f"{name}{n}": array for name, array in level._asdict().items()}
        own = {f"{depth}_{name}": array for name, array in arrays.items()}
        return own | (self.above._arrays(depth + 1) if self.above else {})

    @classmethod
    def _from_arrays(cls, arrays: Mapping[str, NDArray[Any]], depth: int) -> Routines | None:
        if f"{depth}_ids" not in arrays:
            return None
        letters, ends, (*ids, next_id), names = (
            arrays[f"{depth}_{name}"].tolist() for name in ("letters", "ends", "ids", "names")
        )
        hierarchy = None
        if letters:
            levels = (Level(*(arrays[f"{depth}_{f}{n}"] for f in Level._fields)) for n in (0, 1))
            hierarchy = Hierarchy(tuple(levels), arrays[f"{depth}_emissions"])
        patterns = tuple(tuple(letters[a:b]) for a, b in itertools.pairwise(ends))
        named = {routine: name for routine, name in zip(ids, names, strict=True) if name}
        above = cls._from_arrays(arrays, depth + 1)
        return cls(patterns, tuple(ids), named, next_id, hierarchy, above)

    @cached_property
    def _machine(self) -> Machine | None:
        return Machine(self.patterns, self.ids, self.hierarchy) if self.patterns else None


class RoutineTracker:
    """The routine now, from the concepts so far. It works only when the concept changes."""

    def __init__(self, routines: Routines) -> None:
        self._runs: deque[int] = deque(maxlen=_RECALLED_RUNS)
        self.follow(routines)

    def follow(self, routines: Routines) -> None:
        """Go on with other routines, as if they had seen the latest runs."""
        self._machine, self._routine = routines._machine, routines.ids[-1]
        recalled = list(self._runs)
        self.reset()
        for concept in recalled:
            self.step(concept)

    def reset(self) -> None:
        """Start a new experience."""
        self._runs.clear()
        self._predicted: Floats | None = None

    def step(self, concept: int) -> int:
        if concept <= 0:
            return 0
        if not self._runs or concept != self._runs[-1]:
            self._runs.append(concept)
            if self._machine:
                self._predicted, self._routine = self._machine.step(self._predicted, concept)
        return self._routine


def _runs_of(sequences: Sequence[Ints]) -> tuple[Ints, Bools]:
    """One concept for each run, and where experiences begin. A gap does not end a run."""
    content = [np.asarray(concept)[np.asarray(concept) > 0] for concept in sequences]
    concepts = np.concatenate([[], *content]).astype(np.int64)
    first = first_steps([len(concept) for concept in content])
    starts, _ = runs(concepts, first)
    return concepts[starts], first[starts]


def _sample(concepts: Ints, first: Bools) -> tuple[Ints, Bools]:
    if len(concepts) <= _STRETCHES * _STRETCH:
        return concepts, first
    starts = np.linspace(0, len(concepts) - _STRETCH, _STRETCHES).astype(int)
    taken = np.add.outer(starts, np.arange(_STRETCH)).ravel()
    return concepts[taken], first[taken] | np.isin(taken, starts)


def _fitted(sequences: Sequence[Ints], previous: Routines | None, pause: int) -> Routines:
    """`pause` is the routine without a pattern on the level below, or 0 above concepts."""
    concepts, first = _sample(*_runs_of(sequences))
    if len(concepts) < _LEAST_RUNS:
        return previous or Routines()
    level = _level(concepts, first, previous, pause)
    if not level.patterns:
        return level
    experiences = np.split(concepts, np.flatnonzero(first)[1:])
    below = [level.segment(experience) for experience in experiences]
    earlier = previous.above if previous else None
    above = _fitted(below, earlier, pause=level.ids[-1])
    return replace(level, above=above if above.patterns or earlier else None)


def _level(concepts: Ints, first: Bools, previous: Routines | None, pause: int) -> Routines:
    # Running routines needs neither the search nor scipy.
    from hmmann_ros.structure.patterns.verdict import find_pairs, find_patterns

    old = previous or Routines(next_id=1)
    known = {"".join(map(chr, p)): id_ for p, id_ in zip(old.patterns, old.ids, strict=False)}
    text = "".join(map(chr, concepts))
    fresh_ids = itertools.count(old.next_id)
    patterns = find_patterns(text, first, tuple(known))
    # That one concept tends to follow another is only the model's chain. Of routines, it is news.
    if pause and not patterns:
        patterns = find_pairs(text, first, chr(pause))
    found = identify(patterns, known, text, fresh_ids)
    kept = list(found)[:_MOST_PATTERNS]
    ids = (*(found[pattern] for pattern in kept), old.ids[-1] if previous else next(fresh_ids))
    names = {routine: name for routine, name in old.names.items() if routine in ids}
    level = Routines(tuple(tuple(map(ord, p)) for p in kept), ids, names, next(fresh_ids))
    return (
        replace(level, hierarchy=level._machine.fit(concepts, first)) if level._machine else level
    )
