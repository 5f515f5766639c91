"""The fix for a mistyped name."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_LISTED = 12


def nearest(word: str, choices: Iterable[str], likeness: float = 0.6) -> str | None:
    by_lower_case = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(word.lower(), by_lower_case, n=1, cutoff=likeness)
    return by_lower_case[matches[0]] if matches else None


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest choice, or lists the choices if none is near."""
    choices = list(choices)
    if match := nearest(word, choices):
        return f"Did you mean '{match}'?"
    return f"Choose from: {listing(choices)}." if choices else "There is none to choose from."


def listing(names: Iterable[str]) -> str:
    names = list(names)
    rest = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + rest
