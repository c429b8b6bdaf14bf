"""Times cugrade beside nvcc and Oclgrind, and prints Markdown tables. Run it through `make bench`."""

import argparse
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import commands
import engine
from measure import run

NEEDS_NVCC = {"grade", "faulty", "learn", "batch"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument(
        "--parts",
        default="engine,scaling,grade,faulty,learn,batch",
        help="also: batch-scaling",
    )
    parser.add_argument(
        "--kernel",
        default="",
        help="only the engine's workloads whose title holds this",
    )
    parser.add_argument(
        "--faulty",
        type=Path,
        help="a folder of labN/*.cu; by default, the variants of `make mutants`",
    )
    parser.add_argument("--students", type=int, default=60)
    options = parser.parse_args()
    build = options.build.resolve()

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        os.environ.pop("MAKEFLAGS", None)

        def faulty() -> None:
            if not options.faulty:
                run([build / "mutants", "--list"], commands.ROOT)
            commands.grade_faulty(build, scratch, (options.faulty or build / "variants").resolve())

        parts: dict[str, Callable[[], None]] = {
            "engine": lambda: engine.compare_rates(build, options.kernel),
            "scaling": lambda: engine.show_scaling(build),
            "grade": lambda: commands.grade_correct(build, scratch),
            "faulty": faulty,
            "learn": lambda: commands.learn_regrade(build, scratch),
            "batch": lambda: commands.batch(build, scratch, options.students),
            "batch-scaling": lambda: commands.batch_scaling(build, scratch, options.students),
        }
        for name in options.parts.split(","):
            if name not in parts:
                parser.error(f"{name} is not one of {', '.join(parts)}")
            if name in NEEDS_NVCC and not shutil.which("nvcc"):
                print(f"\nSkipped {name}: it is measured against nvcc, which is not installed.")
            else:
                parts[name]()


if __name__ == "__main__":
    main()
