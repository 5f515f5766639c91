import numpy as np
import pandas as pd
import pytest
from support.series import ari

import hmmann_ros

BEST_PEER = {"mocap6": 0.65, "mocap86": 0.77, "actrectut_walk": 0.82}


@pytest.mark.parametrize("name", BEST_PEER)
def test_beats_the_best_peer(data, name):
    scores = []
    for file in (data / "series" / name).glob("*.csv"):
        table = pd.read_csv(file)
        y, scored = table.drop(columns=["t", "label"]).to_numpy(), table.label.notna()
        scores.append(ari(table.label[scored], hmmann_ros.fit(y).segment(y).concept[scored]))
    assert np.mean(scores) > BEST_PEER[name]


def test_episodes_of_coarse_values_run_sensibly(data):
    table = pd.read_csv(data / "series" / "pioneer1" / "move_excerpt.csv")
    episodes = [
        part.drop(columns=["t", "episode", "label"]) for _, part in table.groupby("episode")
    ]
    model = hmmann_ros.fit(episodes)
    result = model.segment(episodes)
    assert 2 <= len(model.concepts) <= 20
    assert (result.concept > 0).mean() > 0.95
    assert np.count_nonzero(np.diff(result.concept)) < len(table) / 10
    assert np.isfinite(result.prediction).all()
