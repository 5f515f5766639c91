"""The number that a cell's text stands for."""

import math
import re
import unicodedata
from collections.abc import Iterable
from statistics import mode

_BLANK = re.compile(r"|-+|\?|n/?a|[-+]?(nan|inf(inity)?)|#[\w/]+[!?A]|null|none", re.IGNORECASE)
_SPACING = re.compile(r"(?<=\d)[ '\N{RIGHT SINGLE QUOTATION MARK}](?=\d{3})")
_ACCOUNTING = re.compile(r"\(([\d.,]+)\)|([\d.,]+)-")
_GROUPING = {".": ",", ",": "."}
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?=[.,]?\d)(\d*|[1-9]\d?\d?([{group}]\d{{3}})+)([{mark}]\d*)?(e[-+]?\d+)?"
    )
    for mark, group in _GROUPING.items()
}


def number(cell: str, mark: str) -> float:
    """With `mark` as the decimal one, and whatever the typography. NaN if it is no number."""
    text = unicodedata.normalize("NFKC", cell).strip().lower().replace("\N{MINUS SIGN}", "-")
    text = _SPACING.sub("", text)
    if owed := _ACCOUNTING.fullmatch(text):
        text = f"-{owed[1] or owed[2]}"
    plain = text.replace(_GROUPING[mark], "").replace(",", ".")
    return float(plain) if _NUMBER[mark].fullmatch(text) else math.nan


def marks_of(cell: str) -> str:
    """The decimal marks under which it is a number: both for 1,250, and none for text."""
    return "".join(mark for mark in ".," if not math.isnan(number(cell, mark)))


def is_number(cell: str) -> bool:
    return bool(marks_of(cell))


def is_text(cell: str) -> bool:
    return not _BLANK.fullmatch(cell.strip()) and not marks_of(cell)


def decimal_mark(cells: Iterable[str]) -> str:
    """The one that most of these cells prove, if any does."""
    return mode([marks for marks in map(marks_of, cells) if len(marks) == 1] or [""])
