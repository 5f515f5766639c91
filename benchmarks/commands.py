"""How long commands take from a shell, start-up included, and how much memory they need."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from hmmann_ros.cli.console import show_table

HMMANN = (sys.executable, "-m", "hmmann_ros")
TENFOLD = (
    "100k.csv",
    "1M.csv",
    "100k.parquet",
    "1M.parquet",
    "1h",
    "10h",
    "1h_sqlite",
    "10h_sqlite",
)


def write_inputs(folder):
    import numpy as np
    import pandas as pd
    from rosbags.rosbag2 import StoragePlugin

    from benchmarks.bags import write_bag
    from hmmann_ros import sim

    run = sim.record(1, 120)
    write_bag(folder / "bag", run, StoragePlugin.MCAP)
    for hours in (1, 10):
        write_bag(folder / f"{hours}h", run, StoragePlugin.MCAP, repeats=30 * hours)
        write_bag(folder / f"{hours}h_sqlite", run, StoragePlugin.SQLITE3, repeats=30 * hours)
    signals = np.hstack([run.y, run.u])
    for name, rows in (("short", len(signals)), ("100k", 10**5), ("1M", 10**6)):
        table = np.column_stack([np.arange(rows) / 10, np.resize(signals, (rows, 4))])
        header = "t,vis_a_x,vis_a_y,trans_vel,rot_vel"
        np.savetxt(folder / f"{name}.csv", table, "%.7g", ",", header=header, comments="")
        pd.read_csv(folder / f"{name}.csv").to_parquet(folder / f"{name}.parquet")


def measure(folder, command, rounds):
    """The least wall and CPU seconds, and the peak megabytes."""
    figures = []
    for _ in range(rounds):
        start = time.perf_counter()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen([*HMMANN, *command.split()], cwd=folder, **quiet)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise RuntimeError(f"`hmmann {command}` failed")
        cpu = usage.ru_utime + usage.ru_stime
        figures.append((time.perf_counter() - start, cpu, usage.ru_maxrss / 1024))
    return map(min, zip(*figures, strict=True))


def main():
    cases = [
        ("--help", "0.3", 5),
        ("fit bag -o model.npz", "", 1),
        ("inspect bag", "", 3),
        ("segment short.csv -m model.npz -o out.csv", "1.5", 5),
        ("segment bag -m model.npz -o out.csv", "1.5", 5),
        ("segment bag -m model.npz -o out.mcap", "", 3),
        *((f"segment {name} -m model.npz -o out.csv", "", 1) for name in TENFOLD),
    ]
    with TemporaryDirectory() as folder:
        # In a process of its own, since a child's peak memory starts from its parent's.
        subprocess.run([sys.executable, "-m", "benchmarks.commands", folder], check=True)
        rows = []
        for command, target, rounds in cases:
            wall, cpu, megabytes = measure(folder, command, rounds)
            rows.append(
                (f"hmmann {command}", f"{wall:.2f}", f"{cpu:.2f}", target, f"{megabytes:.0f}")
            )
    show_table(("command", "wall s", "CPU s", "target s", "peak MB"), rows)
    print("\nThe bag and short.csv hold two minutes of the simulator: 4 signals, 1,200 steps.")


if __name__ == "__main__":
    write_inputs(Path(sys.argv[1])) if sys.argv[1:] else main()
