import os
from pathlib import Path

import pytest

# Small matrices gain nothing from threads, and tests run side by side.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def data():
    """The folder of outside recordings, with `series/` and `bags/` in it."""
    folder = os.environ.get("HMMANN_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("HMMANN_DATA does not name a folder of recordings")
    return Path(folder).resolve()
