"""MCAP files: by their index if they have one, else record by record.

The `mcap` package drops the whole of a chunk that was cut, which may be all of a short recording.
"""

import heapq
import struct
from collections.abc import Collection, Generator, Iterator
from contextlib import ExitStack, suppress
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from lz4.frame import LZ4FrameDecompressor
from rosbags.interfaces import Connection
from rosbags.rosbag2.storage_mcap import ChunkInfo, McapReader, Msg, msgsrc, read_string
from rosbags.typesys.msg import normalize_msgtype

from hmmann_ros.recordings.bags.storage import Channel, Record, Storage, indexed, scanned, zstd

_MAGIC = b"\x89MCAP0\r\n"
_FOOTER, _SCHEMA, _CHANNEL, _MESSAGE, _CHUNK = 2, 3, 4, 5, 6
_DECOMPRESSORS = {"zstd": zstd.ZstdDecompressor, "lz4": LZ4FrameDecompressor}


def open_mcap(path: Path, stack: ExitStack) -> Storage:
    with suppress(Exception):
        reader = _Reader(path)
        reader.open()
        stack.callback(reader.close)
        # rosbags passes over chunks that have no message index, without a word.
        if any(chunk.channel_count for chunk in reader.chunks):
            storage = indexed(reader, reader.metadata.start_time, reader.metadata.end_time)
            storage.holes = reader.holes
            return storage
    return scanned(lambda: _scan(path))


class _Reader(McapReader):
    """Goes on after a damaged chunk, where rosbags stops."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.holes: set[tuple[int, int]] = set()

    def messages(
        self, connections: Collection[Connection], start: int | None = None, stop: int | None = None
    ) -> Generator[tuple[Connection, int, bytes], None, None]:
        links = {link.id: link for link in connections}
        chunks = [self._surviving(chunk, links) for chunk in self.chunks]
        for time, _, link, data in heapq.merge(*chunks):
            # Each chunk first gives just its start, so that it is unpacked only when due.
            if link and data is not None:
                yield link, time, data

    def _surviving(self, chunk: ChunkInfo, links: dict[int, Connection]) -> Iterator[Msg]:
        first, last = chunk.message_start_time, chunk.message_end_time
        missing = sum(chunk.channel_count.get(key, 0) for key in links)
        if missing and self.bio:
            with suppress(Exception):  # Garbled bytes raise whatever the decoder happens to.
                for message in msgsrc(chunk, links, first, last + 1, self.bio):
                    missing -= message.data is not None
                    yield message
        # Few recorders write checksums, so the count may be the only sign of damage.
        if missing > 0:
            self.holes.add((first, last))


def _scan(path: Path) -> Iterator[Record]:
    schemas = {0: ("", "")}
    channels: dict[int, Channel] = {}
    with path.open("rb") as file:
        if file.read(len(_MAGIC)) != _MAGIC:
            raise ValueError
        for opcode, body in _records(file):
            fields = BytesIO(body)
            if opcode == _FOOTER:
                return
            if opcode == _MESSAGE:
                channel, _, time, _ = struct.unpack("<HIQQ", fields.read(22))
                yield time, channels[channel], fields.read()
            elif opcode == _SCHEMA:
                (schema,) = struct.unpack("<H", fields.read(2))
                kind, encoding = read_string(fields), read_string(fields)
                is_ros = encoding.startswith(("ros", "omg"))
                schemas[schema] = (
                    (normalize_msgtype(kind), read_string(fields)) if is_ros else (kind, "")
                )
            elif opcode == _CHANNEL:
                channel, schema = struct.unpack("<HH", fields.read(4))
                kind, definition = schemas[schema]
                topic, encoding = read_string(fields), read_string(fields)
                channels[channel] = Channel(topic, kind, encoding, definition)
    raise EOFError


def _records(stream: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """The records at the top level and in chunks, with what there is of a chunk that was cut."""
    while head := stream.read(9):
        opcode, size = struct.unpack("<BQ", head)
        body = stream.read(size)
        if opcode == _CHUNK:
            chunk = BytesIO(body)
            chunk.seek(28)
            compression = read_string(chunk)
            data = chunk.read(struct.unpack("<Q", chunk.read(8))[0])
            if compression:
                data = _DECOMPRESSORS[compression]().decompress(data)
            yield from _records(BytesIO(data))
        if len(body) < size or not opcode:
            raise EOFError
        yield opcode, body
