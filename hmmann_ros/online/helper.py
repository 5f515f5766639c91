"""Where slow jobs run: in line, or in a process of their own, which leaves the GIL to the node."""

import os
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from threading import Thread
from typing import Any, TypeVar

from hmmann_ros.online import interpreter

Result = TypeVar("Result")


class Helper:
    """Runs each job before `submit` returns."""

    def submit(self, job: Callable[..., Result], *arguments: Any) -> Future[Result]:
        future: Future[Result] = Future()
        try:
            self._start(lambda: _settle(future, lambda: self._run(job, arguments)))
        except (OSError, RuntimeError) as error:  # No room for another process or thread.
            future.set_exception(error)
        return future

    def prepare(self) -> None:
        """A job will come soon."""

    def close(self) -> None:
        """Abandon the job in hand."""

    def _start(self, task: Callable[[], None]) -> None:
        task()

    def _run(self, job: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
        return job(*arguments)


class HelperProcess(Helper):
    """Runs one job at a time, on one core at low priority. It ends when its parent does."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def prepare(self) -> None:
        if self._process and self._process.poll() is None:
            return
        self.close()
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                interpreter.command(__name__, str(theirs.fileno())),
                env=interpreter.environment(),
                stdin=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the node, which then closes this.
            )

    def close(self) -> None:
        if self._process:
            with self._process:
                self._process.kill()

    def _start(self, task: Callable[[], None]) -> None:
        self.prepare()
        Thread(target=task, name="hmmann helper", daemon=True).start()

    def _run(self, job: Callable[..., Result], arguments: tuple[Any, ...]) -> Any:
        try:
            self._connection.send((job, arguments))
            result, failure = self._connection.recv()
        except (EOFError, OSError) as error:
            raise RuntimeError("its process died, perhaps for lack of memory") from error
        if failure:
            raise RuntimeError(failure)
        return result


def _settle(future: Future[Result], compute: Callable[[], Result]) -> None:
    try:
        future.set_result(compute())
    except Exception as error:
        future.set_exception(error)


def _end_with_parent() -> None:
    """Even in the middle of a job. Nothing is written to stdin, which closes when it ends."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _serve(connection: Connection) -> None:
    os.nice(10)
    Thread(target=_end_with_parent, daemon=True).start()
    import hmmann_ros.online.improve  # noqa: F401  Loaded while the node collects experience.

    with suppress(EOFError, ConnectionError):
        while True:
            job, arguments = connection.recv()
            try:
                reply = job(*arguments), ""
            except Exception as error:
                reply = None, f"{type(error).__name__}: {error}"
            connection.send(reply)


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
