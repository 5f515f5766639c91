"""Writing CSV files that a spreadsheet cannot mistake for formulas."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_BLOCK = 50_000


def write_csv(path: Path, header: Iterable[str], *parts: Iterable[Any]) -> None:
    """Each part is the columns of some rows, as arrays or lists. NaN is an empty cell.

    Arrow's own writer quotes all text, which `cut` and `awk` would keep, and pandas' is slow.
    """
    with path.open("wb") as file:
        file.write(f"{','.join(map(_quoted, header))}\n".encode(errors="replace"))
        for part in parts:
            columns = [np.asarray(column) for column in part]
            for first in range(0, len(columns[0]), _BLOCK):
                file.write(_lines([column[first : first + _BLOCK] for column in columns]))


def _lines(columns: Sequence[Any]) -> Any:
    rows = pc.binary_join_element_wise(*map(_cells, columns), ",", null_handling="replace")
    lines = pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), "\n")
    return lines[0].as_buffer().to_pybytes() + b"\n"


def _cells(column: Any) -> Any:
    if column.dtype.kind in "iuf":
        return pa.array(column, from_pandas=True).cast(pa.string())
    words = pa.array(column, pa.string()).dictionary_encode()
    return pa.array(map(_quoted, words.dictionary.to_pylist()), pa.string()).take(words.indices)


def _quoted(text: str) -> str:
    text = f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text
    return '"' + text.replace('"', '""') + '"' if set(text) & set(',"\r\n') else text
