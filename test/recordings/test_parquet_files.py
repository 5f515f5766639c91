"""Parquet files, and LeRobot datasets."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from hmmann_ros.errors import HmmannError
from hmmann_ros.recordings.reader import read_recording
from hmmann_ros.recordings.request import Request
from hmmann_ros.settings import Settings

STATE = np.random.default_rng(0).normal(size=(3, 20, 2)).round(3)
STATE_NAMES = ("observation.state[0]", "observation.state[1]")
ACTION_NAMES = ("action[0]", "action[1]")


def episode(number):
    return pa.table(
        {
            "observation.image": [{"bytes": b"\xff\xd8", "path": "a.jpg"}] * 20,
            "observation.state": pa.array(STATE[number].tolist(), pa.list_(pa.float32(), 2)),
            "action": (-STATE[number]).tolist(),
            "timestamp": np.arange(20, dtype=np.float32) / 10,
            "frame_index": range(20),
            "episode_index": [number] * 20,
            "index": range(20 * number, 20 * number + 20),
            "task_index": [number % 2] * 20,
            "next.done": [False] * 19 + [True],
            "next.reward": [0.0] * 19 + [1.0],
        }
    )


@pytest.fixture(params=["a file an episode", "all in one file"])
def dataset(tmp_path, request):
    (chunk := tmp_path / "pick.v2/data/chunk-000").mkdir(parents=True)
    tables = [episode(number) for number in range(3)]
    for n, table in enumerate(tables if "episode" in request.param else [pa.concat_tables(tables)]):
        pq.write_table(table, chunk / f"file-{n:03}.parquet")
    return tmp_path / "pick.v2"


def read(tmp_path, **columns):
    pq.write_table(pa.table(columns), file := tmp_path / "run.parquet")
    return read_recording(file, Request())


def test_a_lerobot_folder_is_one_recording_with_its_episodes(dataset):
    recording = read_recording(dataset, Request())
    assert (recording.name, recording.notes) == ("pick.v2", ())
    assert (recording.episodes, recording.starts.tolist()) == (("0", "1", "2"), [0, 20, 40])
    assert (recording.schema.names, recording.schema.rate) == (STATE_NAMES + ACTION_NAMES, 10)
    assert recording.t.tolist() == [n / 10 for n in range(20)] * 3
    np.testing.assert_allclose(recording.y[:, :2], np.vstack(STATE), rtol=1e-6)


def test_a_lists_name_stands_for_all_its_entries(dataset):
    schema = read_recording(dataset, Request(Settings(given=("action",)))).schema
    assert (schema.predict, schema.given) == (STATE_NAMES, ACTION_NAMES)
    assert read_recording(dataset, Request(model=schema)).schema == schema
    assert read_recording(dataset, Request(ignore=("action",))).schema.names == STATE_NAMES


def test_structs_and_uneven_lists_are_columns_and_deeper_nesting_gets_a_line(tmp_path):
    recording = read(
        tmp_path,
        twist=[{"x": 1, "z": 2}, None, {"x": 7, "z": None}],
        ranges=[[1.0, 2.0], [3.0], None],
        plan=[[[1, 2], [3, 4]]] * 3,
        mode=["a", "b", "a"],
    )
    assert recording.schema.names == ("twist.x", "twist.z", "ranges[0]", "ranges[1]")
    np.testing.assert_equal(np.nan_to_num(recording.y), [[1, 2, 1, 2], [0, 0, 3, 0], [7, 0, 0, 0]])
    assert "plan are nested" in recording.notes[0]


@pytest.mark.parametrize("kind", [pa.timestamp("ms"), pa.timestamp("ms", "CET"), pa.duration("ms")])
def test_a_typed_time_is_read_in_its_own_unit(tmp_path, kind):
    assert read(tmp_path, time=pa.array([1500, 1600], kind), x=[1, 5]).t.tolist() == [1.5, 1.6]


def test_an_empty_or_damaged_file_is_named(tmp_path):
    with pytest.raises(HmmannError, match=r"run\.parquet has no"):
        read(tmp_path, t=pa.array([], pa.float64()), x=pa.array([], pa.float64()))
    (file := tmp_path / "run.parquet").write_bytes(file.read_bytes()[:-9])
    with pytest.raises(HmmannError, match=r"run\.parquet cannot be read"):
        read_recording(file, Request())
