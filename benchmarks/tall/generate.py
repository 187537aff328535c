"""Generates logistic tables with 20 correlated columns, and keeps them for later runs."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv
from scipy.linalg import cholesky, toeplitz
from scipy.special import expit

from benchmarks.common.sampler import peers_folder

COLUMNS = 20
NAMES = [f"x{column}" for column in range(1, COLUMNS + 1)]
INTERCEPT = -1.0
SLOPES = np.linspace(0.1, 0.6, COLUMNS) * np.resize([1, -1], COLUMNS)
NEIGHBOUR_CORRELATION = 0.5
BLOCK_ROWS = 100_000


def random_block(rows: int, random: np.random.Generator) -> pa.Table:
    mixing = cholesky(toeplitz(NEIGHBOUR_CORRELATION ** np.arange(COLUMNS)))
    x = (random.standard_normal((rows, COLUMNS)) @ mixing).round(5)
    y = random.binomial(1, expit(INTERCEPT + x @ SLOPES))
    return pa.table([y, *x.T], names=["y", *NAMES])


def table_file(rows: int) -> Path:
    path = peers_folder() / "tall" / f"{rows}.csv"
    if path.exists():
        return path
    path.parent.mkdir(exist_ok=True)
    unfinished = path.with_suffix(".part")
    random = np.random.default_rng(rows)
    with csv.CSVWriter(unfinished, random_block(0, random).schema) as writer:
        for start in range(0, rows, BLOCK_ROWS):
            writer.write_table(random_block(min(BLOCK_ROWS, rows - start), random))
    return unfinished.rename(path)
