"""Which patterns are the same routine from one fit to the next."""

import re
from collections.abc import Iterator

_ABSENT = 12  # Occurrences. With fewer, the search may have had too little to go on.


def identify(
    found: list[str], known: dict[str, int], text: str, fresh_ids: Iterator[int]
) -> dict[str, int]:
    """The id of each pattern `found` in `text`, and of those `known` that it says little about."""
    ids = {pattern: known[pattern] for pattern in found if pattern in known}
    for pattern in found:
        if pattern in ids:
            continue
        free = {p: id_ for p, id_ in known.items() if id_ not in ids.values()}
        forebears = (id_ for p, id_ in free.items() if _akin(p, pattern))
        ids[pattern] = next(forebears, 0) or next(fresh_ids)
    dormant = {
        pattern: id_
        for pattern, id_ in known.items()
        if id_ not in ids.values() and text.count(pattern) < _ABSENT
    }
    return ids | dormant


def _akin(one: str, other: str) -> bool:
    """Whether one is the other begun elsewhere, or with a few letters more."""
    short, long = sorted((one, other), key=len)
    within = re.compile(".*".join(map(re.escape, short)), re.DOTALL)
    turns = (long[n:] + long[:n] for n in range(len(long)))
    return 2 * len(short) > len(long) and any(map(within.search, turns))
