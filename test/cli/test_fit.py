from support.bags import driving_bag
from support.commands import hmmann

import hmmann_ros


def test_many_bags_give_one_model_with_the_chosen_signals(tmp_path):
    bags = [driving_bag(tmp_path / f"run{seed}", 45, seed) for seed in (1, 2)]
    finished = hmmann("fit", *bags, "-o", tmp_path / "models/robot.npz")
    model = hmmann_ros.load(tmp_path / "models/robot.npz")
    assert model.schema.paths == ("odom.twist.twist.linear.x", "odom.twist.twist.angular.z")
    assert (model.schema.rate, len(model.concepts)) == (10.0, 3)
    assert "linear.x=odom.twist.twist.linear.x" in finished.err
    assert all(concept.label in finished.out for concept in model.concepts)
