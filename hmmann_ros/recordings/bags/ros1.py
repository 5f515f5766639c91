"""ROS 1 bags: by their index if the recorder lived to write it, else record by record.

rosbags refuses a bag that has no index.
"""

from bz2 import BZ2Decompressor
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from lz4.frame import LZ4FrameDecompressor
from rosbags.rosbag1.reader import Header, Reader, RecordType, read_bytes, read_uint32
from rosbags.typesys.msg import normalize_msgtype

from hmmann_ros.recordings.bags.storage import Channel, Record, Storage, indexed, scanned

_DECOMPRESSORS = {"bz2": BZ2Decompressor, "lz4": LZ4FrameDecompressor}


def open_ros1(path: Path, stack: ExitStack) -> Storage:
    with suppress(Exception):
        reader = stack.enter_context(Reader(path))
        return indexed(reader, reader.start_time, reader.end_time)
    return scanned(lambda: _scan(path))


def _scan(path: Path) -> Iterator[Record]:
    with path.open("rb") as file:
        file.readline(20)
        yield from _records(file, path.stat().st_size, {})
    raise EOFError  # Only a bag that was never closed is scanned.


def _records(stream: BinaryIO, end: int, channels: dict[int, Channel]) -> Iterator[Record]:
    while stream.tell() < end:
        header = Header.read(stream)
        opcode, size = header.get_uint8("op"), read_uint32(stream)
        if opcode == RecordType.CHUNK:
            # The chunk that was being written still has a size of 0.
            data = stream.read(size or -1)
            if (compression := header.get_string("compression")) != "none":
                data = _DECOMPRESSORS[compression]().decompress(data)
            yield from _records(BytesIO(data), len(data), channels)
            continue
        body = read_bytes(stream, size)
        if opcode == RecordType.MSGDATA:
            yield header.get_time("time"), channels[header.get_uint32("conn")], body
        elif opcode == RecordType.CONNECTION:
            details = Header.read(BytesIO(size.to_bytes(4, "little") + body))
            channels[header.get_uint32("conn")] = Channel(
                header.get_string("topic"),
                normalize_msgtype(details.get_string("type")),
                "ros1",
                details.get_string("message_definition"),
            )
