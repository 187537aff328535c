"""Stan programs that have tripped other samplers, as a user of the command line meets them."""

import json

import numpy as np
import pytest
from scipy import stats

EFFECTS = np.array([28, 8, -3, 7, -1, 1, 18, 12])
ERRORS = np.array([15, 10, 16, 11, 9, 11, 10, 18])


def test_a_density_undefined_at_most_starts_is_retried_and_then_quoted(halfturn):
    source = (
        'parameters {{ real a; }} model {{ if (a < {0}) reject("a is too small"); a ~ normal({0} + 5, 1); }}'
    )
    (halfturn.folder / "most.stan").write_text(source.format(1.2))
    (halfturn.folder / "all.stan").write_text(source.format(900))
    (a,) = json.loads(halfturn("sample", "most.stan", "--json", "--seed", 1).stdout)["parameters"]
    assert abs(a["mean"] - 6.2) < 4.5 * a["mcse_mean"]
    assert "a is too small" in halfturn("sample", "all.stan", status=1).stderr


def mean_of_log_tau():
    """By quadrature, with the effects and their mean integrated out."""
    log_tau = np.linspace(-15, 7, 441)
    laws = [stats.multivariate_normal(cov=25 + np.diag(ERRORS**2 + np.exp(2 * each))) for each in log_tau]
    prior = stats.cauchy.pdf(np.exp(log_tau), scale=5) * np.exp(log_tau)
    return np.average(log_tau, weights=prior * [law.pdf(EFFECTS) for law in laws])


def sample_hard_program(halfturn, name, *arguments):
    program = halfturn.penguins.parents[1] / "benchmarks/stan/hard" / name
    return json.loads(halfturn("sample", program, "--json", *arguments).stdout)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_centred_eight_schools_have_the_right_mean(halfturn, seed):
    (halfturn.folder / "data.json").write_text(json.dumps({"y": EFFECTS.tolist(), "sigma": ERRORS.tolist()}))
    fit = sample_hard_program(halfturn, "centred_schools.stan", "--data", "data.json", "--seed", seed)
    log_tau = fit["parameters"][-1]
    assert log_tau["name"] == "log_tau"
    assert abs(log_tau["mean"] - mean_of_log_tau()) < 4.5 * log_tau["mcse_mean"]
    assert log_tau["mcse_mean"] < 0.25
    assert "low_bfmi" in fit["warning_codes"]
    assert ("divergences" in fit["warning_codes"]) == (fit["counts"].get("divergences", 0) > 0)


def test_the_funnel_has_the_right_mean_and_a_low_bfmi_warning(halfturn):
    fit = sample_hard_program(halfturn, "funnel.stan", "--seed", 1)
    log_variance = fit["parameters"][0]
    assert abs(log_variance["mean"]) < 4.5 * log_variance["mcse_mean"]
    assert "low_bfmi" in fit["warning_codes"]
    # The energy's variance is 10 + (4.5 * 3)^2, so E-BFMI is 0.05.
    assert max(fit["bfmi"]) < 0.15
