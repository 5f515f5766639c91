"""Bags of every kind, written by rosbags."""

import sqlite3
from contextlib import closing

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.rosbag2.storage_mcap import McapReader
from rosbags.typesys import Stores, get_typestore
from support.messages import STORE, odometry

START = 1_700_000_000_123_456_789
SPEED = "speed=odom.twist.twist.linear.x"
TURN = "turn=odom.twist.twist.angular.z"
NOETIC = get_typestore(Stores.ROS1_NOETIC)


def write_bag(path, events, kind="mcap", compression=None, start=START):
    """`events` are (seconds, topic, message), or (seconds, topic, (type, bytes))."""
    store = NOETIC if kind == "bag" else STORE
    if kind == "bag":
        writer = rosbag1.Writer(path := path.with_suffix(".bag"))
        if compression:
            writer.set_compression(writer.CompressionFormat[compression])
    else:
        plugin = rosbag2.StoragePlugin.MCAP if kind == "mcap" else rosbag2.StoragePlugin.SQLITE3
        writer = rosbag2.Writer(path, version=9, storage_plugin=plugin)
        if compression:
            mode = rosbag2.CompressionMode[compression]
            writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
    serialize = store.serialize_ros1 if kind == "bag" else store.serialize_cdr
    links = {}
    with writer:
        for seconds, topic, message in events:
            if not isinstance(message, tuple):
                message = message.__msgtype__, serialize(message, message.__msgtype__)
            if (link := (topic, message[0])) not in links:
                links[link] = writer.add_connection(*link, typestore=store)
            writer.write(links[link], start + round(seconds * 1e9), message[1])
    return path


def storage_file(bag):
    return next(file for file in bag.iterdir() if file.suffix != ".yaml") if bag.is_dir() else bag


def execute(bag, statement):
    with closing(sqlite3.connect(storage_file(bag))) as database, database:
        database.execute(statement)


def damage_chunk(file, number, filling=b"\0"):
    """Overwrite the start of an mcap chunk's messages, and leave the file's index whole."""
    (reader := McapReader(file)).open()
    chunk = reader.chunks[number]
    reader.close()
    with file.open("r+b") as stream:
        stream.seek(chunk.chunk_start_offset + chunk.chunk_length - chunk.compressed_size)
        stream.write(filling * 1998)
    return chunk


def ramp(steps, kind="mcap", first=0):
    """Odometry at 10 Hz whose speed is the number of the message."""
    store = NOETIC if kind == "bag" else STORE
    return [(n / 10, "/odom", odometry(float(n), store=store)) for n in range(first, first + steps)]


def driving(seconds=90, seed=0):
    """Speed and turn at 10 Hz of a robot that stops, drives and turns, and which it is doing."""
    random = np.random.default_rng(seed)
    doing = np.arange(seconds * 10) // 50 % 3
    motion = np.array([[0.0, 0.0], [0.5, 0.0], [0.0, 1.0]])[doing]
    return motion + random.normal(0, 0.02, motion.shape), doing


def driving_bag(path, seconds=90, seed=0):
    motion, _ = driving(seconds, seed)
    return write_bag(path, [(n / 10, "/odom", odometry(*row)) for n, row in enumerate(motion)])
