"""Running and timing commands, and printing the benchmark's tables."""

import os
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | int | Path]


@dataclass
class Timing:
    wall: float  # seconds
    cpu: float  # seconds, with all child processes
    peak: int  # bytes, of the largest process
    output: str


def run(command: Command, folder: Path, statuses: Sequence[int] = (0,)) -> Timing:
    """Runs a command once. Any other exit status than those given ends the benchmark."""
    start = time.perf_counter()
    with subprocess.Popen(
        [str(word) for word in command],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        assert process.stdout
        output = process.stdout.read().decode(errors="replace")
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    wall = time.perf_counter() - start
    if process.returncode not in statuses:
        raise SystemExit(f"{' '.join(map(str, command))} gave status {process.returncode}:\n{output[-2000:]}")
    return Timing(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, output)


def median(command: Command, folder: Path, repeats: int, statuses: Sequence[int] = (0,)) -> Timing:
    runs = [run(command, folder, statuses) for _ in range(repeats)]
    return Timing(
        statistics.median(timing.wall for timing in runs),
        statistics.median(timing.cpu for timing in runs),
        max(timing.peak for timing in runs),
        runs[0].output,
    )


def heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.0f} ms"


def at_most(value: float, target: float) -> str:
    return f"{value:.2f} (target {target:g}{'' if value <= target else ', MISSED'})"


def at_least(value: float, target: float) -> str:
    shown = f"{value:,.0f}" if target >= 10 else f"{value:.2f}"
    return f"{shown} (target {target:,g}{'' if value >= target else ', MISSED'})"
