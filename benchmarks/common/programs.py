"""Runs outside programs."""

import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path


def run_program(command: Sequence[str | Path], environment: Mapping[str, str] | None = None) -> str:
    """The program's output; an error shows what it said."""
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} ended with status {done.returncode}: {done.stderr[-2000:]}")
    return done.stdout
