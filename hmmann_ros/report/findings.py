"""What the page says of a recording: its concepts, routines, signals and surprising moments."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.hmm.chain import count_transitions
from hmmann_ros.induction.standardise import measure_scaling, standardised
from hmmann_ros.model.results import Concept
from hmmann_ros.report.timeline import Timeline
from hmmann_ros.structure.routines import Routines

Json: TypeAlias = dict[str, Any]

_MOMENTS = 8
_MOMENT_STEPS, _MOMENT_SECONDS = 10, 1.0
"""Surprises closer together than either are one moment."""
_TRAITS = 3
_QUANTILES = (0.1, 0.3, 0.5, 0.7, 0.9)
_ENOUGH_STEPS = 20_000


def findings(timeline: Timeline, concepts: Sequence[Concept], routines: Routines) -> Json:
    recording, kinds = timeline.recording, len(timeline.kinds)
    transitions = count_transitions(timeline.kind, timeline.steps.first, kinds)
    np.fill_diagonal(transitions, 0)
    return {
        "steps": len(timeline.kind),
        "starts": recording.starts.tolist(),
        "timed": recording.timed,
        "period": recording.period,
        "date": timeline.date,
        "notes": recording.notes,
        "signals": list(_signals(timeline)),
        "kinds": list(_kinds(timeline, {concept.id: concept.description for concept in concepts})),
        "absent": [c.label for c in concepts if c.label not in dict(timeline.kinds).values()],
        "transitions": transitions.tolist(),
        "routines": [
            {"id": id_, "label": routines.label(id_), "pattern": routines.pattern(id_)}
            | _occurrence(timeline, timeline.routine, id_)
            for id_ in np.unique(timeline.routine[timeline.routine > 0]).tolist()
        ],
        "moments": list(_moments(timeline)),
    }


def _signals(timeline: Timeline) -> Iterator[Json]:
    schema, steps = timeline.recording.schema, timeline.steps
    for j, name in enumerate(schema.names):
        column = steps._replace(values=steps.values[:, [j]])
        sound = column.values[~np.isnan(standardised(column, measure_scaling(column)).values)]
        signal = {
            "name": name,
            "path": schema.paths[j] if schema.paths else "",
            "predicted": j < steps.predicted,
            "limits": [sound.min(), sound.max()] if len(sound) else [0, 0],
        }
        if j < steps.predicted and (judged := ~np.isnan(timeline.miss[:, j])).any():
            misses = np.abs(timeline.miss[judged, j])
            signal["miss"] = np.median(misses)
            signal["coverage"] = np.mean(misses <= timeline.margin[judged, j])
        yield signal


def _kinds(timeline: Timeline, descriptions: dict[int, str]) -> Iterator[Json]:
    values, names = timeline.steps.values, timeline.recording.schema.names
    overall = _quantiles(values, np.arange(len(values)), (0.01, *_QUANTILES, 0.99))
    low, usual, high = overall[:, 0], overall[:, 1:-1], overall[:, -1]
    for k, (id_, label) in enumerate(timeline.kinds):
        description = descriptions.get(id_, "")
        own = _quantiles(values, np.flatnonzero(timeline.kind == k), _QUANTILES)
        shift = np.abs(own - usual).mean(axis=1) / np.where(high > low, high - low, np.nan)
        # The signals that the description speaks of come first.
        shift += [f", {name} " in f", {description}" for name in names]
        traits = [
            {"signal": j, "own": own[j, ::2].tolist(), "all": [low[j], high[j]]}
            for j in np.argsort(-shift)[:_TRAITS].tolist()
            if shift[j] > 0
        ]
        kind = {"id": id_, "label": label, "description": description, "traits": traits}
        yield kind | _occurrence(timeline, timeline.kind, k)


def _quantiles(values: Floats, rows: Ints, levels: Sequence[float]) -> Floats:
    """signals x levels, NaN for a signal that is missing in all these rows."""
    sample = values[rows[:: 1 + len(rows) // _ENOUGH_STEPS]]
    quantiles = np.full((sample.shape[1], len(levels)), np.nan)
    present = ~np.isnan(sample).all(axis=0)
    if present.any():
        quantiles[present] = np.nanquantile(sample[:, present], levels, axis=0).T
    return quantiles


def _occurrence(timeline: Timeline, per_step: Ints, value: int) -> Json:
    starts, ends = timeline.runs_of(per_step, value)
    durations = timeline.time[ends - 1] - timeline.time[starts] + timeline.recording.period
    share = (ends - starts).sum() / len(per_step)
    return {"share": share, "count": len(starts), "duration": np.median(durations)}


def _moments(timeline: Timeline) -> Iterator[Json]:
    """The most surprising steps, each with the signal that fell farthest outside its interval."""
    recording, surprise = timeline.recording, np.nan_to_num(timeline.surprise)
    apart = round(_MOMENT_SECONDS / recording.period) if recording.timed else 0
    apart = max(min(apart, len(surprise) // (4 * _MOMENTS)), _MOMENT_STEPS)
    for _ in range(_MOMENTS):
        step = int(surprise.argmax())
        if surprise[step] <= 0:
            return
        signal = int(np.nanargmax(np.abs(timeline.miss[step]) / timeline.margin[step]))
        yield {
            "step": step,
            "surprise": surprise[step],
            "signal": signal,
            "observed": timeline.steps.values[step, signal],
            "predicted": timeline.predicted[step, signal],
            "margin": timeline.margin[step, signal],
        }
        surprise[max(step - apart, 0) : step + apart + 1] = 0
