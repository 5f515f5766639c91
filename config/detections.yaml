# One object of a vision_msgs/Detection2DArray, given odometry.
/**:
  ros__parameters:
    # The first detection of the class "cup"; put your own class here. No match, an empty
    # array and a silent detector all mean that nothing is seen.
    # For every object, each in a slot of its own, write [*] in place of the match.
    predict:
      - "cup_x=detections.detections[results[0].hypothesis.class_id==cup].bbox.center.position.x"
      - "cup_y=detections.detections[results[0].hypothesis.class_id==cup].bbox.center.position.y"
      # The box grows as the robot nears the object, even when its centre stays put.
      - "cup_height=detections.detections[results[0].hypothesis.class_id==cup].bbox.size_y"
    given:
      - "trans_vel=odom.twist.twist.linear.x"
      - "rot_vel=odom.twist.twist.angular.z"
    rate: 10.0
