"""Runs the halfturn program as a user would, and reads its output folder."""

import argparse
import json
from functools import partial
from pathlib import Path

from benchmarks.common.cmdstan import read_chains
from benchmarks.common.programs import run_program
from benchmarks.common.sampler import ROOT, Draws, Reader, Sampler

BUILD = ROOT / "build" / "release"


def add_program_option(parser: argparse.ArgumentParser, target: str) -> None:
    parser.add_argument("--program", type=Path, default=BUILD / target, help=f"the {target} to time")


def require_program(path: Path) -> None:
    if not path.is_file():
        raise SystemExit(f"{path} is missing. Build it, or pass --program.")


def kernel_name(run: dict[str, object]) -> str:
    """The kernel that run.json names, with its kind of events if it has any."""
    return f"{run['method']} ({run['events']})" if run.get("events") else str(run["method"])


def read_output(folder: Path) -> Draws:
    run = json.loads((folder / "run.json").read_text())
    draws = read_chains(folder)
    names = [run["labels"].get(name, name) for name in draws.names]
    gradients = (run["gradients"]["warmup"], run["gradients"]["sampling"])
    return Draws(names, draws.values, kernel_name(run), gradients)


def sampler(*command: str) -> Sampler:
    """The whole process is timed: start-up, reading, warm-up, diagnostics and writing."""

    def sample(seed: int, folder: Path) -> Reader:
        run_program([*command, "--seed", str(seed), "--output", folder / "fit"])
        return partial(read_output, folder / "fit")

    return sample
