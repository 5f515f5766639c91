"""A topic's field, such as a mode, as a name for each step."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from hmmann_ros.arrays import Ints, Names
from hmmann_ros.errors import HmmannError
from hmmann_ros.recordings.bags.bag import Bag
from hmmann_ros.recordings.recording import as_names
from hmmann_ros.signals.getters import getter
from hmmann_ros.signals.messages import field_names, follow, is_array
from hmmann_ros.signals.nearest import listing
from hmmann_ros.signals.paths import Field, Signal, Slot, parse_signal
from hmmann_ros.signals.timing import INSTANT


def mode_field(bag: Bag, text: str) -> Signal:
    """A message with one field, such as a String, stands for that field."""
    signal = parse_signal(text)
    if (message := bag.first_message(bag.topic(signal.topic))) is None:
        raise HmmannError(f"{bag.path} has no message on '{signal.topic}' to take marks from.")
    value, _ = follow(signal, signal.topic, message, signal.parts)
    fields = [name for name in field_names(value) if name != "header"]
    if len(fields) > 1 or is_array(value) or any(isinstance(p, Slot) for p in signal.parts):
        choices = listing(f"{signal.path}.{name}" for name in fields) or "an [index]"
        raise HmmannError(f"'{signal.path}' is more than one value. Give --marks-from {choices}.")
    if fields:
        return mode_field(bag, signal.extended((Field(fields[0]),)).path)
    return replace(signal, topic=signal.topic.lstrip("/"))


def modes_at(bag: Bag, field: Signal, stamps: Ints) -> Names:
    """Each message's value holds until the next, since a mode is often sent only on change."""
    topic, get = bag.topic(field.topic), getter(field.parts)
    decode = bag.decoder(topic)

    def value(data: bytes) -> Any:
        with suppress(Exception):  # It is garbled, or lacks the entry that the path selects.
            return get(decode(data))
        return ""

    times, values = zip(
        *((t, value(data)) for t, _, data in bag.records(topic.channels)), strict=True
    )
    return as_names(["", *values])[np.searchsorted(times, stamps + round(INSTANT * 1e9), "right")]
