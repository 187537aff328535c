"""Runs the built program as a user would."""

import json
import os
import subprocess
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parent.parent
# ./dev links CmdStan beside the program, where the Python package would not look.
if (ROOT / "build/release/cmdstan").is_dir():
    os.environ.setdefault("CMDSTAN", str(ROOT / "build/release/cmdstan"))
os.environ.setdefault("HALFTURN_CACHE", str(ROOT / "build/cache"))


class Program:
    """The halfturn command, run in a test's own folder."""

    path = ROOT / "build/release/halfturn"
    penguins = ROOT / "examples/penguins.csv"

    def __init__(self, folder, launch=None):
        self.folder = folder
        self.launch = launch

    def on_ranks(self, count):
        """The program with MPI, started by mpirun."""
        mpirun = ("mpirun", "--allow-run-as-root", "--oversubscribe", "-n", count)
        return Program(self.folder, (*mpirun, self.path.parent / "mpi/halfturn"))

    def command(self, *arguments):
        return [str(word) for word in (*(self.launch or [self.path]), *arguments)]

    def __call__(self, *arguments, status=0, **options):
        options = {"cwd": self.folder, "capture_output": True, "text": True, "timeout": 120} | options
        result = subprocess.run(self.command(*arguments), check=False, **options)
        assert result.returncode == status, result.stderr
        return result

    def glm(self, formula, data, *arguments, **options):
        """`data` is a path, or columns to be written to a file."""
        if not isinstance(data, Path | str):
            pd.DataFrame(data).to_csv(self.folder / "data.csv", index=False, na_rep="NA")
            data = "data.csv"
        seed = () if "--seed" in arguments else ("--seed", 1)
        return self("glm", formula, "--data", data, *seed, *arguments, **options)

    def fit(self, formula, data, *arguments):
        """The JSON summary, with its parameters by name."""
        summary = json.loads(self.glm(formula, data, "--json", *arguments).stdout)
        return summary | {"parameters": {row["name"]: row for row in summary["parameters"]}}

    def record(self, folder="fit"):
        return json.loads((self.folder / folder / "run.json").read_text())

    def chains(self, folder="fit"):
        files = [self.folder / folder / f"chain-{k + 1}.csv" for k in range(self.record(folder)["chains"])]
        return [pd.read_csv(file, comment="#") for file in files]

    def contents(self, folder="fit"):
        root = self.folder / folder
        return {str(file.relative_to(root)): file.read_bytes() for file in root.rglob("*") if file.is_file()}


@pytest.fixture
def halfturn(tmp_path):
    return Program(tmp_path)
