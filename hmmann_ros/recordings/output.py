"""Where labels go, and in what form."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from os.path import commonpath
from pathlib import Path

from hmmann_ros.errors import HmmannError
from hmmann_ros.recordings.csv_output import write_segments, write_steps
from hmmann_ros.recordings.files import check_outputs, name_of, whole
from hmmann_ros.recordings.labelled import Labelled
from hmmann_ros.replacing import is_stream
from hmmann_ros.settings import NODE_NAME


@dataclass(frozen=True)
class Output:
    """One file, or a folder with a file for each recording."""

    path: Path
    as_segments: bool = False
    folder_format: str = "csv"

    def is_folder(self, recordings: Sequence[Path]) -> bool:
        if self.path.suffix.lower() in (".csv", ".mcap") or is_stream(self.path):
            return False
        if self.path.is_dir() or not self.path.suffix or len(recordings) > 1:
            return True
        raise HmmannError(
            f"Cannot write {self.path}. Give -o a .csv file, a .mcap file or a folder. "
            "If that is a folder's name, make the folder first."
        )

    def plan(self, recordings: Sequence[Path], others: Sequence[Path | None]) -> list[Path]:
        """The file for each recording. None is a recording or one of the `others` that are read."""
        if self.is_folder(recordings):
            files = [self.path / f"{name}.{self.folder_format}" for name in _names(recordings)]
        else:
            files = [self.path] * len(recordings)
        if _is_mcap(files[0]) and (self.as_segments or len(set(files)) < len(files)):
            raise HmmannError(
                "A .mcap file holds the steps of one recording. "
                "Give -o a .csv file, or a folder and no --segments."
            )
        check_outputs(files, [*recordings, *others])
        for file in filter(_is_mcap, files):
            if file.is_file() and _is_recorded(file):
                raise HmmannError(f"{file} is a recording, not labels. Give -o another name.")
        return files

    def write(self, files: Sequence[Path], results: Sequence[Labelled]) -> None:
        """`files` is from `plan`."""
        for file in dict.fromkeys(files):
            own = [result for target, result in zip(files, results, strict=True) if target == file]
            if _is_mcap(file):
                from hmmann_ros.recordings.mcap_output import write_mcap

                write_mcap(file, *own)
            elif self.as_segments:
                write_segments(file, own)
            else:
                write_steps(file, own)


def _is_mcap(file: Path) -> bool:
    return file.suffix.lower() == ".mcap"


def _is_recorded(file: Path) -> bool:
    """Earlier labels can be made again, but what a robot recorded cannot."""
    from hmmann_ros.recordings.bags.bag import open_bag

    with suppress(HmmannError), open_bag(file) as bag:
        return any(not topic.startswith(f"/{NODE_NAME}/") for topic in bag.topics)
    return False


def _names(recordings: Sequence[Path]) -> list[str]:
    """Each recording's name, or where several share one, the part of its path that is its own."""
    paths = [whole(path).absolute() for path in recordings]
    root = commonpath([path.parent for path in paths])
    uses = Counter(map(name_of, paths))
    names = [
        name_of(path) if uses[name_of(path)] == 1 else "_".join(path.relative_to(root).parts)
        for path in paths
    ]
    for name, count in Counter(names).items():
        if count > 1:
            raise HmmannError(f"Two recordings would both be written as '{name}'. List each once.")
    return names
