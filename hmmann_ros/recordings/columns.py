"""What is said about each step: one definition for CSV files, MCAP files and the node."""

from typing import Any

import numpy as np

from hmmann_ros.arrays import Floats
from hmmann_ros.model.schema import Schema

TOPIC_TYPES = {
    "state": "std_msgs/msg/Int32",
    "concept": "std_msgs/msg/Int32",
    "routine": "std_msgs/msg/Int32",
    "label": "std_msgs/msg/String",
    "surprise": "std_msgs/msg/Float64",
    "prediction": "geometry_msgs/msg/PointStamped",
    "step": "sensor_msgs/msg/JointState",
}
LATCHED_TOPICS = ("label",)
PUBLISHER_DEPTH = 1000
ID_COLUMNS = ("state", "concept", "routine")


def numeric_columns(schema: Schema) -> list[str]:
    """The `name` list of `~/step`. A CSV output has `label` too, after the ids."""
    ahead = [f"{name}{suffix}" for name in schema.predict for suffix in ("_next", "_next_std")]
    return ["t", *ID_COLUMNS, "confidence", "surprise", *ahead]


def numeric_values(time: Any, labels: Any, routine: Any) -> Floats:
    """The values of `numeric_columns`: a row for one step's labels, or a table for many steps'."""
    leading = (time, labels.state, labels.concept, routine, labels.confidence, labels.surprise)
    *steps, width = labels.prediction.shape
    values = np.empty((len(leading) + 2 * width, *steps))
    values[: len(leading)] = leading
    values[len(leading) :: 2] = labels.prediction.T
    values[len(leading) + 1 :: 2] = labels.spread.T
    return values.T


def prediction_point(prediction: Floats) -> tuple[float, float, float]:
    """The x, y and z of `~/prediction`."""
    x, y, z, *_ = *prediction[:3], 0.0, 0.0
    return float(x), float(y), float(z)
