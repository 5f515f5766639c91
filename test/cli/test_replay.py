import numpy as np
import pytest
from support.bags import driving, driving_bag
from support.commands import driving_model, hmmann, read_output, saved_model, share_right
from support.series import cart

import hmmann_ros


def test_with_no_model_it_is_learning_at_first_and_then_labels(tmp_path):
    hmmann("replay", driving_bag(tmp_path / "run", 90), "-o", tmp_path / "out.csv")
    table = read_output(tmp_path / "out.csv")
    assert (table["concept"][0], table["label"][0]) == (0, "learning")
    assert table["concept"][600:].any()
    assert share_right(table["concept"][600:], driving()[1][600:]) > 0.85


def test_a_frozen_model_gives_its_trackers_labels(tmp_path):
    (config := tmp_path / "node.yaml").write_text("/**: {ros__parameters: {learn: false}}")
    bag, output = driving_bag(tmp_path / "run", 30, seed=1), tmp_path / "out.csv"
    hmmann("replay", bag, "-m", saved_model(tmp_path), "-c", config, "-o", output)
    tracker = driving_model().tracker()
    expected = [tracker.step(row) for row in driving(30, seed=1)[0]]
    table = read_output(output)
    assert table["concept"].tolist() == [now.concept for now in expected]
    np.testing.assert_allclose(table["surprise"], [now.surprise for now in expected], rtol=1e-8)


def test_the_model_file_is_only_read(tmp_path):
    before = (model := saved_model(tmp_path)).read_bytes()
    hmmann("replay", driving_bag(tmp_path / "run", 70), "-m", model, "-o", tmp_path / "out.mcap")
    assert model.read_bytes() == before


@pytest.mark.parametrize("rate", [2, 50])
def test_a_csv_file_without_a_rate_is_replayed_by_its_own_clock(tmp_path, rate):
    def replay(y, *options):
        table = np.column_stack([np.arange(len(y)) / rate, y])
        np.savetxt(file := tmp_path / "run.csv", table, "%.6f", ",", header="t,a,b", comments="")
        hmmann("replay", file, *options, "-o", tmp_path / "out.csv")
        return read_output(tmp_path / "out.csv")

    table = replay(cart(0, max(600, 30 * rate))[0])
    assert table["t"][table["concept"] > 0][0] == pytest.approx(20, abs=1)

    hmmann("fit", tmp_path / "run.csv", "-o", model := tmp_path / "model.npz")
    table = replay(cart(1, 30 * rate, behaviours=[3])[0], "-m", model)
    assert 11 < table["t"][table["concept"] >= hmmann_ros.load(model).next_id][0] < 20
