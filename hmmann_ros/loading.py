"""Open a model file of any released format."""

from pathlib import Path

from hmmann_ros.model.archive import damaged, read_archive
from hmmann_ros.model.model import KIND, Model


def load(path: str | Path) -> Model:
    arrays, version = read_archive(path, KIND)
    try:
        if version > 1:
            return Model.from_arrays(arrays)
        from hmmann_ros.induction.migration import from_format_1

        return from_format_1(arrays)
    except (IndexError, KeyError, TypeError, ValueError) as error:
        raise damaged(path) from error
