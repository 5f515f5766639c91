from support.bags import driving, driving_bag, write_bag
from support.commands import hmmann, refusal
from support.messages import joints

import hmmann_ros


def test_many_bags_give_one_model_with_the_chosen_signals(tmp_path):
    bags = [driving_bag(tmp_path / f"run{seed}", 45, seed) for seed in (1, 2)]
    finished = hmmann("fit", *bags, "-o", tmp_path / "models/robot.npz")
    model = hmmann_ros.load(tmp_path / "models/robot.npz")
    assert model.schema.paths == ("odom.twist.twist.linear.x", "odom.twist.twist.angular.z")
    assert (model.schema.rate, len(model.concepts)) == (10.0, 3)
    assert "linear.x=odom.twist.twist.linear.x" in finished.err
    assert all(concept.label in finished.out for concept in model.concepts)


def test_the_bag_that_shares_no_motion_with_the_others_is_named(tmp_path):
    arm = write_bag(tmp_path / "arm", [(n / 10, "/arm", joints(a=n)) for n in range(30)])
    line = refusal("fit", driving_bag(tmp_path / "run", 5), arm, "-o", tmp_path / "robot.npz")
    assert f"'/odom' is not in {arm}." in line


def test_a_joint_that_never_reports_does_not_stop_the_fit(tmp_path):
    efforts = [joints(a=a, b=b, idle=float("nan")) for a, b in driving()[0]]
    bag = write_bag(tmp_path / "run", [(n / 10, "/arm", arm) for n, arm in enumerate(efforts)])
    finished = hmmann("fit", bag, "--predict", "arm.effort", "-o", tmp_path / "arm.npz")
    assert "no value of arm.effort[idle]" in finished.err
    assert len(hmmann_ros.load(tmp_path / "arm.npz").concepts) == 3


def test_a_fit_says_its_timescale_and_takes_one(tmp_path):
    bag, model = driving_bag(tmp_path / "run", 45), tmp_path / "robot.npz"
    finished = hmmann("fit", bag, "-o", model)
    assert f"timescale of {hmmann_ros.load(model).timescale:.4g} s" in finished.err
    hmmann("fit", bag, "--timescale", "4", "-o", model)
    assert hmmann_ros.load(model).timescale == 4


def test_a_name_by_id_never_lands_on_a_new_fit_in_silence(tmp_path):
    (names := tmp_path / "names.yaml").write_text('/**: {ros__parameters: {names: ["2=dock"]}}')
    bag, model = driving_bag(tmp_path / "run", 45), tmp_path / "robot.npz"
    finished = hmmann("fit", bag, "-c", names, "-o", model)
    assert "'dock' went to concept 2" in finished.err
