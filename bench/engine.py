"""The engine, through `cugrade check` with every check on, beside Oclgrind with its own."""

import json
from dataclasses import dataclass
from pathlib import Path

from measure import Timing, at_least, at_most, heading, median, milliseconds, row, run

HERE = Path(__file__).resolve().parent
OCLGRIND = ["oclgrind", "--data-races", "--uninitialized"]
MEGABYTE = 1 << 20


@dataclass
class Workload:
    title: str
    kernel: str
    block: tuple[int, int]
    power: int  # a launch's work is n to this power
    theirs: tuple[int, int]  # n and launches
    ours: tuple[int, int]
    target: int


WORKLOADS = [
    Workload("naive matmul", "naive", (16, 16), 3, (96, 1), (512, 8), 2000),
    Workload("tiled matmul", "tiled", (16, 16), 3, (96, 1), (512, 8), 2000),
    Workload(
        "matmul summed in global memory",
        "in_place",
        (16, 16),
        3,
        (64, 1),
        (256, 8),
        300,
    ),
    Workload("matmul with a local array", "local_array", (16, 16), 3, (64, 1), (256, 16), 300),
    Workload("doubles", "doubles", (16, 16), 3, (64, 1), (256, 16), 300),
    Workload("element-wise add", "add", (16, 16), 2, (256, 4), (1024, 64), 300),
    Workload("transpose through a tile", "transpose", (16, 16), 2, (256, 2), (1024, 32), 300),
    Workload("3x3 stencil", "stencil", (16, 16), 2, (128, 2), (1024, 16), 300),
    Workload("tree reduction", "reduce", (16, 16), 2, (128, 2), (1024, 32), 300),
    Workload("histogram with atomics", "histogram", (16, 16), 2, (256, 2), (1024, 16), 300),
    Workload("divergent loop", "divergent", (16, 16), 2, (128, 1), (1024, 2), 300),
    Workload("matmul, 1,024-thread blocks", "naive", (32, 32), 3, (64, 1), (512, 2), 300),
    Workload("matmul, 32-thread blocks", "naive", (8, 4), 3, (64, 1), (256, 8), 300),
    Workload("matmul, 4-thread blocks", "naive", (2, 2), 3, (64, 1), (128, 8), 50),
    Workload("matmul, one-thread blocks", "naive", (1, 1), 3, (64, 1), (128, 4), 50),
    Workload("tiny launches of 64 threads", "add", (8, 8), 2, (8, 2000), (8, 40000), 300),
]


def ours(build: Path, work: Workload, n: int, launches: int, repeats: int = 3) -> Timing:
    arguments = [work.kernel, str(n), *map(str, work.block), str(launches)]
    return median(
        [
            build / "cugrade",
            "check",
            "run_kernel.cu",
            "--format",
            "json",
            "--",
            *arguments,
        ],
        HERE,
        repeats,
    )


def theirs(build: Path, work: Workload, n: int, launches: int) -> Timing:
    return run(
        [
            *OCLGRIND,
            build / "bench/run_kernel_opencl",
            work.kernel,
            n,
            *work.block,
            launches,
        ],
        HERE,
    )


def compare_rates(build: Path, only: str) -> None:
    """A rate leaves out what a run with no launches costs: compiling, starting and copying."""
    heading(
        "Engine: millions of inner steps a CPU-second",
        "kernel",
        "Oclgrind",
        "cugrade",
        "ratio",
    )
    for work in WORKLOADS:
        if only not in work.title:
            continue
        n, launches = work.theirs
        timing = theirs(build, work, n, launches)
        their_rate = n**work.power * launches / (timing.cpu - theirs(build, work, n, 0).cpu)
        answer = json.loads(ours(build, work, n, launches, 1).output)["program"]["output"]
        if answer.strip() != timing.output.strip():
            raise SystemExit(f"{work.title}: Oclgrind printed {timing.output[:500]!r}, and cugrade {answer!r}")
        n, launches = work.ours
        our_rate = n**work.power * launches / (ours(build, work, n, launches).cpu - ours(build, work, n, 0).cpu)
        row(
            work.title,
            f"{their_rate / 1e6:.3f}",
            f"{our_rate / 1e6:,.1f}",
            at_least(our_rate / their_rate, work.target),
        )


def show_scaling(build: Path) -> None:
    """The peak is that of the largest process, which at the smaller sizes is the compiler."""
    heading(
        "Ten times the work",
        "kernel",
        "small",
        "large",
        "time for 10 times the work",
        "peak memory / allowed",
    )
    for work, small, large in [
        (WORKLOADS[0], 448, 960),
        (WORKLOADS[1], 448, 960),
        (WORKLOADS[5], 1296, 4096),
    ]:
        first, second = ours(build, work, small, 1), ours(build, work, large, 1)
        factor = second.wall / first.wall * 10 / (large / small) ** work.power
        allowed = 64 * MEGABYTE + 4 * 3 * 4 * large**2
        peak = second.peak
        row(
            work.title,
            f"n={small}: {milliseconds(first.wall)}",
            f"n={large}: {milliseconds(second.wall)}",
            at_most(factor, 11),
            f"{peak / MEGABYTE:.0f} MB: {at_most(peak / allowed, 1)}",
        )
