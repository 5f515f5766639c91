"""The file that models are kept in: a flat set of named arrays, in numpy's .npz format."""

import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hmmann_ros.errors import HmmannError
from hmmann_ros.replacing import replacing

Arrays: TypeAlias = Mapping[str, NDArray[Any]]

FORMAT_VERSION = 2
_UNREADABLE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    MemoryError,
    RuntimeError,
    ValueError,
)


def write_archive(path: str | Path, kind: str, arrays: Arrays) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, kind=kind, format_version=FORMAT_VERSION, **arrays)  # type: ignore[arg-type]


def read_archive(path: str | Path, kind: str) -> tuple[dict[str, NDArray[Any]], int]:
    """The arrays, and the version of their format."""
    try:
        with Path(path).expanduser().open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            arrays = {name: archive[name] for name in archive.files}
        found, version = str(arrays.pop("kind")), int(arrays.pop("format_version"))
    except FileNotFoundError as error:
        raise HmmannError(f"There is no model at {path}. Make one with `hmmann fit`.") from error
    except _UNREADABLE as error:
        raise damaged(path) from error
    if version > FORMAT_VERSION:
        raise HmmannError(
            f"{path} is from a newer version (format {version}; this one reads up to "
            f"{FORMAT_VERSION}). Upgrade hmmann_ros, or use another file."
        )
    if found != kind:
        raise HmmannError(f"{path} holds a {found}, not a {kind}. Use another file.")
    return arrays, version


def damaged(path: str | Path) -> HmmannError:
    return HmmannError(f"{path} is corrupt, or is not a model. Move it away, or use another file.")
