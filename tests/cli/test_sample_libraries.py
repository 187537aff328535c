"""halfturn sample, on plug-ins and BridgeStan libraries."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parents[2]


def build(halfturn, source):
    command = ["cc", "-O2", "-shared", "-fPIC", f"-I{ROOT / 'include'}", source, "-o", "model.so", "-lm"]
    subprocess.run(command, cwd=halfturn.folder, check=True)


def test_the_example_plugin_gives_the_exact_posterior(halfturn):
    build(halfturn, ROOT / "examples/plugin.c")
    y = np.random.default_rng(1).normal(5, 2, 12)
    np.savetxt(halfturn.folder / "y.txt", y)
    halfturn("sample", "model.so", "--data", "y.txt", "--seed", 1, "--output", "fit")
    mu, sigma = json.loads(halfturn("summary", "fit", "--json").stdout)["parameters"]
    assert (mu["name"], sigma["name"]) == ("mu", "sigma")
    assert abs(mu["mean"] - y.mean()) < 4.5 * mu["mcse_mean"]
    # Under flat priors, mu is Student's t with n - 2 degrees of freedom.
    assert abs(mu["sd"] - np.sqrt(y.var() / (len(y) - 4))) < 4.5 * mu["mcse_sd"]
    assert "at least three numbers" in halfturn("sample", "model.so", status=2).stderr


def test_a_library_without_threads_is_called_from_one(halfturn):
    build(halfturn, Path(__file__).with_name("bridgestan_normal.c"))
    (halfturn.folder / "data.json").write_text('{"ok": 1}')
    result = halfturn("sample", "model.so", "--data", "data.json", "--threads", 4, "--output", "fit")
    assert "STAN_THREADS=true" in result.stdout + result.stderr
    draws = pd.concat(halfturn.chains())
    assert (draws["minus"] == -draws["z"]).all()
    assert "variable name=ok" in halfturn("sample", "model.so", status=2).stderr


def test_another_library_is_refused(halfturn):
    (halfturn.folder / "other.c").write_text("int answer(void) { return 42; }")
    build(halfturn, "other.c")
    assert "exports neither" in halfturn("sample", "model.so", status=2).stderr
    assert "absent.so" in halfturn("sample", "absent.so", status=2).stderr
