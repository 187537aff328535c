"""The posteriors: this folder's programs on simulated data, and any outside folder of cases."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import cmdstan
from benchmarks.common.check import moments
from benchmarks.common.sampler import Draws, peers_folder
from benchmarks.stan.generate import SIMULATORS

REFERENCE_OPTIONS = ("num_samples=4000", "adapt", "delta=0.9")
# No benchmark run has this seed, so CmdStan is never checked against its own draws.
REFERENCE_SEED = 1_000_003


@dataclass(frozen=True)
class Case:
    name: str
    program: Path
    data: Path
    reference: Path

    def executable(self) -> Path:
        return cmdstan.compile_program(self.program, self.name)


def own_cases() -> list[Case]:
    return [
        Case(
            name,
            Path(__file__).with_name("programs") / f"{name}.stan",
            cmdstan.write_data(name, simulate(np.random.default_rng(1))),
            peers_folder() / "data" / f"{name}-reference.csv",
        )
        for name, simulate in SIMULATORS.items()
    ]


def outside_cases(folder: Path) -> list[Case]:
    """Each subfolder that holds model.stan, beside data.json and reference.csv."""
    programs = sorted(folder.resolve().glob("*/model.stan"))
    if not programs:
        raise SystemExit(f"{folder} holds no NAME/model.stan.")
    return [
        Case(path.parent.name, path, path.with_name("data.json"), path.with_name("reference.csv"))
        for path in programs
    ]


def reference(case: Case) -> pd.DataFrame:
    """The moments of the columns that vary; from a long CmdStan run if the case has none yet."""
    if not case.reference.exists():
        with tempfile.TemporaryDirectory() as folder:
            cmdstan.run_chains(case.executable(), case.data, REFERENCE_OPTIONS, REFERENCE_SEED, Path(folder))
            draws = cmdstan.read_chains(Path(folder))
        varying = np.flatnonzero(np.ptp(draws.values, axis=(1, 2)))
        moments(Draws([draws.names[i] for i in varying], draws.values[varying])).to_csv(case.reference)
    return pd.read_csv(case.reference, index_col="name")
