"""Labels as an MCAP file of the node's own topics."""

import math
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from rosbags.interfaces import (
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from hmmann_ros.errors import HmmannError
from hmmann_ros.recordings.columns import (
    ID_COLUMNS,
    LATCHED_TOPICS,
    PUBLISHER_DEPTH,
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
    if (recording.t[recording.starts[1:]] < recording.t[recording.starts[1:] - 1]).any():
        raise HmmannError(
            f"The time in {recording.path} starts over, so a bag would mix its experiences. "
            "Write a .csv file instead."
        )
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "bag")
        with Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
            links = {
                topic: writer.add_connection(
                    f"/{NODE_NAME}/{topic}",
                    kind,
                    typestore=_STORE,
                    offered_qos_profiles=[_qos(topic)],
                )
                for topic, kind in TOPIC_TYPES.items()
            }
            for time, topic, fields in _messages(result):
                kind = TOPIC_TYPES[topic]
                writer.write(links[topic], time, _STORE.serialize_cdr(_make(kind, *fields), kind))
        with (folder / "bag.mcap").open("rb") as written, path.open("wb") as file:
            shutil.copyfileobj(written, file)


def _qos(topic: str) -> Qos:
    """That of the node's publisher, so that a late subscriber to a playback gets the label too."""
    is_latched, never = topic in LATCHED_TOPICS, QosTime(*divmod(2**63 - 1, 10**9))
    return Qos(
        QosHistory.KEEP_LAST,
        1 if is_latched else PUBLISHER_DEPTH,
        QosReliability.RELIABLE,
        QosDurability.TRANSIENT_LOCAL if is_latched else QosDurability.VOLATILE,
        deadline=never,
        lifespan=never,
        liveliness=QosLiveliness.AUTOMATIC,
        liveliness_lease_duration=never,
        avoid_ros_namespace_conventions=False,
    )


def _messages(result: Labelled) -> Iterator[tuple[int, str, tuple[Any, ...]]]:
    """The time, topic and fields of what the node would publish."""
    recording, labels = result.recording, result.labels
    stamps = (
        np.round(recording.t * 1e9).astype(np.int64)
        if recording.stamps is None
        else recording.stamps
    )
    period = round(recording.period * 1e9)
    names, measured = numeric_columns(recording.schema), recording.schema.measured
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
        if not math.isnan(sum(point := prediction_point(labels.prediction[step, :measured]))):
            header = _header(time + period, recording.frame_id)
            yield time, "prediction", (header, _make("geometry_msgs/msg/Point", *point))
        yield time, "step", (_header(time, ""), names, values[step], nothing, nothing)


def _header(time: int, frame_id: str) -> Any:
    stamp = _make("builtin_interfaces/msg/Time", *divmod(time, 10**9))
    return _make("std_msgs/msg/Header", stamp, frame_id)


def _make(kind: str, *fields: Any) -> Any:
    return _STORE.types[kind](*fields)
