import pytest
from support.bags import driving_bag
from support.commands import attempt, driving_csv, hmmann, refusal, saved_model


@pytest.fixture
def command(tmp_path):
    bags = [driving_bag(tmp_path / f"run{seed}", 20, seed) for seed in range(3)]
    return "segment", *bags, "-m", saved_model(tmp_path), "-o"


def outputs(folder):
    return {file.name: file.read_bytes() for file in folder.glob("*.csv")}


def test_parallel_jobs_write_what_one_job_does(tmp_path, command):
    hmmann(*command, tmp_path / "one")
    hmmann(*command, tmp_path / "two", "--jobs", 2)
    assert outputs(tmp_path / "two") == outputs(tmp_path / "one")
    assert sorted(outputs(tmp_path / "two")) == ["run0.csv", "run1.csv", "run2.csv"]


def test_a_dask_cluster_writes_what_one_job_does(tmp_path, command):
    distributed = pytest.importorskip("distributed")
    hmmann(*command, tmp_path / "one")
    cluster = distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with cluster:
        hmmann(*command, tmp_path / "dask", "--scheduler", cluster.scheduler_address)
        assert cluster.scheduler.n_tasks >= 3
    assert outputs(tmp_path / "dask") == outputs(tmp_path / "one")


def test_one_bad_bag_is_reported_and_a_rerun_does_just_that_one(tmp_path, command):
    file = tmp_path / "run1/run1.mcap"
    whole = file.read_bytes()
    file.write_bytes(b"garbage")
    failed = attempt(*command, tmp_path / "out")
    assert failed.code == 1
    assert f"Could not label {tmp_path / 'run1'}" in failed.err
    assert sorted(outputs(tmp_path / "out")) == ["run0.csv", "run2.csv"]
    file.write_bytes(whole)
    rerun = hmmann(*command, tmp_path / "out").err
    assert rerun.count("Wrote") == 1
    assert "run1.csv" in rerun


def test_a_rerun_redoes_whatever_would_come_out_differently(tmp_path, command):
    hmmann(*command, out := tmp_path / "out")
    assert hmmann(*command, out).err.count("Wrote") == 0
    (out / "run0.csv").unlink()
    (tmp_path / "run1/run1.mcap").touch()
    assert hmmann(*command, out).err.count("Wrote") == 2
    assert hmmann(*command, out, "--segments").err.count("Wrote") == 3


def test_recordings_with_one_name_get_different_files(tmp_path):
    for day in ("mon", "tue"):
        (tmp_path / day).mkdir()
        driving_bag(tmp_path / day / "run", 5)
    arguments = "-m", saved_model(tmp_path), "-o", tmp_path / "out", "--format", "mcap"
    hmmann("segment", *tmp_path.glob("*/run"), *arguments)
    assert {file.name for file in tmp_path.glob("out/*.mcap")} == {"mon_run.mcap", "tue_run.mcap"}
    run = driving_csv(tmp_path / "run.csv")
    assert "List each once" in refusal("segment", run, run, *arguments)
