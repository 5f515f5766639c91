"""Decoding the messages that a schema's signals are read from."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from hmmann_ros.errors import HmmannError
from hmmann_ros.recordings.bags.bag import Bag, Topic
from hmmann_ros.recordings.bags.definitions import decoder
from hmmann_ros.recordings.bags.flattening import flat_name, flattened
from hmmann_ros.signals.messages import expand
from hmmann_ros.signals.paths import Field, Signal, spell


class Decoding:
    """Picks each topic's type, flattens those that allow it, and counts garbled messages."""

    def __init__(self, bag: Bag, signals: Sequence[Signal]) -> None:
        self._bag = bag
        self.topics: dict[str, Topic] = {}
        self.aliases: dict[Signal, dict[Signal, Field]] = {}
        """The columns of each signal of a flattened type, and the field that each is in."""
        self._decoders: dict[str, Callable[[bytes], Any]] = {}
        self._worked: set[str] = set()
        self._failed: Counter[str] = Counter()
        for name in dict.fromkeys(signal.topic for signal in signals):
            self.topics[name], columns = self._fitting(
                name, [s for s in signals if s.topic == name]
            )
            topic, types = self.topics[name], bag.types(self.topics[name])
            wanted = list(dict.fromkeys(spell(c.parts) for cs in columns.values() for c in cs))
            flat = flattened(types, topic.kind, wanted) if all(columns.values()) else None
            self._decoders[name] = decoder(topic.channels[0], flat or types)
            for signal, found in columns.items() if flat else ():
                places = (wanted.index(spell(column.parts)) for column in found)
                self.aliases[signal] = dict(zip(found, map(flat_name, places), strict=True))

    def decode(self, topic: str, data: bytes) -> Any:
        try:
            message = self._decoders[topic](data)
        except Exception:  # Garbled bytes raise whatever the decoder at hand happens to.
            self._failed[topic] += 1
            return None
        self._worked.add(topic)
        return message

    def notes(self) -> Iterator[str]:
        path = self._bag.path
        for name, used in self.topics.items():
            for other in self._bag.topic(name).alternatives:
                if other is not used:
                    yield (
                        f"{path}: '{name}' carries both {used.kind} and {other.kind}. The first "
                        f"fits the path, so the {other.count} messages of the second are left out."
                    )
        for name, count in self._failed.items():
            if name not in self._worked:
                raise HmmannError(
                    f"The messages on '{name}' in {path} do not match the definition of "
                    f"{self.topics[name].kind}. Pass the right one as --msg-path."
                )
            yield f"{path}: {count} garbled messages on '{name}' count as missing."

    def _fitting(
        self, name: str, signals: list[Signal]
    ) -> tuple[Topic, dict[Signal, list[Signal]]]:
        """The commonest type that the paths fit, and what its first message shows of them."""
        for topic in self._bag.topic(name).alternatives:
            with suppress(HmmannError):
                if (message := self._bag.first_message(topic)) is not None:
                    return topic, {signal: expand(signal, message) for signal in signals}
        return self._bag.topic(name), {signal: [] for signal in signals}
