"""`hmmann compare`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hmmann_ros.cli.console import progress, say, show_table
from hmmann_ros.cli.options import Force, Options, Recordings, with_options

if TYPE_CHECKING:
    from hmmann_ros.arrays import Floats
    from hmmann_ros.recordings.recording import Recording

DistancesFile = Annotated[
    Path | None, typer.Option("-o", "--output", help="A CSV file for all the distances.")
]


@with_options
def compare(
    recordings: Recordings, options: Options, output: DistancesFile = None, force: Force = False
) -> None:
    """Say how differently recordings move, or the episodes of one, and which are odd."""
    from hmmann_ros.cli.learning import read
    from hmmann_ros.recordings.csv_writer import write_csv
    from hmmann_ros.recordings.destination import Destination
    from hmmann_ros.structure import distances

    if output:
        Destination(output, force).check([*recordings, options.config], ".csv")
    runs = read(recordings, options.request())
    if len(runs) == 1 and runs[0].episodes:
        kind, (names, signals) = "episode", _episodes(runs[0], distances._LEAST_STEPS)
    else:
        kind, names, signals = "recording", [run.name for run in runs], list(map(_signals, runs))
        if len(set(names)) < len(names):
            names = [str(run.path) for run in runs]

    with progress("Comparing"):
        result = distances.compare(signals, seed=options.settings.seed)
    if output:
        with Destination(output, force).writing() as draft:
            write_csv(draft, [kind, *names], [names, *result.distances.round(6).T])
        say(f"Wrote {output}.")

    nearest, remoteness = result.nearest, result.remoteness
    show_table(
        [kind, "nearest", "distance", "median distance"],
        (
            [names[i], names[j], f"{result.distances[i, j]:.3f}", f"{remoteness[i]:.3f}"]
            for i, j in enumerate(nearest)
        ),
    )
    print(f"Outliers: {', '.join(names[i] for i in result.outliers) or 'none'}")


def _signals(run: "Recording") -> "list[Floats]":
    import numpy as np

    return run.split(np.hstack([run.y, run.u]))


def _episodes(run: "Recording", least_steps: int) -> "tuple[list[str], list[list[Floats]]]":
    """Their names, and the experiences of each."""
    episodes: dict[str, list[Floats]] = {}
    for name, experience in zip(run.episodes, _signals(run), strict=True):
        episodes.setdefault(name, []).append(experience)
    for name, experiences in list(episodes.items()):
        if sum(map(len, experiences)) < least_steps:
            say(f"Episode {name} has under {least_steps} steps, and is left out.")
            del episodes[name]
    return list(episodes), list(episodes.values())
