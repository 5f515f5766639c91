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
    """The `rate` setting that the steps were sampled with, if they were."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.predict + self.given

    @property
    def patience(self) -> int:
        """For how many missing steps a label lasts: a second's worth, or 10 without a rate."""
        return max(round(self.rate or 10), 1)
