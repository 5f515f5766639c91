"""Telling recordings by their names."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

METADATA = "metadata.yaml"
_STORAGE_SUFFIX = re.compile(r"\.(mcap|db3|bag|bag\.active)(\.zstd)?$", re.IGNORECASE)
_TABLE_SUFFIX = re.compile(r"\.(parquet|pq|[ct]sv(\.(gz|bz2|lz4|zst))?)$", re.IGNORECASE)


def storage_kind(path: Path) -> str | None:
    """For one of a bag's files: mcap, db3 or bag."""
    suffix = _STORAGE_SUFFIX.search(path.name)
    return suffix[1].lower().partition(".")[0] if suffix else None


def is_bag(path: Path) -> bool:
    if path.is_dir():
        return not parquet_files(path)
    return path.name == METADATA or storage_kind(path) is not None


def parquet_files(path: Path) -> list[Path]:
    """The file itself, or those of a LeRobot dataset's folder. None for another recording."""
    if path.is_dir():
        return sorted(path.glob("data/**/[!.]*.parquet"))
    return [path] if path.suffix.lower() in (".parquet", ".pq") else []


def recordings_in(paths: Sequence[Path], but: Path) -> list[Path]:
    """Each once. A folder that is no recording itself stands for those in it, less `but`."""
    found: dict[Path, Path] = {}
    for path in paths:
        inside = [] if _is_recording(path) or not path.is_dir() else sorted(path.glob("[!.]*"))
        inside = [
            each for each in inside if _is_recording(each) and each.resolve() != but.resolve()
        ]
        found |= {whole(each).resolve(): each for each in inside or [path]}
    return list(found.values())


def _is_recording(path: Path) -> bool:
    if path.is_dir():
        return bool(parquet_files(path)) or any(map(storage_kind, path.iterdir()))
    return bool(storage_kind(path) or _TABLE_SUFFIX.search(path.name))


def whole(path: Path) -> Path:
    """The folder that a bag's metadata file stands for; any other recording as it is."""
    return path.parent if path.name == METADATA else path


def name_of(recording: Path) -> str:
    path = Path(os.path.abspath(whole(recording)))  # noqa: PTH100 - a link keeps its own name
    if is_bag(path) or path.is_dir():
        return _STORAGE_SUFFIX.sub("", path.name)
    return Path(re.sub(r"\.(gz|bz2|lz4|zst)$", "", path.name)).stem
