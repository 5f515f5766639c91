import subprocess
import sys

import pytest
from support.commands import driving_csv, hmmann, refusal, saved_model

from hmmann_ros.settings import DECLARATIONS


def modules_loaded_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "hmmann_ros", *map(str, arguments)]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_help_loads_nothing_heavy():
    assert not modules_loaded_by("--help") & {
        "numpy",
        "numba",
        "rosbags",
        "rclpy",
        "pandas",
        "pyarrow",
    }


def test_labelling_with_a_model_loads_neither_torch_nor_ros(tmp_path):
    arguments = driving_csv(tmp_path / "run.csv"), "-m", saved_model(tmp_path)
    loaded = modules_loaded_by("segment", *arguments, "-o", tmp_path / "out.csv")
    assert "numba" in loaded
    assert not loaded & {"torch", "rclpy", "rosbags", "joblib"}


def test_the_node_loads_no_table_library():
    pytest.importorskip("rclpy")
    code = "import sys, hmmann_ros.nodes.segmenter; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "rclpy" in loaded
    assert not {"pandas", "pyarrow"} & set(loaded)


def test_options_have_the_help_of_the_nodes_settings():
    assert DECLARATIONS["detail"].help in " ".join(hmmann("fit", "--help").out.split())


@pytest.mark.parametrize("command", ["segment", "replay"])
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent.csv -o out.csv", "absent.csv does not exist"),
        ("run.csv -o out.csv --rate 0", "'rate' must be a number above 0"),
        ("run.csv -o out.csv --predict sped", "Did you mean 'speed'"),
        ("run.csv -o out.csv -c absent.yaml", "absent.yaml: No such file"),
        ("run.csv -o out.csv -m absent.npz", "absent.npz"),
        ("run.csv -o out.csv -m run.csv", "run.csv"),
        ("run.csv -o out.csv -m robot.npz --rate 5", "learned at rate 10"),
        ("run.csv -o out.xlsx", "a .csv file, a .mcap file or a folder"),
        ("run.csv -o out.mcap --segments", "Give -o a .csv file"),
        ("run.csv -o run.csv/out.csv", "Cannot write into"),
        ("empty.csv -o out.csv --predict b", "no value of b"),
    ],
)
def test_bad_input_gets_one_line_and_no_output(tmp_path, monkeypatch, command, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.csv").write_text("a,b\n1,\n5,\n")
    inputs = {driving_csv(tmp_path / "run.csv"), saved_model(tmp_path), tmp_path / "empty.csv"}
    assert cause in refusal(command, *arguments.split())
    assert set(tmp_path.iterdir()) == inputs
