import pytest


@pytest.fixture
def graph(tmp_path):
    from support.dds import private_graph

    with private_graph(tmp_path) as graph:
        yield graph
