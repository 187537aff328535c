"""Tables and models that have tripped other samplers, as a user of the command line meets them."""

import json
import math

import numpy as np
import pytest
from scipy.signal import lfilter

Z_LIMIT = 4.5


@pytest.fixture
def random():
    return np.random.default_rng(7)


def assert_same_law(one, other, scale=1):
    for figure in ("mean", "sd"):
        error = math.hypot(one[f"mcse_{figure}"] * scale, other[f"mcse_{figure}"])
        assert abs(one[figure] * scale - other[figure]) < Z_LIMIT * error


def exactly(mean, sd):
    return {"mean": mean, "sd": sd, "mcse_mean": 0, "mcse_sd": 0}


def test_complete_separation_is_fitted_under_the_priors(halfturn):
    x = np.linspace(-1, 1, 20)
    fit = halfturn.fit("y ~ 0 + x", {"x": x, "y": (x > 0) * 1}, "--family", "bernoulli")
    assert "separation" in " ".join(fit["notes"]).lower()

    slope = np.linspace(-10, 50, 6001)
    log_prior = -0.5 * (slope * x.std(ddof=1) / 2.5) ** 2
    weight = np.exp(log_prior - np.logaddexp(0, -np.outer(slope, abs(x))).sum(axis=1))
    mean = np.average(slope, weights=weight)
    assert_same_law(
        fit["parameters"]["x"], exactly(mean, np.average((slope - mean) ** 2, weights=weight) ** 0.5)
    )


def test_collinear_columns_are_named_and_share_the_effect(halfturn, random):
    x = random.normal(size=200)
    fit = halfturn.fit("y ~ x1 + x2", {"x1": x, "x2": 2 * x, "y": x + random.normal(size=200)})
    assert any("x1" in note and "x2" in note for note in fit["notes"])
    assert fit["warnings"] == []
    # The default priors treat the two columns alike but for their scale.
    assert_same_law(fit["parameters"]["x2"], fit["parameters"]["x1"], scale=2)


def test_a_constant_column_is_named_and_keeps_its_prior(halfturn, random):
    data = {"x": random.normal(size=50), "flat": 3, "y": random.normal(size=50)}
    fit = halfturn.fit("y ~ x + flat", data, "--prior", "flat=normal(1, 2)")
    assert any("flat" in note for note in fit["notes"])
    assert_same_law(fit["parameters"]["flat"], exactly(1, 2))


def test_two_lines_under_heavy_tails_come_with_a_warning(halfturn, random):
    x = np.repeat(random.normal(size=60), 2)
    data = {"x": x, "y": x * np.tile([1, -1], 60) + random.normal(scale=0.01, size=120)}
    tails = ("--family", "student_t", "--prior", "nu=gamma(100, 200)")
    assert "multiple_modes" in halfturn.fit("y ~ x", data, *tails)["warning_codes"]


def test_more_columns_than_rows(halfturn, random):
    data = {f"x{k}": random.normal(size=12) for k in range(120)} | {"y": [0, 1] * 6}
    arguments = ("--family", "bernoulli", "--prior-scale", 0.2)
    fit = halfturn.fit("y ~ .", data, *arguments)
    assert any("more columns than rows" in note for note in fit["notes"])
    assert fit["warnings"] == []
    assert len(halfturn.glm("y ~ .", data, *arguments).stdout.splitlines()) < 50
    assert len(halfturn.glm("y ~ .", data, *arguments, "--all").stdout.splitlines()) > 121


def test_a_large_predictor_under_a_log_link_fits_as_when_rescaled(halfturn, random):
    x = random.normal(size=300)
    y = random.poisson(np.exp(1 + 0.3 * x))
    small = halfturn.fit("y ~ x", {"x": x, "y": y}, "--family", "poisson")
    large = halfturn.fit("y ~ x", {"x": 20_000 + 500 * x, "y": y}, "--family", "poisson", "--seed", 2)
    assert large["warnings"] == []
    assert_same_law(large["parameters"]["x"], small["parameters"]["x"], scale=500)


@pytest.mark.parametrize(
    ("family", "column", "cell"),
    [
        ("poisson", "count", 1.5),
        ("gamma", "count", 0),
        ("gaussian", "dose", "unknown"),
        ("gaussian", "dose", math.inf),
    ],
)
def test_a_bad_cell_is_refused_with_its_row_and_column(halfturn, family, column, cell):
    data = {"count": list(range(1, 41)), "dose": [k / 4 for k in range(40)]}
    data[column][16] = cell
    message = halfturn.glm("count ~ dose", data, "--family", family, status=2).stderr
    assert "row 17" in message.lower()
    assert column in message


def test_a_bad_formula_is_refused_with_the_place(halfturn):
    assert "flipper_length_mm" in halfturn.glm("year ~ flipper_lenght_mm", halfturn.penguins, status=2).stderr
    assert "^" in halfturn.glm("year ~ sex + * island", halfturn.penguins, status=2).stderr


def test_only_missing_values_in_used_columns_drop_rows(halfturn, random):
    data = {"y": random.normal(size=40), "x": random.normal(size=40), "unused": random.normal(size=40)}
    data["unused"][:20] = np.nan
    assert "rows: 40" in halfturn.glm("y ~ x", data).stdout

    data["x"][[3, 5]] = np.nan
    data["y"][8] = -99
    printed = halfturn.glm("y ~ x", data, "--na", "-99.0").stdout
    assert "rows: 37" in printed
    assert any(line.startswith("Note:") and "3 of 40" in line for line in printed.splitlines())


def test_constant_draws_are_undefined(halfturn):
    (halfturn.folder / "draws.csv").write_text("lp__,theta\n" + "-1.5,0.25\n" * 100)
    result = halfturn("summary", "draws.csv")
    assert "undefined: constant draws" in result.stdout
    assert "stuck" in result.stderr


def test_the_ess_of_antithetic_draws_is_capped(halfturn, random):
    theta = lfilter([1], [1, 0.9], random.normal(size=4000))
    (halfturn.folder / "draws.csv").write_text("lp__,theta\n" + "".join(f"0,{value}\n" for value in theta))
    (figures,) = json.loads(halfturn("summary", "draws.csv", "--json").stdout)["parameters"]
    assert figures["ess_bulk"] == pytest.approx(4000 * math.log10(4000))


def test_a_chain_that_never_moved_is_named(halfturn, random):
    for chain, theta in enumerate([random.normal(size=100), np.full(100, 0.5)]):
        (halfturn.folder / f"{chain}.csv").write_text("lp__,theta\n" + "".join(f"0,{x}\n" for x in theta))
    assert "stuck in chain 2" in halfturn("summary", "0.csv", "1.csv").stderr
