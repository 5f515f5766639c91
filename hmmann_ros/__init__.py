"""Tells a robot what it is doing, without labelled data."""

from typing import TYPE_CHECKING, Any

from hmmann_ros.errors import HmmannError

if TYPE_CHECKING:
    from hmmann_ros.api import Model, fit, load

__all__ = ["HmmannError", "Model", "fit", "load"]


def __getattr__(name: str) -> Any:
    """numpy and numba load on first use, so that the command starts at once."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from hmmann_ros import api

    return getattr(api, name)
