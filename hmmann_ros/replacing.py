"""Replacing a file without losing it: all at once, and after a copy where one is due."""

import glob
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """A draft to write to, which takes the place of `path` once it is complete.

    Whenever the process dies or the disk fills, `path` holds the old file or the new one.
    """
    path = Path(path).expanduser()
    if is_stream(path):
        yield path
        return
    path = path.resolve()
    draft = _draft_of(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        if draft.exists():
            draft.unlink()


def keep_copy(path: Path) -> Path:
    """Copy `robot.npz` to `robot.original-1.npz`, or the next free number."""
    copies = (path.with_stem(f"{path.stem}.original-{n}") for n in count(1))
    draft = _draft_of(path, "copy.")
    try:
        shutil.copy2(path, draft)
        return draft.replace(next(copy for copy in copies if not copy.exists()))
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(path: Path) -> None:
    """Clear up after writers that were killed."""
    for draft in path.parent.glob(f".{glob.escape(path.name)}.*.part"):
        draft.unlink()


def is_stream(path: Path) -> bool:
    """Whether it is something like /dev/stdout, which is written to but cannot be replaced."""
    return path.parent == Path("/dev") or path.is_fifo()


def _draft_of(path: Path, purpose: str = "") -> Path:
    return path.with_name(f".{path.name}.{purpose}{os.getpid()}.part")
