from benchmarks.robot_experiment import measure


def test_experiences_of_one_kind_get_nearly_the_same_state_sequence():
    result = measure(seed=9001)
    assert result.same_kind >= 0.8
    assert result.same_kind >= result.other_kinds + 0.25
