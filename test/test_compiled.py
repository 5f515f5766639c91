"""Where kernels are cached, in a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hmmann_ros

KERNEL = """
from hmmann_ros.compiled import kernel
from hmmann_ros.online.limit import LIMIT

@kernel
def limit():
    return LIMIT
"""


@pytest.fixture
def package(tmp_path):
    (package := tmp_path / "hmmann_ros/online").mkdir(parents=True)
    shutil.copy(Path(hmmann_ros.__file__).with_name("compiled.py"), package.parent)
    (package.parent / "__init__.py").touch()
    (package / "probe.py").write_text(KERNEL)
    (package / "limit.py").write_text("LIMIT = 1")
    return package.parent


def run(package, **variables):
    """The kernel's value, and whether it had to be compiled."""
    code = "from hmmann_ros.online.probe import limit; print(limit())"
    environment = os.environ | {"NUMBA_CACHE_DIR": "", "XDG_CACHE_HOME": ""} | variables
    command = [sys.executable, "-B", "-c", code]
    done = subprocess.run(
        command, cwd=package.parent, env=environment, capture_output=True, text=True, check=True
    )
    return int(done.stdout), "Compiling" in done.stderr


def test_the_cache_is_renewed_by_a_change_in_what_a_kernel_imports_and_by_no_other(package):
    assert run(package) == (1, True)
    (package / "online/other.py").write_text("OTHER = 1")
    assert run(package) == (1, False)
    (package / "online/limit.py").write_text("LIMIT = 2")
    assert run(package) == (2, True)


def test_kernels_are_cached_though_neither_the_install_nor_the_home_can_be_written(package):
    # A file in a folder's place stops root too, which permissions do not.
    for blocked in "__pycache__", "online/__pycache__", "home":
        (package / blocked).touch()
    places = {"HOME": str(package / "home"), "TMPDIR": str(package.parent)}
    assert [run(package, **places), run(package, **places)] == [(1, True), (1, False)]
    (cache,) = package.parent.glob("hmmann-kernels-*")
    cache.chmod(0o777)
    assert run(package, **places) == (1, True)
