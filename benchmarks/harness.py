"""What the accuracy and speed benchmarks share: options, one thread, and Markdown tables."""

import argparse
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from threadpoolctl import threadpool_limits

from benchmarks.series import Series, read_series
from hmmann_ros.api import warm_up


class Run(NamedTuple):
    data: Path
    series: list[Series]
    peers: bool
    seeds: range


def main(description: str | None, parts: Mapping[str, Callable[[Run], None]]) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="a folder with series/SET/*.csv")
    parser.add_argument("--only", nargs="+", choices=parts, help="parts to run")
    parser.add_argument("--sets", nargs="+", metavar="SET", help="sets of recordings to use")
    parser.add_argument("--seeds", type=int, default=20, help="how many synthetic series")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--no-peers", action="store_true", help="skip hmmlearn and dynamax")
    options = parser.parse_args()
    if not (series := read_series(options.data, options.sets)):
        parser.error(f"there are no such recordings in {options.data / 'series'}")
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    warm_up()
    use_one_thread()
    for name in options.only or parts:
        parts[name](Run(options.data, series, not options.no_peers, seeds))


def use_one_thread() -> None:
    torch.set_num_threads(1)
    threadpool_limits(1)


def cpu_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The least of several tries."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        seconds.append(time.process_time() - start)
    return min(seconds)


def table(title: str, header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """Rows are printed as they come. A float has two decimals, and None is a dash."""

    def line(cells: Sequence[object]) -> None:
        texts = (
            f"{c:.2f}" if isinstance(c, float) else "-" if c is None else str(c) for c in cells
        )
        print("|", " | ".join(texts), "|", flush=True)

    print(f"\n### {title}\n")
    line(header)
    line(["---"] * len(header))
    for row in rows:
        line(row)
