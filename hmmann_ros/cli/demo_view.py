"""What the demo shows in the terminal."""

import math
from collections.abc import Iterable

from rich.console import Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from hmmann_ros.nodes.rehearsal import Rehearsal
from hmmann_ros.sim import RATE, Sample
from hmmann_ros.sim.score import Scorecard

_COLOURS = (33, 208, 40, 196, 135, 226, 51, 205, 130, 148, 25, 217, 65, 93)  # of xterm's 256
_STRIP_WIDTH = 60
_STEPS_PER_CELL = 10


class LiveView(Live):
    def __init__(self, rehearsal: Rehearsal, seconds: float) -> None:
        self._rehearsal, self._seconds = rehearsal, seconds
        super().__init__(refresh_per_second=8)

    def get_renderable(self) -> RenderableType:
        follower = self._rehearsal.follower
        # Whole cells, so that the strips scroll without shimmering.
        end = len(follower.steps) // _STEPS_PER_CELL * _STEPS_PER_CELL
        steps = follower.steps[max(0, end - _STRIP_WIDTH * _STEPS_PER_CELL) : end : _STEPS_PER_CELL]
        if not steps:
            return Text("Starting the segmenter. The first run compiles its kernels.")
        step = follower.steps[-1]
        sample, learner = self._sample(step["t"]), follower.diagnostics["learner"]
        concept = int(step["concept"])

        view = Table.grid(padding=(0, 2))
        view.add_column(style="bold")
        view.add_row("Robot time", ProgressBar(self._seconds, step["t"], width=_STRIP_WIDTH))
        view.add_row("Learner", f"{learner['activity']}, {learner['concepts']} concepts")
        view.add_row("True behaviour", Text(sample.behaviour.label, _style(sample.behaviour)))
        view.add_row("", _strip(self._sample(each["t"]).behaviour for each in steps))
        view.add_row("", _strip(int(each["concept"]) for each in steps))
        view.add_row("Concept", Text(f"{concept}: {follower.label}", _style(concept)))
        view.add_row("Seen at", _point(*sample.pixel or (math.nan, math.nan)))
        view.add_row("Predicted next", _point(step["vis_a_x_next"], step["vis_a_y_next"]))
        view.add_row("Surprise", "-" if math.isnan(step["surprise"]) else f"{step['surprise']:.1f}")
        return view

    def _sample(self, time: float) -> Sample:
        return self._rehearsal.samples[round(time * RATE) - 1]


def scorecard(card: Scorecard) -> RenderableType:
    table = Table("True behaviour", "Concepts", "Steps right", box=None, pad_edge=False)
    for behaviour, share in card.found.items():
        concepts = sorted(each for each, meant in card.meaning.items() if meant is behaviour)
        table.add_row(behaviour.label, ", ".join(map(str, concepts)) or "none", f"{share:.0%}")
    return Group(
        Text("\nScorecard for the last third of the run", "bold"),
        table,
        f"{card.right:.1%} of steps right, with {card.concepts} concepts.",
        f"Prediction error {card.error:.2f} px; no change {card.no_change_error:.2f}, "
        f"constant velocity {card.constant_velocity_error:.2f}.",
    )


def _style(id_: int) -> str:
    return f"color({_COLOURS[(id_ - 1) % len(_COLOURS)]})" if id_ else "grey50"


def _strip(ids: Iterable[int]) -> Text:
    return Text.assemble(*(("█" if id_ else "·", _style(id_)) for id_ in ids))


def _point(x: float, y: float) -> str:
    return "-" if math.isnan(x) else f"{x:5.1f}, {y:5.1f} px"
