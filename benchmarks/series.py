"""The labelled recordings of a data folder: DATA/series/SET/NAME.csv, with a `label` column."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from hmmann_ros.arrays import Floats, Ints

UNPUBLISHED = "pioneer1"
"""A transcription that was never checked against its source."""


class Series(NamedTuple):
    group: str
    name: str
    y: Floats
    truth: Ints
    """-1 where a row has no label. Such rows are fitted but not scored."""

    @property
    def title(self) -> str:
        return f"{self.group}/{self.name}"

    @property
    def classes(self) -> int:
        return len(np.unique(self.truth[self.truth >= 0]))

    def ari(self, labels: Ints) -> float:
        return float(adjusted_rand_score(self.truth[self.truth >= 0], labels[self.truth >= 0]))


def read_series(data: Path, groups: list[str] | None = None) -> list[Series]:
    series = []
    for path in sorted(data.glob("series/*/*.csv")):
        group = path.parent.name
        if group != UNPUBLISHED and (not groups or group in groups):
            table = pd.read_csv(path)
            truth = pd.factorize(table.pop("label"))[0]
            series.append(Series(group, path.stem, table.drop(columns="t").to_numpy(float), truth))
    return series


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
