"""Telling recordings by their names."""

import os
import re
from pathlib import Path

METADATA = "metadata.yaml"
_STORAGE_SUFFIX = re.compile(r"\.(mcap|db3|bag|bag\.active)(\.zstd)?$", re.IGNORECASE)


def storage_kind(path: Path) -> str | None:
    """For one of a bag's files: mcap, db3 or bag."""
    suffix = _STORAGE_SUFFIX.search(path.name)
    return suffix[1].lower().partition(".")[0] if suffix else None


def is_bag(path: Path) -> bool:
    return path.is_dir() or path.name == METADATA or storage_kind(path) is not None


def whole(path: Path) -> Path:
    """The folder that a bag's metadata file stands for; any other recording as it is."""
    return path.parent if path.name == METADATA else path


def name_of(recording: Path) -> str:
    path = Path(os.path.abspath(whole(recording)))  # noqa: PTH100 - a link keeps its own name
    return _STORAGE_SUFFIX.sub("", path.name) if is_bag(path) else path.stem
