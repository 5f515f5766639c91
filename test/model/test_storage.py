import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from support.series import ari, cart, live

import hmmann_ros
from hmmann_ros import HmmannError
from hmmann_ros.model.archive import write_archive
from hmmann_ros.online.segmenter import Segmenter

SAVED = Path(__file__).with_name("saved")


@pytest.fixture
def path(model, tmp_path):
    model.renamed({2: "007"}).save(tmp_path / "robot.model")
    return tmp_path / "robot.model"


def test_a_loaded_model_is_the_saved_one(model, path):
    (y, u, _), loaded = cart(1, 300), hmmann_ros.load(path)
    for saved, read in zip(model.segment(y, u)[:-1], loaded.segment(y, u), strict=False):
        np.testing.assert_array_equal(saved, read)
    assert (loaded.schema, loaded.next_id, loaded.label(2)) == (model.schema, model.next_id, "007")
    assert loaded.sections.keys() == model.sections.keys()


def test_a_model_can_be_sent_to_another_process(model):
    model.tracker()
    assert pickle.loads(pickle.dumps(model)).concepts == model.concepts


@pytest.mark.parametrize("name", ["format_1.npz", "format_2.npz"])
def test_a_released_file_opens_whole_and_goes_on_learning(name):
    model = hmmann_ros.load(SAVED / name)
    y, u, behaviour = cart(1, 1500, behaviours=range(4))
    known = behaviour < 3
    assert ari(behaviour[known], model.segment(y, u).concept[known]) > 0.95
    assert model.label(1) == "first"

    segmenter = Segmenter(model.schema, model, rate=10)
    live(segmenter, y, u)
    assert [concept.id for concept in segmenter.model.concepts] == [1, 2, 3, 4]


@pytest.mark.parametrize("maker", ["functions", "node", "paper"])
def test_a_file_of_format_1_gives_the_labels_that_it_gave(maker, tmp_path):
    old, then = np.load(SAVED / f"format_1_{maker}.npz"), np.load(SAVED / "format_1_labels.npz")
    hmmann_ros.load(SAVED / f"format_1_{maker}.npz").save(tmp_path / "model.npz")
    model = hmmann_ros.load(tmp_path / "model.npz")
    now = model.segment(then[f"{maker}.y"], then[f"{maker}.given"]).concept
    assert np.mean(now == then[f"{maker}.concept"]) >= 0.95
    concepts = json.loads(str(old["header"]))["concepts"]
    assert [(c.id, c.name) for c in model.concepts] == [(c["id"], c["name"]) for c in concepts]
    for name in (name for name in old if name.startswith("section.")):
        kept = name.removeprefix("section.").replace("chronicle", "history")
        np.testing.assert_array_equal(model.sections[kept], old[name])


def test_a_file_that_declares_a_huge_array_is_refused(path):
    with zipfile.ZipFile(path, "a") as archive, archive.open("huge.npy", "w") as member:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**15,)}
        np.lib.format.write_array_header_1_0(member, header)
    with pytest.raises(HmmannError, match="corrupt"):
        hmmann_ros.load(path)


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: b"",
        lambda _: b"not a model",
        lambda whole: whole[: len(whole) // 2],
        lambda whole: whole[:-9000] + b"\xaa" * 640 + whole[-8360:],
        lambda _: pickle.dumps({}),
    ],
)
def test_a_corrupt_file_is_refused_by_name(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(HmmannError, match=r"robot\.model is corrupt"):
        hmmann_ros.load(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, "newer version"),
        ({"kind": "cascade"}, "holds a cascade"),
        ({"signal.scale": np.full(4, np.nan)}, "corrupt"),
        ({"network.readout": np.zeros((1, 1, 1))}, "corrupt"),
        ({"concept.first_state": np.array([0, 3, 2, 1, 4])}, "corrupt"),
        ({"header": np.array([{}])}, "corrupt"),
    ],
)
def test_a_file_with_wrong_contents_is_refused(path, change, message):
    arrays = dict(np.load(path)) | change
    with path.open("wb") as file:
        np.savez(file, **arrays)
    with pytest.raises(HmmannError, match=message):
        hmmann_ros.load(path)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(path):
    class FullDisk:
        def __array__(self, *_, **__):
            raise OSError(28, "No space left on device")

    before = path.read_bytes()
    with pytest.raises(OSError, match=r"No space.*robot\.model"):
        write_archive(path, "segmenter model", {"first": np.zeros(9), "second": FullDisk()})
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]
