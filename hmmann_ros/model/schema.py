"""What a model's columns are."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Schema:
    """The signals of a model or a recording, one entry for each column."""

    predict: tuple[str, ...]
    given: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    """`topic.field.path` of each of `names`; empty for arrays and CSV columns."""
    rate: float | None = None
    """Steps a second, if known."""
    every_row: bool = False
    """Whether `rate` was not set, but is that of a CSV file's rows. It then thins no CSV file."""
    continuous: bool = False
    """Whether angles and quaternions go through `signals.continuity`, and commands are held."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.predict + self.given

    @property
    def patience(self) -> int:
        """For how many missing steps a label lasts: a second's worth, or 10 without a rate."""
        # A file's rows may be minutes apart, and a few empty ones should not end a label.
        return max(round(self.rate or 10), 10 if self.every_row else 1)
