"""`hmmann demo`: the main job, on a simulated robot."""

import os
import signal
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from hmmann_ros.cli.options import Force
from hmmann_ros.nodes.extras import needing_extras
from hmmann_ros.nodes.isolation import private_graph

if TYPE_CHECKING:
    from hmmann_ros.nodes.rehearsal import Rehearsal


def demo(
    minutes: Annotated[float, typer.Option(min=2, max=600, help="Simulated minutes.")] = 15,
    seed: Annotated[int, typer.Option(min=0, help="The simulator's seed.")] = 0,
    output: Annotated[Path, typer.Option("-o", "--output", help="The HTML report.")] = Path(
        "hmmann-demo.html"
    ),
    force: Force = False,
) -> None:
    """Watch the segmenter learn a simulated robot's behaviours, starting with no model."""
    from rich.console import Console

    from hmmann_ros.recordings.destination import Destination

    target = Destination(output, force)
    target.check([], ".html")
    os.environ.update(private_graph())
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So the segmenter is stopped too.
    console = Console()
    with TemporaryDirectory(prefix="hmmann-") as scratch, needing_extras():
        from hmmann_ros.cli.demo_view import scorecard

        model = Path(scratch, "model.npz")
        rehearsal = _rehearse(model, seed, 60 * minutes)
        console.print(scorecard(rehearsal.score()))
        with target.writing() as draft:
            _write_report(rehearsal, model, draft)
    console.print(f"The report is in {output}.", markup=False)


def _rehearse(model: Path, seed: int, seconds: float) -> "Rehearsal":
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    from hmmann_ros.cli.demo_view import LiveView
    from hmmann_ros.nodes.follower import Follower, Process
    from hmmann_ros.nodes.rehearsal import Rehearsal
    from hmmann_ros.sim import Simulator

    parameters = ["--ros-args", "-p", "use_sim_time:=true", "-p", f"model:='{model}'"]
    with ExitStack() as stack:
        segmenter = Process(["segmenter", *parameters], model.with_name("segmenter.log"))
        stack.callback(segmenter.stop)
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        stack.callback(rclpy.shutdown)
        rehearsal = Rehearsal(Follower("simulator", segmenter), Simulator(seed))
        stack.callback(rehearsal.follower.destroy_node)
        with LiveView(rehearsal, seconds):
            rehearsal.play(seconds)
    return rehearsal


def _write_report(rehearsal: "Rehearsal", model_file: Path, output: Path) -> None:
    import numpy as np

    from hmmann_ros import load
    from hmmann_ros.recordings.labelled import label
    from hmmann_ros.recordings.recording import Recording
    from hmmann_ros.report import write_report
    from hmmann_ros.sim import Run

    model, run = load(model_file), Run.of(rehearsal.samples)
    recording = Recording(Path("demo"), model.schema, run.t, run.y, run.u, starts=np.array([0]))
    write_report(output, model, label(model, recording))
