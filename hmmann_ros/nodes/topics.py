"""Subscribing to topics of any type as they appear, and saying why one is silent."""

import time
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

from hmmann_ros.errors import HmmannError
from hmmann_ros.nodes.base import LATCHED, BaseNode
from hmmann_ros.nodes.inbox import Inbox
from hmmann_ros.signals.nearest import nearest

_SEARCH_SECONDS = 0.05
_DISCOVERY_SECONDS = 4.0
"""Within which all of a topic's publishers are found, and with them a type that may fit."""


class Topics:
    def __init__(
        self,
        node: BaseNode,
        inbox: Inbox,
        topics: Sequence[str],
        check: Callable[[str, Any], None],
        on_message: Callable[[str, Any, float], None],
        prefix: str,
    ) -> None:
        """The last topic paces the steps. `check(topic, blank message)` may refuse a type."""
        self._node, self._inbox, self._pacer = node, inbox, topics[-1]
        self._check, self._on_message = check, on_message
        self.full_names = {topic: prefix + _resolve(node, topic) for topic in topics}
        # A name that has been resolved would be remapped again.
        self._names = self.full_names if prefix else {topic: topic for topic in topics}
        self._refused: dict[str, float] = {}
        self._named_types: set[tuple[str, str]] = set()
        self._types: dict[str, str] = {}
        self._search_timer = node.every(_SEARCH_SECONDS, self._search)

    def why_silent(self, topic: str) -> str:
        published = self._published_types(topic)
        if not published:
            others = [name for name, _ in self._node.get_topic_names_and_types()]
            others = [name for name in others if self._node.count_publishers(name)]
            if twin := _twin(self.full_names[topic], others):
                return f"nothing publishes it. If {twin} is meant, remap it: -r {topic}:={twin}"
            return "nothing publishes it. Check its driver, the namespace and ROS_DOMAIN_ID"
        if self._types.get(topic, published[0]) not in published:
            return f"its type changed from {self._types[topic]} to {published[0]}. Restart the node"
        return "its publisher sends nothing. It may see nothing, be paused or send only on change"

    def name_other_types(self) -> None:
        """Log each type that a topic carries besides the one in use."""
        for topic, used in self._types.items():
            for other in self._published_types(topic):
                if other != used and (topic, other) not in self._named_types:
                    self._named_types.add((topic, other))
                    self._node.log(
                        "warning",
                        f"{self.full_names[topic]} carries both {used} and {other}. "
                        "The first fits the path, so messages of the second are left out.",
                    )

    def _search(self) -> None:
        for topic in self.full_names:
            if topic not in self._types:
                self._subscribe_to_what_fits(topic)
        if len(self._types) == len(self.full_names):
            self._search_timer.cancel()

    def _subscribe_to_what_fits(self, topic: str) -> None:
        refusals = []
        for name in sorted(set(self._published_types(topic))):
            try:
                message_type = import_type(self.full_names[topic], name)
                self._check(topic, message_type())
            except HmmannError as error:
                refusals.append(error)
                continue
            self._subscribe(message_type, topic)
            self._types[topic] = name
            return
        now = time.monotonic()
        if refusals and now - self._refused.setdefault(topic, now) > _DISCOVERY_SECONDS:
            raise refusals[0]

    def _subscribe(self, message_type: type, topic: str) -> None:
        heard, name = False, self._names[topic]

        def on_message(message: Any, time: float) -> None:
            nonlocal heard
            heard = True
            self._on_message(topic, message, time)

        def on_latched(message: Any, time: float) -> None:
            if not heard:
                self._on_message(topic, message, time)

        self._inbox.subscribe(message_type, name, on_message)
        # A held topic's last change may be long past. Only a second subscription can ask for it,
        # since one that does is deaf to the publishers that do not latch.
        offers = [each.qos_profile for each in self._node.get_publishers_info_by_topic(name)]
        if topic != self._pacer and any(qos.durability == LATCHED.durability for qos in offers):
            self._inbox.subscribe(message_type, name, on_latched, LATCHED)

    def _published_types(self, topic: str) -> list[str]:
        publishers = self._node.get_publishers_info_by_topic(self._names[topic])
        return [each.topic_type for each in publishers]


def _resolve(node: BaseNode, topic: str) -> str:
    try:
        return str(node.resolve_topic_name(topic))
    except RuntimeError:
        raise HmmannError(
            f"'{topic}' is not a valid topic name. Start each part of it with a letter."
        ) from None


def _twin(name: str, others: list[str]) -> str | None:
    """The same topic in another namespace, or else one that is spelled much like it."""
    ending = name[name.rindex("/") :]
    return next((other for other in others if other.endswith(ending)), nearest(name, others))


def import_type(topic: str, name: str) -> Any:
    *module, message = name.split("/")
    try:
        return getattr(import_module(".".join(module)), message)
    except (ImportError, AttributeError):
        raise HmmannError(
            f"{topic} carries {name}, which is not installed here. "
            f"Source the workspace that has {module[0]}."
        ) from None
