"""Divergences, tree-depth hits and E-BFMI cover every transition, however few draws are kept."""

import json
import shutil

import numpy as np
import pytest

from tests.cli.test_formats import SAMPLES

KEYS = ("transitions", "divergences", "cleared_divergences", "max_depth_hits", "bfmi")
# The effects are centred and have no data, so the energy follows their log scale.
HIERARCHY = """
parameters { real log_scale; vector[40] effects; }
model { log_scale ~ normal(0, 0.5); effects ~ normal(0, exp(log_scale)); }
"""
# Past 1.5 the curvature is a million times larger.
CLIFF = "parameters { real x; } model { x ~ std_normal(); target += -5e5 * square(fmax(x - 1.5, 0)); }"
# Here it is 10,000 times larger, and HMC's energy error often passes 1000 only at the full step size.
RAMP = """
parameters { vector[2] x; }
model { x ~ std_normal(); target += -5000 * square(fmax(x[1] - 1.5, 0)); }
"""


def run_program(halfturn, source, *arguments):
    (halfturn.folder / "model.stan").write_text(source)
    return json.loads(halfturn("sample", "model.stan", "--seed", 1, "--json", *arguments).stdout)


def summarize(halfturn, *paths):
    return json.loads(halfturn("summary", *paths, "--json").stdout)


def get_diagnostics(summary):
    return {key: summary[key] for key in KEYS}


def compute_bfmi(chains):
    energies = np.array([chain["energy__"] for chain in chains])
    return (np.diff(energies) ** 2).sum(axis=1) / (energies.var(axis=1) * energies.shape[1])


def test_one_transition_a_draw_gives_the_figures_of_the_rows(halfturn):
    options = ("--method", "nuts", "--warmup", 0, "--max-depth", 2, "--output", "fit")
    summary = run_program(halfturn, CLIFF, *options)
    chains = halfturn.chains()
    assert halfturn.record()["transitions_per_draw"] == 1
    assert summary["transitions"] == 4000
    assert summary["divergences"] == sum(chain["divergent__"].sum() for chain in chains) > 0
    assert summary["max_depth_hits"] == sum((chain["treedepth__"] == 2).sum() for chain in chains) > 0
    np.testing.assert_allclose(summary["bfmi"], compute_bfmi(chains), rtol=1e-10)


@pytest.mark.parametrize(
    ("source", "options", "key", "code"),
    [
        (HIERARCHY, (), "bfmi", "low_bfmi"),
        (HIERARCHY, ("--method", "nuts", "--max-depth", 3), "max_depth_hits", "max_depth"),
        (CLIFF, ("--method", "nuts"), "divergences", "divergences"),
        (RAMP, ("--method", "hmc"), "cleared_divergences", "cleared_divergences"),
    ],
    ids=["bfmi", "max_depth", "divergences", "cleared_divergences"],
)
def test_thinning_hides_nothing_in_any_output(halfturn, source, options, key, code):
    unthinned = run_program(halfturn, source, *options, "--draws", 800)
    thinned = run_program(halfturn, source, *options, "--draws", 50, "--thin", 16, "--output", "fit")
    expected = get_diagnostics(unthinned)
    assert np.all(np.array(expected[key]) > 0)
    assert expected["transitions"] == 4 * 50 * halfturn.record()["transitions_per_draw"]
    files = sorted(halfturn.folder.glob("fit/chain-*.csv"))
    for summary in (thinned, halfturn.record(), summarize(halfturn, "fit"), summarize(halfturn, *files)):
        assert get_diagnostics(summary) == expected
    assert summarize(halfturn, files[2])["chain_diagnostics"] == [thinned["chain_diagnostics"][2]]

    codes = thinned["warning_codes"] + thinned["note_codes"]
    message = (thinned["warnings"] + thinned["notes"])[codes.index(code)]
    printed = halfturn("summary", "fit")
    halfturn("report", "fit")
    for text in (printed.stdout + printed.stderr, (halfturn.folder / "fit/report.html").read_text()):
        assert f"{expected['transitions']} transitions; {expected['divergences']} divergent" in text
        assert f"smallest E-BFMI {min(expected['bfmi']):.2f}" in text
        assert message[:50] in text


def test_the_kept_draws_of_a_centred_hierarchy_would_hide_its_low_bfmi(halfturn):
    summary = run_program(halfturn, HIERARCHY, "--thin", 4, "--draws", 300, "--output", "fit")
    assert min(compute_bfmi(halfturn.chains())) > 0.5
    # E-BFMI is the dimension over the energy's variance. That is 41 / 2 for the momenta, as much for the
    # squared standardised coordinates, and that of 40 * log_scale.
    np.testing.assert_allclose(summary["bfmi"], 41 / (41 + 40**2 * 0.5**2), rtol=0.25)


def test_an_extended_or_distributed_run_has_the_diagnostics_of_an_unbroken_one(halfturn):
    options = ("--method", "nuts", "--max-depth", 3, "--thin", 3, "--chains", 3)
    expected = run_program(halfturn, CLIFF, *options, "--draws", 300)["chain_diagnostics"]
    run_program(halfturn.on_ranks(2), CLIFF, *options, "--draws", 70, "--split", "chains", "--output", "fit")
    halfturn("resume", "fit", "--draws", 300)
    assert halfturn.record()["chain_diagnostics"] == expected
    (halfturn.folder / "fit/run.json").unlink()
    assert summarize(halfturn, "fit")["chain_diagnostics"] == expected


@pytest.mark.parametrize("name", ["1-finished", "1-killed"])
def test_a_run_that_recorded_no_diagnostics_falls_back_to_its_kept_draws(halfturn, name):
    shutil.copytree(SAMPLES / name, halfturn.folder / "fit")
    assert summarize(halfturn, "fit")["transitions"] is None
    printed = halfturn("resume", "fit", "--data", halfturn.penguins, "--draws", 60).stdout
    assert "kept draws only" in printed
    summary = summarize(halfturn, "fit")
    assert (summary["transitions"], summary["cleared_divergences"]) == (None, None)
    np.testing.assert_allclose(summary["bfmi"], compute_bfmi(halfturn.chains()), rtol=1e-10)
