"""The choice of an engine, as a user of the command line meets it. Nothing here needs CmdStan."""

import json
import os
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from tests.stan.engines import WITHOUT_CMDSTAN

NORMAL = "parameters { real z; } model { z ~ std_normal(); }"
OVERLAP = """parameters { real z; }
model {
  vector[4] x = [1, 2, 3, 4]';
  if (z > -1000) x[2:4] = x[1:3];
  z ~ normal(x[4], 1);
}"""


def sample(halfturn, source, *arguments, variables=None, **options):
    (halfturn.folder / "m.stan").write_text(source)
    environment = os.environ | WITHOUT_CMDSTAN | (variables or {})
    return halfturn("sample", "m.stan", "--seed", 1, *arguments, env=environment, **options)


def test_a_safe_program_runs_under_stanli_and_is_recorded_so(halfturn):
    sample(halfturn, NORMAL, "--output", "fit")
    assert halfturn.record()["engine"] == "stanli"


def test_a_refusal_names_the_construct_its_line_and_the_remedy(halfturn):
    message = sample(halfturn, OVERLAP, "--output", "fit", status=2).stderr
    for part in ("a branch that depends on a parameter", "line 4 of m.stan", "conda install", "CMDSTAN"):
        assert part in message
    assert not (halfturn.folder / "fit").exists()


def test_a_construct_is_located_in_its_included_file(halfturn):
    (halfturn.folder / "part.stan").write_text("/* A comment\n of two lines. */\n" + OVERLAP)
    assert "line 6 of" in (message := sample(halfturn, "#include part.stan\n", status=2).stderr)
    assert "part.stan" in message


def test_a_forced_stanli_warns_and_is_used_again_on_resume(halfturn):
    assert "may be wrong" in sample(halfturn, OVERLAP, "--engine", "stanli", "--output", "fit").stderr
    assert "stanli_may_miscompute" in (halfturn.folder / "fit/run.json").read_text()
    halfturn("resume", "fit", "--draws", 1100, env=os.environ | WITHOUT_CMDSTAN)
    assert halfturn.record()["engine"] == "stanli"


def test_an_engine_that_cannot_be_used_is_refused(halfturn):
    assert "CmdStan" in sample(halfturn, NORMAL, "--engine", "compiled", status=2).stderr
    assert "auto, stanli, compiled" in sample(halfturn, NORMAL, "--engine", "fast", status=2).stderr
    tuples = "parameters { tuple(real, real) t; }"
    assert "--engine compiled" in sample(halfturn, tuples, "--engine", "stanli", status=2).stderr


def test_cmdstan_is_the_latest_release_in_the_home_directory(halfturn):
    halfturn.path = halfturn.folder / "halfturn"
    halfturn.path.write_bytes(type(halfturn).path.read_bytes())
    halfturn.path.chmod(0o755)
    for version in ("2.9.0", "2.30.1", "2.4.0"):
        (halfturn.folder / f".cmdstan/cmdstan-{version}").mkdir(parents=True)
    variables = {"CMDSTAN": "", "HOME": str(halfturn.folder)}
    assert (
        "cmdstan-2.30.1"
        in sample(halfturn, NORMAL, "--engine", "compiled", variables=variables, status=2).stderr
    )


def test_resume_refuses_an_edited_include_file(halfturn):
    (halfturn.folder / "outer.stan").write_text("#include inner.stan\n")
    inner = halfturn.folder / "inner.stan"
    # The edit changes the density only far from any point of the run.
    inner.write_text('if (z > 50) reject("far");')
    sample(halfturn, NORMAL.removesuffix("}") + "\n#include outer.stan\n}", "--draws", 100, "--output", "fit")
    before = halfturn.contents()
    inner.write_text('if (z > 60) reject("far");')
    assert "'#include inner.stan' is different" in halfturn("resume", "fit", "--draws", 200, status=2).stderr
    assert halfturn.contents() == before
    inner.write_text('if (z > 50) reject("far");')
    halfturn("resume", "fit", "--draws", 200)


def test_an_infinite_truncation_bound_is_named(halfturn):
    source = """data { vector[2] y, upper_bounds; } parameters { real mu; real<lower=0> s; }
        model { mu ~ std_normal(); s ~ lognormal(0, 1);
                for (n in 1:2) y[n] ~ normal(mu, s) T[, upper_bounds[n]]; }"""
    (halfturn.folder / "data.json").write_text('{"y": [0, 1], "upper_bounds": [1, "Inf"]}')
    message = sample(halfturn, source, "--data", "data.json", status=1).stderr
    assert "truncation at line 3 of m.stan has an infinite bound in upper_bounds" in message


@pytest.fixture
def with_new_stanli(halfturn):
    """The environment in which the program takes a stand-in for the stanli with that ABI version."""

    def build(abi_version):
        source = Path(__file__).with_name("stanli_stand_in.c")
        command = ["cc", "-shared", "-fPIC", f"-DABI_VERSION={abi_version}", source, "-o", "libstanli.so"]
        subprocess.run(command, cwd=halfturn.folder, check=True)
        return {"HALFTURN_STANLI": str(halfturn.folder / "libstanli.so")}

    return build


def test_a_current_stanli_runs_any_program_with_a_handle_for_each_thread(halfturn, with_new_stanli):
    variables = with_new_stanli(11)
    result = sample(halfturn, OVERLAP, "--threads", 3, "--chains", 12, "--output", "fit", variables=variables)
    assert 1 <= result.stderr.count("constructed a handle") <= 3
    draws = pd.concat(halfturn.chains())
    assert draws["uniform"].nunique() == len(draws)
    assert draws["uniform"].mean() == pytest.approx(0.5, abs=4.5 * (12 * len(draws)) ** -0.5)
    assert (
        "Syntax error in 'm.stan', 1 paths"
        in sample(halfturn, "mistake", variables=variables, status=2).stderr
    )


@pytest.mark.parametrize(("abi_version", "construct"), [(6, "a loop"), (7, "a loop"), (10, None)])
def test_releases_whose_passes_cannot_be_disabled_get_no_loops(
    halfturn, with_new_stanli, abi_version, construct
):
    variables = with_new_stanli(abi_version)
    source = "parameters { real z; } model { for (n in 1:9) n ~ normal(z, 1); }"
    result = sample(halfturn, source, "--json", variables=variables, status=2 if construct else 0)
    assert construct in result.stderr if construct else json.loads(result.stdout)["parameters"]
    assert "line 4" in sample(halfturn, OVERLAP, variables=variables, status=2).stderr
