"""Compiles a Stan program for this processor and runs its chains."""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common.programs import run_program
from benchmarks.common.sampler import CHAINS, Draws, cores, peers_folder

# CmdStan's documented settings for speed. They apply to its main object too, which shares Eigen's types.
MAKE_SETTINGS = ("O=3", "CXXFLAGS_OPTIM=-march=native", "STAN_NO_RANGE_CHECKS=true", "STANCFLAGS=--O1")


def compile_program(source: Path, name: str = "") -> Path:
    """The executable of a Stan program, built once and kept with the peers."""
    copy = peers_folder() / "models" / f"{name or source.stem}.stan"
    executable = copy.with_suffix("")
    if executable.exists() and copy.read_bytes() == source.read_bytes():
        return executable
    copy.parent.mkdir(exist_ok=True)
    executable.unlink(missing_ok=True)
    shutil.copyfile(source, copy)
    tools = peers_folder() / "stan" / "bin"
    compiler = next(tools.glob("*-conda-*-g++"))
    make = [tools / "make", "-C", tools / "cmdstan", f"-j{cores()}", f"CXX={compiler}", *MAKE_SETTINGS]
    make.append("PRECOMPILED_HEADERS=true")
    run_program([*map(str, make), executable], {**os.environ, "PATH": f"{tools}:{os.environ['PATH']}"})
    return executable


def write_data(name: str, data: Mapping[str, object]) -> Path:
    path = peers_folder() / "data" / f"{name}.json"
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(data, default=lambda array: array.tolist()))
    return path


def chain_command(executable: Path, data: Path, options: Sequence[str], seed: int, output: Path) -> list[str]:
    """One chain, whose `options` follow the word `sample`. Further output options may be appended."""
    return [
        *(str(executable), "sample", *options),
        *("data", f"file={data}", "random", f"seed={seed}", "output", f"file={output}", "refresh=0"),
    ]


def run_chains(executable: Path, data: Path, options: Sequence[str], seed: int, folder: Path) -> None:
    """A process for each chain, all at once: no core idles, and autodiff needs no thread-local storage."""
    commands = [
        [*chain_command(executable, data, options, seed, folder / f"chain-{chain}.csv"), f"id={chain}"]
        for chain in range(1, CHAINS + 1)
    ]
    with ThreadPoolExecutor(CHAINS) as pool:
        list(pool.map(run_program, commands))


def read_chains(folder: Path) -> Draws:
    """The parameters of the chain-N.csv files in a folder."""
    chains = [pd.read_csv(path, comment="#") for path in sorted(folder.glob("chain-*.csv"))]
    names = [name for name in chains[0].columns if not name.endswith("__")]
    return Draws(names, np.stack([chain[names].to_numpy(float).T for chain in chains], axis=1))
