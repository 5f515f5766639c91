"""`--jobs` and `--scheduler`."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from joblib import Parallel, parallel_config

from hmmann_ros.errors import HmmannError


def in_parallel(work: Sequence[Any], jobs: int | None, scheduler: str | None) -> Iterator[Any]:
    """The results of joblib's delayed calls, as they finish."""
    with _backend(scheduler):
        workers = jobs or (-1 if scheduler else 1)
        yield from Parallel(workers, return_as="generator_unordered", batch_size=1)(work)


@contextmanager
def _backend(scheduler: str | None) -> Iterator[None]:
    with ExitStack() as stack:
        if scheduler:
            try:
                from dask.distributed import Client

                stack.enter_context(Client(scheduler, timeout=10))
            except ImportError:
                raise HmmannError(
                    "--scheduler needs Dask: pip install 'hmmann_ros[dask]'."
                ) from None
            except (OSError, ValueError):
                raise HmmannError(
                    f"No Dask scheduler answers at {scheduler}. Start one, or use --jobs."
                ) from None
            stack.enter_context(parallel_config(backend="dask"))
        yield
