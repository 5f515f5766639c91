"""A learned model. It never changes: learning makes new ones."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from hmmann_ros.compiled import pack
from hmmann_ros.errors import HmmannError
from hmmann_ros.model import hindsight
from hmmann_ros.model.archive import Arrays, write_archive
from hmmann_ros.model.parameters import Parameters, Plasticity
from hmmann_ros.model.results import NOTHING_SEEN_LABEL, UNFAMILIAR, Concept, Labels
from hmmann_ros.model.schema import Schema
from hmmann_ros.model.steps import Series, gather
from hmmann_ros.model.storage import Header, Numbers, from_arrays, to_arrays
from hmmann_ros.model.tracker import Compiled, Tracker

KIND, _SECTION = "segmenter model", "section."


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    schema: Schema
    parameters: Parameters
    plasticity: Plasticity
    concepts: tuple[Concept, ...]
    next_id: int
    """No concept has ever had this id, or a higher one."""
    timescale: float
    """About how long one behaviour lasts: in seconds, or in steps if there is no rate."""
    origin: str = "fit"
    """Who made it: "fit" or "node"."""
    provisional: bool = False
    """Whether a node has had so little experience that it may yet find other concepts."""
    sections: Arrays = field(default_factory=dict)
    """Arrays that higher layers keep in the model's file."""

    def segment(self, y: Series, given: Series | None = None) -> Labels:
        """The best labels in hindsight. Prediction and surprise stay causal.

        The steps of several experiences follow each other in the result.
        """
        steps = gather(y, given)
        self.schema.check_columns(steps.predicted, steps.values.shape[1] - steps.predicted)
        trace = hindsight.trace(self.parameters, steps)
        path, _, confidence = hindsight.look_back(self.parameters, trace.filtered, steps)
        states, ids, labels = zip(*self.meanings, strict=True)
        return Labels(
            np.array(states)[path],
            np.array(ids)[path],
            confidence,
            trace.surprise,
            trace.prediction,
            trace.spread,
            np.array(labels, dtype=object)[path],
        )

    def tracker(self) -> Tracker:
        return Tracker(self.schema, self.compiled)

    def label(self, concept: int) -> str:
        return next((known.label for known in self.concepts if known.id == concept), UNFAMILIAR)

    def renamed(self, names: Mapping[int, str]) -> Model:
        ids = [concept.id for concept in self.concepts]
        if unknown := sorted(set(names) - set(ids)):
            choices = ", ".join(map(str, ids))
            raise HmmannError(f"There is no concept {unknown[0]} to name. Choose from {choices}.")
        concepts = tuple(c._replace(name=names.get(c.id, c.name)) for c in self.concepts)
        return replace(self, concepts=concepts)

    def section(self, prefix: str) -> dict[str, Any]:
        head = f"{prefix}."
        return {n.removeprefix(head): a for n, a in self.sections.items() if n.startswith(head)}

    def with_section(self, prefix: str, arrays: Arrays) -> Model:
        kept = {n: a for n, a in self.sections.items() if not n.startswith(f"{prefix}.")}
        return replace(self, sections=kept | {f"{prefix}.{n}": a for n, a in arrays.items()})

    def save(self, path: str | Path) -> None:
        header = Header(
            self.schema, self.concepts, self.next_id, self.origin, self.timescale, self.provisional
        )
        arrays = to_arrays(Numbers(self.parameters, self.plasticity)) | {"header": header.written()}
        write_archive(path, KIND, arrays | {_SECTION + n: a for n, a in self.sections.items()})

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Model:
        schema, concepts, next_id, origin, timescale, provisional = Header.parse(arrays)
        numbers = from_arrays(arrays, len(schema.names), len(schema.predict), len(concepts))
        states = sorted(state for concept in concepts for state in concept.states)
        if states != list(range(1, numbers.parameters.groups[-1])):
            raise ValueError("the concepts do not share out the states")
        return cls(
            schema, *numbers, concepts, next_id, timescale, origin, provisional, sections_of(arrays)
        )

    @cached_property
    def meanings(self) -> tuple[tuple[int, int, str], ...]:
        """The public state, concept and label of each state. NOTHING_SEEN indexes the last."""
        content = sorted((state, c.id, c.label) for c in self.concepts for state in c.states)
        return (0, 0, UNFAMILIAR), *content, (0, 0, NOTHING_SEEN_LABEL)

    @cached_property
    def compiled(self) -> Compiled:
        return Compiled(self.parameters, pack(self.parameters), self.meanings)

    def __getstate__(self) -> dict[str, Any]:
        """A parcel cannot leave its process."""
        return {part.name: getattr(self, part.name) for part in fields(self)}

    def __repr__(self) -> str:
        return f"Model({', '.join(f'{c.id}: {c.label}' for c in self.concepts)})"


def sections_of(arrays: Arrays) -> dict[str, Any]:
    return {n.removeprefix(_SECTION): a for n, a in arrays.items() if n.startswith(_SECTION)}
