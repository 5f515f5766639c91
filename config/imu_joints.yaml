# A robot without a camera: how it moves (sensor_msgs/Imu) and its joints (sensor_msgs/JointState).
/**:
  ros__parameters:
    predict:
      # A path that stops at a sub-message takes every number under it: x, y and z.
      - "gyro=imu.angular_velocity"
      - "accel=imu.linear_acceleration"
      # Every joint, matched by name whatever their order. For one: joint_states.velocity[elbow]
      - "joint_vel=joint_states.velocity"
    # The IMU paces the steps, about this many a second. Each has the mean and the vibration.
    rate: 20.0
