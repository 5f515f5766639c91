"""A bag's messages through the node's sampler."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Floats
from hmmann_ros.errors import HmmannError
from hmmann_ros.model.schema import Schema
from hmmann_ros.recordings.bags.bag import Bag
from hmmann_ros.recordings.bags.decoding import Decoding
from hmmann_ros.recordings.bags.storage import Channel
from hmmann_ros.recordings.recording import Recording
from hmmann_ros.signals.choice import signals_of
from hmmann_ros.signals.sampler import Sampler, Step

_BATCH = 500
_LONGEST_GAP = 120.0
"""Seconds. A bag has no clock but its messages, so only a long silence is taken for a jump."""


def sample_bag(bag: Bag, schema: Schema, *, settled: bool = True) -> Recording:
    """A schema that is not `settled` gains what the topics' rates call for."""
    decoding = Decoding(bag, [*chain(*signals_of(schema))])
    sampler = Sampler(
        schema,
        settled=settled,
        longest_gap=_LONGEST_GAP,
        origin=bag.start,
        aliases=decoding.aliases,
    )
    blocks = [
        _Block.of(list(alike))
        for steps in _batches(bag, sampler, decoding)
        for _, alike in groupby(steps, key=attrgetter("schema"))
    ]
    notes = (*bag.damage, *decoding.notes(), *(f"{bag.path}: {x}" for x in sampler.overflows()))
    if not blocks:
        why = " ".join(notes) or f"`hmmann inspect {bag.path}` lists the topics that have some."
        raise HmmannError(f"No messages on '{sampler.topics[-1]}' in {bag.path}. {why}")
    seconds = np.concatenate([block.seconds for block in blocks])
    stamps = bag.start + np.round(seconds * 1e9).astype(np.int64)
    schema = sampler.schema
    return Recording(
        bag.path,
        schema,
        t=stamps / 1e9,
        y=np.vstack([block.table(schema.predict) for block in blocks]),
        u=np.vstack([block.table(schema.given) for block in blocks]),
        starts=np.flatnonzero(np.concatenate([block.starts for block in blocks])),
        stamps=stamps,
        frame_id=sampler.frame_id,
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


def _batches(bag: Bag, sampler: Sampler, decoding: Decoding) -> Iterator[list[Step]]:
    """The steps, a few at a time."""
    listeners: dict[Channel, list[str]] = defaultdict(list)
    for name in sampler.topics:
        for channel in decoding.topics[name].channels:
            listeners[channel].append(name)
    pacer, feed, decode = sampler.topics[-1], sampler.feed, decoding.decode
    # A recorder on simulated time says 0 until it hears the clock.
    unclocked = not bag.start and next((t for t, *_ in bag.records(listeners) if t), 0) > 1e9
    steps: list[Step] = []
    for time, records in groupby(bag.records(listeners), key=itemgetter(0)):
        seconds = None if unclocked and not time else (time - bag.start) / 1e9
        heard = [(name, data) for _, channel, data in records for name in listeners[channel]]
        if len(heard) > 1:  # Among messages of one instant the pacing topic's come last.
            heard.sort(key=lambda each: each[0] == pacer)
        for name, data in heard:
            steps += feed(name, decode(name, data), seconds)
        if len(steps) >= _BATCH:
            yield steps
            steps = []
    yield steps + sampler.finish()
