"""The front door: any recording in, steps out."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hmmann_ros.errors import HmmannError
from hmmann_ros.recordings.files import is_bag
from hmmann_ros.recordings.recording import Recording
from hmmann_ros.recordings.request import Request
from hmmann_ros.recordings.tables.choice import choose_columns
from hmmann_ros.recordings.tables.steps import read_table, sample_table


def read_recording(path: Path, request: Request) -> Recording:
    return read_recordings([path], request)[0]


def read_recordings(paths: Sequence[Path], request: Request) -> list[Recording]:
    """All get the same columns: the model's, or else those of the first recording."""
    for path in paths:
        if not path.exists():
            raise HmmannError(f"{path} does not exist. Give a bag or a CSV file.")
    first = _read(paths[0], request, paths)
    if request.model is None:
        request = replace(request, model=first.schema, model_name=str(paths[0]))
    return [first, *(_read(path, request, paths) for path in paths[1:])]


def _read(path: Path, request: Request, fleet: Sequence[Path]) -> Recording:
    if is_bag(path):
        # rosbags takes a while to import, and CSV files do without it.
        from hmmann_ros.recordings.bags.choice import read_bag

        return read_bag(path, request, [other for other in fleet if is_bag(other)])
    columns = read_table(path)
    schema, chosen = choose_columns(path, columns, request)
    return sample_table(path, columns, chosen, schema)
