"""Every kind of bag, whole or damaged, gives the messages that are in it."""

import shutil
import sqlite3
import struct
import tracemalloc

import numpy as np
import pytest
from support.bags import SPEED, START, damage_chunk, execute, ramp, storage_file, write_bag
from support.messages import STORE, WHEEL_MSG, message

from hmmann_ros.errors import HmmannError
from hmmann_ros.recordings.reader import read_recording
from hmmann_ros.recordings.request import Request
from hmmann_ros.settings import Settings

KINDS = [
    ("mcap", None),
    ("mcap", "STORAGE"),
    ("mcap", "FILE"),
    ("db3", None),
    ("db3", "FILE"),
    ("db3", "MESSAGE"),
    ("bag", None),
    ("bag", "LZ4"),
    ("bag", "BZ2"),
]


def read(path, signal=SPEED, msg_paths=()):
    return read_recording(path, Request(Settings(predict=(signal,)), msg_paths=msg_paths))


def speeds(path, *arguments):
    return read(path, *arguments).y[:, 0].tolist()


@pytest.mark.parametrize(("kind", "compression"), KINDS)
def test_a_bag_reads_as_a_folder_or_as_a_bare_file(tmp_path, kind, compression):
    bag = write_bag(tmp_path / "run", ramp(20, kind), kind, compression)
    bag = bag.rename(bag.with_stem("run #1?"))
    recording = read(bag)
    assert recording.y[:, 0].tolist() == speeds(storage_file(bag)) == list(range(20))
    assert recording.stamps.tolist() == [START + n * 10**8 for n in range(20)]
    assert recording.notes == ()


@pytest.mark.parametrize("metadata", [None, "", "{not: [yaml", "stale"])
@pytest.mark.parametrize("kind", ["mcap", "db3"])
def test_a_split_bag_is_one_experience_whatever_its_metadata_says(tmp_path, kind, metadata):
    (folder := tmp_path / "split").mkdir()
    for part in (0, 1, 2):
        bag = write_bag(tmp_path / f"part{part}", ramp(10, first=10 * part), kind)
        storage_file(bag).rename(folder / f"split_{part + 9}.{kind}")
    if metadata is not None:
        stale = (bag / "metadata.yaml").read_text()
        (folder / "metadata.yaml").write_text(stale if metadata == "stale" else metadata)
    assert speeds(folder) == list(range(30))
    assert read(folder).starts.tolist() == [0]


def test_metadata_that_disagrees_with_the_file_hides_nothing(tmp_path):
    bag = write_bag(tmp_path / "run", ramp(20))
    text = (bag / "metadata.yaml").read_text()
    text = text.replace("nanoseconds: 1900000000", "nanoseconds: -9").replace("cdr", "other")
    (bag / "metadata.yaml").write_text(text.replace("message_count: 20", "message_count: 0"))
    assert speeds(bag) == speeds(bag / "metadata.yaml") == list(range(20))


@pytest.mark.parametrize("copy", ["run copy.db3", "run.db3.zstd"])
def test_a_stray_copy_in_the_folder_is_not_read_twice(tmp_path, copy):
    bag = write_bag(tmp_path / "run", ramp(20), "db3")
    packed = write_bag(tmp_path / "packed", ramp(20), "db3", "FILE" if "zstd" in copy else None)
    shutil.copy(storage_file(packed), bag / copy)
    assert speeds(bag) == list(range(20))


@pytest.mark.parametrize(("kind", "compression"), KINDS)
def test_a_bag_cut_short_gives_its_start_and_says_where_it_stopped(tmp_path, kind, compression):
    bag = write_bag(tmp_path / "run", ramp(3000, kind), kind, compression)
    file = storage_file(bag)
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 6 // 10])
    recording = read(bag)
    count = len(recording.t)
    assert 1000 < count < 3000
    assert recording.y[:, 0].tolist() == list(range(count))
    (note,) = recording.notes
    assert f"stopped {(count - 1) / 10:.1f} s into the bag" in note


@pytest.mark.parametrize("filling", [b"\0", b"\xff"])
@pytest.mark.parametrize("compression", [None, "STORAGE"])
def test_reading_goes_on_after_a_damaged_chunk_and_says_what_is_lost(
    tmp_path, compression, filling
):
    file = storage_file(write_bag(tmp_path / "run", ramp(4000), "mcap", compression))
    chunk = damage_chunk(file, 1, filling)
    first, last = ((t - START) / 1e9 for t in (chunk.message_start_time, chunk.message_end_time))
    recording = read(file)
    inside = (recording.t - recording.t[0] > first - 0.01) & (
        recording.t - recording.t[0] < last + 0.01
    )
    outside = [n for n in range(4000) if not first <= n / 10 <= last]
    assert recording.y[~inside, 0].tolist() == outside
    assert outside[-1] == 3999
    (note,) = recording.notes
    assert f"lost from {first:.1f} s to {last:.1f} s into the bag" in note


def test_messages_that_span_pages_survive_a_cut(tmp_path):
    arrays = [message("std_msgs/msg/Float64MultiArray", data=[n] * (n * 9 + 1)) for n in range(200)]
    bag = write_bag(tmp_path / "run", [(n / 10, "/row", m) for n, m in enumerate(arrays)], "db3")
    storage_file(bag).write_bytes(storage_file(bag).read_bytes()[:-100_000])
    found = speeds(bag, "row.data[-1]")
    assert len(found) > 185
    assert found == list(range(len(found)))


@pytest.mark.parametrize("kind", ["mcap", "db3", "bag"])
def test_any_damage_gives_steps_or_one_line(tmp_path, kind):
    file = storage_file(write_bag(tmp_path / "run", ramp(40, kind), kind))
    whole, random, outcomes = file.read_bytes(), np.random.default_rng(0), set()
    for start in random.integers(len(whole), size=60):
        filling = (b"", bytes(len(whole) - start), random.bytes(64) + whole[start + 64 :])
        file.write_bytes(whole[:start] + filling[start % 3])
        try:
            outcomes.add(len(read(file).t) > 0)
        except HmmannError as error:
            outcomes.add("\n" not in str(error))
    assert outcomes == {True}


def test_a_tail_of_zeros_is_where_a_bag_stops(tmp_path):
    file = storage_file(write_bag(tmp_path / "run", ramp(3000)))
    file.write_bytes(file.read_bytes()[:1_500_000].ljust(file.stat().st_size, b"\0"))
    found = speeds(file)
    assert len(found) > 1500
    assert found[:-1] == list(range(len(found) - 1))


def test_messages_left_in_the_write_ahead_log_are_read_and_the_bag_is_untouched(tmp_path):
    bag = write_bag(tmp_path / "run", ramp(10), "db3")
    recorder = sqlite3.connect(storage_file(bag), isolation_level=None)
    recorder.execute("PRAGMA journal_mode = WAL")
    recorder.execute(
        "INSERT INTO messages (topic_id, timestamp, data) "
        "SELECT topic_id, timestamp + 1000000000, data FROM messages"
    )
    crashed = shutil.copytree(bag, tmp_path / "crashed")
    recorder.close()
    before = {file: file.read_bytes() for file in crashed.iterdir()}
    assert speeds(crashed) == [*range(10), *range(10)]
    assert {file: file.read_bytes() for file in crashed.iterdir()} == before


@pytest.mark.parametrize("kind", ["mcap", "db3", "bag"])
def test_an_empty_bag_has_no_messages(tmp_path, kind):
    with pytest.raises(HmmannError, match=r"No messages.*nothing was recorded"):
        read(write_bag(tmp_path / "run", [], kind))


@pytest.mark.parametrize("content", [b"", b"not a bag" * 99])
@pytest.mark.parametrize("name", ["a.mcap", "a.db3", "a.bag", "a.db3.zstd"])
def test_a_file_that_is_no_bag_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(HmmannError, match=f"No messages in .*{name}"):
        read(tmp_path / name)


def test_a_folder_of_bags_is_told_how_to_pass_them(tmp_path):
    write_bag(tmp_path / "run", ramp(3))
    with pytest.raises(HmmannError, match=r"pass .*/\*"):
        read(tmp_path)


def wheel_bag(tmp_path, kind="db3"):
    wheels = [(n / 10, "/wheel", message("acme_msgs/msg/Wheel", speed=n)) for n in range(5)]
    return write_bag(tmp_path / "run", ramp(5) + wheels, kind)


@pytest.mark.parametrize(
    "fault",
    [
        "DROP TABLE message_definitions",
        "UPDATE message_definitions SET encoded_message_definition = '?!', encoding = 'unknown'",
        "UPDATE topics SET serialization_format = 'protobuf' WHERE name = '/wheel'",
        "UPDATE topics SET offered_qos_profiles = '{['",
        "UPDATE messages SET data = x'ff' WHERE topic_id = 2",
    ],
)
def test_topics_that_are_not_used_never_matter(tmp_path, fault):
    execute(bag := wheel_bag(tmp_path), fault)
    assert speeds(bag) == list(range(5))


def test_an_mcap_file_may_hold_schemas_that_are_not_from_ros(tmp_path):
    file = storage_file(wheel_bag(tmp_path, "mcap"))
    file.write_bytes(file.read_bytes().replace(b"Wheel\7\0\0\0ros2msg", b"Wheel\7\0\0\0flatbuf"))
    assert speeds(file) == list(range(5))


def test_a_missing_definition_comes_from_msg_path_or_the_sourced_ros(tmp_path, monkeypatch):
    execute(bag := wheel_bag(tmp_path), "DROP TABLE message_definitions")
    (folder := tmp_path / "install/share/acme_msgs/msg").mkdir(parents=True)
    (folder / "Wheel.msg").write_text(WHEEL_MSG)
    with pytest.raises(HmmannError, match=r"definition of acme_msgs/msg/Wheel.*--msg-path"):
        read(bag, "wheel.speed")
    assert speeds(bag, "wheel.speed", (tmp_path / "install",)) == list(range(5))
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path / "install"))
    assert speeds(bag, "wheel.speed") == list(range(5))


def test_a_definition_may_be_in_idl(tmp_path):
    idl = "module acme_msgs { module msg { struct Wheel { double speed; boolean braking; }; }; };"
    text = f"{'=' * 80}\nIDL: acme_msgs/msg/Wheel\n{idl}"
    execute(
        bag := wheel_bag(tmp_path),
        f"UPDATE message_definitions SET encoded_message_definition = '{text}' WHERE id = 2",
    )
    assert speeds(bag, "wheel.speed") == list(range(5))


def test_an_idl_definition_may_include_others(tmp_path):
    parts = {
        "acme_msgs/msg/Stamped": '#include "std_msgs/msg/Header.idl"\n'
        "module acme_msgs { module msg { typedef double double__3[3];\n"
        "struct Stamped { std_msgs::msg::Header header; double__3 speeds; }; }; };",
        "std_msgs/msg/Header": '// generated\n#include "builtin_interfaces/msg/Time.idl"\n'
        "module std_msgs { module msg { struct Header {\n"
        "builtin_interfaces::msg::Time stamp; string frame_id; }; }; };",
    }
    text = "".join(f"{'=' * 80}\nIDL: {kind}\n{idl}\n" for kind, idl in parts.items())
    points = [message("geometry_msgs/msg/PointStamped") for _ in range(5)]
    for n, point in enumerate(points):
        point.point.y = float(n)
    bag = write_bag(tmp_path / "run", [(n / 10, "/w", p) for n, p in enumerate(points)], "db3")
    execute(bag, "UPDATE topics SET type = 'acme_msgs/msg/Stamped'")
    change = f"topic_type = 'acme_msgs/msg/Stamped', encoded_message_definition = '{text}'"
    execute(bag, f"UPDATE message_definitions SET {change}")
    assert speeds(bag, "w.speeds[1]") == list(range(5))


@pytest.mark.parametrize("name", ["a", "wrist"])
@pytest.mark.parametrize("field", ["position", "velocity", "effort"])
def test_a_message_with_empty_arrays_is_read_as_rclpy_serializes_it(tmp_path, field, name):
    serialize = pytest.importorskip("rclpy.serialization").serialize_message
    from sensor_msgs.msg import JointState

    states = [serialize(JointState(name=[name], **{field: [float(n)]})) for n in range(5)]
    events = [(n / 10, "/arm", ("sensor_msgs/msg/JointState", s)) for n, s in enumerate(states)]
    assert speeds(write_bag(tmp_path / "run", events), f"arm.{field}") == list(range(5))


def test_a_definition_that_lacks_the_last_field_is_refused(tmp_path):
    longer = ("geometry_msgs/msg/Point", b"\0\1\0\0" + struct.pack("<4d", 1, 2, 3, 4))
    with pytest.raises(HmmannError, match="do not match the definition"):
        read(write_bag(tmp_path / "run", [(0, "/point", longer)]), "point.x")


def unchunked_mcap(path, events):
    def record(opcode, head, *texts, tail=b""):
        body = head + b"".join(struct.pack("<I", len(t)) + t.encode() for t in texts) + tail
        return struct.pack("<BQ", opcode, len(body)) + body

    kind, magic = "nav_msgs/msg/Odometry", b"\x89MCAP0\r\n"
    records = [
        record(1, b"", "ros2", ""),
        record(3, b"\1\0", kind, "ros2msg", ""),
        record(4, b"\1\0\1\0", "/odom", "cdr", ""),
    ]
    for seconds, _, odometry in events:
        head = struct.pack("<HIQQ", 1, 0, *[START + round(seconds * 1e9)] * 2)
        records.append(record(5, head, tail=bytes(STORE.serialize_cdr(odometry, kind))))
    path.write_bytes(b"".join([magic, *records, record(15, bytes(4)), record(2, bytes(20)), magic]))
    return path


@pytest.mark.parametrize("reach", [3, 40, 10_000])
def test_a_file_with_no_index_is_read_in_order_of_time(tmp_path, reach):
    events = ramp(300)
    order = np.argsort(np.arange(300) + np.random.default_rng(0).uniform(0, reach, 300))
    recording = read(unchunked_mcap(tmp_path / "run.mcap", [events[n] for n in order]))
    assert recording.y[:, 0].tolist() == list(range(300))
    assert (recording.starts.tolist(), recording.notes) == ([0], ())


def test_a_garbled_message_is_missing_and_a_wrong_definition_is_refused(tmp_path):
    execute(bag := wheel_bag(tmp_path), "UPDATE messages SET data = x'0001' WHERE id IN (1, 3)")
    recording = read(bag)
    np.testing.assert_equal(recording.y[:, 0], [np.nan, 1, np.nan, 3, 4])
    assert "2 garbled messages" in recording.notes[0]
    execute(bag, "UPDATE messages SET data = x'0001'")
    with pytest.raises(HmmannError, match="do not match the definition"):
        read(bag)


@pytest.mark.parametrize("kind", ["mcap", "db3"])
def test_memory_does_not_grow_with_images(tmp_path, kind):
    image = ("sensor_msgs/msg/Image", bytes(400_000))
    events = [event for odom in ramp(100) for event in (odom, (odom[0], "/camera", image))]
    bag = write_bag(tmp_path / "run", events, kind)
    read(bag)
    tracemalloc.start()
    recording = read_recording(bag, Request())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(recording.t) == 100
    assert peak < 8e6
