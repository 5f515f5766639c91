"""The segmenter's topics."""

import math
from array import array

from geometry_msgs.msg import PointStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, Int32, String

from hmmann_ros.arrays import Floats
from hmmann_ros.model.results import Estimate
from hmmann_ros.model.schema import Schema
from hmmann_ros.nodes.base import BaseNode
from hmmann_ros.nodes.stamps import set_stamp
from hmmann_ros.recordings.columns import (
    ID_COLUMNS,
    numeric_columns,
    numeric_values,
    prediction_point,
)


class Outputs:
    """Messages are filled in and sent again, since building one costs more than sending it."""

    def __init__(self, node: BaseNode) -> None:
        self._id_topics = [node.publisher(Int32, f"~/{name}") for name in ID_COLUMNS]
        self._label_topic = node.publisher(String, "~/label", latched=True)
        self._surprise_topic = node.publisher(Float64, "~/surprise")
        self._prediction_topic = node.publisher(PointStamped, "~/prediction")
        self._step_topic = node.publisher(JointState, "~/step")
        self._id, self._label, self._surprise = Int32(), String(), Float64()
        self._prediction, self._step = PointStamped(), JointState()

    def name_columns(self, schema: Schema) -> None:
        self._step.name = numeric_columns(schema)
        self._measured = schema.measured

    def publish(
        self, time: float, period: float, frame_id: str, now: Estimate, routine: int
    ) -> None:
        if not all(map(math.isnan, now.prediction.tolist())):
            self._publish_prediction(time + period, frame_id, now.prediction[: self._measured])
        ids = int(now.state), int(now.concept), int(routine)
        for topic, id_ in zip(self._id_topics, ids, strict=True):
            self._id.data = id_
            topic.publish(self._id)
        self.publish_label(now.label)
        if not math.isnan(now.surprise):
            self._surprise.data = float(now.surprise)
            self._surprise_topic.publish(self._surprise)
        self._step.position = array("d", numeric_values(time, now, routine).tobytes())
        set_stamp(self._step.header.stamp, time)
        self._step_topic.publish(self._step)

    def publish_label(self, label: str) -> None:
        if label != self._label.data:
            self._label.data = str(label)
            self._label_topic.publish(self._label)

    def _publish_prediction(self, time: float, frame_id: str, ahead: Floats) -> None:
        header, point = self._prediction.header, self._prediction.point
        set_stamp(header.stamp, time)
        header.frame_id = frame_id
        point.x, point.y, point.z = prediction_point(ahead)
        self._prediction_topic.publish(self._prediction)
