"""Labelling a bag with a fitted model, beside rosbags alone decoding the topics that it uses.

The bags are the simulator's; with HMMANN_DATA set, real ones are added.
"""

import os
import time
import tracemalloc
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

import hmmann_ros
from hmmann_ros import sim
from hmmann_ros.cli.console import show_table
from hmmann_ros.recordings.csv_output import write_steps
from hmmann_ros.recordings.labelled import label
from hmmann_ros.recordings.reader import read_recording
from hmmann_ros.recordings.request import Request
from hmmann_ros.signals.choice import signals_of

STORE = get_typestore(Stores.ROS2_HUMBLE)
REAL = ("neato_real_square", "husky_gazebo", "abitobot_mcap_v9", "ros1_husky/test1.bag")
KINDS = {
    "/odom": "nav_msgs/msg/Odometry",
    "/vis_a": "geometry_msgs/msg/PointStamped",
    "/camera": "sensor_msgs/msg/Image",
}
FITTED_STEPS = 3000


def write_bag(path, run, plugin, *, repeats=1, odometry_rate=10, image_bytes=0):
    odom, seen = (STORE.deserialize_cdr(_blank(topic), KINDS[topic]) for topic in list(KINDS)[:2])
    image = np.random.default_rng(0).bytes(image_bytes)
    with Writer(path, version=9, storage_plugin=plugin) as bag:
        links = {t: bag.add_connection(t, kind, typestore=STORE) for t, kind in KINDS.items()}
        for step, row in enumerate(np.tile(np.hstack([run.y, run.u]), (repeats, 1))):
            seen.point.x, seen.point.y, odom.twist.twist.linear.x, odom.twist.twist.angular.z = row
            stamp = step * 10**8
            if image:
                bag.write(links["/camera"], stamp, image)
            bag.write(links["/vis_a"], stamp, STORE.serialize_cdr(seen, KINDS["/vis_a"]))
            data = STORE.serialize_cdr(odom, KINDS["/odom"])
            for offset in range(0, 10**8, 10**9 // odometry_rate):
                bag.write(links["/odom"], stamp + offset, data)
    return path


def _blank(topic):
    """A serialized message of zeros and empty strings."""
    header = b"\0\1\0\0" + bytes(8) + b"\1\0\0\0" + bytes(4)
    return header + (b"\1\0\0\0" + bytes(4 + 85 * 8) if topic == "/odom" else bytes(3 * 8))


def decode_only(bag, topics):
    with AnyReader([bag], default_typestore=STORE) as reader:
        links = [link for link in reader.connections if link.topic in topics]
        for link, _, data in reader.messages(links):
            reader.deserialize(data, link.msgtype)


def least_cpu_seconds(*tasks, rounds=3):
    """Taken in turn, so that a busy machine slows all alike."""
    seconds = np.empty((rounds, len(tasks)))
    for place in np.ndindex(seconds.shape):
        start = time.process_time()
        tasks[place[1]]()
        seconds[place] = time.process_time() - start
    return seconds.min(axis=0)


def fit_to(bag):
    recording = read_recording(bag, Request())
    given = recording.u[:FITTED_STEPS] if recording.schema.given else None
    return hmmann_ros.fit(recording.y[:FITTED_STEPS], given, schema=recording.schema)


def measure(name, bag, model, output):
    def labelling():
        return label(model, read_recording(bag, Request(model=model.schema)))

    topics = {f"/{signal.topic}" for signal in chain(*signals_of(model.schema))}
    result = labelling()
    alone, ours, writing = least_cpu_seconds(
        lambda: decode_only(bag, topics), labelling, lambda: write_steps(output, [result])
    )
    tracemalloc.start()
    labelling()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    size = sum(file.stat().st_size for file in (bag.iterdir() if bag.is_dir() else [bag]))
    figures = (
        f"{alone:.3f}",
        f"{ours:.3f}",
        f"{ours / alone:.2f}",
        f"{(ours + writing) / alone:.2f}",
    )
    return (name, f"{size / 1e6:.0f}", str(len(result.routine)), *figures, f"{peak / 1e6:.1f}")


def main():
    run = sim.record(1, FITTED_STEPS / 10)
    mcap, sqlite = StoragePlugin.MCAP, StoragePlugin.SQLITE3
    cases = {
        "1 h, 10 Hz, mcap": (mcap, {"repeats": 12}),
        "1 h, 10 Hz, sqlite3": (sqlite, {"repeats": 12}),
        "20 min, odometry at 50 Hz, mcap": (mcap, {"repeats": 4, "odometry_rate": 50}),
        "5 min with images, mcap": (mcap, {"image_bytes": 300_000}),
        "5 min with images, sqlite3": (sqlite, {"image_bytes": 300_000}),
    }
    rows, model = [], None
    for name, (plugin, options) in cases.items():
        with TemporaryDirectory() as folder:
            bag = write_bag(Path(folder, "bag"), run, plugin, **options)
            model = model or fit_to(bag)
            rows.append(measure(name, bag, model, Path(folder, "labels.csv")))
    for name in REAL if os.environ.get("HMMANN_DATA") else ():
        with TemporaryDirectory() as folder:
            bag = Path(os.environ["HMMANN_DATA"], "bags", name)
            rows.append(measure(name, bag, fit_to(bag), Path(folder, "labels.csv")))
    header = ("bag", "MB", "steps", "rosbags s", "labelling s", "ratio", "with CSV", "peak MB")
    show_table(header, rows)
    print("\nCPU seconds. The target is a ratio of at most 1.5.")


if __name__ == "__main__":
    main()
