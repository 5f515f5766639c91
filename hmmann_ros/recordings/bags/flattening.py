"""A cheaper type with the same bytes, for when just a few plain numbers are wanted of a message.

Most of the time that rosbags takes to decode goes on building nested messages.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from rosbags.interfaces import Nodetype
from rosbags.interfaces.typing import Typesdict

from hmmann_ros.signals.paths import Field

_DOUBLE = (Nodetype.BASE, ("float64", 0))
_FEWEST_FOR_AN_ARRAY = 8


def flat_name(position: int) -> Field:
    return Field(f"wanted_{position}")


def flattened(types: Typesdict, kind: str, wanted: Sequence[str]) -> Typesdict | None:
    """`kind` with no sub-message but its header, and the number at `wanted[n]` in `flat_name(n)`.

    None unless each of `wanted`, such as ".twist.linear.x", leads through fields to a number.
    """
    leaves = list(_leaves("", (Nodetype.NAME, kind), types))
    numbers = {path for path, (node, of) in leaves if node == Nodetype.BASE and of[0] != "string"}
    if not numbers >= set(wanted):
        return None
    fields: list[Any] = []
    for are_idle, group in groupby(
        leaves, lambda leaf: leaf[0] not in wanted and leaf[1] == _DOUBLE
    ):
        run = list(group)
        if are_idle and len(run) >= _FEWEST_FOR_AN_ARRAY:
            run = [("", (Nodetype.ARRAY, (_DOUBLE, len(run))))]
        for path, field in run:
            name = "header" if path == ".header" else f"other_{len(fields)}"
            name = flat_name(wanted.index(path)).name if path in wanted else name
            fields.append((name, field))
    return {**types, kind: ([], fields)}


def _leaves(path: str, field: Any, types: Typesdict) -> Iterator[tuple[str, Any]]:
    node, detail = field
    if node == Nodetype.NAME and types[detail][1] and path != ".header":
        for name, inner in types[detail][1]:
            yield from _leaves(f"{path}.{name}", inner, types)
    elif node == Nodetype.ARRAY and detail[0] == _DOUBLE:
        yield from ((f"{path}[{index}]", _DOUBLE) for index in range(detail[1]))
    else:
        yield path, field
