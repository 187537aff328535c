"""Measures how time and memory grow with the size of a job, and how soon input past a limit is refused."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path

from benchmarks.common import halfturn, markdown, measure
from benchmarks.growth import over_limit
from benchmarks.growth.axes import AXES, Axis

Usage = dict[str, float]


def least_usage(command: Sequence[str | Path], repeats: int, refused: bool = False) -> Usage:
    runs = []
    for _ in range(repeats):
        shutil.rmtree("fit", ignore_errors=True)
        done = subprocess.run(
            [sys.executable, "-IS", measure.__file__, *command],
            capture_output=True,
            text=True,
            check=False,
            preexec_fn=over_limit.cap_memory if refused else None,
        )
        if done.returncode != (2 if refused else 0):
            raise RuntimeError(f"halfturn ended with status {done.returncode}: {done.stderr[-2000:]}")
        runs.append(json.loads(done.stdout))
    return {key: min(run[key] for run in runs) for key in runs[0]}


def cells(usage: Usage) -> list[str]:
    return [markdown.figure(usage["seconds"]), markdown.figure(usage["peak_bytes"] / 1e6)]


def fit_usage(program: Path, arguments: list[str], repeats: int) -> Usage:
    usage = least_usage([program, "glm", *arguments, "--seed", "1", "--output", "fit"], repeats)
    run = json.loads(Path("fit/run.json").read_text())
    return usage | {"passes": run["gradients"]["sampling"] / (run["chains"] * run["draws"])}


def growth_row(program: Path, axis: Axis, repeats: int) -> list[str]:
    sizes = (axis.size, 10 * axis.size)
    small, large = (fit_usage(program, axis.prepare(size), repeats) for size in sizes)
    passes = " → ".join(markdown.figure(usage["passes"]) for usage in (small, large))
    pairs = [" → ".join(pair) for pair in zip(cells(small), cells(large), strict=True)]
    ratios = [f"{large[key] / small[key]:.1f}" for key in ("seconds", "peak_bytes")]
    span = f"{sizes[0]:,} → {sizes[1]:,}"
    return [axis.name, span, axis.job, pairs[0], ratios[0], pairs[1], ratios[1], passes]


def growth_table(program: Path, names: list[str], repeats: int) -> str:
    rows = [growth_row(program, axis, repeats) for axis in AXES if axis.name in names]
    return markdown.table(
        ["ten times the", "size", "job", "seconds", "×", "peak MB", "×", "passes a draw"], rows
    )


def refusal_table(program: Path, repeats: int) -> str:
    over_limit.write_tables(Path.cwd())
    rows = [
        [case.name, *cells(least_usage([program, *case.arguments()], repeats, refused=True))]
        for case in over_limit.CASES
    ]
    return markdown.table(["past the limit on", "seconds to refuse", "peak MB"], rows)


def main() -> None:
    names = [*dict.fromkeys(axis.name for axis in AXES), "refusals"]
    parser = argparse.ArgumentParser("benchmarks/run growth", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--repeats", type=int, default=3, help="the least figure of these runs is shown")
    halfturn.add_program_option(parser, "halfturn")
    options = parser.parse_args()
    halfturn.require_program(options.program)
    program = options.program.resolve()
    print(f"On {markdown.hardware()}.\n")
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        if "refusals" in options.only:
            print(refusal_table(program, options.repeats))
        print(growth_table(program, options.only, options.repeats))


if __name__ == "__main__":
    main()
