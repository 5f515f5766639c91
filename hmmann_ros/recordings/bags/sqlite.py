"""sqlite3 files, queried directly: rosbags stops at an odd topic, and ignores a crash's log."""

import shutil
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from hmmann_ros.recordings.bags.sqlite_pages import surviving_messages
from hmmann_ros.recordings.bags.storage import Channel, Record, Storage, scanned


def open_sqlite(path: Path, stack: ExitStack) -> Storage:
    log = path.with_name(f"{path.name}-wal")
    interrupted = log.exists() and log.stat().st_size > 0
    if interrupted:
        # The newest messages are in the log, and SQLite must write to the file to take them in.
        folder = Path(stack.enter_context(TemporaryDirectory()))
        shutil.copyfile(log, folder / log.name)
        path = shutil.copyfile(path, folder / path.name)
    address = path.resolve().as_uri() + ("" if interrupted else "?immutable=1")
    database = stack.enter_context(closing(sqlite3.connect(address, uri=True)))
    with suppress(Exception):
        return _intact(database)
    # Lets SQLite read the topics of a file that is shorter than its header says.
    database.execute("PRAGMA writable_schema = ON")
    storage = scanned(lambda: _records(surviving_messages(path), _channels(database)))
    storage.damaged = True
    return storage


def _intact(database: sqlite3.Connection) -> Storage:
    channels = _channels(database)
    counts = Counter(dict.fromkeys(channels.values(), 0))
    for key, count in database.execute("SELECT topic_id, count(*) FROM messages GROUP BY 1"):
        counts[channels[key]] += count
    (start,) = database.execute("SELECT min(timestamp) FROM messages").fetchone()
    (end,) = database.execute("SELECT max(timestamp) FROM messages").fetchone()

    def read(wanted: Collection[Channel]) -> Iterator[Record]:
        keys = ",".join(str(key) for key, channel in channels.items() if channel in wanted)
        query = f"SELECT timestamp, topic_id, data FROM messages WHERE topic_id IN ({keys})"
        return _records(database.execute(f"{query} ORDER BY timestamp"), channels)

    return Storage(counts, start or 0, end or 0, read)


def _records(
    rows: Iterable[tuple[int, int, bytes]], channels: dict[int, Channel]
) -> Iterator[Record]:
    return ((time, channels[key], data) for time, key, data in rows if key in channels)


def _channels(database: sqlite3.Connection) -> dict[int, Channel]:
    definitions = {}
    with suppress(sqlite3.DatabaseError):  # Bags from before Iron have no such table.
        query = "SELECT topic_type, encoded_message_definition FROM message_definitions"
        definitions = dict(database.execute(query))
    topics = database.execute("SELECT id, name, type, serialization_format FROM topics")
    return {
        key: Channel(topic, kind, encoding, definitions.get(kind, ""))
        for key, topic, kind, encoding in topics
    }
