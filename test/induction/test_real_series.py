import numpy as np
import pandas as pd
from support.series import ari

import hmmann_ros
from benchmarks.series import read_folder, read_series, recorded_peers


def labels(y):
    return hmmann_ros.fit(y).segment(y).concept


def test_beats_the_best_single_peer_on_the_mean_of_all_sets(data):
    ours = pd.DataFrame([(s.group, s.ari(labels(s.y))) for s in read_series(data)]).groupby(0)[1]
    peers = recorded_peers(data).groupby(["set", "peer"])["ari"].mean().unstack()
    assert ours.mean().mean() > peers.dropna(axis=1).mean().max() + 0.05


def test_tells_cycles_of_different_shapes_apart(data):
    assert np.mean([s.ami(labels(s.y)) for s in read_folder(data / "cycles" / "tssb")]) > 0.68


def test_units_and_order_do_not_matter_even_where_concepts_are_vague(data):
    y = read_folder(data / "series" / "wall_following")[0].y
    assert ari(labels(y), labels(1000 + 25.4 * y[:, ::-1])) > 0.98


def test_episodes_of_coarse_values_run_sensibly(data):
    table = pd.read_csv(data / "series" / "pioneer1" / "move_excerpt.csv")
    y, episode = table.iloc[:, 1:-2].to_numpy(float), table["episode"].to_numpy()
    episodes = [y[episode == name] for name in np.unique(episode)]
    model = hmmann_ros.fit(episodes)
    result = model.segment(episodes)
    assert 2 <= len(model.concepts) <= 20
    assert (result.concept > 0).mean() > 0.95
    assert np.count_nonzero(np.diff(result.concept)) < len(y) / 10
    assert np.isfinite(result.prediction).all()
