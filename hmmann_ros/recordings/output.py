"""Where labels go, and in what form."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from os.path import commonpath
from pathlib import Path

from hmmann_ros.errors import HmmannError
from hmmann_ros.recordings.csv_output import write_segments, write_steps
from hmmann_ros.recordings.destination import Destination, check_places
from hmmann_ros.recordings.files import name_of, whole
from hmmann_ros.recordings.labelled import Labelled
from hmmann_ros.replacing import is_stream


@dataclass(frozen=True)
class Output:
    """One file, or a folder with a file for each recording."""

    path: Path
    as_segments: bool = False
    folder_format: str = "csv"
    force: bool = False

    def is_folder(self, recordings: Sequence[Path]) -> bool:
        if self.path.suffix.lower() in (".csv", ".mcap") or is_stream(self.path):
            return False
        if self.path.is_dir() or not self.path.suffix or len(recordings) > 1:
            return True
        raise HmmannError(
            f"Cannot write {self.path}. Give -o a .csv file, a .mcap file or a folder. "
            "If that is a folder's name, make the folder first."
        )

    def plan(self, recordings: Sequence[Path], others: Sequence[Path | None]) -> list[Destination]:
        """The file for each recording. None is a recording or one of the `others` that are read."""
        if self.is_folder(recordings):
            files = [
                Destination(self.path / f"{name}.{self.folder_format}", self.force, recording)
                for name, recording in zip(_names(recordings), recordings, strict=True)
            ]
        else:
            files = [Destination(self.path, self.force)] * len(recordings)
        if _is_mcap(files[0]) and (self.as_segments or len(set(files)) < len(files)):
            raise HmmannError(
                "A .mcap file holds the steps of one recording. "
                "Give -o a .csv file, or a folder and no --segments."
            )
        check_places([file.path for file in files], [*recordings, *others])
        for file in dict.fromkeys(files):
            file.refuse_loss()
        return files

    def write(
        self, files: Sequence[Destination], results: Sequence[Labelled], recipe: str = ""
    ) -> None:
        """`files` is from `plan`."""
        for file in dict.fromkeys(files):
            own = [result for target, result in zip(files, results, strict=True) if target == file]
            with file.writing(recipe) as draft:
                if _is_mcap(file):
                    from hmmann_ros.recordings.mcap_output import write_mcap

                    write_mcap(draft, *own)
                elif self.as_segments:
                    write_segments(draft, own)
                else:
                    write_steps(draft, own)


def _is_mcap(file: Destination) -> bool:
    return file.path.suffix.lower() == ".mcap"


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
