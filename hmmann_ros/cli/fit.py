"""`hmmann fit`"""

from pathlib import Path
from typing import Annotated

import typer

from hmmann_ros.cli.console import counted, say
from hmmann_ros.cli.options import Options, Recordings, with_options
from hmmann_ros.recordings.files import check_output


@with_options
def fit(
    recordings: Recordings,
    output: Annotated[Path, typer.Option("-o", "--output", help="The model file to write.")],
    options: Options,
) -> None:
    """Learn one set of concepts from recordings."""
    from hmmann_ros.cli.learning import prepare
    from hmmann_ros.cli.summaries import show_concepts

    check_output(output, [*recordings, options.config], ".npz")
    model, _ = prepare(recordings, None, options)
    output.parent.mkdir(parents=True, exist_ok=True)
    model.save(output)
    show_concepts(model)
    say(f"Wrote {output}: {counted(len(model.concepts), 'concept')}.")
