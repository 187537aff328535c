"""Predictions, cross-validation, the report, and ArviZ's groups of observations."""

import io

import halfturn
import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats
from scipy import stats


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    x, g = random.normal(size=120), random.choice(list("abcdef"), 120)
    frame = pd.DataFrame(
        {"x": x, "g": g, "y": x + (g < "c") + random.normal(size=120)}, index=range(500, 620)
    )
    frame.loc[502, "y"] = np.nan
    return frame


def glm(formula, frame, **options):
    with pytest.warns(halfturn.HalfturnWarning, match="Dropped 1"):
        return halfturn.glm(formula, frame, seed=1, **options)


def test_predictions_keep_the_index_and_match_the_command_lines(frame, program):
    fit = glm("y ~ x + (1|g)", frame, output=program.folder / "fit")
    new = pd.DataFrame({"x": [0.5, 2.0], "g": ["a", "z"]}, index=["known", "new"])
    with pytest.raises(halfturn.InputError, match=r"'g' is 'z'.*new_groups='draw'"):
        fit.predict(new)
    with pytest.warns(halfturn.HalfturnWarning, match="never saw"):
        result = fit.predict(new, new_groups="draw")
    assert list(result.index) == ["known", "new"]
    new.to_csv(program.folder / "new.csv", index=False)
    text = program("predict", "fit", "--data", "new.csv", "--new-groups", "draw").stdout
    np.testing.assert_allclose(result, pd.read_csv(io.StringIO(text))[result.columns], rtol=1e-12)
    draws = fit.predict_draws({"x": [2.0]}, "linear", groups=False)
    assert draws.dims == ("chain", "draw", "row")
    np.testing.assert_allclose(draws[..., 0], fit["(Intercept)"] + 2 * fit["x"], atol=1e-12)
    assert fit.predict()["mean"].isna().to_numpy().nonzero()[0].tolist() == [2]
    with pytest.raises(halfturn.InputError, match="no option 'group'"):
        fit.predict(new, group=False)


def test_loo_and_compare_agree_with_arviz_on_the_tree(frame):
    fits = {"small": glm("y ~ x", frame), "large": glm("y ~ x + (1|g)", frame)}
    wanted = {"log_likelihood": True, "posterior_predictive": True, "observed_data": True}
    trees = {name: fit.to_datatree(**wanted) for name, fit in fits.items()}
    np.testing.assert_array_equal(trees["small"].observed_data["y"], frame["y"].dropna())
    assert trees["small"].posterior_predictive["y"].shape == (4, 1000, 119)
    ours, values = fits["large"].loo(), trees["large"].log_likelihood["y"]
    elpd, k, p = array_stats.loo(values.to_numpy().transpose(2, 0, 1), r_eff=ours.relative_efficiency)
    np.testing.assert_allclose(ours.pointwise.T, [elpd, p, k], atol=1e-8)
    np.testing.assert_array_equal(ours.pointwise.index, values["row"])
    table = halfturn.compare(fits | {"large": ours})
    assert list(table.index) == ["large", "small"]
    assert table["elpd_diff"]["small"] == pytest.approx(fits["small"].loo().elpd - elpd.sum())


def test_a_fit_keeps_its_frame_and_a_loaded_one_asks_for_it(frame, tmp_path):
    fit = glm("y ~ x", frame, output=tmp_path / "fit")
    original, elpd = frame.copy(), fit.loo().elpd
    frame["x"] = frame["x"] + 1
    assert fit.loo().elpd == elpd
    loaded = halfturn.load(tmp_path / "fit")
    with pytest.raises(halfturn.InputError, match="Give it with 'data'"):
        loaded.loo()
    with pytest.raises(halfturn.InputError, match="column 'x' has other values"):
        loaded.loo(frame)
    assert loaded.loo(original).elpd == elpd
    assert "The density of y," in fit.report(tmp_path / "page.html").read_text()
    with pytest.warns(halfturn.HalfturnWarning, match="leaves out"):
        loaded.report(tmp_path / "page.html")
    with pytest.raises(halfturn.InputError, match="not a report"):
        fit.report(tmp_path / "fit/run.json")


def test_categories_and_the_prior(frame):
    frame["y"] = pd.cut(frame["y"], [-9, 0, 1, 9], labels=["low", "mid", "high"])
    fit = glm("y ~ x", frame, family="ordinal")
    assert fit.predict({"x": [-4, 4]})["response"].tolist() == ["low", "high"]
    assert fit.predict_draws({"x": [-4]}, "mean").sel(category="low").mean() > 0.9
    tree = glm("y ~ x", frame, family="ordinal", prior_only=True).to_datatree(posterior_predictive=True)
    assert set(tree.children) == {"prior", "prior_predictive"}


def test_a_stan_models_variables_become_groups(tmp_path):
    (tmp_path / "m.stan").write_text("""
        data { vector[3] y; } parameters { real mu; } model { y ~ normal(mu, 1); }
        generated quantities {
          vector[3] log_lik; for (i in 1:3) log_lik[i] = normal_lpdf(y[i] | mu, 1);
          array[3] real y_rep = normal_rng(rep_vector(mu, 3), 1);
        }""")
    y = [0.1, -0.2, 0.3]
    fit = halfturn.sample(halfturn.from_stan(tmp_path / "m.stan", {"y": y}), seed=1)
    tree = fit.to_datatree(log_likelihood=True, posterior_predictive=True, observed_data=True)
    assert list(tree.posterior.data_vars) == ["mu"]
    np.testing.assert_allclose(tree.log_likelihood["y"], stats.norm(fit["mu"][..., None]).logpdf(y))
    np.testing.assert_array_equal(tree.observed_data["y"], y)
    assert "The density of y," in fit.report(tmp_path / "page.html").read_text()
