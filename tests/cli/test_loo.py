"""halfturn loo and compare, against ArviZ, and how a fit finds its table."""

import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats
from scipy import optimize, special

STAN = """
data { int n; vector[n] y; }
parameters { real mu; }
model { y ~ normal(mu, 1); }
generated quantities { vector[n] log_lik; for (i in 1:n) log_lik[i] = normal_lpdf(y[i] | mu, 1); }
"""


def loo(halfturn, folder="fit", *arguments):
    return json.loads(halfturn("loo", folder, "--pointwise", *arguments).stdout)


def assert_agrees_with_arviz(result, log_likelihood, parameters):
    """Both arrays end in (chain, draw)."""
    efficiency = array_stats.ess(parameters, method="mean").mean() / result["draws"]
    assert result["relative_efficiency"] == pytest.approx(efficiency, rel=1e-9)
    elpd, k, p = array_stats.loo(log_likelihood, r_eff=efficiency)
    for name, expected in {"elpd_loo": elpd, "pareto_k": k, "p_loo": p}.items():
        np.testing.assert_allclose(result["pointwise"][name], expected, atol=1e-8, err_msg=name)
    totals = [result["elpd_loo"], result["se"], result["p_loo"]]
    np.testing.assert_allclose(totals, [elpd.sum(), elpd.std(ddof=1) * elpd.size**0.5, p.sum()], rtol=1e-9)
    assert result["bad_k"] == (k > result["k_limit"]).sum()


def columns(halfturn):
    return np.stack([chain.iloc[:, 7:].T for chain in halfturn.chains()], axis=1)


@pytest.mark.parametrize(("family", "draws"), [("poisson", 1000), ("negbinomial", 333), ("poisson", 30)])
def test_a_regression_agrees_with_arviz(halfturn, family, draws):
    random = np.random.default_rng(2)
    x = random.normal(size=60)
    data = {"x": x, "y": random.negative_binomial(0.7, 1 / (1 + np.exp(2.5 + x)))}
    halfturn.glm("y ~ x", data, "--family", family, "--draws", draws, "--output", "fit")
    text = halfturn("predict", "fit", "--each-draw", "--type", "log_likelihood").stdout
    log_likelihood = pd.read_csv(io.StringIO(text)).to_numpy()[:, 1:]
    result = loo(halfturn)
    assert_agrees_with_arviz(result, log_likelihood.reshape(60, 4, draws), columns(halfturn))
    if family == "poisson":
        assert "Pareto k is above" in halfturn("loo", "fit").stderr


def test_a_stan_models_log_lik_agrees_with_arviz(halfturn):
    (halfturn.folder / "m.stan").write_text(STAN)
    (halfturn.folder / "d.json").write_text(json.dumps({"n": 6, "y": [0.1, -1, 0.7, 2, 0, 9]}))
    halfturn("sample", "m.stan", "--data", "d.json", "--output", "fit", "--seed", 1)
    values = columns(halfturn)
    assert_agrees_with_arviz(loo(halfturn), values[1:], values[:1])
    assert "no variable 'll'" in halfturn("loo", "fit", "--variable", "ll", status=2).stderr
    assert "needs a regression" in halfturn("predict", "fit", status=2).stderr


def test_compare_notes_stan_fits_of_different_data(halfturn):
    (halfturn.folder / "m.stan").write_text(STAN)
    for seed, (name, last) in enumerate({"first": 1, "same": 1, "other": 1.5}.items()):
        (halfturn.folder / f"{name}.json").write_text(json.dumps({"n": 6, "y": [0.1, -1, 0.7, 2, 0, last]}))
        halfturn("sample", "m.stan", "--data", f"{name}.json", "--output", name, "--seed", seed)
    assert json.loads(halfturn("compare", "first", "same", "--json").stdout)["note_codes"] == []
    comparison = json.loads(halfturn("compare", "first", "same", "other", "--json").stdout)
    assert comparison["note_codes"] == ["different_data"]
    assert "'first' and 'other'" in comparison["notes"][0]
    assert comparison["notes"][0] in halfturn("compare", "first", "other").stdout


def test_compare_ranks_fits_by_paired_differences(halfturn):
    terms = {"island": "island", "bill": "bill_depth_mm + bill_length_mm", "flipper": "flipper_length_mm"}
    for name, term in terms.items():
        halfturn.glm(f"body_mass_g ~ {term}", halfturn.penguins, "--output", name)
    fits = json.loads(halfturn("compare", *terms, "--json").stdout)["fits"]
    assert [fit["name"] for fit in fits] == ["flipper", "bill", "island"]
    points = np.array([loo(halfturn, fit["name"])["pointwise"]["elpd_loo"] for fit in fits])
    differences = points - points[0]
    np.testing.assert_allclose([fit["elpd_diff"] for fit in fits], differences.sum(1))
    np.testing.assert_allclose([fit["se_diff"] for fit in fits], differences.std(1, ddof=1) * 342**0.5)
    best = optimize.minimize(
        lambda z: -np.log(special.softmax(z) @ np.exp(points)).sum(), np.zeros(3), tol=1e-10, jac="3-point"
    )
    np.testing.assert_allclose([fit["weight"] for fit in fits], special.softmax(best.x), atol=1e-4)
    assert "'flipper' predicts best" in halfturn("compare", "bill", "flipper").stdout
    assert "about equally well" in halfturn("compare", "bill", "bill").stdout


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (("log(y) ~ a",), "responses, 'y' and 'log(y)', differ"),
        (("y ~ 1",), "5 and 6 observations"),
        (("y ~ b",), "only one of them uses row 1"),
        (("y ~ a", "--weights", "y"), "weights or trials differ"),
    ],
)
def test_compare_refuses_fits_of_different_data(halfturn, other, reason):
    data = {"y": [2, 2, 3, 5, 4, 9], "a": [None, 1, 2, 2, 5, 4], "b": [1, None, 4, 2, 3, 3]}
    halfturn.glm("y ~ a", data, "--output", "first", "--draws", 100)
    halfturn.glm(other[0], data, *other[1:], "--output", "second", "--draws", 100)
    assert reason in halfturn("compare", "first", "second", status=2).stderr


def test_a_fit_finds_its_table_or_says_what_became_of_it(halfturn):
    path = halfturn.folder / "table.csv"
    text = "y;x;note\n1,5;1;a\n2,5;2;b\n?;3;c\n4;5;d\n7;6;e\n5;8;f\n"
    path.write_text(text)
    halfturn.glm("y ~ . - note", "table.csv", "--na", "?", "--output", "fit")
    result = loo(halfturn)
    assert result["pointwise"]["row"] == [1, 2, 4, 5, 6]
    assert json.loads(halfturn("loo", ".", "--pointwise", cwd=halfturn.folder / "fit").stdout) == result

    path.write_text(text.replace(";a", ";unused"))
    assert loo(halfturn) == result
    path.write_text(text.replace("4;5", "4;5,1"))
    assert "has changed since the fit: column 'x'" in halfturn("loo", "fit", status=2).stderr
    assert (
        "not the table that was fitted"
        in halfturn("loo", "fit", "--data", path, "--na", "?", status=2).stderr
    )

    moved = halfturn.folder / "moved"
    shutil.copytree(halfturn.folder / "fit", moved / "fit")
    (moved / "table.csv").write_text(text)
    path.unlink()
    assert "no longer there. Give it with --data" in halfturn("loo", "fit", status=2).stderr
    assert loo(halfturn, "fit", "--data", "moved/table.csv", "--na", "?") == result
    assert json.loads(halfturn("loo", "fit", "--pointwise", cwd=moved).stdout) == result
