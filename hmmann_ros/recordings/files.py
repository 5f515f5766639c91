"""Telling recordings by their names, and writing outputs without harm."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from hmmann_ros.errors import HmmannError
from hmmann_ros.replacing import is_stream

METADATA = "metadata.yaml"
_SUFFIXES = {".csv", ".npz", ".yaml", ".html"}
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


def check_output(output: Path, inputs: Iterable[Path | None], suffix: str = "") -> None:
    """`suffix` is the usual one for what is written. That of another kind of file is refused."""
    check_outputs([output], inputs)
    # After `-o *.csv`, the shell has made a recording the output.
    if suffix and (is_bag(output) or output.suffix.lower() in _SUFFIXES - {suffix}):
        raise HmmannError(f"{output} names another kind of file. Give -o a {suffix} name.")


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path | None]) -> None:
    """Refuse, before any work is done, outputs that would replace or become part of an input."""
    read = {_identity(whole(path)) for path in inputs if path is not None} - {None}
    for output in outputs:
        if _identity(output) in read:
            raise HmmannError(f"{output} is one of the inputs. Give -o another name.")
        target = output.resolve()
        if _identity(target.parent) in read and is_bag(target):
            raise HmmannError(f"{output} would become part of an input bag. Write it elsewhere.")
        if output.is_dir():
            raise HmmannError(f"{output} is a folder. Give -o a file name.")
        folder = next(parent for parent in target.parents if parent.exists())
        if not is_stream(output) and not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise HmmannError(f"Cannot write into {folder}. Give -o another place.")


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for all of a file's names and links."""
    return ((status := path.stat()).st_dev, status.st_ino) if path.exists() else None
