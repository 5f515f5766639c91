"""`hmmann run`: start a node."""

import os
import signal
from enum import Enum
from typing import Annotated

import typer

from hmmann_ros.nodes.isolation import this_machine_only
from hmmann_ros.online import interpreter


class NodeName(str, Enum):
    segmenter = "segmenter"
    cascade = "cascade"
    simulator = "simulator"
    player = "player"


def run(
    context: typer.Context, node: Annotated[NodeName, typer.Argument(help="The node to start.")]
) -> None:
    """Start a node. Everything from --ros-args on goes to ROS."""
    if set(context.args) & set(context.help_option_names):
        typer.echo(context.get_help())
        return
    if node in (NodeName.simulator, NodeName.player):
        os.environ.update(this_machine_only())
    # A fresh interpreter in this process spares the node the parser's 10 MB for as long as it runs.
    command = interpreter.command("hmmann_ros.nodes", node.value, *context.args)
    # These wait until the node has its handlers.
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
    os.execve(command[0], command, interpreter.environment())
