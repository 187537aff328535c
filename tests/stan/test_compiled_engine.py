"""The compiled engine and its cache. One program is compiled; a stand-in compiler tests the cache."""

import json
import os
import subprocess

import numpy as np
import pandas as pd
import pytest
from halfturn import from_stan, resume, sample
from scipy import stats

from tests.stan.engines import WITHOUT_OPTIMIZATION, needs_cmdstan

pytestmark = needs_cmdstan

DIRECTORY = """a b, "c" $(touch injected);'d'"""
PROGRAM = """
functions {
  real positive_jacobian(real x) { jacobian += x; return exp(x); }
}
data { int has_error; vector[0] omitted; }
transformed data { print("hello"); }
parameters { tuple(real, vector<lower=0>[2]) t; complex z; real log_s; }
transformed parameters { real s = positive_jacobian(log_s); }
model {
  #include prior.stan
  t.2 ~ exponential(2);
  profile("complex") { get_real(z) ~ normal(2, 1); get_imag(z) ~ normal(-2, 1); }
  s ~ exponential(1);
  if (t.1 < 0) reject("index out of range, and sizes must match in size");
  if (has_error && t.1 > 2) target += t.2[3];
}
generated quantities { real uniform = uniform_rng(0, 1); }
"""
MEANS = {
    "t:1": stats.truncnorm.mean(-1, np.inf, loc=1),
    "t:2.1": 0.5,
    "z.real": 2,
    "z.imag": -2,
    "s": 1,
    "uniform": 0.5,
}


@pytest.fixture
def program(halfturn, monkeypatch):
    monkeypatch.setenv(*next(iter(WITHOUT_OPTIMIZATION.items())))
    directory = halfturn.folder / DIRECTORY
    directory.mkdir()
    (directory / "prior.stan").write_text("t.1 ~ normal(1, 1);")
    (directory / "my model;.stan").write_text(PROGRAM)
    (halfturn.folder / "data.json").write_text('{"has_error": 0}')
    return directory / "my model;.stan"


def test_auto_compiles_tuples_complex_numbers_and_jacobians(halfturn, program):
    arguments = ("sample", program, "--data", "data.json", "--seed", 1, "--json")
    result = halfturn(*arguments, "--threads", 2, "--output", "fit", timeout=900)
    rows = {row["column"]: row for row in json.loads(result.stdout)["parameters"]}
    for name, expected in MEANS.items():
        assert abs(rows[name]["mean"] - expected) < 4.5 * rows[name]["mcse_mean"], name
    assert result.stderr.count("hello") == 1
    assert halfturn.record()["engine"] == "compiled"
    assert "line 7" in halfturn.record()["engine_reason"]

    again = halfturn(*arguments, "--threads", 1, "--draws", 500, "--output", "resumed")
    assert "Compiling" not in again.stderr
    halfturn("resume", "resumed", "--draws", 1000)
    assert pd.concat(halfturn.chains("resumed")).equals(pd.concat(halfturn.chains()))
    assert not list(halfturn.folder.rglob("injected"))


def test_an_error_that_is_no_domain_error_stops_the_run(halfturn, program):
    (halfturn.folder / "data.json").write_text('{"has_error": 1}')
    message = halfturn("sample", program, "--data", "data.json", status=1, timeout=900).stderr
    assert "index 3 out of range" in message
    assert "line 15" in message


def test_python_takes_the_engine_and_initial_values(halfturn, program):
    model = from_stan(program, halfturn.folder / "data.json", engine="compiled")
    fit = sample(model, seed=1, draws=100, init={"log_s": 0.5}, output=halfturn.folder / "fit")
    assert "engine_reason" not in halfturn.record()
    np.testing.assert_allclose(fit["s"], np.exp(fit["log_s"]))
    resume(halfturn.folder / "fit", draws=200)
    assert halfturn.record()["engine"] == "compiled"


@pytest.fixture
def count_compilations(halfturn, program):
    """Starts concurrent runs with a compiler that writes empty files, and counts its programs."""
    compiler, log = program.with_name("compiler"), halfturn.folder / "compiler.log"
    compiler.write_text(
        '#!/bin/sh\ncase "$*" in\n*program.cpp*) echo >> "$LOG"; sleep 0.3; : > model.so;;\n'
        "*interface.cpp*) : > interface.o;;\nesac\n"
    )
    compiler.chmod(0o755)

    def count(run_count=1, **variables):
        log.write_text("")
        variables = {"CXX": str(compiler), "LOG": str(log), "HALFTURN_CACHE": str(program.parent)} | variables
        command = halfturn.command("sample", program, "--data", "data.json")
        options = {
            "cwd": halfturn.folder,
            "env": os.environ | variables,
            "stderr": subprocess.PIPE,
            "text": True,
        }
        for run in [subprocess.Popen(command, **options) for _ in range(run_count)]:
            assert "model.so cannot be loaded" in run.communicate()[1]
        return log.read_text().count("\n")

    return count


def test_the_cache_is_shared_by_concurrent_runs_and_keyed_on_sources_and_flags(program, count_compilations):
    assert count_compilations(run_count=4) == 1
    assert count_compilations() == 0
    assert count_compilations(HALFTURN_STAN_CXXFLAGS="-O1") == 1
    program.with_name("prior.stan").write_text("t.1 ~ normal(2, 1);")
    assert count_compilations() == 1
    assert not list(program.parent.rglob("temporary-*"))


def test_bad_input_is_refused_before_any_compilation(halfturn, program):
    options = {"env": os.environ | {"CXX": "absent-compiler"}, "status": 2}
    assert (
        "needs the variable has_error"
        in halfturn("sample", program, "--engine", "compiled", **options).stderr
    )
    assert (
        "absent-compiler could not be started"
        in halfturn("sample", program, "--data", "data.json", **options).stderr
    )
    program.write_text("parameters { real a }")
    assert "line 1" in halfturn("sample", program, "--engine", "compiled", **options).stderr
