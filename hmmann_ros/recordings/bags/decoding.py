"""Decoding the messages that a schema's signals are read from."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from hmmann_ros.errors import HmmannError
from hmmann_ros.model.schema import Schema
from hmmann_ros.recordings.bags.bag import Bag
from hmmann_ros.recordings.bags.definitions import decoder
from hmmann_ros.recordings.bags.flattening import flat_name, flattened
from hmmann_ros.signals.choice import signals_of
from hmmann_ros.signals.paths import spell


class Decoding:
    """Flattens the types that allow it, and counts the messages that are garbled."""

    def __init__(self, bag: Bag, schema: Schema) -> None:
        self._bag = bag
        self._decoders: dict[str, Callable[[bytes], Any]] = {}
        self._worked: set[str] = set()
        self._failed: Counter[str] = Counter()
        signals = signals_of(schema)
        flat_paths: dict[str, str] = {}
        for name in dict.fromkeys(signal.topic for signal in signals):
            topic = bag.topic(name)
            wanted = list(dict.fromkeys(spell(s.parts) for s in signals if s.topic == name))
            types = bag.types(topic)
            if flat := flattened(types, topic.kind, wanted):
                flat_paths |= {name + p: f"{name}.{flat_name(n)}" for n, p in enumerate(wanted)}
            self._decoders[name] = decoder(topic.channels[0], flat or types)
        self._true_paths = {flat: path for path, flat in flat_paths.items()}
        self.schema = _with_paths(schema, flat_paths)
        """The signals, with their paths in the messages that `decode` gives."""

    def restored(self, schema: Schema) -> Schema:
        return _with_paths(schema, self._true_paths)

    def decode(self, topic: str, data: bytes) -> Any:
        try:
            message = self._decoders[topic](data)
        except Exception:  # Garbled bytes raise whatever the decoder at hand happens to.
            self._failed[topic] += 1
            return None
        self._worked.add(topic)
        return message

    def failures(self) -> Iterator[str]:
        for topic, count in self._failed.items():
            if topic not in self._worked:
                raise HmmannError(
                    f"The messages on '{topic}' in {self._bag.path} do not match the definition of "
                    f"{self._bag.topic(topic).kind}. Pass the right one as --msg-path."
                )
            yield f"{self._bag.path}: {count} garbled messages on '{topic}' count as missing."


def _with_paths(schema: Schema, changes: dict[str, str]) -> Schema:
    return replace(schema, paths=tuple(changes.get(path, path) for path in schema.paths))
