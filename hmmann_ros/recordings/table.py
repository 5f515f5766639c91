"""Writing CSV files that a spreadsheet cannot mistake for formulas."""

import csv
import math
from collections.abc import Iterable, Sequence
from pathlib import Path


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """NaN is written as an empty cell."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(_cell, header))
        writer.writerows(map(_cell, row) for row in rows)


def quoted(text: str) -> str:
    """A cell of text, for a row that is put together by hand."""
    text = _inert(text)
    return '"' + text.replace('"', '""') + '"' if set(text) & set(',"\r\n') else text


def _cell(value: object) -> object:
    if isinstance(value, str):
        return _inert(value)
    return "" if isinstance(value, float) and math.isnan(value) else value


def _inert(text: str) -> str:
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text
