"""Each command that users call, from source to verdict, beside `nvcc -c` on the same files."""

import os
import pty
import random
import select
import shutil
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import Timing, at_least, at_most, heading, median, milliseconds, row, run

ROOT = Path(__file__).resolve().parent.parent
CORES = len(os.sched_getaffinity(0))
FAULTY_SAMPLE = 40
LEARN_PATIENCE_SECONDS = 30


def nvcc(source: Path, scratch: Path, repeats: int = 3) -> Timing:
    """Some of a class's files do not compile."""
    return median(["nvcc", "-c", source, "-o", scratch / f"{source.name}.o"], scratch, repeats, (0, 1, 2))


def solution(lab: int) -> Path:
    return ROOT / f"reference/solutions/lab{lab}.cu"


def grade_correct(build: Path, scratch: Path) -> None:
    heading("A correct file", "command", "cugrade", "nvcc -c", "ratio")
    cugrade = build / "cugrade"
    commands = [(f"grade {lab}", [cugrade, "grade", str(lab), solution(lab)], solution(lab)) for lab in range(1, 9)]
    commands += [
        (
            "grade 3 --html",
            [cugrade, "grade", "3", solution(3), "--html", "report.html"],
            solution(3),
        ),
        (
            "make grade LAB=3",
            ["make", "-C", ROOT, "grade", "LAB=3", f"FILE={solution(3)}"],
            solution(3),
        ),
        (
            "check, a 64x64 product",
            [
                cugrade,
                "check",
                ROOT / "bench/run_kernel.cu",
                "--",
                *["naive", "64", "16", "16", "1"],
            ],
            ROOT / "bench/run_kernel.cu",
        ),
    ]
    for title, command, source in commands:
        ours, theirs = median(command, scratch, 7).wall, nvcc(source, scratch).wall  # type: ignore[arg-type]
        row(title, milliseconds(ours), milliseconds(theirs), at_most(ours / theirs, 0.5))
    ours, theirs = (
        median([cugrade, "grade", 3, solution(3), "--compiler", "nvcc"], scratch, 3).wall,
        nvcc(solution(3), scratch).wall,
    )
    row(
        "grade 3 --compiler nvcc",
        milliseconds(ours),
        milliseconds(theirs),
        f"{ours / theirs:.2f}",
    )


def grade_faulty(build: Path, scratch: Path, folder: Path) -> None:
    """`folder` holds labN/NAME.cu. Files that turn out to pass are left out."""
    files = sorted(folder.glob("lab*/*.cu"))
    random.Random(1).shuffle(files)
    times: list[tuple[float, float]] = []
    for source in files:
        ours = run(
            [
                build / "cugrade",
                "grade",
                source.parent.name[3:],
                source,
                "--show-fix",
                "--format",
                "json",
            ],
            scratch,
            (0, 1),
        )
        if '"status": "failed"' in ours.output:
            times.append((ours.wall, nvcc(source, scratch, 1).wall))
        if len(times) == FAULTY_SAMPLE:
            break
    ratios = sorted(ours / theirs for ours, theirs in times)
    heading(
        "A faulty file, with diagnosis and repair",
        "files",
        "cugrade, median",
        "nvcc -c, median",
        "median ratio",
        "worst ratio",
    )
    medians = [milliseconds(statistics.median(column)) for column in zip(*times)]
    row(
        str(len(times)),
        *medians,
        at_most(statistics.median(ratios), 2),
        f"{ratios[-1]:.2f}",
    )


def wait_for(terminal: int, text: bytes) -> None:
    seen = b""
    while text not in seen:
        if not select.select([terminal], [], [], LEARN_PATIENCE_SECONDS)[0]:
            raise SystemExit(f"learn never showed {text!r}:\n{seen[-2000:]!r}")
        seen += os.read(terminal, 1 << 16)


def time_one_save(build: Path, workspace: Path) -> float:
    run([build / "cugrade", "init", workspace], workspace.parent)
    terminal, own_end = pty.openpty()
    command = [str(build / "cugrade"), "learn"]
    with subprocess.Popen(command, cwd=workspace, stdin=own_end, stdout=own_end, stderr=own_end) as learn:
        try:
            wait_for(terminal, b"not-started")
            start = time.perf_counter()
            next(workspace.rglob("lab1.cu")).write_text(solution(1).read_text())
            wait_for(terminal, b"100/100")
            return time.perf_counter() - start
        finally:
            learn.terminate()


def learn_regrade(build: Path, scratch: Path) -> None:
    """The time from a save to the new score on the screen, which includes noticing the save."""
    times = [time_one_save(build, scratch / f"workspace-{i}") for i in range(5)]
    heading("learn", "step", "cugrade", "nvcc -c", "ratio")
    ours, theirs = statistics.median(times), nvcc(solution(1), scratch).wall
    row(
        "from a save to its score",
        milliseconds(ours),
        milliseconds(theirs),
        f"{ours / theirs:.2f}",
    )


def grade_class(build: Path, scratch: Path, size: int, jobs: int) -> Timing:
    folder, out = scratch / f"class-{size}", scratch / "graded"
    make_class = build / "tests/batch/make_class"
    for stale in (folder, out):
        shutil.rmtree(stale, ignore_errors=True)
    run([make_class, "ordinary", size, folder, out], scratch)
    timing = run([build / "cugrade", "batch", 3, folder, "--out", out, "--jobs", jobs], scratch)
    run([make_class, "check", out], scratch)
    return timing


def batch(build: Path, scratch: Path, size: int) -> None:
    heading(
        f"A class of {size} for lab 3, one file in three faulty",
        "run",
        "time",
        "beside",
        "ratio",
    )
    ours = grade_class(build, scratch, size, CORES)
    start = time.perf_counter()
    with ThreadPoolExecutor(CORES) as pool:
        list(
            pool.map(
                lambda source: nvcc(source, scratch, 1),
                (scratch / f"class-{size}").glob("*.cu"),
            )
        )
    theirs = time.perf_counter() - start
    row(
        f"{CORES} cores",
        f"{ours.wall:.1f} s",
        f"nvcc -c: {theirs:.1f} s",
        at_most(ours.wall / theirs, 1),
    )
    one = grade_class(build, scratch, size, 1)
    two = ours if CORES == 2 else grade_class(build, scratch, size, 2)
    row(
        "1 core",
        f"{one.wall:.1f} s",
        f"2 cores: {two.wall:.1f} s",
        at_least(one.wall / two.wall, 1.8),
    )


def batch_scaling(build: Path, scratch: Path, size: int) -> None:
    heading("Ten times the class", "students", "time", "peak memory", "ratio")
    small, large = (grade_class(build, scratch, count, CORES) for count in (size, 10 * size))
    row(str(size), f"{small.wall:.1f} s", f"{small.peak >> 20} MB", "")
    row(
        str(10 * size),
        f"{large.wall:.1f} s",
        f"{large.peak >> 20} MB",
        at_most(large.wall / small.wall, 11),
    )
