"""Finding the definition of a message type, and decoding with it."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.interfaces.typing import Typesdict
from rosbags.typesys import (
    Stores,
    TypesysError,
    get_types_from_idl,
    get_types_from_msg,
    get_typestore,
)

from hmmann_ros.errors import HmmannError
from hmmann_ros.recordings.bags.storage import Channel, zstd

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def decoder(channel: Channel, types: Typesdict) -> Callable[[bytes], Any]:
    store = get_typestore(Stores.EMPTY)
    store.register(types)
    if channel.encoding == "ros1":
        return lambda data: store.deserialize_ros1(data, channel.kind)

    kind = store.get_msgdef(channel.kind)
    readers = {b"\0\0": kind.deserialize_cdr_be, b"\0\1": kind.deserialize_cdr_le}

    def decode(data: bytes) -> Any:
        data = unpacked(data)
        message, size = readers[data[:2]](body := data[4:], 0, kind.cls, store)
        # Bytes to spare show a wrong definition. But a message is padded to four, and Fast DDS
        # leaves up to eight for aligning each empty array, which rosbags' own check refuses.
        if (spare := len(body) - size - 3) > 0 and spare > 8 * _empty_arrays(message):
            raise ValueError(channel.kind)
        return message

    return decode


def unpacked(data: bytes) -> bytes:
    # Only metadata.yaml, which may be lost, says whether messages are compressed.
    return zstd.decompress(data) if data[:4] == _ZSTD_MAGIC else data


def _unsigned(part: Any) -> Any:
    """Part of a definition with each `byte` as ROS 2 means it. rosbags takes ROS 1's signed one."""
    if part == (Nodetype.BASE, ("byte", 0)):
        return Nodetype.BASE, ("uint8", 0)
    return type(part)(map(_unsigned, part)) if isinstance(part, list | tuple) else part


def _empty_arrays(part: Any) -> int:
    if isinstance(part, np.ndarray):
        return int(not part.size)
    inner = part if isinstance(part, list) else getattr(part, "__dict__", {}).values()
    return sum(map(_empty_arrays, inner))


def types_for(channel: Channel, msg_paths: tuple[Path, ...]) -> Typesdict:
    """Its type and those within it. No other topic's definitions can get in the way."""
    if channel.encoding not in ("cdr", "ros1"):
        raise HmmannError(
            f"{channel.topic} is encoded as '{channel.encoding}', not as ROS messages. "
            "Choose another topic."
        )
    known = _embedded(channel)
    needed: Typesdict = {}
    waiting = [channel.kind]
    while waiting:
        if (kind := waiting.pop()) in needed:
            continue
        definition = _supplied(kind, msg_paths) or known.get(kind) or _installed(kind)
        if definition is None:
            raise HmmannError(
                f"The bag has no usable definition of {kind}, which {channel.topic} needs. "
                "Source the workspace that has it, or pass its package's folder as --msg-path."
            )
        needed[kind] = definition if channel.encoding == "ros1" else _unsigned(definition)
        waiting += _types_used(definition[1])
    return needed


@cache
def _embedded(channel: Channel) -> Typesdict:
    text = channel.definition
    with suppress(TypesysError):
        if re.search(r"^\s*module \w+\s*\{", text, re.MULTILINE):
            # The files that one includes follow it, and rosbags knows no preprocessor lines.
            text = re.sub(r"^\s*#.*", "", text, flags=re.MULTILINE)
            files = filter(str.strip, re.split(r"^=+\nIDL: .*\n", text, flags=re.MULTILINE))
            return {kind: found for idl in files for kind, found in get_types_from_idl(idl).items()}
        if text:
            return get_types_from_msg(text, channel.kind)
    return {}


def _supplied(kind: str, msg_paths: tuple[Path, ...]) -> Any:
    package, name = kind.partition("/")[0], f"{kind.rpartition('/')[2]}.msg"
    for folder in msg_paths:
        files = sorted(folder.rglob(name)) if folder.is_dir() else [folder]
        files = [file for file in files if file.name == name]
        # Where several packages have a type of this name, take the right one's.
        for file in sorted(files, key=lambda file: package not in file.resolve().parts):
            if package in file.resolve().parts or not _built_in(kind, Stores.LATEST):
                return _read_msg(file, kind)
    return None


def _installed(kind: str) -> Any:
    # Bags carry their definitions since Iron, so one that lacks them is nearest to Humble.
    if definition := _built_in(kind, Stores.ROS2_HUMBLE):
        return definition
    for prefix in filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)):
        if (file := Path(prefix, "share", f"{kind}.msg")).exists():
            return _read_msg(file, kind)
    return _built_in(kind, Stores.LATEST)


def _built_in(kind: str, distribution: Stores) -> Any:
    return get_typestore(distribution).fielddefs.get(kind)


def _read_msg(file: Path, kind: str) -> Any:
    try:
        return get_types_from_msg(file.read_text(errors="replace"), kind)[kind]
    except TypesysError:
        raise HmmannError(f"{file} is not a valid message definition. Correct it.") from None


def _types_used(fields: Any) -> Iterator[str]:
    for _, (node, detail) in fields:
        if node in (Nodetype.ARRAY, Nodetype.SEQUENCE):
            node, detail = detail[0]
        if node == Nodetype.NAME:
            yield detail
