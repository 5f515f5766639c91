"""sqlite3 files. These are queried directly, as rosbags gives nothing of one that was cut short."""

import shutil
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from hmmann_ros.recordings.bags.storage import Channel, Record, Storage, scanned

_SELECT = "SELECT timestamp, topic_id, data FROM messages"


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
    with suppress(sqlite3.DatabaseError):
        return _intact(database)
    # Lets SQLite read a file that is shorter than its header says.
    database.execute("PRAGMA writable_schema = ON")
    storage = scanned(lambda: _query(database, "NOT INDEXED"))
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
        return _query(database, f"WHERE topic_id IN ({keys}) ORDER BY timestamp")

    return Storage(counts, start or 0, end or 0, read)


def _query(database: sqlite3.Connection, clause: str) -> Iterator[Record]:
    channels = _channels(database)
    rows = database.execute(f"{_SELECT} {clause}")
    return ((time, channels[key], data) for time, key, data in rows)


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
