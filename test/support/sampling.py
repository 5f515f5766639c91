"""Messages through a sampler."""

from typing import NamedTuple

import numpy as np

from hmmann_ros.settings import Settings
from hmmann_ros.signals.choice import choose_signals
from hmmann_ros.signals.sampler import Sampler


class Sampled(NamedTuple):
    t: np.ndarray
    columns: dict
    """By name. One that came late is missing until then."""
    sampler: Sampler


def sampled(events, model=None, ticks=(), **settings):
    """`events` are (arrival, topic, message). Those of one instant keep their order."""
    sampler = Sampler(choose_signals(Settings().updated(settings), model), settled=bool(model))
    steps = []
    for time, topic, message in sorted([*events, *((t, "", 0) for t in ticks)], key=lambda e: e[0]):
        steps += sampler.feed(topic, message, time) if topic else sampler.tick(time)
    steps += sampler.finish()
    rows = [dict(zip(step.schema.names, (*step.y, *step.u), strict=True)) for step in steps]
    columns = {n: np.array([row.get(n, np.nan) for row in rows]) for n in sampler.schema.names}
    return Sampled(np.array([step.time for step in steps]), columns, sampler)
