"""How loops over time are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, so that they vectorise. NaN keeps its meaning: it marks missing values.
_ARITHMETIC = {"reassoc", "contract", "arcp"}


def kernel(function: Function) -> Function:
    """Compile on first use, once per install, to code that runs without the GIL."""
    compile_ = numba.njit(nogil=True, cache=True, fastmath=_ARITHMETIC, error_model="numpy")
    return cast(Function, compile_(function))
