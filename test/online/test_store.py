import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import pytest
from support.commands import driving_model
from support.kills import concepts_after_kills

from hmmann_ros.errors import HmmannError
from hmmann_ros.online.store import Store, default_path


def saver(text):
    def save(path):
        partial = path.with_suffix(".partial")
        partial.write_text(text)
        partial.replace(path)

    return save


def contents(folder):
    return {path.name: path.read_text() for path in folder.glob("[!.]*")}


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "robot.npz")
    yield store
    store.close()


def test_the_default_file_is_under_ros_home_and_follows_every_part_of_its_key(
    monkeypatch, tmp_path
):
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    keys = [("/a/b", 10, False), ("/a/c", 10, False), ("/a/b", 20, False), ("/a/b", 10, True)]
    paths = {default_path(*key) for key in keys * 2}
    assert len(paths) == len(keys)
    assert {path.parent for path in paths} == {tmp_path / "hmmann"}


def test_a_second_writer_is_refused_even_through_a_link_until_the_first_has_gone(store, tmp_path):
    store.write(saver("first"))
    (tmp_path / "link.npz").symlink_to(store.path)
    second = Store(tmp_path / "link.npz")
    for attempt in (second.claim, lambda: second.write(saver("second"))):
        with pytest.raises(HmmannError, match=r"Another node.*robot\.npz"):
            attempt()
    assert second.read(lambda path: path.read_text()) == "first"
    store.close()
    second.write(saver("second"))
    second.close()
    assert store.path.read_text() == "second"


def test_a_file_of_another_origin_is_copied_once(store, tmp_path):
    store.path.write_text("fitted")
    store.read(lambda path: path.read_text(), is_own=lambda text: text != "fitted")
    store.write(saver("one"))
    store.write(saver("two"))
    assert contents(tmp_path) == {"robot.npz": "two", "robot.original-1.npz": "fitted"}


def test_a_file_put_there_while_the_node_runs_is_copied_too(store, tmp_path):
    for fitted in ("fitted", "refitted"):
        saver(fitted)(store.path)
        store.write(saver("learned"))
    assert sorted(contents(tmp_path).values()) == ["fitted", "learned", "refitted"]


def test_the_nodes_own_file_is_not_copied(store, tmp_path):
    store.path.write_text("yesterday")
    store.read(lambda path: path.read_text())
    store.write(saver("today"))
    assert contents(tmp_path) == {"robot.npz": "today"}


def test_a_full_disk_is_named(store):
    with pytest.raises(HmmannError, match=r"robot\.npz: No space left"):
        store.write(lambda path: type(path)("/dev/full").write_text("model"))


def test_a_place_that_can_never_hold_a_model_is_refused_at_the_start(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(HmmannError, match="writable folder"):
        Store(tmp_path / "file" / "robot.npz").claim()


def test_fifty_kills_in_the_middle_of_saving_leave_a_model_that_loads_and_no_litter(tmp_path):
    driving_model().save(path := tmp_path / "robot.npz")
    # The writers are forked, to be cheap, from a process that has never had DDS threads.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        survivors = pool.submit(concepts_after_kills, path, 50).result()
    assert survivors == [driving_model().concepts] * 50
    assert len(list(tmp_path.iterdir())) <= 3  # The model, its lock and one unfinished write.
