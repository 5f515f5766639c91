"""What the user should know of the steps, from a recording or live."""

from collections.abc import Iterator, Sequence

from hmmann_ros.model.schema import Schema
from hmmann_ros.signals.nearest import listing
from hmmann_ros.signals.timing import differ


def on_missing(schema: Schema, missing: Sequence[float]) -> Iterator[str]:
    """`missing` is the share of steps at which each signal is."""
    shares = dict(zip(schema.names, missing, strict=True))
    if never := [name for name, share in shares.items() if share == 1]:
        yield f"has no value of {listing(never)} at any step."
    if mostly := [f"{name} ({share:.0%})" for name, share in shares.items() if 0.5 < share < 1]:
        yield f"has signals that are missing at most steps: {listing(mostly)}."


def on_rate(schema: Schema, rate: float) -> Iterator[str]:
    """`rate` is that of the steps as they came."""
    if schema.rate and differ(rate, schema.rate):
        learned = f" The model learned at {schema.pace:g}." if schema.pace else ""
        learned *= differ(rate, schema.pace or rate)
        yield (
            f"gives {rate:.3g} steps a second, not {schema.rate:g}, "
            f"since the values of {schema.predict[0]} pace them.{learned}"
        )
