import csv

import numpy as np
import pytest
from support.series import ari

import hmmann_ros

BEST_PEER = {
    "mocap6": 0.65,
    "mocap86": 0.77,
    "actrectut_walk": 0.82,
    "hiro_snap": 0.68,
    "skab": 0.53,
    "lasa_peeling": 0.52,
}


def read(file):
    """The signals, and the column after them."""
    header, *rows = csv.reader(file.read_text().splitlines())
    cells, end = np.array(rows), header.index("episode" if "episode" in header else "label")
    return cells[:, 1:end].astype(float), cells[:, end]


def labels(y):
    return hmmann_ros.fit(y).segment(y).concept


@pytest.mark.parametrize("name", BEST_PEER)
def test_beats_the_best_peer(data, name):
    recordings = map(read, (data / "series" / name).glob("*.csv"))
    scores = [ari(truth[truth != ""], labels(y)[truth != ""]) for y, truth in recordings]
    assert np.mean(scores) > BEST_PEER[name]


def test_units_and_order_do_not_matter_even_where_concepts_are_vague(data):
    y, _ = read(data / "series" / "wall_following" / "scitos_g5.csv")
    assert ari(labels(y), labels(1000 + 25.4 * y[:, ::-1])) > 0.98


def test_episodes_of_coarse_values_run_sensibly(data):
    y, episode = read(data / "series" / "pioneer1" / "move_excerpt.csv")
    episodes = [y[episode == name] for name in np.unique(episode)]
    model = hmmann_ros.fit(episodes)
    result = model.segment(episodes)
    assert 2 <= len(model.concepts) <= 20
    assert (result.concept > 0).mean() > 0.95
    assert np.count_nonzero(np.diff(result.concept)) < len(y) / 10
    assert np.isfinite(result.prediction).all()
