"""A CSV file's columns, wherever its header is and however it spells numbers."""

import csv
import re
from collections.abc import Sequence
from io import BytesIO
from itertools import chain, islice, zip_longest
from pathlib import Path
from statistics import mode

import numpy as np
import pandas as pd
import pyarrow as pa
from charset_normalizer import from_bytes

from hmmann_ros.recordings.tables import names
from hmmann_ros.recordings.tables.cells import decimal_mark, is_number, is_text, number

_SEPARATORS = "\t;,|"
_CELL = rf'(?:"[^"]*"|[^{_SEPARATORS}])+'
_ROW = re.compile(rf'(?:(?<![^\n {_SEPARATORS}])"[^"]*"|[^\r\n])+')
_COMMENT = re.compile(r"\s*(#(?![\w/]+[!?]|N/A)|//|% )[# ]*")
_TOTALS = ("total", "totals", "sum", "mean", "average")
_HEAD = 200
"""Lines in which the header is sought."""
_IS_EXACT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
_EXACT = {} if _IS_EXACT else {"float_precision": "round_trip"}


def read_csv(path: Path, texts: Sequence[str] = ()) -> tuple[pd.DataFrame, list[int]]:
    """Columns of numbers or of text, and the places of those in which text became NaN.

    The columns named in `texts` stay text, even a cell such as 01 or None.
    """
    with pa.input_stream(path) if path.is_file() else path.open("rb") as file:
        encodings = ["utf_8", "utf_16", "cp1252", "latin_1"]
        text = str(from_bytes(file.read(), cp_isolation=encodings, threshold=np.inf).best())
    if "\0" in (text := text.rstrip("\0")):
        raise ValueError("it is neither a bag nor text. Save it as CSV UTF-8.")
    head = list(islice((line for line in _ROW.finditer(text) if line[0].strip()), _HEAD))
    lines, wanted = [line[0] for line in head], set(map(names.loosely, texts))
    # Free text may hold any separator, but the line that names its column shows the true one.
    naming = (
        s for s in lines if wanted & {names.loosely(c.strip('"')) for c in re.findall(_CELL, s)}
    )
    separator = _separator(list(islice(naming, 1)) or lines)
    rows = [_cells(line[0], separator) for line in head]
    titles, first = _header(rows, [bool(_COMMENT.match(line[0])) for line in head])
    if separator == " " and len(titles) > max(map(len, rows[first:]), default=0):
        raise ValueError("spaces part its cells, but also its names. Put each name in quotes.")
    mark = decimal_mark(chain(*rows[first :: len(rows) // 20 + 1]))
    verbatim = [n for n, t in enumerate(titles) if names.loosely(t) in wanted]
    frame = pd.read_csv(
        BytesIO(re.sub(r"\n#+ .*", "", "\n" + text[head[first].start() :]).encode()),
        sep=r"\s+" if separator == " " else separator,
        names=range(max(len(titles), *map(len, rows[first:])) + 1),
        dtype={n: str for n, t in enumerate(titles) if names.is_episode(t) and n not in verbatim},
        # Without the space, pandas would take None or NA for a missing value all the same.
        converters=dict.fromkeys(verbatim, lambda cell: f"{cell} " if cell.strip() else None),
        decimal=mark or ".",
        skipinitialspace=True,
        low_memory=False,
        **_EXACT,
    )
    if len(wide := frame.iloc[:, len(titles) :].dropna(how="all")):
        raise ValueError(
            f"data row {wide.index[0] + 1} has more cells than the header. "
            "Name every column, and quote numbers that have a decimal comma."
        )
    preamble, totals = [row[0] for row in rows[:first]], () if 0 in verbatim else _TOTALS
    frame = _without_remarks(frame.iloc[:, : len(titles)], preamble, totals)
    mark = mark or "," * (separator == ";")
    spoiled = [
        place
        for place, title in enumerate(titles)
        if place not in verbatim
        and frame[place].dtype.kind not in "iuf"
        and _convert(frame, place, title, mark)
    ]
    return frame.set_axis(titles, axis=1), spoiled


def _separator(head: Sequence[str]) -> str:
    # Titles come first, and a row may lack cells, so the sample is the usual late line.
    late = head[len(head) // 2 :] or [""]
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    # The last resort ends the line, so that a file of one column has a separator too.
    last = " " if mode(len(line.split()) for line in head or late) > 1 else _SEPARATORS[-1]
    shape = mode(re.sub(_CELL, "x", line) for line in late)
    return sniffer.sniff(shape + last, _SEPARATORS + last).delimiter


def _cells(line: str, separator: str) -> list[str]:
    line = line[comment.end() :] if (comment := _COMMENT.match(line)) else line
    row = next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))
    return [" ".join(cell.split()) for cell in row] or [""]


def _header(rows: list[list[str]], is_comment: list[bool]) -> tuple[list[str], int]:
    """The names, which are above the first row of numbers, and where the data starts."""
    data = [row for row, remark in zip(rows, is_comment, strict=True) if not remark]
    late = list(zip_longest(*data[len(data) // 2 :], fillvalue=""))
    numeric = [i for i, c in enumerate(late) if sum(map(is_text, c)) <= sum(map(is_number, c))]
    if not (filled := sum(any(map(is_number, late[place])) for place in numeric)):
        if len(rows) > 1 and len(late) > 1:
            return rows[0], 1
        raise ValueError("it has no rows of numbers, parted by commas, semicolons, tabs or spaces.")
    above: dict[int, bool] = {}
    for first, row in enumerate(rows):
        cells = [row[place] for place in numeric if place < len(row) and row[place]]
        is_numbered = not first and cells[1:] and cells == list(map(str, range(len(cells))))
        if is_numbered or is_comment[first] or any(map(is_text, cells)):
            # A title spans too few columns to name them, and a comment must span just these.
            if filled <= len(row) <= len(late) if is_comment[first] else 2 * len(cells) >= filled:
                above[first] = not any(map(is_number, cells))
        elif cells and (above or 2 * len(cells) > filled):
            break
    if not above:
        return [f"column_{n + 1}" for n in range(max(map(len, rows[first:])))], first
    # A row with some numbers is data with a bad cell, unless nothing else could be the header.
    header = max(above, key=lambda place: (above[place], not is_comment[place], place))
    header -= header - 1 in above and names.with_units(*rows[header - 1 :][:2]) != rows[header - 1]
    titles = names.with_units(rows[header], rows[header + 1])
    if header - 1 in above and len(groups := rows[header - 1]) == len(titles):
        # As under a merged cell, the row above tells repeated names apart.
        pairs = zip(groups, titles, strict=True)
        return [f"{g}.{t}" if g and titles.count(t) > 1 else t for g, t in pairs], header + 1
    return titles, header + 1 + (titles != rows[header])


def _without_remarks(
    frame: pd.DataFrame, preamble: list[str], totals: Sequence[str]
) -> pd.DataFrame:
    """Less lone words, repeats of what is above the data, and closing totals."""
    if frame[0].dtype.kind in "iufb":
        return frame
    words = frame[0].astype("string").fillna("").str.strip("#: ")
    is_word = words.str.match("[^-+.,(0-9\N{MINUS SIGN}]").to_numpy(bool)
    is_alone = frame.iloc[:, 1:].isna().all(axis=1).to_numpy() & (frame.shape[1] > 1)
    is_total = words.str.lower().isin(totals).to_numpy()
    is_closing = np.minimum.accumulate((is_total | is_alone)[::-1])[::-1] & is_total
    is_stray = words.isin(preamble).to_numpy() | (is_alone & (2 * is_word.sum() < len(words)))
    return frame[~(is_closing | (is_word & is_stray))].copy()


def _convert(frame: pd.DataFrame, place: int, name: str, mark: str) -> bool:
    """Make numbers of a column that is mostly numbers, and say whether it had text too."""
    codes, distinct = pd.factorize(frame[place])
    words = [str(cell).strip() for cell in distinct.tolist()]
    frame[place] = np.array([*(word or None for word in words), None])[codes]
    sample = words[:: len(words) // _HEAD + 1]
    if names.is_episode(name) or not any(map(is_number, sample)):
        return False
    mark = decimal_mark(sample) or mark or decimal_mark(words)
    if not mark and (doubtful := next((w for w in words if "," in w and is_number(w)), None)):
        raise ValueError(
            f"the comma in '{doubtful}' (column '{name}') may mark decimals or thousands. "
            "Save the file without thousands marks or decimal commas."
        )
    numbers = np.array([*(number(word, mark or ".") for word in words), np.nan])
    texts = np.isin(codes, [n for n in np.flatnonzero(np.isnan(numbers[:-1])) if is_text(words[n])])
    if is_numeric := np.isfinite(numbers[codes]).sum() > texts.sum():
        frame[place] = numbers[codes]
    return bool(is_numeric and texts.any())
