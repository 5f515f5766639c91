"""The `hmmann` command."""

import sys

import typer

from hmmann_ros.cli.compare import compare
from hmmann_ros.cli.console import say
from hmmann_ros.cli.demo import demo
from hmmann_ros.cli.find import find
from hmmann_ros.cli.fit import fit
from hmmann_ros.cli.generate import generate
from hmmann_ros.cli.inspect import inspect
from hmmann_ros.cli.replay import replay
from hmmann_ros.cli.report import report
from hmmann_ros.cli.run import run
from hmmann_ros.cli.score import score
from hmmann_ros.cli.segment import segment
from hmmann_ros.errors import HmmannError, one_line

app = typer.Typer(
    help="Tell what a robot is doing, without labelled data.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
_PASSING_ARGUMENTS_ON = {
    "allow_extra_args": True,
    "ignore_unknown_options": True,
    "allow_interspersed_args": False,
}

app.command()(demo)
app.command(context_settings=_PASSING_ARGUMENTS_ON)(run)
app.command()(inspect)
app.command()(fit)
app.command()(segment)
app.command()(replay)
app.command()(report)
app.command()(score)
app.command()(find)
app.command()(compare)
app.command()(generate)


def main() -> None:
    try:
        app(prog_name="hmmann")
    except (HmmannError, OSError) as error:
        say(f"Error: {one_line(error)}")
        sys.exit(1)
