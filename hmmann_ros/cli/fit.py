"""`hmmann fit`"""

from pathlib import Path
from typing import Annotated

import typer

from hmmann_ros.cli.console import counted, say
from hmmann_ros.cli.options import (
    Force,
    MarksFile,
    MarksFrom,
    ModelFile,
    Options,
    Recordings,
    with_options,
)
from hmmann_ros.recordings.destination import Destination


@with_options
def fit(
    recordings: Recordings,
    output: Annotated[Path, typer.Option("-o", "--output", help="The model file to write.")],
    options: Options,
    model_file: ModelFile = None,
    marks: MarksFile = None,
    marks_from: MarksFrom = None,
    force: Force = False,
) -> None:
    """Learn one set of concepts from recordings and marks, or go on from a model."""
    from hmmann_ros.cli.learning import prepare, refit
    from hmmann_ros.cli.summaries import show_concepts

    target = Destination(output, force)
    target.check([*recordings, options.config, marks, model_file], ".npz")
    options = options.with_marks(marks, marks_from)
    model = (
        refit(recordings, model_file, options)
        if model_file
        else prepare(recordings, None, options)[0]
    )
    with target.writing() as draft:
        model.save(draft)
    show_concepts(model)
    say(f"Wrote {output}: {counted(len(model.concepts), 'concept')}.")
