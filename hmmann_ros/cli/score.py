"""`hmmann score`"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hmmann_ros.cli.console import counted, show_table
from hmmann_ros.cli.options import MarksFile, MarksFrom, Options, Recordings, with_options
from hmmann_ros.errors import HmmannError

if TYPE_CHECKING:
    from hmmann_ros.arrays import Ints


@with_options
def score(
    recordings: Recordings,
    model: Annotated[Path, typer.Option("-m", "--model", help="The model to score.")],
    options: Options,
    marks: MarksFile = None,
    marks_from: MarksFrom = None,
) -> None:
    """Check a model's labels against your own."""
    import numpy as np

    from hmmann_ros.cli.learning import prepare
    from hmmann_ros.recordings.labelled import label
    from hmmann_ros.structure.agreement import confusion

    if not (marks or marks_from):
        raise HmmannError("There is nothing to score against. Give --marks or --marks-from.")
    fitted, read = prepare(recordings, model, options.with_marks(marks, marks_from))
    truth = np.concatenate([r.marks for r in read if r.marks is not None])
    concept = np.concatenate([label(fitted, recording).labels.concept for recording in read])
    titles = {c.id: c.name or f"({c.id}) {c.description}" for c in fitted.concepts}
    said = np.array([titles.get(id_, "(0) no concept") for id_ in concept.tolist()], object)
    rows, labels, counts = confusion(said[truth != ""], truth[truth != ""])
    _show(rows, labels, counts, [titles[c.id] for c in fitted.concepts if not c.name])


def _show(rows: list[str], labels: list[str], counts: "Ints", unnamed: Sequence[str]) -> None:
    import numpy as np

    from hmmann_ros.structure.agreement import adjusted_rand_index

    steps = int(counts.sum())
    right = (counts * np.equal.outer(np.array(rows, object), np.array(labels, object))).sum(axis=0)
    print(f"Accuracy by name: {right.sum() / steps:.1%} of {counted(steps, 'marked step')}")
    print(f"ARI: {adjusted_rand_index(counts):.3f}")
    if len(nameless := counts[np.isin(rows, unnamed)]):
        print(
            f"Concepts with no name count as wrong, and have {nameless.sum() / steps:.1%} of the "
            "marked steps. Named after the label that each meets most, they would bring the "
            f"accuracy to {(right.sum() + nameless.max(axis=1).sum()) / steps:.1%}."
        )
    print("\nSteps, with a row for what the model says and a column for each of your labels:")
    table = [(row, *map(str, cells)) for row, cells in zip(rows, counts, strict=True)]
    shares = (f"{share:.1%}" for share in right / counts.sum(axis=0))
    show_table(("", *labels), [*table, ("named right", *shares)])
