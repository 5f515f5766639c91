"""`hmmann fit`"""

from pathlib import Path
from typing import Annotated

import typer

from hmmann_ros.cli.console import counted, say
from hmmann_ros.cli.options import Force, Options, Recordings, with_options
from hmmann_ros.recordings.destination import Destination


@with_options
def fit(
    recordings: Recordings,
    output: Annotated[Path, typer.Option("-o", "--output", help="The model file to write.")],
    options: Options,
    force: Force = False,
) -> None:
    """Learn one set of concepts from recordings."""
    from hmmann_ros.cli.learning import prepare
    from hmmann_ros.cli.summaries import show_concepts

    target = Destination(output, force)
    target.check([*recordings, options.config], ".npz")
    model, _ = prepare(recordings, None, options)
    with target.writing() as draft:
        model.save(draft)
    show_concepts(model)
    say(f"Wrote {output}: {counted(len(model.concepts), 'concept')}.")
