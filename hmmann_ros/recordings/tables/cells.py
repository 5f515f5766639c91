"""The number that a cell's text stands for."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Bools, Floats

_BLANK = re.compile(r"|-+|\?|n/?a|#n/a|#[\w/]+[!?]|null|none|<na>", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?(\d[\d.,]*|[.,]\d+)(e[-+]?\d+)?|[-+]?(nan|inf|infinity)", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*")
_OTHER_MARK = {".": ",", ",": "."}


class Parsed(NamedTuple):
    numbers: Floats
    is_text: Bools
    """Which cells hold something other than a number or a blank."""


def _plain(cell: str) -> str:
    """Without typography: wide digits, spaces between thousands, and other forms of minus."""
    text = unicodedata.normalize("NFKC", cell).strip().replace("\N{MINUS SIGN}", "-")
    text = re.sub(r"(?<=\d)[ '\N{RIGHT SINGLE QUOTATION MARK}](?=\d{3})", "", text)
    return re.sub(r"^\(([\d.,]+)\)$|^([\d.,]+)-$", r"-\1\2", text)


def is_number(cell: str) -> bool:
    plain = _plain(cell)
    return any(_is_decimal(_ungrouped(plain, mark)) for mark in ".,")


def is_text(cell: str) -> bool:
    return not _BLANK.fullmatch(cell.strip()) and not is_number(cell)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that these cells prove to be the decimal one. "1,234" proves nothing."""
    for cell in map(_plain, cells):
        marks = re.findall("[.,]", cell)
        if marks and is_number(cell):
            if not _GROUPED.fullmatch(cell):
                return str(marks[-1])
            if len(marks) > 1:
                return _OTHER_MARK[marks[0]]
    return None


def parse(cells: Sequence[str], mark: str) -> Parsed:
    """NaN stands for blanks and for text."""
    joined = "\n".join(cells)
    if _OTHER_MARK[mark] not in joined and "_" not in joined:
        # Nearly every column takes this path, which is many times faster.
        plain = joined.replace(",", ".").split("\n") if mark == "," else cells
        with suppress(ValueError):
            values = np.fromiter([float(cell or "nan") for cell in plain], float, len(cells))
            return Parsed(values, np.zeros(len(cells), bool))
    numbers = {cell: _read(_plain(cell), mark) for cell in set(cells)}
    texts = {cell for cell, number in numbers.items() if math.isnan(number) and is_text(cell)}
    return Parsed(
        np.array([numbers[c] for c in cells]), np.array([c in texts for c in cells], bool)
    )


def _read(plain: str, mark: str) -> float:
    plain = _ungrouped(plain, mark)
    return float(plain.replace(",", ".")) if _is_decimal(plain) else math.nan


def _ungrouped(plain: str, mark: str) -> str:
    integer, _, fraction = plain.partition(mark)
    if _GROUPED.fullmatch(integer):
        return f"{integer.replace(_OTHER_MARK[mark], '')}.{fraction}"
    return plain


def _is_decimal(plain: str) -> bool:
    return bool(_NUMBER.fullmatch(plain)) and plain.count(".") + plain.count(",") <= 1
