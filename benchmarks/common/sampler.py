"""What a benchmark needs from any sampler, and the job that every sampler is given."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

CHAINS = 4
DRAWS = 1000
ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Draws:
    """Kept draws, shaped (parameter, chain, draw), and the kernel that made them if it was chosen."""

    names: list[str]
    values: Array
    kernel: str = ""
    gradients: tuple[float, float] = (0, 0)  # In warm-up and in sampling, where they were counted.
    compile_seconds: float = 0


# A sampler takes a seed and an empty folder, and is timed. What it returns reads the draws, untimed.
Reader = Callable[[], Draws]
Sampler = Callable[[int, Path], Reader]


def peers_folder() -> Path:
    """Where `benchmarks/run` installed the peers."""
    return Path(os.environ["HALFTURN_PEERS"])


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0))
