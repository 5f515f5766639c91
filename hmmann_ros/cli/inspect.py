"""`hmmann inspect`"""

from pathlib import Path
from typing import Annotated

import typer

from hmmann_ros.cli.console import say
from hmmann_ros.cli.options import Force, Options, with_options
from hmmann_ros.errors import HmmannError
from hmmann_ros.recordings.destination import Destination
from hmmann_ros.recordings.files import is_bag


@with_options
def inspect(
    file: Annotated[Path, typer.Argument(help="A recording or a model.", show_default=False)],
    options: Options,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", help="Write the signals as a parameter file for the node."),
    ] = None,
    force: Force = False,
) -> None:
    """List a bag's topics and fields, a table's columns, or a model's concepts."""
    from zipfile import is_zipfile

    from hmmann_ros.cli import contents
    from hmmann_ros.settings import parameter_file_text
    from hmmann_ros.signals.choice import settings_for

    if not file.exists():
        raise HmmannError(f"{file} does not exist. Give a bag, a CSV file or a model.")
    if output:
        Destination(output, force).check([file, options.config], ".yaml")
    if not is_bag(file) and (file.suffix == ".npz" or is_zipfile(file)):
        schema = contents.show_model(file)
    else:
        said = []
        if is_bag(file):
            said = contents.show_bag(file, options.request())
        else:
            contents.show_table_file(file, options.time)
        try:
            schema = contents.show_choice(file, options.request(), said)
        except HmmannError as error:
            if output or options.ignore or options.settings.predict or options.settings.given:
                raise
            print(f"\n{error}")
            return
    if output:
        if not schema.paths:
            raise HmmannError(f"{file} has columns, not topics. Make the node's file from a bag.")
        with Destination(output, force).writing() as draft:
            text = parameter_file_text(settings_for(schema, options.settings))
            draft.write_text(text, encoding="utf-8")
        say(f"Wrote {output}.")
