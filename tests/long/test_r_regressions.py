"""Compares default fits with those of lm, glm, MASS, nnet and lme4, on the tables of R's packages."""

import json
import os
import subprocess
from dataclasses import asdict
from pathlib import Path

import pytest

from tests.long.r_regressions import CASES, DEVIATIONS, KNOWN_FAILURES

RSCRIPT = Path(os.environ.get("HALFTURN_PEERS", "build/peers")).resolve() / "r-regressions/bin/Rscript"
# The posterior mean minus R's estimate, and the posterior sd, both in units of R's standard error.
SHIFT_RANGE = (-0.5, 0.5)
SD_RATIO_RANGE = (0.75, 1.25)


@pytest.fixture(scope="module")
def reference_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("references")
    (directory / "cases.json").write_text(json.dumps({name: asdict(case) for name, case in CASES.items()}))
    command = [RSCRIPT, Path(__file__).with_name("reference_fits.R"), directory]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return directory


@pytest.mark.parametrize("name", CASES)
def test_the_fixed_effects_agree_with_r(halfturn, reference_directory, name, request):
    case = CASES[name]
    options = {"--family": case.family, "--link": case.link, "--weights": case.weights}
    arguments = [f"{option}={value}" for option, value in options.items() if value]
    summary = halfturn.fit(case.formula, reference_directory / f"{name}.csv", *arguments)
    references = {row["name"]: row for row in json.loads((reference_directory / f"{name}.json").read_text())}
    deviations = DEVIATIONS.get(name, {})
    assert references and deviations.keys() <= references.keys()

    if name in KNOWN_FAILURES:
        request.applymarker(pytest.mark.xfail(reason=KNOWN_FAILURES[name], strict=True))
    failures = []
    for parameter, reference in references.items():
        posterior, deviation = summary["parameters"][parameter], deviations.get(parameter)
        shift = (posterior["mean"] - reference["estimate"]) / reference["standard_error"]
        sd_ratio = posterior["sd"] / reference["standard_error"]
        min_shift, max_shift = (deviation and deviation.shift_range) or SHIFT_RANGE
        min_ratio, max_ratio = (deviation and deviation.sd_ratio_range) or SD_RATIO_RANGE
        has_converged = posterior["rhat"] < 1.01 and posterior["ess_bulk"] > 400
        if not (has_converged and min_shift <= shift <= max_shift and min_ratio <= sd_ratio <= max_ratio):
            failures.append(
                f"{parameter}: shift {shift:+.2f}, sd ratio {sd_ratio:.2f}, R-hat {posterior['rhat']:.3f}, "
                f"ESS {posterior['ess_bulk']:.0f}"
            )
    assert not failures, "\n".join(failures)
