"""The funnel and the centred eight schools give the right mean, and the warning that is their diagnosis."""

from pathlib import Path

import halfturn
import pytest

from tests.cli.test_hard_programs import EFFECTS, ERRORS, mean_of_log_tau
from tests.python.checks import STANDARD_ERRORS

PROGRAMS = Path(__file__).parents[2] / "benchmarks/stan/hard"


def test_the_funnel_has_the_right_mean_and_a_low_bfmi_warning():
    with pytest.warns(halfturn.HalfturnWarning) as warned:
        fit = halfturn.sample(halfturn.from_stan(PROGRAMS / "funnel.stan"), seed=1)
    log_variance = fit.summary().loc["v"]
    assert abs(log_variance["mean"]) < STANDARD_ERRORS * log_variance["mcse_mean"]
    assert "low_bfmi" in [warning.message.code for warning in warned]
    # The energy's variance is 10 + (4.5 * 3)^2, so E-BFMI is 0.05.
    assert max(fit.diagnostics.bfmi) < 0.15


@pytest.mark.filterwarnings("ignore::halfturn.HalfturnWarning")
def test_the_centred_eight_schools_have_the_right_mean():
    model = halfturn.from_stan(PROGRAMS / "centred_schools.stan", {"y": EFFECTS, "sigma": ERRORS})
    fit = halfturn.sample(model, seed=1)
    log_tau = fit.summary().loc["log_tau"]
    assert abs(log_tau["mean"] - mean_of_log_tau()) < STANDARD_ERRORS * log_tau["mcse_mean"]
    assert log_tau["mcse_mean"] < 0.25
    codes = [warning.code for warning in fit.warnings]
    assert "low_bfmi" in codes
    assert ("divergences" in codes) == (fit.run.counts.get("divergences", 0) > 0)
