# The defaults: the centre of one object in the image, given the robot's velocity.
#   ros2 launch hmmann_ros segmenter.launch.py params_file:=segmenter.yaml
#   hmmann fit my_bag -c segmenter.yaml -o robot.npz

# /** applies under any node name and namespace.
/**:
  ros__parameters:
    # A signal is [name=]topic.field.path. Keep the quotes: in YAML a bare y is a boolean.
    # The first signal's topic paces the steps.
    predict:
      - "vis_a_x=vis_a.point.x"
      - "vis_a_y=vis_a.point.y"

    # These help to predict and are not predicted. For none, leave the key out.
    given:
      - "trans_vel=odom.twist.twist.linear.x"
      - "rot_vel=odom.twist.twist.angular.z"

    # Steps a second. A faster topic is averaged.
    rate: 10.0

    # When false the model never changes and is never written. It can be set while running.
    learn: true

    # Above 1 gives more and finer concepts, below 1 fewer.
    detail: 1.0
    # About how long one behaviour lasts, in seconds. 0 takes it from the data.
    timescale: 0.0
    seed: 0

    # By default, a file under ROS_HOME that depends on the node's name, signals and rate.
    # model: "~/robot.npz"

    # What ~/label says for a concept or routine. It can be set while running.
    # names: ["3=approach", "routine 1=patrol"]
