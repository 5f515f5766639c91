import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import pytest
from support.kills import losses_from_kills, steps_learned
from support.series import cart

from hmmann_ros import fit, load
from hmmann_ros.errors import HmmannError
from hmmann_ros.model.schema import Schema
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
    store.release()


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
    store.release()
    second.write(saver("second"))
    second.release()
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


def test_a_file_that_another_has_written_meanwhile_is_not_reclaimed(store):
    store.write(saver("mine"))
    store.release()
    store.reclaim()
    store.release()
    saver("theirs")(store.path)
    with pytest.raises(HmmannError, match="has changed"):
        store.reclaim()
    other = Store(store.path)
    other.claim()
    other.release()


def test_each_of_fifty_kills_leaves_a_model_that_loads_and_lacks_under_a_minute(tmp_path):
    y, u, _ = cart(0, 6000)
    model = fit(y, given=u, schema=Schema(("left", "right"), ("forward", "turn"), rate=10.0))
    model.save(path := tmp_path / "robot.npz")
    # The victims are forked, to be cheap, from a process that has never had DDS threads.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        losses = pool.submit(losses_from_kills, path, [*zip(y, u, strict=True)], 50).result()
    assert all(0 <= steps < 600 for steps, _ in losses)
    assert all(ids == {concept.id for concept in model.concepts} for _, ids in losses)
    assert steps_learned(load(path)) > steps_learned(model)
    assert len(list(tmp_path.iterdir())) <= 3  # The model, its lock and one unfinished write.
