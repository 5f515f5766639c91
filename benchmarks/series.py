"""The labelled recordings of a data folder: DATA/series/SET/NAME.csv, with a `label` column."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from hmmann_ros.arrays import Floats, Ints, Names
from hmmann_ros.hmm.chain import first_steps, runs

UNPUBLISHED = "pioneer1"
"""A transcription that was never checked against its source."""


class Series(NamedTuple):
    group: str
    name: str
    y: Floats
    truth: Ints
    """-1 where a row has no label. Such rows are fitted but not scored."""
    vocabulary: tuple[str, ...] = ()

    @property
    def names(self) -> Names:
        return np.array([*self.vocabulary, ""], dtype=object)[self.truth]

    @property
    def run_lengths(self) -> Ints:
        starts, ends = runs(self.truth, first_steps([len(self.truth)]))
        return (ends - starts)[self.truth[starts] >= 0]

    @property
    def title(self) -> str:
        return f"{self.group}/{self.name}"

    @property
    def classes(self) -> int:
        return len(np.unique(self.truth[self.truth >= 0]))

    def ari(self, labels: Ints) -> float:
        return float(adjusted_rand_score(self.truth[self.truth >= 0], labels[self.truth >= 0]))

    def ami(self, labels: Ints) -> float:
        return float(adjusted_mutual_info_score(self.truth, labels))


def read_series(data: Path, groups: list[str] | None = None) -> list[Series]:
    folders = (path for path in sorted(data.glob("series/*")) if path.name != UNPUBLISHED)
    chosen = (path for path in folders if not groups or path.name in groups)
    return [series for folder in chosen for series in read_folder(folder)]


def read_folder(folder: Path) -> list[Series]:
    def read(path: Path) -> Series:
        table = pd.read_csv(path).drop(columns="t", errors="ignore")
        truth, names = pd.factorize(table.pop("label"))
        name, y = path.name.partition(".")[0], table.to_numpy(float)
        return Series(folder.name, name, y, truth, tuple(map(str, names)))

    return list(map(read, sorted(folder.glob("*.csv*"))))


def recorded_peers(data: Path) -> pd.DataFrame:
    """DATA/peers.csv: other tools' scores, a row for each peer and recording. It may be absent."""
    path = data / "peers.csv"
    columns = ["set", "recording", "peer", "ari", "cpu_s"]
    return (
        pd.read_csv(path, dtype={"recording": str})
        if path.exists()
        else pd.DataFrame(columns=columns)
    )


def standardised(y: Floats) -> Floats:
    spread = y.std(axis=0)
    scores: Floats = (y - y.mean(axis=0)) / np.where(spread > 0, spread, 1)
    return scores
