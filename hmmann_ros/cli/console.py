"""What commands tell the user: results on stdout, and everything else on stderr."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic

_QUIET_SECONDS = 5.0


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def show_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Plain and never wrapped, so that a path can be copied from it or found with grep."""
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextmanager
def progress(task: str) -> Iterator[Callable[[str], None]]:
    """A function to report each stage to: a spinner on a terminal, else a line now and then."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

        text = TextColumn("{task.description}", markup=False)
        columns = (SpinnerColumn(), TimeElapsedColumn(), text)
        with Progress(*columns, console=Console(stderr=True), transient=True) as display:
            row = display.add_task(task)
            yield lambda stage: display.update(row, description=f"{task}: {stage}")
        return
    spoken = monotonic()

    def report(stage: str) -> None:
        nonlocal spoken
        if monotonic() - spoken > _QUIET_SECONDS:
            spoken = monotonic()
            say(f"{task}: {stage}")

    yield report
