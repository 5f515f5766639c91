"""How loops over time are compiled."""

import importlib
import logging
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import numba
from numba.core import config, event, types
from numba.experimental import structref

Function = TypeVar("Function", bound=Callable[..., Any])
Contents = TypeVar("Contents")

# Sums may be reordered, so that they vectorise. NaN keeps its meaning: it marks missing values.
_ARITHMETIC = {"reassoc", "contract", "arcp"}


def _cache_folder() -> str:
    """numba notices a change in a kernel's own file, but not in the files of those it calls."""
    package = Path(__file__).parent
    shared = sorted(path for layer in ("hmm", "model") for path in (package / layer).glob("*.py"))
    sources = b"".join(text for text in map(Path.read_bytes, shared) if b"kernel\ndef" in text)
    return str(Path(config.CACHE_DIR or package / "__pycache__") / f"{zlib.crc32(sources):08x}")


_CACHE = _cache_folder()


def _skip_blas() -> None:
    """numba would load scipy's BLAS, at 13 MB and 0.15 s, only to learn that it is there."""
    if (blas := "scipy.linalg.cython_blas") not in sys.modules:
        sys.modules[blas] = None  # type: ignore[assignment]
        importlib.import_module("numba.np.arraymath")
        del sys.modules[blas]


_skip_blas()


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
    options |= {"nogil": True, "cache": True}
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
