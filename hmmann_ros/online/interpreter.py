"""How to start another Python process that finds the modules this one does."""

import os
import sys

# Small matrices gain nothing from threads, which are slow to start and take the robot's cores.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def command(module: str, *arguments: str) -> list[str]:
    return [sys.executable, "-m", module, *arguments]


def environment() -> dict[str, str]:
    # Without the safe path, a random.py in the user's folder would shadow the library's.
    modules = {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONSAFEPATH": "1"}
    return os.environ | modules | _ONE_THREAD
