"""What the learner is doing."""

from typing import NamedTuple


class Status(NamedTuple):
    activity: str
    """collecting, inducing, adapting or frozen."""
    concepts: int
    dropped: int
    """Steps that were labelled, but came too fast to be learned from."""
    backlog: int
    error: str
