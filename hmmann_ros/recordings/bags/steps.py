"""A bag's messages through the node's sampler."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Floats
from hmmann_ros.errors import HmmannError
from hmmann_ros.model.schema import Schema
from hmmann_ros.recordings.bags.bag import Bag
from hmmann_ros.recordings.bags.decoding import Decoding
from hmmann_ros.recordings.bags.storage import Channel
from hmmann_ros.recordings.recording import Recording
from hmmann_ros.signals.messages import frame_of
from hmmann_ros.signals.sampler import Sampler, Step

_BATCH = 500
_LONGEST_GAP = 120.0
"""Seconds. A bag has no clock but its messages, so only a long silence is taken for a jump."""


def sample_bag(bag: Bag, schema: Schema) -> Recording:
    decoding = Decoding(bag, schema)
    sampler = Sampler(decoding.schema, longest_gap=_LONGEST_GAP, decode=decoding.decode)
    blocks = [
        _Block.of(list(alike))
        for steps in _batches(bag, sampler)
        for _, alike in groupby(steps, key=attrgetter("schema"))
    ]
    notes = (*bag.damage, *decoding.failures())
    if not blocks:
        why = " ".join(notes) or f"`hmmann inspect {bag.path}` lists the topics that have some."
        raise HmmannError(f"No messages on '{sampler.topics[-1]}' in {bag.path}. {why}")
    seconds = np.concatenate([block.seconds for block in blocks])
    stamps = bag.start + np.round(seconds * 1e9).astype(np.int64)
    schema = decoding.restored(sampler.schema)
    return Recording(
        bag.path,
        schema,
        t=stamps / 1e9,
        y=np.vstack([block.table(schema.predict) for block in blocks]),
        u=np.vstack([block.table(schema.given) for block in blocks]),
        starts=np.flatnonzero(np.concatenate([block.starts for block in blocks])),
        stamps=stamps,
        frame_id=frame_of(bag.first_message(bag.topic(sampler.topics[-1]))),
        notes=notes,
    )


class _Block(NamedTuple):
    """Steps of one schema, as arrays."""

    seconds: Floats
    starts: Bools
    columns: dict[str, Floats]

    @classmethod
    def of(cls, steps: list[Step]) -> "_Block":
        seconds, y, u, starts, schemas = zip(*steps, strict=True)
        columns = dict(zip(schemas[0].names, np.hstack([y, u]).T, strict=True))
        return cls(np.array(seconds), np.array(starts), columns)

    def table(self, names: Sequence[str]) -> Floats:
        """A signal that expanded late is missing in the steps before it did."""
        table = np.empty((len(self.seconds), len(names)))
        for position, name in enumerate(names):
            table[:, position] = self.columns.get(name, np.nan)
        return table


def _batches(bag: Bag, sampler: Sampler) -> Iterator[list[Step]]:
    """The steps, a few at a time."""
    listeners: dict[Channel, list[str]] = defaultdict(list)
    for name in sampler.topics:
        for channel in bag.topic(name).channels:
            listeners[channel].append(name)
    pacer, feed = sampler.topics[-1], sampler.feed
    steps: list[Step] = []
    # Among messages of one instant the pacing topic's come last, as they do in the node.
    waiting: list[bytes] = []
    instant, seconds = None, 0.0
    for time, channel, data in bag.records(listeners):
        if time != instant:
            while waiting:
                steps += feed(pacer, waiting.pop(0), seconds)
            instant, seconds = time, (time - bag.start) / 1e9
            if len(steps) >= _BATCH:
                yield steps
                steps = []
        for name in listeners[channel]:
            if name == pacer:
                waiting.append(data)
            else:
                steps += feed(name, data, seconds)
    yield steps + [step for data in waiting for step in feed(pacer, data, seconds)]
