import pytest

import hmmann_ros
from hmmann_ros.settings import Settings
from hmmann_ros.signals.choice import choose_signals


@pytest.fixture
def graph(tmp_path):
    from support.dds import private_graph

    with private_graph(tmp_path) as graph:
        yield graph


@pytest.fixture(scope="session")
def fitted():
    """A model of the simulated robot, as `hmmann fit` would make it from the default topics."""
    run = pytest.importorskip("hmmann_ros.sim").record(1, 300)
    return hmmann_ros.fit(run.y, given=run.u, schema=choose_signals(Settings()))


@pytest.fixture
def model_file(fitted, tmp_path):
    fitted.save(tmp_path / "robot.npz")
    return tmp_path / "robot.npz"
