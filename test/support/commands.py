"""Running `hmmann` as a user does, but in this process."""

import csv
import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest
from support.bags import SPEED, TURN, driving

import hmmann_ros
from hmmann_ros.cli.main import main
from hmmann_ros.settings import Settings
from hmmann_ros.signals.choice import choose_signals

TEXT = ("label", "episode", "recording")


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
    """A CSV file's columns: those in TEXT as text, the others as numbers."""
    with path.open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    return {
        name: np.array(cells if name in TEXT else [float(c or "nan") for c in cells])
        for name, cells in zip(header, zip(*rows, strict=True), strict=True)
    }


def share_right(concept, truth):
    """When each concept stands for the truth that it most often meets."""
    return sum(np.bincount(truth[concept == id_]).max() for id_ in set(concept)) / len(truth)


@cache
def driving_model():
    """Fitted once for all tests, as `hmmann fit` would to `driving_bag`."""
    schema = choose_signals(Settings(predict=(SPEED, TURN)))
    return hmmann_ros.fit(driving()[0], schema=schema)


def saved_model(folder):
    driving_model().save(path := folder / "robot.npz")
    return path


def driving_csv(path, seconds=30, seed=1):
    motion, _ = driving(seconds, seed)
    table = np.column_stack([np.arange(len(motion)) / 10, motion])
    np.savetxt(path, table, "%.6f", ",", header="t,speed,turn", comments="")
    return path
