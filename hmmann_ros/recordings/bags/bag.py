"""A bag: one file, or a folder of them, read as a single stream of messages."""

import heapq
import shutil
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from operator import itemgetter
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any

from rosbags.interfaces.typing import Typesdict

from hmmann_ros.errors import HmmannError
from hmmann_ros.recordings.bags.definitions import decoder, types_for
from hmmann_ros.recordings.bags.storage import Channel, Record, Storage, zstd
from hmmann_ros.recordings.files import METADATA, storage_kind, whole
from hmmann_ros.settings import NODE_NAME
from hmmann_ros.signals.nearest import listing, suggest


@dataclass
class Topic:
    kind: str
    channels: list[Channel]
    count: int
    alternatives: list["Topic"] = field(default_factory=list, repr=False, compare=False)
    """One for each type that the topic carries, the commonest first, which is this one."""


class Bag:
    """Counts and times come from the files themselves, never from metadata.yaml."""

    def __init__(self, path: Path, files: dict[Path, Storage], msg_paths: tuple[Path, ...]) -> None:
        self.path = path
        self._files = files
        self._msg_paths = msg_paths
        counts: Counter[Channel] = Counter()
        for storage in files.values():
            counts.update(storage.counts)
        self.count = counts.total()
        if not self.count:
            damaged = any(storage.damaged for storage in files.values())
            cause = "it is damaged, or is not a bag" if damaged else "nothing was recorded"
            raise HmmannError(f"No messages in {path}: {cause}.")
        filled = [storage for storage in files.values() if storage.counts.total()]
        self.start = min(storage.start for storage in filled)
        self.seconds = (max(storage.end for storage in filled) - self.start) / 1e9
        self.topics: dict[str, Topic] = {}
        for channel, count in counts.most_common():
            first = self.topics.setdefault(_absolute(channel.topic), Topic(channel.kind, [], 0))
            kinds = {each.kind: each for each in first.alternatives or [first]}
            if count or channel.kind in kinds:
                topic = kinds.setdefault(channel.kind, Topic(channel.kind, [], 0))
                topic.channels.append(channel)
                topic.count += count
            first.alternatives = list(kinds.values())

    def topic(self, name: str) -> Topic:
        wanted = _absolute(name)
        if wanted in self.topics:
            return self.topics[wanted]
        heard = [known for known, topic in self.topics.items() if topic.count]
        namespaced = [known for known in heard if known.endswith(wanted)]
        raise HmmannError(
            f"{self.path} has no topic '{wanted}'. {suggest(wanted, namespaced or heard)}"
        )

    def rate(self, topic: Topic) -> float:
        """Messages a second, over the whole bag."""
        return topic.count / self.seconds if self.seconds > 1e-6 else 0.0

    def records(self, channels: Collection[Channel]) -> Iterator[Record]:
        streams = [storage.records(channels) for storage in self._files.values()]
        return heapq.merge(*streams, key=itemgetter(0)) if len(streams) > 1 else streams[0]

    def types(self, topic: Topic) -> Typesdict:
        return types_for(topic.channels[0], self._msg_paths)

    def decoder(self, topic: Topic) -> Callable[[bytes], Any]:
        return decoder(topic.channels[0], self.types(topic))

    def first_message(self, topic: Topic) -> Any:
        """None if there is none, or if it does not decode."""
        decode = self.decoder(topic)
        with suppress(Exception):
            return decode(next(self.records(topic.channels))[2])
        return None

    @property
    def damage(self) -> Iterator[str]:
        """A sentence for each file that could not be read whole."""
        for file, storage in self._files.items():
            if storage.damaged:
                yield f"{file} is cut short or damaged: reading stopped {self._where(storage)}."
            if storage.holes:
                when = listing(" to ".join(map(self._into, hole)) for hole in sorted(storage.holes))
                yield f"{file} is damaged: messages are lost from {when} into the bag."

    def _where(self, storage: Storage) -> str:
        if not storage.counts.total():
            return "before its first message"
        return f"{self._into(storage.end)} into the bag, at {storage.end / 1e9:.3f}"

    def _into(self, time: int) -> str:
        return f"{(time - self.start) / 1e9:.1f} s"


@contextmanager
def open_bag(path: Path, msg_paths: tuple[Path, ...] = ()) -> Iterator[Bag]:
    path = whole(path)
    with ExitStack() as stack:
        files = _files_in(path) if path.is_dir() else [path]
        yield Bag(path, {file: _open_file(file, stack) for file in files}, msg_paths)


def _absolute(topic: str) -> str:
    return "/" + topic.replace("~", NODE_NAME).lstrip("/")


def _files_in(folder: Path) -> list[Path]:
    # Playing a compressed bag leaves an unpacked copy beside each file.
    files = {
        file.name.removesuffix(".zstd"): file
        for file in sorted(folder.iterdir())
        if storage_kind(file) and not file.name.startswith(".") and not file.is_dir()
    }
    if not files:
        raise HmmannError(
            f"{folder} is not a bag: it holds no .mcap, .db3 or .bag file. "
            f"If it holds recordings, pass {folder / '*'}."
        )
    listed = _listed_files(folder) if len(files) > 1 else set()
    if listed and listed <= set(files):
        return [file for name, file in files.items() if name in listed]
    return list(files.values())


def _listed_files(folder: Path) -> set[str]:
    import yaml

    with suppress(OSError, yaml.YAMLError, LookupError, TypeError):
        metadata = yaml.safe_load((folder / METADATA).read_bytes())
        paths = metadata["rosbag2_bagfile_information"]["relative_file_paths"]
        return {PurePath(path).name.removesuffix(".zstd") for path in paths}
    return set()


def _open_file(file: Path, stack: ExitStack) -> Storage:
    with file.open("rb") as stream:  # A missing or forbidden file is not a damaged one.
        if file.suffix == ".zstd":
            file = Path(stack.enter_context(TemporaryDirectory()), file.stem)
            with file.open("wb") as unpacked, suppress(EOFError, zstd.ZstdError):
                shutil.copyfileobj(zstd.open(stream), unpacked)
    # Each reader is imported only when needed, which keeps commands quick to start.
    kind = storage_kind(file)
    if kind == "mcap":
        from hmmann_ros.recordings.bags.mcap import open_mcap

        return open_mcap(file, stack)
    if kind == "db3":
        from hmmann_ros.recordings.bags.sqlite import open_sqlite

        return open_sqlite(file, stack)
    from hmmann_ros.recordings.bags.ros1 import open_ros1

    return open_ros1(file, stack)
