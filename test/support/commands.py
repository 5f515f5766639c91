"""Running `hmmann` as a user does, but in this process."""

import csv
import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

import numpy as np
import pytest

from hmmann_ros.cli.main import main


class Finished(NamedTuple):
    code: int
    out: str
    err: str


def attempt(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(out), redirect_stderr(err):
        patch.setattr(sys, "argv", ["hmmann", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_:
            main()
    return Finished(exit_.value.code, out.getvalue(), err.getvalue())


def hmmann(*arguments):
    finished = attempt(*arguments)
    assert finished.code == 0, finished.err
    return finished


def refusal(*arguments):
    """The one line with which the command fails."""
    finished = attempt(*arguments)
    assert finished.code == 1
    (line,) = (line for line in finished.err.splitlines() if not line.startswith("Predicting"))
    return line


def read_output(path):
    """A CSV file's columns: `label` and `recording` as text, the others as numbers."""
    with path.open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    return {
        name: np.array(
            cells if name in ("label", "recording") else [float(c or "nan") for c in cells]
        )
        for name, cells in zip(header, zip(*rows, strict=True), strict=True)
    }


def share_right(concept, truth):
    """When each concept stands for the truth that it most often meets."""
    return sum(np.bincount(truth[concept == id_]).max() for id_ in set(concept)) / len(truth)
