"""The messages in a damaged SQLite file, taken straight from its pages.

SQLite finds rows through pages that it may have put at the very end of the file, so a file that
has lost its end can seem empty though nearly all rows are there. SQLite's "Database File Format"
gives the layout.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

_TABLE_LEAF = b"\x0d"


def surviving_messages(path: Path) -> Iterator[tuple[int, int, bytes]]:
    """The timestamp, topic id and data of each whole row, in the order they were written."""
    with path.open("rb") as file:
        pages = _Pages(file)
        leaves = []
        for number in range(2, path.stat().st_size // pages.size + 1):
            with suppress(IndexError, StopIteration, struct.error):
                leaves.append((next(pages.cells(number))[0], number))
        for _, number in sorted(leaves):
            with suppress(IndexError, struct.error):
                for _, size, cell in pages.cells(number):
                    if message := _message(pages.payload(size, cell)):
                        yield message


class _Pages:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        header = file.read(100)
        (size,) = struct.unpack_from(">H", header, 16)
        self.size: int = 65536 if size == 1 else size
        self._usable = self.size - header[20]

    def cells(self, number: int) -> Iterator[tuple[int, int, BinaryIO]]:
        """Each row's id, its size, and a stream at its start; nothing if the page holds no rows."""
        page = self._read(number)
        if page.startswith(_TABLE_LEAF):
            (count,) = struct.unpack_from(">H", page, 3)
            for offset in struct.unpack_from(f">{count}H", page, 8):
                cell = BytesIO(page[offset:])
                size, row = _varint(cell), _varint(cell)
                yield row, size, cell

    def payload(self, size: int, cell: BinaryIO) -> bytes:
        """Empty if part of it was on a page that is lost."""
        most, least = self._usable - 35, (self._usable - 12) * 32 // 255 - 23
        if size <= most:
            return cell.read(size)
        local = least + (size - least) % (self._usable - 4)
        payload = bytearray(cell.read(local if local <= most else least))
        link = cell.read(4)
        while len(payload) < size:
            page = self._read(int.from_bytes(link, "big"))
            if len(page) < self._usable:
                return b""
            link = page[:4]
            payload += page[4:]
        return bytes(payload[:size])

    def _read(self, number: int) -> bytes:
        if not number:
            return b""
        self._file.seek((number - 1) * self.size)
        return self._file.read(self._usable)


def _message(payload: bytes) -> tuple[int, int, bytes] | None:
    """None for a row of another table."""
    if not payload:
        return None
    row = BytesIO(payload)
    header = _varint(row)
    key, topic, time, data = (_varint(row) for _ in range(4))
    is_blob = data >= 12 and data % 2 == 0
    if row.tell() != header or key or not (0 < topic <= 9 and 0 < time <= 9 and is_blob):
        return None
    topic, time = _integer(row, topic), _integer(row, time)
    return time, topic, row.read()


def _integer(stream: BinaryIO, kind: int) -> int:
    if kind >= 8:
        return kind - 8
    return int.from_bytes(stream.read({5: 6, 6: 8}.get(kind, kind)), "big", signed=True)


def _varint(stream: BinaryIO) -> int:
    value = 0
    while (byte := stream.read(1)[0]) >= 128:
        value = value << 7 | byte & 127
    return value << 7 | byte
