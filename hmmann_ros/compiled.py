"""How loops over time are compiled."""

import logging
import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import gettempdir
from typing import Any, Generic, TypeVar, cast

import numba
from numba.core import config, event, types
from numba.experimental import structref

Function = TypeVar("Function", bound=Callable[..., Any])
Contents = TypeVar("Contents")

# Sums may be reordered, so that they vectorise. NaN keeps its meaning: it marks missing values.
_ARITHMETIC = {"reassoc", "contract", "arcp"}
_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(r"^from (hmmann_ros[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def _kernels_checksum() -> str:
    """numba notices a change in a kernel's own file, but not in the files that it imports."""
    sources = {
        ".".join(path.relative_to(_PACKAGE.parent).with_suffix("").parts): path.read_bytes()
        for path in _PACKAGE.rglob("*.py")
    }
    used = [module for module, text in sources.items() if b"kernel\ndef" in text]
    for module in used:
        for home, names in _IMPORT.findall(sources[module].decode()):
            imported = {home, *(f"{home}.{name}" for name in re.findall(r"\w+", names))}
            used += (imported & sources.keys()) - set(used)
    return f"{zlib.crc32(b''.join(sources[module] for module in sorted(used))):08x}"


def _cache_homes() -> Iterator[Path]:
    if config.CACHE_DIR:
        yield Path(config.CACHE_DIR)
    yield _PACKAGE / "__pycache__"
    user = os.path.expanduser("~/.cache")  # noqa: PTH111  It never raises.
    yield Path(os.environ.get("XDG_CACHE_HOME") or user, "numba")
    (scratch := Path(gettempdir(), f"hmmann-kernels-{os.getuid()}")).mkdir(0o700, exist_ok=True)
    # Cached kernels are code, so no other user may have put them there.
    if (status := scratch.lstat()).st_uid == os.getuid() and not status.st_mode & 0o022:
        yield scratch


def _cache_folder() -> str:
    """The first that can be written. With none, kernels are compiled at each start."""
    checksum = _kernels_checksum()
    with suppress(OSError):
        for home in _cache_homes():
            with suppress(OSError):
                (folder := home / checksum).mkdir(parents=True, exist_ok=True)
                if os.access(folder, os.W_OK):
                    return str(folder)
    return ""


_CACHE = _cache_folder()


class _Announcer(event.Listener):  # type: ignore[misc]
    """Says why the first run is slow."""

    announced = False

    def on_start(self, compilation: Any) -> None:
        module = compilation.data["dispatcher"].py_func.__module__
        if str(module).startswith("hmmann_ros.") and not self.announced:
            self.announced = True
            logging.getLogger(__package__).warning("Compiling. This happens once per install.")

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


def kernel(function: Function) -> Function:
    """Compile on first use, once per install, to code that runs without the GIL."""
    return _compile(function)


def lean_kernel(function: Function) -> Function:
    """A kernel that makes no arrays, and so is spared the counting of references to them."""
    return _compile(function, _nrt=False)


def _compile(function: Function, **options: bool) -> Function:
    options |= {"nogil": True, "cache": bool(_CACHE)}
    theirs, config.CACHE_DIR = config.CACHE_DIR, _CACHE
    compiled = numba.njit(fastmath=_ARITHMETIC, error_model="numpy", **options)(function)
    config.CACHE_DIR = theirs
    return cast(Function, compiled)


@structref.register
class _ParcelType(types.StructRef):  # type: ignore[misc, name-defined]
    pass


class Parcel(structref.StructRefProxy, Generic[Contents]):  # type: ignore[misc]
    """Arrays packed once for many calls: a kernel takes 0.2 µs to unpack each one passed loose."""

    contents: Contents
    """Readable in kernels only."""


structref.define_proxy(Parcel, _ParcelType, ["contents"])


@kernel
def pack(contents: Contents) -> Parcel[Contents]:
    return Parcel(contents)
