"""Shows how Halfturn's time and memory grow with the rows of a 20-column logistic regression."""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Literal

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from benchmarks.common import halfturn, markdown, measure
from benchmarks.common.check import smallest_ess
from benchmarks.common.programs import run_program
from benchmarks.common.sampler import CHAINS, DRAWS, Draws, cores
from benchmarks.regression.cases import DEFAULT_PRIOR_SCALE
from benchmarks.tall.generate import COLUMNS, INTERCEPT, NAMES, SLOPES, table_file

RACE_ROWS = 1_000_000


def distance_from_truth(draws: Draws) -> float:
    """The furthest posterior mean from its generating value, in posterior sds; about 2 is expected."""
    values = draws.values[[draws.names.index(name) for name in ("(Intercept)", *NAMES)]]
    errors = values.mean(axis=(1, 2)) - np.array([INTERCEPT, *SLOPES])
    return float(np.abs(errors / values.std(axis=(1, 2))).max())


def fit(program: Path, rows: int, seed: int) -> tuple[str, dict[str, float]]:
    """The kernel that Halfturn chose, and one run's figures under their headings."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "fit"
        model: list[str | Path] = ["glm", "y ~ .", "--data", table_file(rows), "--family", "bernoulli"]
        command = [program, *model, "--seed", str(seed), "--output", folder]
        usage = json.loads(run_program([sys.executable, "-IS", measure.__file__, *command]))
        run = json.loads((folder / "run.json").read_text())
        draws = halfturn.read_output(folder)
    return draws.kernel, {
        "whole job, s": usage["seconds"],
        "warm-up, s": run["seconds"]["warmup"],
        "µs a draw": 1e6 * run["seconds"]["sampling"] / (CHAINS * DRAWS),
        "rows touched a draw": rows * run["gradients"]["sampling"] / (CHAINS * DRAWS),
        "passes in warm-up": run["gradients"]["warmup"],
        "ESS": smallest_ess(draws.values),
        "largest error, sds": distance_from_truth(draws),
        "peak MB": usage["peak_bytes"] / 1e6,
        "peak / design matrix": usage["peak_bytes"] / (8 * rows * COLUMNS),
    }


def median_fit(program: Path, rows: int, seeds: list[int]) -> dict[str, str]:
    kernels, runs = zip(*(fit(program, rows, seed) for seed in seeds), strict=True)
    figures = {heading: markdown.figure(median(run[heading] for run in runs)) for heading in runs[0]}
    return {"rows": f"{rows:,}", "kernel": ", ".join(sorted(set(kernels))), **figures}


def find_mode(table: Path, engine: Literal["c", "pyarrow"]) -> tuple[float, float, float]:
    """The seconds that pandas takes to read, scikit-learn to fit, and both; imports are left out."""
    with threadpool_limits(cores()):
        start = time.perf_counter()
        frame = pd.read_csv(table, engine=engine)
        read = time.perf_counter()
        LogisticRegression(alpha=DEFAULT_PRIOR_SCALE**-2).fit(frame[NAMES], frame["y"])
        end = time.perf_counter()
    return read - start, end - read, end - start


def mode_table(repeats: int) -> str:
    rows = []
    for engine in ("c", "pyarrow"):
        seconds = np.median([find_mode(table_file(RACE_ROWS), engine) for _ in range(repeats)], axis=0)
        rows.append([f"{RACE_ROWS:,}", engine, *map(markdown.figure, seconds)])
    return markdown.table(["rows", "pandas engine", "reading, s", "scikit-learn's mode, s", "both, s"], rows)


def main() -> None:
    parser = argparse.ArgumentParser("benchmarks/run tall", description=__doc__)
    parser.add_argument("--rows", nargs="+", type=int, default=[10**4, 10**5, 10**6, 10**7])
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    halfturn.add_program_option(parser, "halfturn")
    options = parser.parse_args()
    halfturn.require_program(options.program)
    fits = [median_fit(options.program, rows, options.seeds) for rows in options.rows]
    print(f"On {markdown.hardware()}.\n")
    print(markdown.table(list(fits[0]), [list(each.values()) for each in fits]))
    if RACE_ROWS in options.rows:
        print(mode_table(len(options.seeds)))


if __name__ == "__main__":
    main()
