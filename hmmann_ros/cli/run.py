"""`hmmann run`: start a node."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from importlib import import_module
from typing import Annotated

import typer

from hmmann_ros.errors import HmmannError
from hmmann_ros.nodes.isolation import this_machine_only


class NodeName(str, Enum):
    segmenter = "segmenter"
    cascade = "cascade"
    simulator = "simulator"


def run(
    context: typer.Context, node: Annotated[NodeName, typer.Argument(help="The node to start.")]
) -> None:
    """Start a node. Everything from --ros-args on goes to ROS."""
    if set(context.args) & set(context.help_option_names):
        typer.echo(context.get_help())
        return
    if node is NodeName.simulator:
        os.environ.update(this_machine_only())
    with needing_extras():
        from hmmann_ros.nodes import base

        module = import_module(f"hmmann_ros.nodes.{node.value}")
    base.run(getattr(module, f"{node.value.title()}Node"), context.args)


@contextmanager
def needing_extras() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        fix = (
            "Install it with: pip install mujoco"
            if error.name == "mujoco"
            else "Source ROS 2, or install this package with its [ros] extra."
        )
        raise HmmannError(f"This needs '{error.name}', which is not installed. {fix}") from None
