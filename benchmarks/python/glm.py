"""Times halfturn.glm beside the command line, on a small and a large table."""

import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import halfturn
import pandas as pd

from benchmarks.common.markdown import figure, table
from benchmarks.common.programs import run_program
from benchmarks.tall.generate import table_file

ROWS = (1000, 1_000_000)


def seconds(work: Callable[[int], object], seed: int, output_directory: Path) -> float:
    shutil.rmtree(output_directory, ignore_errors=True)
    start = time.perf_counter()
    work(seed)
    return time.perf_counter() - start


def row(rows: int, program: Path, seeds: list[int], folder: Path) -> list[str]:
    """Everyone saves the fit."""
    file = table_file(rows)
    frame = pd.read_csv(file, engine="pyarrow")
    command = [str(program), "glm", "y ~ .", "--data", str(file), "--family", "bernoulli"]
    ways: list[Callable[[int], object]] = [
        lambda seed: run_program([*command, "--output", folder, "--seed", str(seed)]),
        lambda seed: halfturn.glm("y ~ .", frame, "bernoulli", seed=seed, output=folder),
        lambda seed: halfturn.glm("y ~ .", file, "bernoulli", seed=seed, output=folder),
    ]
    times = [[seconds(way, seed, folder) for way in ways] for seed in seeds]
    theirs, *ours = map(median, zip(*times, strict=True))
    return [f"{rows:,}", figure(theirs), *(f"{figure(each)} ({figure(each / theirs)}x)" for each in ours)]


def report(program: Path, seeds: list[int]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        rows = [row(count, program, seeds, Path(folder) / "fit") for count in ROWS]
    header = ["rows", "command line", "glm on a pandas frame", "glm on the file"]
    return "Seconds for a logistic regression on 20 columns; medians over seeds.\n\n" + table(header, rows)
