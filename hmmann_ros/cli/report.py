"""`hmmann report`"""

from pathlib import Path
from typing import Annotated

import typer

from hmmann_ros.cli.options import Force, ModelFile, Options, with_options
from hmmann_ros.errors import HmmannError


@with_options
def report(
    recording: Annotated[Path, typer.Argument(help="A bag or a table.", metavar="RECORDING")],
    options: Options,
    output: Annotated[Path, typer.Option("-o", "--output", help="The page to write.")] = Path(
        "report.html"
    ),
    model: ModelFile = None,
    force: Force = False,
) -> None:
    """Show what the robot did, in one HTML file. Without -m, fit a model first."""
    from hmmann_ros.cli.learning import prepare
    from hmmann_ros.cli.summaries import say_written
    from hmmann_ros.recordings.destination import Destination
    from hmmann_ros.recordings.labelled import label
    from hmmann_ros.replacing import is_stream
    from hmmann_ros.report import write_report

    target = Destination(output, force)
    target.check([recording, model, options.config], ".html")
    if output.suffix.lower() not in (".html", ".htm") and not is_stream(output):
        raise HmmannError(f"A report is a web page, but -o is {output}. End its name in .html.")
    fitted, (read,) = prepare([recording], model, options)
    labelled = label(fitted, read)
    with target.writing() as draft:
        write_report(draft, fitted, labelled, model, options.words)
    say_written(output, [labelled])
