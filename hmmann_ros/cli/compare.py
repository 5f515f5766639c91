"""`hmmann compare`"""

from pathlib import Path
from typing import Annotated

import typer

from hmmann_ros.cli.console import progress, say, show_table
from hmmann_ros.cli.options import Force, Options, Recordings, with_options

DistancesFile = Annotated[
    Path | None, typer.Option("-o", "--output", help="A CSV file for all the distances.")
]


@with_options
def compare(
    recordings: Recordings, options: Options, output: DistancesFile = None, force: Force = False
) -> None:
    """Say how differently recordings move, and which differ from the rest."""
    import numpy as np

    from hmmann_ros.cli.learning import read
    from hmmann_ros.recordings.destination import Destination
    from hmmann_ros.recordings.table import write_csv
    from hmmann_ros.structure import distances

    if output:
        Destination(output, force).check([*recordings, options.config], ".csv")
    runs = read(recordings, options.request())
    names = [run.name for run in runs]
    if len(set(names)) < len(names):
        names = [str(run.path) for run in runs]

    with progress("Comparing"):
        signals = [run.split(np.hstack([run.y, run.u])) for run in runs]
        result = distances.compare(signals, seed=options.settings.seed)
    if output:
        rows = zip(names, result.distances.round(6).tolist(), strict=True)
        with Destination(output, force).writing() as draft:
            write_csv(draft, ["recording", *names], ([name, *row] for name, row in rows))
        say(f"Wrote {output}.")

    nearest, remoteness = result.nearest, result.remoteness
    show_table(
        ["recording", "nearest", "distance", "median distance"],
        (
            [names[i], names[j], f"{result.distances[i, j]:.3f}", f"{remoteness[i]:.3f}"]
            for i, j in enumerate(nearest)
        ),
    )
    print(f"Outliers: {', '.join(names[i] for i in result.outliers) or 'none'}")
