"""`hmmann generate`"""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hmmann_ros.cli.console import counted, say
from hmmann_ros.cli.options import Force
from hmmann_ros.errors import HmmannError
from hmmann_ros.model.schema import Schema

if TYPE_CHECKING:
    from hmmann_ros.arrays import Floats

Given = Annotated[
    list[str] | None,
    typer.Option(
        help="A given signal to hold at a value, or a recording to take them all from.",
        metavar="NAME=VALUE|RECORDING",
    ),
]


def generate(
    model: Annotated[Path, typer.Argument(help="The model to sample from.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="A CSV file.")],
    concept: Annotated[str | None, typer.Option(help="Its id or name.", metavar="ID|NAME")] = None,
    routine: Annotated[str | None, typer.Option(help="Its id or name.", metavar="ID|NAME")] = None,
    given: Given = None,
    steps: Annotated[int | None, typer.Option(help="By default, as long as a real one.")] = None,
    count: Annotated[int, typer.Option(min=1, help="Samples, each an episode.")] = 1,
    seed: Annotated[int | None, typer.Option(min=0, help="Repeats an earlier sample.")] = None,
    force: Force = False,
) -> None:
    """Sample a new trajectory of a concept or a routine."""
    import numpy as np

    import hmmann_ros
    from hmmann_ros.recordings.csv_writer import write_csv
    from hmmann_ros.recordings.destination import Destination
    from hmmann_ros.structure import generation

    if (concept is None) == (routine is None):
        raise HmmannError("Say what to generate, with either --concept or --routine.")
    target = Destination(output, force)
    target.check([model, *map(Path, given or ())], ".csv")
    loaded, rng = hmmann_ros.load(model), np.random.default_rng(seed)
    supplied = _supplied(given, loaded.schema, model) if given else None
    samples = [
        generation.generate(loaded, concept, routine=routine, given=supplied, steps=steps, seed=rng)
        for _ in range(count)
    ]

    lengths = [len(sample.y) for sample in samples]
    table = {"t": np.arange(sum(lengths)) / (loaded.schema.rate or 1)}
    if count > 1:
        table["episode"] = np.repeat(np.arange(1, count + 1), lengths)
    values = np.vstack([np.hstack([sample.y, sample.given]) for sample in samples])
    table |= zip(loaded.schema.names, values.T, strict=True)
    with target.writing() as draft:
        write_csv(draft, table, table.values())
    agreement = np.average([sample.agreement for sample in samples], weights=lengths)
    say(f"Wrote {output}: {counted(sum(lengths), 'step')}, {agreement:.0%} labelled as asked.")


def _supplied(given: list[str], schema: Schema, model: Path) -> Floats:
    import numpy as np

    from hmmann_ros.recordings.reader import read_recording
    from hmmann_ros.recordings.request import Request

    if not schema.given:
        raise HmmannError(f"{model} has no given signals. Leave --given out.")
    values = np.full((1, len(schema.given)), np.nan)
    for text in sorted(given, key=lambda text: not Path(text).exists()):
        name, _, number = text.rpartition("=")
        if Path(text).exists():
            paths = schema.paths[len(schema.predict) :]
            only_given = replace(schema, predict=schema.given, given=(), paths=paths)
            values = read_recording(Path(text), Request(model=only_given, model_name=str(model))).y
            continue
        try:
            values[:, schema.given.index(name)] = float(number)
        except ValueError:
            raise HmmannError(
                f"--given {text} is neither a recording nor NAME=NUMBER. "
                f"The given signals are {', '.join(schema.given)}."
            ) from None
    return values
