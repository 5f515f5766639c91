"""What `hmmann inspect` prints. Each kind of file imports only what it needs."""

from collections.abc import Collection, Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from hmmann_ros.cli.console import counted, say, show_table
from hmmann_ros.errors import HmmannError
from hmmann_ros.model.schema import Schema
from hmmann_ros.recordings.reader import read_recording
from hmmann_ros.recordings.request import Request
from hmmann_ros.signals.choice import spelled
from hmmann_ros.signals.messages import MAX_SIGNALS, numbers_under
from hmmann_ros.signals.paths import Index, Parts, spell

if TYPE_CHECKING:
    from hmmann_ros.recordings.bags.bag import Bag, Topic

_MOST_LINES_A_TOPIC = 64


def show_model(file: Path) -> Schema:
    import hmmann_ros
    from hmmann_ros.cli.summaries import show_concepts
    from hmmann_ros.structure.routines import Routines

    model = hmmann_ros.load(file)
    maker = "the node" if model.origin == "node" else "hmmann fit"
    print(f"{file}: {counted(len(model.concepts), 'concept')}, learned by {maker}\n")
    show_concepts(model)
    routines = Routines.of(model)
    if routines.patterns:
        print()
        rows = [(str(routine), routines.label(routine)) for routine in sorted(set(routines.ids))]
        show_table(("routine", "label"), rows)
    _show_signals("Signals", model.schema)
    return model.schema


def show_bag(path: Path, request: Request) -> list[str]:
    """Returns what it has said of damage."""
    from hmmann_ros.recordings.bags.bag import open_bag

    with open_bag(path, request.msg_paths) as bag:
        print(f"{path}: {bag.count} messages in {bag.seconds:.1f} s\n")
        topics = sorted(bag.topics.items())
        rows = [
            (name, topic.kind, str(topic.count), f"{bag.rate(topic):.1f}") for name, topic in topics
        ]
        show_table(("topic", "type", "messages", "Hz"), rows)
        if lines := [line for name, topic in topics for line in _fields(bag, name[1:], topic)]:
            print("\nFields", *lines, sep="\n  ")
        for sentence in bag.damage:
            say(sentence)
        return list(bag.damage)


def show_table_file(path: Path, time: str | None) -> None:
    from hmmann_ros.recordings.tables.table import Table

    table = Table(path, time)
    print(f"{path}: {len(table.frame)} rows\n")
    rows = []
    for name, cells in table.frame.items():
        roles = {
            "time": table.clock and name in table.clock.names,
            "episode": name == table.episode,
            "signal": name in table.signals,
            "index": name in table.numeric,
            "text": cells.count(),
        }
        role = next((role for role, fits in roles.items() if fits), "empty")
        numbers = cells.dropna() if name in table.numeric else np.empty(0)
        span = f"{numbers.min():.6g} to {numbers.max():.6g}" if len(numbers) else ""
        rows.append((name, role, str(len(numbers)), span))
    show_table(("column", "role", "numbers", "range"), rows)


def show_choice(path: Path, request: Request, said: Collection[str]) -> Schema:
    recording = read_recording(path, request)
    steps = f"{counted(len(recording.t), 'step')} in {counted(len(recording.starts), 'experience')}"
    _show_signals(f"Signals to be used ({steps})", recording.schema)
    for note in recording.notes:
        if note not in said:
            say(note)
    return recording.schema


def _show_signals(title: str, schema: Schema) -> None:
    predict, given = spelled(schema)
    lines = [f"predict  {signal}" for signal in predict] + [
        f"given    {signal}" for signal in given
    ]
    print(f"\n{title}", *lines, *([f"rate     {schema.rate:g}"] if schema.rate else []), sep="\n  ")


def _fields(bag: "Bag", name: str, topic: "Topic") -> Iterator[str]:
    """The path of each number in the topic's first message."""
    from hmmann_ros.recordings.bags.motion import is_bulky

    if not topic.count:
        return
    if is_bulky(topic):
        yield f"{name}: not decoded unless named"
        return
    try:
        message = bag.first_message(topic)
    except HmmannError as error:
        yield f"{name}: {error}"
        return
    if message is None:
        yield f"{name}: its first message does not match the definition of {topic.kind}"
        return
    paths = islice(numbers_under(message), MAX_SIGNALS)
    lines = [name + _as_range(list(group)) for _, group in groupby(paths, key=_array_or_self)]
    yield from lines[:_MOST_LINES_A_TOPIC] or [f"{name}: no numbers"]
    if len(lines) > _MOST_LINES_A_TOPIC:
        yield f"{name}: and more"


def _array_or_self(parts: Parts) -> Parts:
    return parts[:-1] if isinstance(parts[-1], Index) else parts


def _as_range(entries: list[Parts]) -> str:
    return spell(entries[0]) + (f" to {entries[-1][-1]}" if len(entries) > 1 else "")
