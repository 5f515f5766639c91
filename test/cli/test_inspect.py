import re

from support.bags import damage_chunk, execute, ramp, storage_file, write_bag
from support.commands import driving_csv, driving_model, hmmann, saved_model
from support.messages import joints, message

from hmmann_ros.settings import Settings, read_parameter_file


def test_a_bag_shows_its_topics_rates_and_fields(tmp_path):
    wheel = (0.0, "/wheel", message("acme_msgs/msg/Wheel"))
    image = (0.0, "/camera", ("sensor_msgs/msg/Image", b"not decodable"))
    bag = write_bag(tmp_path / "run", [wheel, image, *ramp(201)], "db3")
    execute(bag, "DROP TABLE message_definitions")
    shown = hmmann("inspect", bag).out
    assert "203 messages in 20.0 s" in shown
    assert re.search(r"/odom +nav_msgs/msg/Odometry +201 +10\.\d", shown)
    assert "odom.twist.twist.angular.z" in shown
    assert "covariance" not in shown
    assert "camera: not decoded" in shown
    assert "no usable definition of acme_msgs/msg/Wheel" in shown


def test_damage_is_said_once_wherever_it_is(tmp_path):
    file = storage_file(write_bag(tmp_path / "run", ramp(4000)))
    damage_chunk(file, 1)
    assert hmmann("inspect", file).err.count("messages are lost") == 1
    file.write_bytes(file.read_bytes()[:500_000])
    assert hmmann("inspect", file).err.count("reading stopped") == 1


def test_the_parameter_file_holds_the_choice_in_a_form_that_ros_takes(tmp_path):
    from rclpy.parameter import parameter_dict_from_yaml_file

    bag = write_bag(tmp_path / "run", [(n / 10, "/arm", joints(y=n, no=-n)) for n in range(9)])
    hmmann("inspect", bag, "--seed", 3, "-o", file := tmp_path / "node.yaml")
    predict = ("effort.y=arm.effort[y]", "effort.no=arm.effort[no]")
    assert read_parameter_file(file) == Settings(predict=predict, rate=10.0, seed=3)
    values = parameter_dict_from_yaml_file(str(file), use_wildcard=True)
    assert tuple(values["predict"].value.string_array_value) == predict
    assert values["rate"].value.double_value == 10.0


def test_a_csv_file_shows_each_columns_role(tmp_path):
    shown = hmmann("inspect", driving_csv(tmp_path / "run.csv")).out
    assert re.search(r"t +time +300 +0 to 29.9\nspeed +signal", shown)


def test_a_model_shows_its_concepts_and_signals(tmp_path):
    shown = hmmann("inspect", saved_model(tmp_path)).out
    assert all(concept.label in shown for concept in driving_model().concepts)
    assert "turn=odom.twist.twist.angular.z" in shown
