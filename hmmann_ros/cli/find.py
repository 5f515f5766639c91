"""`hmmann find`"""

from pathlib import Path
from typing import Annotated

import typer

from hmmann_ros.cli.console import counted, say
from hmmann_ros.cli.options import Force, Jobs, Options, Recordings, Scheduler, with_options
from hmmann_ros.errors import HmmannError
from hmmann_ros.recordings.destination import Destination
from hmmann_ros.recordings.files import recordings_in


@with_options
def find(
    recordings: Recordings,
    like: Annotated[
        Path, typer.Option(help="The recording that has the example.", metavar="RECORDING")
    ],
    start: Annotated[float, typer.Option(help="When the example starts, as in the outputs' t.")],
    end: Annotated[float, typer.Option(help="When it ends.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="The .csv file to write.")],
    options: Options,
    episode: Annotated[
        str, typer.Option(help="Its episode, if time starts over.", show_default=False)
    ] = "",
    top: Annotated[int, typer.Option(help="How many hits to write at most.", min=1)] = 100,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Search recordings for moments like a given one, be they faster or slower."""
    from hmmann_ros.cli.searching import Search, write_hits

    target = Destination(output, force)
    target.check([*recordings, like, options.config], ".csv")
    paths = recordings_in(recordings, but=output)
    hits, failures = Search.of(like, start, end, episode, top, options).run(paths, jobs, scheduler)
    if failures < len(paths):
        with target.writing() as draft:
            write_hits(draft, hits)
        searched = counted(len(paths) - failures, "recording")
        say(f"Wrote {output}: {counted(len(hits), 'hit')} in {searched}, the best first.")
    if failures:
        raise HmmannError(
            f"{failures} of {counted(len(paths), 'recording')} could not be searched."
        )
