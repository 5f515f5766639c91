import pytest

from hmmann_ros.errors import HmmannError
from hmmann_ros.settings import Settings, read_parameter_file


def read(tmp_path, text):
    (path := tmp_path / "params.yaml").write_text(text)
    return read_parameter_file(path)


def test_whole_numbers_and_lone_signals_are_accepted():
    settings = Settings().updated({"rate": 20, "predict": "imu.x", "given": None})
    assert settings == Settings(rate=20.0, predict=("imu.x",))
    assert isinstance(settings.rate, float)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("rate", 0),
        ("rate", float("nan")),
        ("rate", "fast"),
        ("rate", True),
        ("detail", float("inf")),
        ("seed", -1),
        ("seed", 0.5),
        ("learn", "no"),
        ("predict", ["x", True]),
        ("names", ["approach"]),
        ("names", ["0=nothing"]),
        ("names", ["3="]),
    ],
)
def test_a_bad_value_is_told_what_is_expected(name, value):
    with pytest.raises(HmmannError, match=f"'{name}' must be"):
        Settings().updated({name: value})


def test_names_are_for_concepts_or_routines():
    settings = Settings().updated({"names": ["3=go = fast", " 4 = 007", "routine 1=patrol"]})
    assert settings.concept_names == {3: "go = fast", 4: "007"}
    assert settings.routine_names == {1: "patrol"}


@pytest.mark.parametrize("node", ["/**", "hmmann", "/robot/hmmann"])
def test_a_parameter_file_gives_the_segmenters_section(tmp_path, node):
    text = f"{node}: {{ros__parameters: {{rate: 5, use_sim_time: true}}}}\n"
    assert read(tmp_path, text + "other: {ros__parameters: {rate: 7}}") == Settings(rate=5.0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("rate: 5", "ros__parameters"),
        ("a: [", "not valid YAML"),
        ("/**: {ros__parameters: {predikt: [a]}}", "Did you mean 'predict'"),
    ],
)
def test_a_bad_parameter_file_is_named_with_the_cause(tmp_path, text, cause):
    with pytest.raises(HmmannError, match=rf"params\.yaml.*{cause}"):
        read(tmp_path, text)
