"""Put the page together: markup, scripts, findings and every step."""

import html
import json
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from string import Template

from hmmann_ros.model.model import Model
from hmmann_ros.recordings.labelled import Labelled
from hmmann_ros.replacing import replacing
from hmmann_ros.report import packing
from hmmann_ros.report.findings import findings
from hmmann_ros.report.teaching import teaching
from hmmann_ros.report.timeline import Timeline
from hmmann_ros.structure.routines import Routines

_SCRIPTS = ("basics", "view", "gestures", "plot", "ribbons", "lanes", "marks", "panels", "main")


def write_report(
    path: Path,
    model: Model,
    labelled: Labelled,
    model_file: Path | None = None,
    options: Sequence[str] = (),
) -> None:
    """`model_file` and `options` go into the command that the page shows for learning marks."""
    timeline = Timeline.of(labelled)
    found = findings(timeline, model.concepts, Routines.of(model))
    found |= teaching(labelled.recording, model, model_file, options)
    page = Template(_asset("page.html")).substitute(
        title=html.escape(labelled.recording.name),
        style=_asset("page.css"),
        script="\n".join(_asset(f"{name}.js") for name in _SCRIPTS),
        # Escaped, so that no name can end the script element.
        findings=json.dumps(found, allow_nan=False).replace("<", r"\u003c"),
    )
    head, tail = page.split("<!-- series -->")
    with replacing(path) as partial, partial.open("w", encoding="utf-8", errors="replace") as file:
        file.write(head)
        file.writelines(_series(timeline))
        file.write(tail)


def _asset(name: str) -> str:
    return files("hmmann_ros.report.assets").joinpath(name).read_text(encoding="utf-8")


def _series(timeline: Timeline) -> Iterator[str]:
    yield packing.element("time", timeline.time, packing.TIME)
    yield packing.element("kind", timeline.kind, packing.VALUE)
    yield packing.element("routine", timeline.routine, packing.VALUE)
    yield packing.element("confidence", timeline.confidence, packing.ESTIMATE)
    yield packing.element("surprise", timeline.surprise, packing.ESTIMATE)
    for j, values in enumerate(timeline.steps.values.T):
        yield packing.element(f"value-{j}", values, packing.bits_for(values))
    for j in range(timeline.steps.predicted):
        predicted = packing.coarsened(timeline.predicted[:, j], timeline.margin[:, j])
        yield packing.element(f"predicted-{j}", predicted, packing.EXACT)
        yield packing.element(f"margin-{j}", timeline.margin[:, j], packing.ROUGH)
