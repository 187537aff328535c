"""halfturn predict, against NumPy and SciPy on the fit's own draws."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats


def table(result):
    return pd.read_csv(io.StringIO(result.stdout))


def predict(halfturn, rows, *arguments, **options):
    pd.DataFrame(rows).to_csv(halfturn.folder / "new.csv", index=False, na_rep="NA")
    return halfturn("predict", "fit", "--data", "new.csv", *arguments, **options)


def each_draw(result):
    return table(result).filter(like="draw_").to_numpy()


def fitted(halfturn, formula, data, *arguments, length=250):
    """The draws, under their labels."""
    halfturn.glm(formula, data, "--output", "fit", "--chains", 2, "--draws", length, *arguments)
    draws = pd.concat(halfturn.chains()).rename(columns=halfturn.record()["labels"])
    return {name: values.to_numpy() for name, values in draws.items()}


def assert_drawn_from(law, values):
    """The randomised probability transform of right draws is uniform."""
    jump = law.pmf(values) if hasattr(law.dist, "pmf") else 0
    levels = law.cdf(values) - jump * np.random.default_rng(0).uniform(size=values.shape)
    assert stats.kstest(levels.ravel(), "uniform").pvalue > 1e-5


LAWS = {
    "gaussian": lambda eta, p: stats.norm(eta, p["sigma"]),
    "student_t": lambda eta, p: stats.t(p["nu"], eta, p["sigma"]),
    "bernoulli": lambda eta, p: stats.bernoulli(special.expit(eta)),
    "probit": lambda eta, p: stats.bernoulli(special.ndtr(eta)),
    "binomial": lambda eta, p: stats.binom(p["n"], special.expit(eta)),
    "poisson": lambda eta, p: stats.poisson(np.exp(eta)),
    "negbinomial": lambda eta, p: stats.nbinom(p["phi"], p["phi"] / (p["phi"] + np.exp(eta))),
    "gamma": lambda eta, p: stats.gamma(p["shape"], scale=np.exp(eta) / p["shape"]),
}


@pytest.mark.parametrize("family", LAWS)
def test_each_family_has_its_mean_density_and_draws(halfturn, family):
    random = np.random.default_rng(1)
    x, e, n = random.normal(size=80), random.uniform(size=80), random.integers(1, 200, size=80)
    truth = {"sigma": 2, "nu": 3, "phi": 1.5, "shape": 0.8, "n": n}
    y = LAWS[family](0.5 + 1.5 * x + e, truth).rvs(random_state=random)
    w = random.integers(1, 4, size=80) / 2
    response = "cbind(y, n - y)" if family == "binomial" else "y"
    chosen = ("bernoulli", "--link", "probit") if family == "probit" else (family,)
    data = {"y": y, "x": x, "e": e, "n": n, "w": w}
    draws = fitted(halfturn, f"{response} ~ x + offset(e)", data, "--weights", "w", "--family", *chosen)
    eta = draws["(Intercept)"] + np.outer(x, draws["x"]) + e[:, None]
    law = LAWS[family](eta, draws | {"n": n[:, None]})

    def values(kind):
        return each_draw(halfturn("predict", "fit", "--each-draw", "--type", kind))

    np.testing.assert_allclose(values("linear"), eta, atol=1e-12)
    mean = {"student_t": eta, "binomial": special.expit(eta)}.get(family, law.mean())
    np.testing.assert_allclose(values("mean"), mean, rtol=1e-10, atol=1e-12)
    density = law.logpmf if hasattr(law.dist, "pmf") else law.logpdf
    np.testing.assert_allclose(
        values("log_likelihood"), w[:, None] * density(y[:, None]), rtol=1e-9, atol=1e-10
    )
    assert_drawn_from(law, values("response"))


def test_new_rows_get_the_stored_coding_and_summaries_of_their_draws(halfturn):
    fitted(
        halfturn,
        "body_mass_g ~ poly(bill_length_mm, 2) + scale(flipper_length_mm) * species",
        halfturn.penguins,
    )
    everyone = table(halfturn("predict", "fit", "--type", "mean"))
    rows = pd.read_csv(halfturn.penguins).query("species == 'Gentoo'").head(3).drop(columns="body_mass_g")
    few = table(predict(halfturn, rows, "--interval", 0.95))
    np.testing.assert_allclose(few["mean"], everyone["mean"][rows.index], rtol=1e-12)

    draws = each_draw(predict(halfturn, rows, "--each-draw"))
    expected = [draws.mean(1), draws.std(1, ddof=1), *np.quantile(draws, [0.025, 0.5, 0.975], axis=1)]
    names = ["response", "response_sd", "response_q2.5", "response_q50", "response_q97.5"]
    np.testing.assert_allclose(few[names].T, expected, rtol=1e-12)
    assert not np.array_equal(draws, each_draw(predict(halfturn, rows, "--each-draw", "--seed", 2)))
    assert each_draw(predict(halfturn, rows, "--each-draw", "--draws", 7)).shape == (3, 7)


def test_a_row_with_a_missing_value_keeps_its_line_and_an_unseen_level_is_named(halfturn):
    fitted(halfturn, "body_mass_g ~ species", halfturn.penguins)
    result = predict(halfturn, {"species": ["Gentoo", None, "Adelie"], "body_mass_g": [None, 1, None]})
    assert table(result)["mean"].isna().tolist() == [False, True, False]
    assert "Dropped 1 of 3 rows" in result.stderr
    assert (
        "In row 2, 'species' is 'Emperor'"
        in predict(halfturn, {"species": ["Gentoo", "Emperor"]}, status=2).stderr
    )
    assert "no column 'species'" in predict(halfturn, {"kind": ["Gentoo"]}, status=2).stderr


def test_a_binomials_trials_come_from_its_response_or_a_named_column(halfturn):
    fitted(
        halfturn,
        "cbind(k, n - k) ~ x",
        {"k": [30, 50, 70], "n": [100] * 3, "x": [-1, 0, 1]},
        "--family",
        "binomial",
    )
    for rows, more, trials in [
        ({"k": [0], "n": [1000]}, (), 1000),
        ({"n": [1000]}, ("--trials", "n"), 1000),
        ({}, (), 1),
    ]:
        result = predict(halfturn, {"x": [0]} | rows, *more)
        assert table(result)["response"][0] == pytest.approx(trials / 2, rel=0.2)
        assert ("--trials" in result.stderr) == (trials == 1)
    assert "In row 1" in predict(halfturn, {"x": [0], "n": [2.5]}, "--trials", "n", status=2).stderr


def test_kept_text_stays_text_in_a_spreadsheet(halfturn):
    fitted(halfturn, "y ~ x", {"y": [1, 3, 2, 5], "x": [1, 2, 3, 4]})
    cells = ["=1+1", "@SUM(A1)", "-2+3", '+a,"b"', "plain"]
    rows = {"x": [-1, 2, 3, 4, 5], "=name": cells, "mean": 0}
    result = table(predict(halfturn, rows, "--keep", "=name", "--keep", "x", "--keep", "mean"))
    assert list(result.columns[:5]) == ["row", "'=name", "x", "data_mean", "mean"]
    assert result["'=name"].tolist() == ["'" + cell for cell in cells[:4]] + ["plain"]
    assert result["x"][0] == -1
    assert "no column 'nme'" in predict(halfturn, rows, "--keep", "nme", status=2).stderr


def test_an_output_file_is_neither_replaced_unasked_nor_left_half_written(halfturn):
    fitted(halfturn, "y ~ x", {"y": [1, 3, 2, 5], "x": [1, 2, 3, 4]})
    before = (halfturn.folder / "data.csv").read_text()
    assert "--overwrite" in halfturn("predict", "fit", "--output", "data.csv", status=2).stderr
    halfturn("predict", "fit", "--output", "data.csv", "--overwrite", "--interval", 90, status=2)
    assert (halfturn.folder / "data.csv").read_text() == before
    halfturn("predict", "fit", "--output", "out.csv")
    assert (halfturn.folder / "out.csv").read_text() == halfturn("predict", "fit", "--threads", 1).stdout
    assert sorted(file.name for file in halfturn.folder.iterdir()) == ["data.csv", "fit", "out.csv"]


def grouped_rows(random):
    g, x = np.repeat(np.arange(12), 10), random.normal(size=120)
    u = random.normal(size=12)
    return {
        "g": g,
        "h": random.choice(["p", "q", "r"], 120),
        "x": x,
        "y": u[g] * (1 + x) + random.normal(size=120),
    }


def test_known_groups_get_their_effects_and_new_ones_a_choice(halfturn):
    p = fitted(halfturn, "y ~ x + (1 + x | g) + (1 | h)", grouped_rows(np.random.default_rng(3)), length=1000)
    rows = {"x": [2, 0, 1, 1, 0], "g": [7, 99, 99, 99, 98], "h": "q"}
    fixed = p["(Intercept)"] + np.outer(rows["x"], p["x"])

    def linear(rows, *arguments):
        return each_draw(predict(halfturn, rows, "--each-draw", "--type", "linear", *arguments))

    assert "In row 2, 'g' is '99', a group that the fit never saw" in predict(halfturn, rows, status=2).stderr
    np.testing.assert_allclose(linear({"x": rows["x"]}, "--no-groups"), fixed, atol=1e-12)
    typical = linear(rows, "--new-groups", "zero") - fixed - p["h[q]"]
    np.testing.assert_allclose(typical[0], p["g[7]"] + 2 * p["g:x[7]"], atol=1e-12)
    np.testing.assert_allclose(typical[1:], 0, atol=1e-12)

    drawn = linear(rows, "--new-groups", "draw") - fixed - p["h[q]"]
    np.testing.assert_array_equal(drawn[2], drawn[3])
    intercept, slope, rho = drawn[1] / p["sd(g)"], (drawn[2] - drawn[1]) / p["sd(g:x)"], p["cor(g, g:x)"]
    independent = np.array(
        [intercept, (slope - rho * intercept) / np.sqrt(1 - rho**2), drawn[4] / p["sd(g)"]]
    )
    assert rho.mean() > 0.5
    assert_drawn_from(stats.norm(), independent)
    np.testing.assert_allclose(np.cov(independent), np.eye(3), atol=4.5 * (2 / rho.size) ** 0.5)


@pytest.mark.parametrize("family", ["ordinal", "categorical"])
def test_categories_have_their_probabilities_and_draws(halfturn, family):
    data = grouped_rows(np.random.default_rng(4))
    names, codes = np.array(["=a", "b", "c"]), np.digitize(data["y"], [-0.5, 0.5])
    formula = "factor(y, levels = c('=a', 'b', 'c')) ~ x + (1 | g)"
    p = fitted(halfturn, formula, data | {"y": names[codes]}, "--family", family)

    def eta(prefix):
        groups = np.array([p[f"{prefix}g[{level}]"] for level in data["g"]])
        return p.get(prefix + "(Intercept)", 0) + np.outer(data["x"], p[prefix + "x"]) + groups

    if family == "ordinal":
        below = [special.expit(p[cut] - eta("")) for cut in ("=a|b", "b|c")]
        chances = np.diff(below, axis=0, prepend=0, append=1)
    else:
        chances = special.softmax([0 * eta("b:"), eta("b:"), eta("c:")], axis=0)
    chances = chances.transpose(1, 0, 2)

    def values(kind):
        return each_draw(halfturn("predict", "fit", "--each-draw", "--type", kind))

    np.testing.assert_allclose(values("mean").reshape(chances.shape), chances, atol=1e-12)
    np.testing.assert_allclose(np.exp(values("log_likelihood")), chances[range(120), codes], atol=1e-12)
    drawn = values("response")[:, None] == np.array(["'=a", "b", "c"])[:, None]
    z = (drawn - chances).sum(2) / (chances * (1 - chances)).sum(2) ** 0.5
    assert abs(z.mean(0)).max() < 4.5 / 120**0.5
    assert z.std() < 1.2
    summary = table(halfturn("predict", "fit"))
    np.testing.assert_allclose(summary["mean[c]"], chances[:, 2].mean(1))
    assert summary["response"].tolist() == [["'=a", "b", "c"][k] for k in drawn.sum(2).argmax(1)]
    halfturn("report", "fit")
    assert "share of rows at each value of factor(y" in (halfturn.folder / "fit/report.html").read_text()


def test_prior_draws_follow_the_priors(halfturn):
    data = grouped_rows(np.random.default_rng(5))
    data |= {"x": data["x"] + 10, "z": data["x"] ** 2}
    priors = ("--prior", "z=student_t(3, 1, 2)", "--prior", "sd(g)=cauchy(0, 2)", "--prior", "cor=lkj(2)")
    formula = "y ~ x + z + (1 + x + z | g)"
    p = fitted(halfturn, formula, data, "--family", "student_t", "--prior-only", *priors, length=2000)
    s = data["y"].std(ddof=1)
    rho = p["cor(g:x, g:z)"]
    slopes = p["g:x[3]"] / p["sd(g:x)"], p["g:z[3]"] / p["sd(g:z)"]
    centred = p["(Intercept)"] + p["x"] * data["x"].mean() + p["z"] * data["z"].mean()
    for law, values in [
        (stats.norm(data["y"].mean(), 2.5 * s), centred),
        (stats.norm(0, 2.5 * s / data["x"].std(ddof=1)), p["x"]),
        (stats.t(3, 1, 2), p["z"]),
        (stats.expon(0, s), p["sigma"]),
        (stats.gamma(2, 0, 10), p["nu"]),
        (stats.halfcauchy(0, 2), p["sd(g)"]),
        (stats.beta(2.5, 2.5, -1, 2), p["cor(g, g:x)"]),
        (stats.beta(2.5, 2.5, -1, 2), rho),
        (stats.norm(), (slopes[1] - rho * slopes[0]) / np.sqrt(1 - rho**2)),
    ]:
        assert_drawn_from(law, values)
    assert "PRIOR" in halfturn("predict", "fit", "--draws", 100).stderr
    assert "from the prior alone" in halfturn("loo", "fit", status=2).stderr
    halfturn("report", "fit")
    assert "Prior predictive check" in (halfturn.folder / "fit/report.html").read_text()


def test_prior_cutpoints_are_ordered(halfturn):
    p = fitted(halfturn, "y ~ 1", {"y": [1, 2, 3, 3]}, "--family", "ordinal", "--prior-only")
    assert (p["1|2"] < p["2|3"]).all()
    assert_drawn_from(stats.norm(0, 2.5), np.array([p["1|2"], p["2|3"]]))


def test_prior_draws_are_not_credited_to_a_kernel(halfturn):
    made = halfturn.glm("y ~ 1", {"y": [1, 2, 4]}, "--prior-only", "--output", "fit")
    for printed in (made, halfturn("summary", "fit")):
        assert "method: independent draws from the prior (exact)" in printed.stdout
