"""Compares stanli's log densities and gradients with CmdStan's."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import stanli

from benchmarks.common.markdown import table
from benchmarks.common.programs import run_program
from benchmarks.common.sampler import Array
from benchmarks.stan.cases import Case

POINTS = 20


def cmdstan_values(case: Case, points: Array) -> Array:
    """A row for each unconstrained point: the log density, then the gradient."""
    with tempfile.TemporaryDirectory() as folder:
        given, output = Path(folder, "points.json"), Path(folder, "output.csv")
        given.write_text(json.dumps({"params_r": points.tolist()}))
        files = ["data", f"file={case.data}", "output", f"file={output}", "sig_figs=18"]
        run_program([case.executable(), "log_prob", f"unconstrained_params={given}", *files])
        values: Array = pd.read_csv(output, comment="#").to_numpy(float)
    return values


def row(case: Case) -> list[str]:
    model = stanli.bridgestan_model(case.program, data=case.data)
    points = np.random.default_rng(1).uniform(-1, 1, (POINTS, model.param_unc_num()))
    ours = np.array([np.hstack(model.log_density_gradient(point)) for point in points])
    theirs = cmdstan_values(case, points)
    errors = [
        np.max(np.abs(ours - theirs)[:, part].max(axis=1) / np.abs(theirs)[:, part].max(axis=1))
        for part in (slice(0, 1), slice(1, None))
    ]
    return [case.name, str(points.shape[1]), *(f"{error:.0e}" for error in errors)]


def report(cases: list[Case]) -> str:
    legend = f"The largest relative difference between stanli and CmdStan at {POINTS} random points.\n\n"
    return legend + table(["case", "dimensions", "log density", "gradient"], map(row, cases))
