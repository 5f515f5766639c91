"""What the learner hands to the thread that labels."""

from collections.abc import Mapping
from typing import NamedTuple

from hmmann_ros.model.model import Model
from hmmann_ros.structure.routines import Routines


class Snapshot(NamedTuple):
    """A model to label with. One with the same `generation` differs only in numbers and names."""

    model: Model
    routines: Routines
    generation: int

    def renamed(self, concepts: Mapping[int, str], routines: Mapping[int, str]) -> "Snapshot":
        """With the names whose ids exist."""
        model, level, generation = self
        model = model.renamed({c.id: concepts[c.id] for c in model.concepts if c.id in concepts})
        named = {id_: routines[id_] for id_ in level.ids if id_ in routines}
        if not named.items() <= level.names.items():
            level = level.renamed(named)
        return Snapshot(model, level, generation)
