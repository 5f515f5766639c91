"""What the three file formats of bags have in common."""

import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["Channel", "Record", "Storage", "indexed", "scanned", "zstd"]


class Channel(NamedTuple):
    topic: str
    kind: str
    """The message type, as package/msg/Name."""
    encoding: str
    definition: str
    """The type as .msg or IDL text, if the bag has it."""


Record: TypeAlias = tuple[int, Channel, bytes]
"""Receive time in nanoseconds, channel and serialized message."""


@dataclass
class Storage:
    """One open file of a bag."""

    counts: Counter[Channel]
    start: int
    end: int
    read: Callable[[Collection[Channel]], Iterable[Record]]
    damaged: bool = False
    holes: set[tuple[int, int]] = field(default_factory=set)
    """The first and last time of each damaged part that reading has passed over."""

    def records(self, channels: Collection[Channel]) -> Iterator[Record]:
        """As many as can be read. If the file fails part way, `end` becomes where it did."""
        if not any(self.counts[channel] for channel in channels):
            return
        record = None
        try:
            for record in self.read(channels):
                yield record
        except Exception:  # Garbled bytes raise whatever the decoder at hand happens to.
            if not self.damaged:
                self.damaged, self.end = True, record[0] if record else self.start


def indexed(reader: Any, start: int, end: int) -> Storage:
    """The storage behind one of rosbags' open readers."""
    channels = {}
    counts: Counter[Channel] = Counter()
    for link in reader.connections:
        encoding = getattr(link.ext, "serialization_format", "ros1")
        channels[link.id] = Channel(link.topic, link.msgtype, encoding, link.msgdef.data)
        counts[channels[link.id]] += link.msgcount

    def read(wanted: Collection[Channel]) -> Iterator[Record]:
        links = [link for link in reader.connections if channels[link.id] in wanted]
        return ((time, channels[link.id], data) for link, time, data in reader.messages(links))

    return Storage(counts, start, end, read)


def scanned(scan: Callable[[], Iterable[Record]]) -> Storage:
    """The storage of a file with no usable index. `scan` raises where the file is damaged."""
    counts: Counter[Channel] = Counter()
    start, end, disorder, damaged = sys.maxsize, 0, 0, False
    try:
        for time, channel, _ in scan():
            counts[channel] += 1
            start, end, disorder = min(start, time), max(end, time), max(disorder, end - time)
    except Exception:
        damaged = True

    def read(wanted: Collection[Channel]) -> Iterator[Record]:
        """In order of time, holding back only what a later record may yet come before."""
        waiting: list[tuple[int, int, Record]] = []
        for place, record in enumerate(islice(scan(), counts.total())):
            if record[1] in wanted:
                heappush(waiting, (record[0], place, record))
            while waiting and waiting[0][0] <= record[0] - disorder:
                yield heappop(waiting)[2]
        yield from (record for _, _, record in sorted(waiting))

    return Storage(counts, start, end, read, damaged)
