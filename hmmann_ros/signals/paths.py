"""The grammar of a signal: `[name=]topic.field.path`."""

import re
from dataclasses import dataclass
from typing import TypeAlias

from hmmann_ros.errors import HmmannError

_NAME = re.compile(r"([^=\[\]]+)=(?!=)")
_TOPIC = re.compile(r"(~/|/)?\w+(/\w+)*")
_PLAIN_NAME = re.compile(r"[A-Za-z_/][\w/.:-]*")
_SLOT = re.compile(
    r"#([0-9]{1,2})(?: id (\S+)| near((?: -?[0-9]+(?:\.[0-9]+)?(?:e[+-][0-9]+)?)+))?"
)
_PART = re.compile(r"\.([A-Za-z]\w*)|\[((?:[^\[\]]|\[[^\[\]]*\])+)\]")


@dataclass(frozen=True)
class Field:
    name: str

    def __str__(self) -> str:
        return f".{self.name}"


@dataclass(frozen=True)
class Index:
    position: int

    def __str__(self) -> str:
        return f"[{self.position}]"


@dataclass(frozen=True)
class Named:
    """The entry of an array that stands where `name` does in the message's `name` list."""

    name: str

    def __str__(self) -> str:
        # Quotes keep a joint called "1" apart from an index.
        return f"[{self.name}]" if _PLAIN_NAME.fullmatch(self.name) else f"['{self.name}']"


@dataclass(frozen=True)
class Match:
    """The first entry of an array whose `key` equals `value`."""

    key: "Parts"
    value: str

    def __str__(self) -> str:
        return f"[{spell(self.key).removeprefix('.')}=={self.value}]"


@dataclass(frozen=True)
class Slot:
    """One object of a list, wherever it stands in it. A later run finds it by `id` or `near`."""

    number: int
    id: str = ""
    near: tuple[float, ...] = ()

    def __str__(self) -> str:
        if self == ANY_SLOT:
            return "[*]"
        words = ["id", self.id] if self.id else ["near", *map("{:g}".format, self.near)]
        return f"[#{' '.join([str(self.number), *(words if words[1:] else [])])}]"


ANY_SLOT = Slot(-1)

Part: TypeAlias = Field | Index | Named | Match | Slot
Parts: TypeAlias = tuple[Part, ...]


@dataclass(frozen=True)
class Signal:
    name: str
    topic: str
    parts: Parts

    @property
    def path(self) -> str:
        return self.topic + spell(self.parts)

    def extended(self, rest: Parts) -> "Signal":
        return Signal(self.name + spell(rest), self.topic, self.parts + rest)

    def in_slot(self, slot: Slot) -> "Signal":
        head, _, tail = self.name.partition(str(ANY_SLOT))
        parts = tuple(slot if part == ANY_SLOT else part for part in self.parts)
        return Signal(f"{head}[{slot.number}]{tail}", self.topic, parts)

    def __str__(self) -> str:
        return self.path if self.name == self.path else f"{self.name}={self.path}"


def spell(parts: Parts) -> str:
    return "".join(map(str, parts))


def parse_signal(text: str) -> Signal:
    """A signal that is given no name is named by its path."""
    named = _NAME.match(text)
    path = text[named.end() if named else 0 :].strip()
    try:
        if not (topic := _TOPIC.match(path)):
            raise HmmannError("it does not start with a topic")
        parts = _parse_parts(path[topic.end() :])
    except HmmannError as error:
        raise HmmannError(
            f"Cannot read the signal {text!r}: {error}. "
            "Write [name=]topic.field.path, such as speed=odom.twist.twist.linear.x."
        ) from None
    name = named[1].strip() if named else ""
    return Signal(name or topic[0] + spell(parts), topic[0], parts)


def _parse_parts(text: str) -> Parts:
    parts: list[Part] = []
    position = 0
    while position < len(text):
        if not (part := _PART.match(text, position)):
            raise HmmannError(f"{text[position:]!r} is neither .field nor [selection]")
        parts.append(Field(part[1]) if part[1] else _selector(part[2]))
        position = part.end()
    return tuple(parts)


def _selector(text: str) -> Part:
    text = text.strip()
    if (name := _unquoted(text)) != text:
        return Named(name)
    if re.fullmatch(r"-?[0-9]{1,9}", text):
        return Index(int(text))
    if text == "*":
        return ANY_SLOT
    if slot := _SLOT.fullmatch(text):
        return Slot(int(slot[1]), slot[2] or "", tuple(map(float, (slot[3] or "").split())))
    key, equals, value = text.partition("==")
    if equals:
        return Match(_parse_parts(f".{key.strip()}"), _unquoted(value.strip()))
    if "=" in text:
        raise HmmannError(f"a match takes '==', not the '=' in {text!r}")
    return Named(text)


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text
