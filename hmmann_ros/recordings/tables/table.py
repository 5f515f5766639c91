"""A CSV file's header and columns, wherever its header is and however it spells numbers."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, islice, zip_longest
from pathlib import Path
from statistics import mode
from typing import TypeAlias

import numpy as np

from hmmann_ros.arrays import Bools, Floats
from hmmann_ros.errors import HmmannError
from hmmann_ros.recordings.tables.cells import Parsed, decimal_mark, is_number, is_text, parse
from hmmann_ros.recordings.tables.names import is_episode, is_time_unit, may_be_time

_Row: TypeAlias = list[str]
_SEPARATORS = "\t;,|"
_CELL = rf'(?:"[^"]*"|[^{_SEPARATORS}])+'
_TOTALS = ("total", "totals", "sum", "mean", "average")
_HEAD = 200
"""Lines in which the header is sought."""
_BLOCK = 2000
"""Rows that are held as text at a time."""


@dataclass(eq=False)
class Column:
    name: str
    numbers: Floats
    """NaN for blanks and for text."""
    is_text: Bools
    words: list[str]
    """The cells as written, if they may be episodes or times."""
    unit: str
    """From a row of units under the header."""

    @property
    def texts(self) -> int:
        return int(self.is_text.sum())

    @property
    def is_numeric(self) -> bool:
        return int(np.count_nonzero(~np.isnan(self.numbers))) > self.texts

    def at(self, rows: Bools) -> "Column":
        words = list(compress(self.words, rows))
        return replace(self, numbers=self.numbers[rows], is_text=self.is_text[rows], words=words)


def read_columns(path: Path) -> list[Column]:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        head = list(islice(filter(str.strip, file), _HEAD))
        if any("\0" in line for line in head):
            raise HmmannError(f"{path} is neither a bag nor UTF-8 text. Save it as CSV UTF-8.")
        try:
            separator = _separator(head)
            rows = csv.reader(chain(head, file), delimiter=separator, skipinitialspace=True)
            return _Reader(path, separator, filter(None, rows)).columns()
        except csv.Error as error:
            raise HmmannError(f"{path} is not a CSV table: {error}. Check its quotes.") from None


def _separator(head: Sequence[str]) -> str:
    # Titles come first, and a row may lack cells, so the sample is the usual late line.
    shapes = [re.sub(_CELL, "x", line) for line in head[len(head) // 2 :]] or [""]
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    # The last resort ends the line, so that a file of one column has a separator too.
    sample = mode(shapes) + _SEPARATORS[-1]
    return sniffer.sniff(sample, _SEPARATORS).delimiter


class _Reader:
    def __init__(self, path: Path, separator: str, rows: Iterator[_Row]) -> None:
        self._path = path
        self._separator = separator
        head = list(islice(rows, _HEAD))
        self._numeric = _numeric_positions(head[len(head) // 2 :]) or _numeric_positions(head)
        if not self._numeric:
            raise HmmannError(
                f"{path} has no rows of numbers. "
                "Give a table whose cells are parted by commas, semicolons or tabs."
            )
        self._names, first = self._header(head)
        has_units = _are_units(self._names, head[first]) if first < len(head) else False
        self._units = dict(zip(self._names, head[first], strict=False)) if has_units else {}
        self._rows = chain(head[first + has_units :], rows)

    def columns(self) -> list[Column]:
        blocks: list[list[Parsed]] = [[] for _ in self._names]
        words: list[list[str]] = [[] for _ in self._names]
        while rows := list(islice(self._rows, _BLOCK)):
            if len(rows) < _BLOCK and rows[-1][0].strip(" :").lower() in _TOTALS:
                rows.pop()
            cells = self._transposed([row for row in rows if not self._is_remark(row)])
            for position, name in enumerate(self._names):
                own = cells[position]
                blocks[position].append(parse(own, self._decimal_mark(name, own, cells)))
                words[position] += own if is_episode(name) or may_be_time(name) else ()
        return [
            Column(
                name,
                np.concatenate([block.numbers for block in parsed]),
                np.concatenate([block.is_text for block in parsed]),
                kept,
                self._units.get(name, ""),
            )
            for name, parsed, kept in zip(self._names, blocks, words, strict=True)
        ]

    def _header(self, head: list[_Row]) -> tuple[list[str], int]:
        """The names, which are above the first row of numbers, and where the data starts."""
        above: list[int] = []
        for position, row in enumerate(head):
            cells = [cell for cell in self._numeric_cells(row) if cell.strip()]
            is_numbered = not position and cells[1:] and cells == list(map(str, range(len(cells))))
            if is_numbered or any(map(is_text, cells)):
                # A title spans too few columns to name them.
                above += [position] * (2 * len(cells) >= len(self._numeric))
            elif cells and (above or 2 * len(cells) > len(self._numeric)):
                break
        if not above:
            return [f"column_{n + 1}" for n in range(max(map(len, head[position:])))], position
        # A row with some numbers is data with a bad cell, unless nothing else could be the header.
        wordy = [p for p in above if not any(map(is_number, self._numeric_cells(head[p])))]
        header = (wordy or above)[-1]
        header -= header - 1 in above and _are_units(head[header - 1], head[header])
        return [" ".join(cell.split()).lstrip("# ") for cell in head[header]], header + 1

    def _numeric_cells(self, row: _Row) -> list[str]:
        return [row[position] for position in self._numeric if position < len(row)]

    def _is_remark(self, row: _Row) -> bool:
        """Whether a row is a repeated header, a comment or just spaces, rather than data."""
        if len(row) == 1 < len(self._names):
            return not is_number(row[0])
        return row[0].strip() == self._names[0] and [cell.strip() for cell in row] == self._names

    def _transposed(self, rows: list[_Row]) -> list[Sequence[str]]:
        width = len(self._names)
        cells: list[Sequence[str]] = list(zip_longest(*rows, fillvalue=""))
        if any(cell.strip() for extra in cells[width:] for cell in extra):
            row = next(row for row in rows if "".join(row[width:]).strip())
            raise HmmannError(
                f"{self._path}: the row '{self._separator.join(row)[:60]}' has more cells than "
                "the header. Name every column, and quote numbers that have a decimal comma."
            )
        return cells[:width] + [[""] * len(rows)] * (width - len(cells))

    def _decimal_mark(self, name: str, own: Sequence[str], cells: list[Sequence[str]]) -> str:
        has_comma = "," in "".join(own)
        if not has_comma and self._separator == ",":
            return "."
        if mark := decimal_mark(own[:_HEAD]) or decimal_mark(chain(*(c[:_HEAD] for c in cells))):
            return mark
        doubtful = next((cell for cell in own if "," in cell and is_number(cell)), None)
        if doubtful and self._separator != ";" and not decimal_mark(own):
            raise HmmannError(
                f"{self._path}: the comma in '{doubtful}' (column '{name}') may mark "
                "decimals or thousands. Save the file without thousands marks or decimal commas."
            )
        return decimal_mark(own) or ("," if doubtful else ".")


def _are_units(names: _Row, row: _Row) -> bool:
    """Only a unit under the time column's name tells a row of units from the header."""
    pairs = zip(names, row, strict=False)
    return any(may_be_time(name.strip()) and is_time_unit(cell) for name, cell in pairs)


def _numeric_positions(rows: list[_Row]) -> list[int]:
    columns = enumerate(zip_longest(*rows, fillvalue=""))
    return [i for i, cells in columns if sum(map(is_number, cells)) > sum(map(is_text, cells))]
