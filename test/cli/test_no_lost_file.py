"""An output replaces only what can be made again."""

import shutil

import numpy as np
import pytest
from support.bags import driving_bag, storage_file
from support.commands import driving_csv, driving_model, hmmann, read_output, refusal, saved_model

import hmmann_ros
from hmmann_ros.errors import HmmannError
from hmmann_ros.recordings.destination import Destination

COMMANDS = [
    "segment a.csv -m robot.npz -o out.csv",
    "segment a.csv -m robot.npz --segments -o out.csv",
    "segment a.csv -m robot.npz -o out.mcap",
    "replay a.csv -m robot.npz -o out.csv",
    "report a.csv -m robot.npz -o out.html",
    "compare a.csv b.csv -o out.csv",
    "generate robot.npz --concept 1 -o out.csv",
    "inspect robot.npz -o out.yaml",
]


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    driving_csv(tmp_path / "a.csv", 5), driving_csv(tmp_path / "b.csv", 6), saved_model(tmp_path)


@pytest.mark.parametrize("command", COMMANDS)
def test_an_output_is_replaced_until_someone_edits_it(tmp_path, command):
    (output := tmp_path / command.split()[-1]).touch()
    hmmann(*command.split())
    hmmann(*command.split())
    edited = output.read_bytes().replace(b"1", b"2", 1)
    output.write_bytes(edited)
    assert "--force" in refusal(*command.split())
    assert output.read_bytes() == edited
    hmmann(*command.split(), "--force")
    assert output.read_bytes() != edited


def test_a_recording_that_the_shell_made_the_output_is_kept(tmp_path):
    before = (tmp_path / "a.csv").read_bytes()
    assert "--force" in refusal("segment", "-o", "a.csv", "b.csv")
    assert (tmp_path / "a.csv").read_bytes() == before


def test_not_even_force_replaces_an_input(tmp_path):
    bag = driving_bag(tmp_path / "bag", 5)
    assert "input" in refusal("segment", "a.csv", "-o", "a.csv", "--force")
    assert "input" in refusal("segment", bag, "-o", storage_file(bag), "--force")


@pytest.mark.parametrize("force", [(), ("--force",)])
def test_a_model_is_copied_before_a_fit_replaces_it(tmp_path, force):
    driving_model().renamed({1: "docking"}).save(model := tmp_path / "robot.npz")
    before = model.read_bytes()
    assert "robot.original-1.npz" in hmmann("fit", driving_csv("c.csv"), "-o", model, *force).err
    assert (tmp_path / "robot.original-1.npz").read_bytes() == before
    assert hmmann_ros.load(model).label(1) != "docking"


def test_other_arrays_are_not_taken_for_a_model(tmp_path):
    np.savez(tmp_path / "mine.npz", y=np.arange(3))
    assert "--force" in refusal("fit", "a.csv", "-o", "mine.npz")


@pytest.mark.parametrize("command", ["segment", "replay"])
def test_a_recording_does_not_take_the_labels_of_another_of_its_name(tmp_path, command):
    for day, seconds in ("A", 5), ("B", 6):
        (tmp_path / day).mkdir()
        driving_bag(tmp_path / day / "run1", seconds)
    arguments = "-m", "robot.npz", "-o", "labels"
    hmmann(command, "A/run1", *arguments)
    hmmann(command, tmp_path / "A/run1/metadata.yaml", *arguments, "--segments")
    hmmann(command, "A/run1", *arguments)
    assert f"is from {tmp_path / 'A/run1'}" in refusal(command, "B/run1", *arguments)
    assert len(read_output(tmp_path / "labels/run1.csv")["t"]) == 50
    hmmann(command, "B/run1", *arguments, "--force")
    assert len(read_output(tmp_path / "labels/run1.csv")["t"]) == 60


def test_a_copied_project_knows_its_outputs(tmp_path, tmp_path_factory, monkeypatch):
    command = "segment", "a.csv", "-m", "robot.npz", "-o", "labels"
    hmmann(*command)
    copy = tmp_path_factory.mktemp("elsewhere") / "project"
    monkeypatch.chdir(shutil.copytree(tmp_path, copy, copy_function=shutil.copyfile))
    assert "Wrote" in hmmann(*command, "--segments").err


def test_a_file_saved_while_the_command_runs_is_kept(tmp_path):
    with (
        pytest.raises(HmmannError, match="--force"),
        Destination(file := tmp_path / "out.csv").writing() as draft,
    ):
        draft.write_text("labels")
        file.write_text("marks")
    assert file.read_text() == "marks"
