"""A bag's messages through the node's sampler."""

from array import array
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any

import numpy as np

from hmmann_ros.arrays import Floats
from hmmann_ros.errors import HmmannError
from hmmann_ros.model.schema import Schema
from hmmann_ros.recordings.bags.bag import Bag
from hmmann_ros.recordings.recording import Recording
from hmmann_ros.signals.choice import signals_of
from hmmann_ros.signals.sampler import Sampler, Step

LONGEST_GAP = 120.0
"""Seconds. A bag has no clock but its messages, so only a long silence is taken for a jump."""


def sample_bag(bag: Bag, schema: Schema) -> Recording:
    decoding = _Decoding(bag, schema)
    sampler = Sampler(schema, longest_gap=LONGEST_GAP, decode=decoding.decode)
    times, starts, blocks = array("d"), [], []
    for block_schema, steps in groupby(_steps(bag, sampler), key=attrgetter("schema")):
        numbers = bytearray()
        for step in steps:
            if step.starts_experience:
                starts.append(len(times))
            times.append(step.time)
            numbers += step.y.tobytes() + step.u.tobytes()
        blocks.append(_by_name(np.frombuffer(numbers), block_schema))
    notes = (*bag.damage, *decoding.failures())
    if not times:
        raise HmmannError(
            f"No messages on '{sampler.topics[-1]}' in {bag.path}. "
            f"`hmmann inspect {bag.path}` lists the topics that have some."
        )
    table = np.vstack([_columns(block, sampler.schema) for block in blocks])
    stamps = bag.start + np.round(np.array(times) * 1e9).astype(np.int64)
    width = len(sampler.schema.predict)
    return Recording(
        bag.path,
        sampler.schema,
        t=stamps / 1e9,
        y=table[:, :width].copy(),
        u=table[:, width:].copy(),
        starts=np.array(starts),
        stamps=stamps,
        frame_id=sampler.frame_id,
        notes=notes,
    )


def _by_name(numbers: Floats, schema: Schema) -> dict[str, Floats]:
    return dict(zip(schema.names, numbers.reshape(-1, len(schema.names)).T, strict=True))


def _columns(block: dict[str, Floats], schema: Schema) -> Floats:
    """A signal that expanded late is missing in the steps before it did."""
    missing = np.full(len(next(iter(block.values()))), np.nan)
    return np.column_stack([block.get(name, missing) for name in schema.names])


def _steps(bag: Bag, sampler: Sampler) -> Iterator[Step]:
    listeners: dict[Any, list[str]] = {}
    for name in sampler.topics:
        for channel in bag.topic(name).channels:
            listeners.setdefault(channel, []).append(name)
    pacer = sampler.topics[-1]
    # Among messages of one instant the pacing topic's come last, as they do in the node.
    waiting: list[bytes] = []
    instant, seconds = None, 0.0
    for time, channel, data in bag.records(listeners):
        if time != instant:
            for message in waiting:
                yield from sampler.feed(pacer, message, seconds)
            waiting, instant, seconds = [], time, (time - bag.start) / 1e9
        for name in listeners[channel]:
            if name == pacer:
                waiting.append(data)
            else:
                yield from sampler.feed(name, data, seconds)
    for message in waiting:
        yield from sampler.feed(pacer, message, seconds)


class _Decoding:
    """Decodes messages, and counts those that are garbled."""

    def __init__(self, bag: Bag, schema: Schema) -> None:
        self._bag = bag
        names = dict.fromkeys(signal.topic for signal in signals_of(schema))
        self._decoders = {name: bag.decoder(bag.topic(name)) for name in names}
        self._worked: set[str] = set()
        self._failed: Counter[str] = Counter()

    def decode(self, topic: str, data: bytes) -> Any:
        try:
            message = self._decoders[topic](data)
        except Exception:  # Garbled bytes raise whatever the decoder at hand happens to.
            self._failed[topic] += 1
            return None
        self._worked.add(topic)
        return message

    def failures(self) -> Iterator[str]:
        for topic, count in self._failed.items():
            if topic not in self._worked:
                raise HmmannError(
                    f"The messages on '{topic}' in {self._bag.path} do not match the definition of "
                    f"{self._bag.topic(topic).kind}. Pass the right one as --msg-path."
                )
            yield f"{self._bag.path}: {count} garbled messages on '{topic}' count as missing."
