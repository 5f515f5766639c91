"""Messages as rosbags makes them, with every field that a test does not name left blank."""

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

VISION_MSGS = {
    "Point2D": "float64 x\nfloat64 y",
    "Pose2D": "vision_msgs/Point2D position\nfloat64 theta",
    "BoundingBox2D": "vision_msgs/Pose2D center\nfloat64 size_x\nfloat64 size_y",
    "ObjectHypothesis": "string class_id\nfloat64 score",
    "ObjectHypothesisWithPose": (
        "vision_msgs/ObjectHypothesis hypothesis\ngeometry_msgs/PoseWithCovariance pose"
    ),
    "Detection2D": (
        "std_msgs/Header header\nvision_msgs/ObjectHypothesisWithPose[] results\n"
        "vision_msgs/BoundingBox2D bbox\nstring id"
    ),
    "Detection2DArray": "std_msgs/Header header\nvision_msgs/Detection2D[] detections",
}
WHEEL_MSG = "uint8 STALLED=1\nfloat64 speed\nbool braking"
# Shaped like PX4's SensorCombined and Unitree's LowState.
ROBOT_MSGS = {
    "Combined": (
        "uint64 timestamp\nfloat32[3] gyro_rad\nuint32 gyro_integral_dt\nfloat32[3] velocity\n"
        "int32 accelerometer_timestamp_relative\nuint8 gyro_clipping\n"
        "uint8 accel_calibration_count\nfloat32[3] velocity_variance\nuint8 velocity_frame"
    ),
    "ImuState": "float32[4] quaternion\nfloat32[3] gyroscope\nint8 temperature",
    "Motor": "uint8 mode\nfloat32 q\nfloat32 dq\nfloat32 tau_est\nuint32 lost",
    "LowState": "acme_msgs/ImuState imu_state\nacme_msgs/Motor[2] motors\nint16[1] foot_force",
}

STORE = get_typestore(Stores.ROS2_JAZZY)
STORE.register(get_types_from_msg(WHEEL_MSG, "acme_msgs/msg/Wheel"))
for _name, _definition in ROBOT_MSGS.items():
    STORE.register(get_types_from_msg(_definition, f"acme_msgs/msg/{_name}"))
for _name, _definition in VISION_MSGS.items():
    STORE.register(get_types_from_msg(_definition, f"vision_msgs/msg/{_name}"))


def message(kind, store=STORE, /, **values):
    """`message("nav_msgs/msg/Odometry", twist__twist__linear__x=1.0)`"""
    fields = {name: _blank(store, *field) for name, field in store.fielddefs[kind][1]}
    made = store.types[kind](**fields)
    for path, value in values.items():
        *owners, last = path.split("__")
        owner = made
        for name in owners:
            owner = getattr(owner, name)
        numeric = isinstance(getattr(owner, last), np.ndarray)
        setattr(owner, last, np.asarray(value, getattr(owner, last).dtype) if numeric else value)
    return made


def _blank(store, node, detail):
    if node == Nodetype.NAME:
        return message(detail, store)
    if node == Nodetype.BASE:
        return "" if detail[0] == "string" else 0.0 if "float" in detail[0] else 0
    (entry_node, entry), length = detail
    length = length if node == Nodetype.ARRAY else 0
    if entry_node == Nodetype.BASE and entry[0] != "string":
        return np.zeros(length, entry[0])
    return [_blank(store, entry_node, entry) for _ in range(length)]


def odometry(speed, turn=0.0, store=STORE):
    return message(
        "nav_msgs/msg/Odometry", store, twist__twist__linear__x=speed, twist__twist__angular__z=turn
    )


def point(x, y=0.0):
    return message(
        "geometry_msgs/msg/PointStamped", header__frame_id="camera", point__x=x, point__y=y
    )


def stamped(made, seconds):
    made.header.stamp.sec, made.header.stamp.nanosec = divmod(round(seconds * 1e9), 10**9)
    return made


def imu(turn=0.0, shake=0.0):
    return message("sensor_msgs/msg/Imu", angular_velocity__z=turn, linear_acceleration__z=shake)


def twist(speed):
    return message("geometry_msgs/msg/Twist", linear__x=speed)


def poses(*places):
    found = [message("geometry_msgs/msg/Pose", position__x=x, position__y=y) for x, y in places]
    return message("geometry_msgs/msg/PoseArray", poses=found)


def joints(**effort):
    return message("sensor_msgs/msg/JointState", name=list(effort), effort=list(effort.values()))


def detections(**positions):
    """One detection for each class name, at (x, y)."""
    found = [
        message(
            "vision_msgs/msg/Detection2D",
            results=[
                message("vision_msgs/msg/ObjectHypothesisWithPose", hypothesis__class_id=name)
            ],
            bbox__center__position__x=x,
            bbox__center__position__y=y,
        )
        for name, (x, y) in positions.items()
    ]
    return message("vision_msgs/msg/Detection2DArray", detections=found)
