"""Labels as an MCAP file of the node's own topics."""

import math
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from hmmann_ros.errors import HmmannError
from hmmann_ros.recordings.columns import (
    ID_COLUMNS,
    TOPIC_TYPES,
    numeric_columns,
    numeric_values,
    prediction_point,
)
from hmmann_ros.recordings.labelled import Labelled
from hmmann_ros.settings import NODE_NAME

_STORE = get_typestore(Stores.ROS2_HUMBLE)
_LATEST_STAMP = 2**31 - 1


def write_mcap(path: Path, result: Labelled) -> None:
    recording = result.recording
    if not 0 <= recording.t.min() <= recording.t.max() + recording.period < _LATEST_STAMP:
        raise HmmannError(
            f"{recording.path} has times that ROS cannot stamp, such as negative ones. "
            "Write a .csv file instead."
        )
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "bag")
        with Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
            links = {
                topic: writer.add_connection(f"/{NODE_NAME}/{topic}", kind, typestore=_STORE)
                for topic, kind in TOPIC_TYPES.items()
            }
            for time, topic, fields in _messages(result):
                kind = TOPIC_TYPES[topic]
                writer.write(links[topic], time, _STORE.serialize_cdr(_make(kind, *fields), kind))
        with (folder / "bag.mcap").open("rb") as written, path.open("wb") as file:
            shutil.copyfileobj(written, file)


def _messages(result: Labelled) -> Iterator[tuple[int, str, tuple[Any, ...]]]:
    """The time, topic and fields of what the node would publish."""
    recording, labels = result.recording, result.labels
    stamps = (
        np.round(recording.t * 1e9).astype(np.int64)
        if recording.stamps is None
        else recording.stamps
    )
    period = round(recording.period * 1e9)
    names = numeric_columns(recording.schema)
    values = np.ascontiguousarray(numeric_values(recording.t, labels, result.routine))
    nothing = np.empty(0)
    label = None
    for step, time in enumerate(stamps.tolist()):
        for topic, value in zip(ID_COLUMNS, values[step, 1:], strict=False):
            yield time, topic, (int(value),)
        if labels.label[step] != label:
            label = str(labels.label[step])
            yield time, "label", (label,)
        if not math.isnan(surprise := labels.surprise[step]):
            yield time, "surprise", (surprise,)
        if not math.isnan(sum(point := prediction_point(labels.prediction[step]))):
            header = _header(time + period, recording.frame_id)
            yield time, "prediction", (header, _make("geometry_msgs/msg/Point", *point))
        yield time, "step", (_header(time, ""), names, values[step], nothing, nothing)


def _header(time: int, frame_id: str) -> Any:
    stamp = _make("builtin_interfaces/msg/Time", *divmod(time, 10**9))
    return _make("std_msgs/msg/Header", stamp, frame_id)


def _make(kind: str, *fields: Any) -> Any:
    return _STORE.types[kind](*fields)
