"""Default priors and their warnings, as the program reports them."""

import numpy as np
import pytest

RANDOM = np.random.default_rng(1)
X = RANDOM.normal(size=40)
ARM = np.repeat(["a", "b"], 20)
Y = 37 + 0.4 * (ARM == "b") + 2 * X + 0.2 * RANDOM.normal(size=40)
DATA = {"y": Y, "x": X, "year": 2000 + X, "arm": ARM, "w": np.full(40, 2.5)}


@pytest.mark.parametrize("priors", [(), ("--prior", "armb=normal(0,10000)")])
@pytest.mark.parametrize("predictor", ["x", "year"])
def test_cell_means_agree_with_least_squares(halfturn, predictor, priors):
    design = np.column_stack([ARM == "a", ARM == "b", DATA[predictor]])
    expected = np.linalg.lstsq(design, Y)[0]
    summary = halfturn.fit(f"y ~ 0 + arm + {predictor}", DATA, *priors)
    assert summary["warnings"] == []
    for name, estimate in zip(["arma", "armb", predictor], expected, strict=True):
        row = summary["parameters"][name]
        assert row["mean"] == pytest.approx(estimate, abs=0.15 * row["sd"])


def test_a_conflict_has_its_code_in_json_in_the_record_and_after_reloading(halfturn):
    summary = halfturn.fit("y ~ x", DATA, "--prior", "x=normal(0,0.05)", "--output", "fit")
    assert summary["warning_codes"] == halfturn.record()["warning_codes"] == ["prior_conflict"]
    assert "x ~ normal(0, 0.05)" in summary["warnings"][0]
    assert '"prior_conflict"' in halfturn("summary", "fit", "--json").stdout
    halfturn("report", "fit", "--output", "page.html")
    assert "look reliable" not in (halfturn.folder / "page.html").read_text()


def test_weights_are_totalled(halfturn):
    assert (
        "weights: w, which amount to 100 observations" in halfturn.glm("y ~ x", DATA, "--weights", "w").stdout
    )
    assert (
        "the limit is 1e+15"
        in halfturn.glm("y ~ x", DATA | {"w": X * 0 + 1e14}, "--weights", "w", status=2).stderr
    )
