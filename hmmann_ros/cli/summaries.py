"""Tables and closing lines for the terminal."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hmmann_ros.cli.console import counted, say, show_table
from hmmann_ros.model.model import Model
from hmmann_ros.recordings.labelled import Labelled


def show_concepts(model: Model) -> None:
    rows = [
        (
            str(concept.id),
            f"{concept.share:.0%}",
            _duration(concept.duration, model.schema.step_rate),
            concept.label,
            "" if concept.label == concept.description else concept.description,
        )
        for concept in model.concepts
    ]
    show_table(("concept", "share", "lasts", "label", ""), rows)


def _duration(steps: float, rate: float | None) -> str:
    if not rate:
        return counted(round(steps), "step")
    seconds = steps / rate
    return f"{seconds:,.0f} s" if seconds >= 10 else f"{seconds:.2g} s"


def say_written(output: Path, results: Sequence[Labelled]) -> None:
    concept = np.concatenate([result.labels.concept for result in results])
    concepts = len(np.unique(concept[concept > 0]))
    say(f"Wrote {output}: {counted(len(concept), 'step')}, {counted(concepts, 'concept')}.")
