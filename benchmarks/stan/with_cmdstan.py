"""CmdStan's NUTS with its default settings."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from benchmarks.common import cmdstan
from benchmarks.common.sampler import DRAWS, Draws, Reader, Sampler
from benchmarks.stan.cases import Case


def read_counted(folder: Path) -> Draws:
    """The kept draws of chains that saved their warm-up, and the leapfrog steps of both phases."""
    draws = cmdstan.read_chains(folder)
    chains = [pd.read_csv(path, comment="#", usecols=["n_leapfrog__"]) for path in folder.glob("chain-*.csv")]
    steps = pd.concat(chains, axis=1).to_numpy()
    gradients = (float(steps[:-DRAWS].sum()), float(steps[-DRAWS:].sum()))
    return replace(draws, values=draws.values[:, :, -DRAWS:], gradients=gradients)


def nuts(case: Case, counted: bool) -> Sampler:
    """Counting means writing the warm-up too, which a timed run is spared."""
    executable = case.executable()

    def sample(seed: int, folder: Path) -> Reader:
        cmdstan.run_chains(executable, case.data, [f"save_warmup={int(counted)}"], seed, folder)
        return lambda: read_counted(folder) if counted else cmdstan.read_chains(folder)

    return sample
