import numpy as np
import pytest
from support.commands import hmmann, read_output, refusal

import hmmann_ros
from hmmann_ros.settings import Settings
from hmmann_ros.signals.choice import choose_signals


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """The simulated robot's, with the default topics' signals, and concept 1 named "first"."""
    run = pytest.importorskip("hmmann_ros.sim").record(3, 200)
    fitted = hmmann_ros.fit(run.y, given=run.u, schema=choose_signals(Settings()))
    fitted.renamed({1: "first"}).save(path := tmp_path_factory.mktemp("model") / "robot.npz")
    return path


@pytest.fixture
def generate(model, tmp_path):
    def generate(*arguments, output="out.csv"):
        hmmann("generate", model, *arguments, "-o", tmp_path / output)
        return read_output(tmp_path / output)

    return generate


@pytest.mark.parametrize(("kind", "asked"), [("concept", "first"), ("routine", "1")])
def test_segment_labels_the_samples_as_what_was_asked_for(model, generate, tmp_path, kind, asked):
    table = generate(f"--{kind}", asked, "--count", 3, "--seed", 0)
    assert ",".join(table) == "t,episode,vis_a_x,vis_a_y,trans_vel,rot_vel"
    hmmann("segment", tmp_path / "out.csv", "-m", model, "-o", tmp_path / "labels.csv")
    assert np.mean(read_output(tmp_path / "labels.csv")[kind] == 1) >= 0.9


def test_given_signals_come_from_a_recording_or_are_held(generate, tmp_path):
    (tmp_path / "drive.csv").write_text("rot_vel,trans_vel\n" + "0,0.1\n0,0.2\n" * 10)
    table = generate("--concept", 1, "--given", "rot_vel=0.5", "--given", tmp_path / "drive.csv")
    assert table["trans_vel"].tolist() == [0.1, 0.2] * 10
    assert set(table["rot_vel"]) == {0.5}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "either --concept or --routine"),
        (["--concept", "waltz"], "1 (first)"),
        (["--concept", "1", "--given", "speed=1"], "trans_vel, rot_vel"),
    ],
)
def test_a_bad_request_is_one_line(model, tmp_path, arguments, cause):
    assert cause in refusal("generate", model, *arguments, "-o", tmp_path / "out.csv")


def test_the_model_is_never_overwritten(model):
    assert "one of the inputs" in refusal("generate", model, "--concept", 1, "-o", model)
