import numpy as np
from support.bags import driving, driving_bag
from support.commands import driving_model, hmmann, read_output, saved_model, share_right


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
