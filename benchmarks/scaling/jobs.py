"""Lists the study's measurements, runs them, and keeps their rows."""

import json
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from benchmarks.common.programs import run_program

SHAPES = ("smooth", "rough")
CHAINS = ("published", "hmc", "mala")
STARTS = ("reference", "sphmc", "recursive", "auto")
SIZES = [16 * 4**power for power in range(6)]
KAPPAS = [4**power for power in range(6)]
PICARD_EPSILON = 0.2


class Job(NamedTuple):
    """The arguments of scaling_benchmark. The defaults are what stays fixed while something else varies."""

    study: str
    variant: str
    shape: str = "smooth"
    d: int = 256
    kappa: int = 4
    epsilon: float = 0.01


def by_dimension(chain: str, shape: str) -> list[Job]:
    return [Job("mixing", chain, shape, d) for d in SIZES]


def by_kappa(chain: str) -> list[Job]:
    return [Job("mixing", chain, kappa=kappa) for kappa in KAPPAS]


def picard(shape: str) -> list[Job]:
    return [Job("picard", "sphmc", shape, d, epsilon=PICARD_EPSILON) for d in SIZES]


def by_epsilon(method: str) -> list[Job]:
    epsilons = (0.8, 0.4, 0.2, 0.1, 0.05) if method == "sphmc" else (0.5, 0.1, 0.01)
    return [Job("error", method, epsilon=epsilon) for epsilon in epsilons]


def cold_starts() -> list[Job]:
    larger = [Job("start", start, d=30_000) for start in ("reference", "auto")]
    return [Job("start", start, d=10_000) for start in STARTS] + larger


def every_job() -> list[Job]:
    groups = [
        *(by_dimension(chain, shape) for chain in CHAINS for shape in SHAPES),
        *map(by_kappa, CHAINS),
        *map(picard, SHAPES),
        *map(by_epsilon, ("sphmc", "published")),
        cold_starts(),
    ]
    return list(dict.fromkeys(job for group in groups for job in group))


def run(program: Path, job: Job) -> list[dict[str, float]]:
    return [json.loads(line) for line in run_program([program, *map(str, job)]).splitlines()]


class Measurements:
    """A JSON Lines file that only grows; a later row replaces one of the same job."""

    def __init__(self, path: Path) -> None:
        self._path = path
        lines = path.read_text().splitlines() if path.exists() else []
        self._rows = {Job(*job): row for job, row in map(json.loads, lines)}

    def lacks(self, job: Job) -> bool:
        return job not in self._rows

    def take(self, program: Path, jobs: list[Job], threads: int) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor(threads) as pool:
            for job, [row] in zip(jobs, pool.map(lambda job: run(program, job), jobs), strict=True):
                print(*job, row, file=sys.stderr)
                self._rows[job] = row
                with self._path.open("a") as file:
                    file.write(json.dumps([job, row]) + "\n")

    def frame(self, jobs: Iterable[Job]) -> pd.DataFrame:
        return pd.DataFrame([job._asdict() | self._rows[job] for job in jobs])
