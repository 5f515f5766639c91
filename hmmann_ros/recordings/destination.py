"""The rule that no output loses a file.

An output replaces only an empty file, or one that a command wrote and nobody has changed since.
Its contents cannot tell: an edited `--segments` file holds a user's marks, and a generated sample
looks like a recording. So each folder has a ledger of what was written into it.
"""

import json
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from zipfile import is_zipfile

import hmmann_ros
from hmmann_ros.errors import HmmannError
from hmmann_ros.recordings.files import is_bag, whole
from hmmann_ros.replacing import is_stream, keep_copy, replacing

LEDGER = ".hmmann-done.json"
_SUFFIXES = {".csv", ".npz", ".yaml", ".html", ".parquet"}


class Entry(NamedTuple):
    """A line of the ledger."""

    name: str
    checksum: str
    source: str
    recipe: str


@dataclass(frozen=True)
class Destination:
    path: Path
    force: bool = False
    source: Path | None = None
    """The recording that it is named after, if the user gave only a folder."""

    def check(self, inputs: Iterable[Path | None], suffix: str) -> None:
        """Refuse before any work is done. `suffix` is the usual one for what is written."""
        check_places([self.path], inputs)
        is_other_kind = is_bag(self.path) or self.path.suffix.lower() in _SUFFIXES - {suffix}
        if is_other_kind and not self.force:
            raise HmmannError(f"{self.path} names another kind of file. Give -o a {suffix} name.")
        self.refuse_loss()

    def refuse_loss(self) -> None:
        if self.force or not self._is_taken() or self._is_model():
            return
        entry, fix = self.entry(), "Give -o another name, or add --force to replace it."
        if entry is None:
            raise HmmannError(f"{self.path} exists, and is not an unchanged earlier output. {fix}")
        if self.source and entry.source != self._source:
            other = os.path.normpath(self._ledger.parent / entry.source) if entry.source else ""
            raise HmmannError(
                f"{self.path} is from {other or 'another command'}, not from {self.source}. {fix}"
            )

    def entry(self) -> Entry | None:
        """What the ledger says of the file, if it is still as it was written."""
        with suppress(OSError):
            key = json.dumps([self.path.resolve().name, _checksum(self.path)])[:-1].encode()
            ledger = self._ledger.read_bytes()
            with suppress(ValueError, TypeError):
                return Entry(*json.loads(ledger[ledger.rindex(key) :].partition(b"\n")[0]))
        return None

    @contextmanager
    def writing(self, recipe: str = "") -> Iterator[Path]:
        """A draft to write to. `recipe` is kept, to tell whether a rerun would change anything."""
        with replacing(self.path) as draft:
            yield draft
            if is_stream(self.path):
                return
            self.refuse_loss()  # It may have been edited while the command ran.
            if self._is_taken() and is_zipfile(self.path):
                copy = keep_copy(self.path.resolve())
                print(f"The earlier {self.path} is kept as {copy.name}.", file=sys.stderr)
            entry = Entry(self.path.resolve().name, _checksum(draft), self._source, recipe)
            # Only ever appended to, and before the file is in place, so that neither parallel
            # jobs nor a kill can lose a line. Without its line, the file is merely protected.
            with suppress(OSError), self._ledger.open("a") as ledger:
                ledger.write(f"\n{json.dumps(entry)}")

    @property
    def _ledger(self) -> Path:
        return self.path.resolve().with_name(LEDGER)

    @property
    def _source(self) -> str:
        """Relative, so that it holds when a project's folder is moved."""
        if self.source is None:
            return ""
        return os.path.relpath(whole(self.source).resolve(), self._ledger.parent)

    def _is_taken(self) -> bool:
        return not is_stream(self.path) and self.path.is_file() and self.path.stat().st_size > 0

    def _is_model(self) -> bool:
        """A model may be replaced, since a copy is always kept."""
        with suppress(HmmannError):
            return is_zipfile(self.path) and bool(hmmann_ros.load(self.path))
        return False


def check_places(outputs: Iterable[Path], inputs: Iterable[Path | None]) -> None:
    """Refuse outputs that cannot be written, or would replace or become part of an input."""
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


def _checksum(path: Path) -> str:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            crc = zlib.crc32(block, crc)
        return f"{file.tell()}:{crc:08x}"
