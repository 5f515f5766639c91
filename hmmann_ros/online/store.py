"""Where a node keeps its model, and the rules that stop it from destroying one."""

import errno
import fcntl
import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, TypeVar

from hmmann_ros.errors import HmmannError
from hmmann_ros.replacing import keep_copy, remove_drafts

Content = TypeVar("Content")


def default_path(node_name: str, *key: object) -> Path:
    """A file under ROS_HOME that differs whenever the node's full name or `key` does."""
    home = Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser()
    digest = hashlib.sha256(json.dumps([node_name, *key]).encode()).hexdigest()
    return home / "hmmann" / f"{node_name.strip('/').replace('/', '.')}-{digest[:10]}.npz"


class Store:
    """A file with one writer at a time, who keeps a copy of anything there that is not its own."""

    def __init__(self, path: Path) -> None:
        self.path = Path(os.path.expanduser(path)).resolve()  # noqa: PTH111  It never raises.
        self._lock: BinaryIO | None = None
        self._seen: tuple[int, int] | None = None  # The version last read or written.
        self._is_own = False

    def claim(self) -> None:
        """Become the writer, or raise. Readers need not."""
        try:
            self._take_lock()
        except OSError as error:
            # A full disk, or a model on a read-only one, must not stop labels: saves report it.
            if error.errno != errno.ENOSPC and not os.path.isfile(self.path):  # noqa: PTH113
                raise self._unwritable(error) from None

    def reclaim(self) -> None:
        """Claim a file read earlier, unless that would undo another's work and reuse its ids."""
        self.claim()
        if self._version() not in (None, self._seen):
            self.release()
            raise HmmannError(
                f"{self.path} has changed since this node read it. Restart the node to load it."
            )

    def read(
        self, load: Callable[[Path], Content], is_own: Callable[[Content], bool] = lambda _: True
    ) -> Content | None:
        """None if there is no file yet. Whatever `is_own` rejects is copied before a write."""
        self._seen = self._version()
        if self._seen is None:
            return None
        content = load(self.path)
        self._is_own = is_own(content)
        return content

    def write(self, save: Callable[[Path], None]) -> None:
        """`save` must replace the file atomically."""
        try:
            self._take_lock()
            if (version := self._version()) and (version != self._seen or not self._is_own):
                keep_copy(self.path)
                self._seen, self._is_own = version, True  # One copy, even if saving fails.
            save(self.path)
            self._seen, self._is_own = self._version(), True
        except OSError as error:
            raise self._unwritable(error) from None

    def release(self) -> None:
        """Let another be the writer."""
        if self._lock:
            self._lock.close()
            self._lock = None

    def _take_lock(self) -> None:
        """The system releases it however the process ends, so a kill leaves no stale lock."""
        if self._lock and os.fstat(self._lock.fileno()).st_nlink:
            return
        self.release()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        lock = self.path.with_name(f".{self.path.name}.lock").open("ab")
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.close()
            raise HmmannError(
                f"Another node is learning into {self.path}. "
                "Give this one its own 'model', or set 'learn' to false."
            ) from None
        self._lock = lock
        remove_drafts(self.path)

    def _version(self) -> tuple[int, int] | None:
        try:
            status = self.path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        return status.st_ino, status.st_mtime_ns

    def _unwritable(self, error: OSError) -> HmmannError:
        return HmmannError(
            f"Cannot write {self.path}: {error.strerror}. "
            "Make room, or set 'model' to a file in a writable folder."
        )
