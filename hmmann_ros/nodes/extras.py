"""What to say when ROS or MuJoCo is not installed."""

from collections.abc import Iterator
from contextlib import contextmanager

from hmmann_ros.errors import HmmannError


@contextmanager
def needing_extras() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        fix = (
            "Install it with: pip install mujoco"
            if error.name == "mujoco"
            else "Source ROS 2, or install this package with its [ros] extra."
        )
        raise HmmannError(f"This needs '{error.name}', which is not installed. {fix}") from None
