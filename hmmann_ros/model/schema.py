"""What a model's columns are."""

from dataclasses import dataclass

from hmmann_ros.errors import HmmannError

MOST_SIGNALS = 256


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
    stamped: bool = False
    """Whether header stamps place a topic's messages, and not their arrival alone."""
    summarised: bool = False
    """Whether a step is the mean of its period's messages, and not the last of them."""
    vibrating: tuple[str, ...] = ()
    """The signals whose vibration is predicted too, last in `predict` and with no path."""
    pace: float | None = None
    """Steps a second that the topics really gave, if that is far from `rate`."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.predict + self.given

    def check_columns(self, predicted: int, given: int) -> None:
        if (predicted, given) != (len(self.predict), len(self.given)):
            raise HmmannError(
                f"The model has {len(self.predict)} predicted and {len(self.given)} given signals, "
                f"but the data has {predicted} and {given}. Pass {', '.join(self.names)}."
            )

    @property
    def measured(self) -> int:
        """How many of `predict` are not vibrations."""
        return len(self.predict) - self.paths.count("")

    @property
    def step_rate(self) -> float | None:
        """What turns seconds into steps."""
        return self.pace or self.rate

    def steps_in(self, duration: float) -> float:
        """A duration is in seconds, or in steps if there is no rate."""
        return duration * (self.step_rate or 1)

    def duration_of(self, steps: float) -> float:
        return steps / (self.step_rate or 1)

    @property
    def patience(self) -> int:
        """For how many missing steps a label lasts: a second's worth, or 10 without a rate."""
        # A file's rows may be minutes apart, and a few empty ones should not end a label.
        return max(round(self.rate or 10), 10 if self.every_row else 1)

    def check_width(self) -> None:
        """Refuse more signals than can be learned from."""
        if (signals := len(self.names)) > MOST_SIGNALS:
            raise HmmannError(f"{signals} signals are too many. Choose at most {MOST_SIGNALS}.")
