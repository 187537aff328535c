"""CmdStan's own tools open our output."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

PEERS = Path(os.environ.get("HALFTURN_PEERS", "build/peers")).resolve()
CMDSTAN = PEERS / "stan/bin/cmdstan"

READ_WITH_CMDSTANPY = """
import json, sys, cmdstanpy
fit = cmdstanpy.from_csv(sys.argv[1])
print(json.dumps({"version": cmdstanpy.__version__, "b": fit.stan_variable("b").tolist(),
                  "sigma": fit.summary(sig_figs=12).loc["sigma", "Mean"]}))
"""


@pytest.fixture(params=["pbps", "hmc", "nuts"])
def summary(halfturn, request):
    formula = "body_mass_g ~ log(flipper_length_mm) + species * sex"
    return halfturn.fit(formula, halfturn.penguins, "--method", request.param, "--output", "fit")[
        "parameters"
    ]


def run(halfturn, *command, **variables):
    environment = os.environ | {"CMDSTAN": str(CMDSTAN)} | variables
    result = subprocess.run(
        command, cwd=halfturn.folder, env=environment, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize("path", ["fit", "fit/chain-*.csv"])
@pytest.mark.parametrize("major", ["1", "2"])
def test_cmdstanpy_reads_the_draws(halfturn, summary, major, path):
    older = {"PYTHONPATH": str(PEERS / "cmdstanpy-1")} if major == "1" else {}
    read = json.loads(run(halfturn, sys.executable, "-c", READ_WITH_CMDSTANPY, path, **older))
    assert read["version"].startswith(major)
    ours = pd.concat(halfturn.chains()).filter(like="b.").to_numpy()
    # cmdstanpy 1 takes the files in no fixed order.
    assert np.array_equal(np.sort(read["b"], axis=0), np.sort(ours, axis=0))
    assert read["sigma"] == pytest.approx(summary["sigma"]["mean"], rel=1e-9)


def test_stansummary_and_diagnose_read_the_draws(halfturn, summary):
    files = sorted(halfturn.folder.glob("fit/chain-*.csv"))
    run(halfturn, CMDSTAN / "bin/stansummary", "--sig_figs=12", "--csv_filename=summary.csv", *files)
    theirs = pd.read_csv(halfturn.folder / "summary.csv", comment="#", index_col="name").loc["sigma"]
    for their_name, our_name in (("Mean", "mean"), ("StdDev", "sd"), ("R_hat", "rhat")):
        assert theirs[their_name] == pytest.approx(summary["sigma"][our_name], rel=1e-4)
    assert "No divergent transitions" in run(halfturn, CMDSTAN / "bin/diagnose", *files)
