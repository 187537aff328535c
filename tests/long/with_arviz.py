"""Real ArviZ 1 and PyMC 6 on our result. test_python_routes.py runs this where they are installed."""

import arviz as az
import halfturn
import matplotlib
import numpy as np
import pymc as pm
import pytest

from tests.python.checks import make_table

matplotlib.use("agg")
TABLE = make_table()
SIZES = ["small", "medium", "large"]


@pytest.fixture(scope="module")
def model():
    with pm.Model(coords={"size": SIZES, "row": TABLE.index}) as model:
        level = pm.Normal("level", 0, 5, dims="size")[TABLE["size"].map(SIZES.index).to_numpy(int)]
        mean = level + pm.Normal("slope", 0, 5) * pm.Data("x", TABLE["x"], dims="row")
        pm.Normal("y", mean, pm.HalfNormal("sigma"), observed=TABLE["y"], dims="row")
    return model


@pytest.fixture(scope="module")
def fits(model):
    regression = halfturn.glm("y ~ x + size", TABLE, seed=1)
    return {"glm": regression, "pymc": halfturn.sample(halfturn.from_pymc(model), seed=1)}


@pytest.mark.parametrize("kind", ["glm", "pymc"])
def test_arviz_summarises_as_we_do(fits, kind):
    theirs, ours = az.summary(fits[kind].to_datatree(), round_to="none"), fits[kind].summary()
    assert ("b[sizesmall]" if kind == "glm" else "level[large]") in theirs.index
    np.testing.assert_allclose(theirs[["mean", "sd", "r_hat"]], ours[["mean", "sd", "rhat"]], rtol=1e-3)
    np.testing.assert_allclose(theirs["ess_bulk"], ours["ess_bulk"], rtol=0.01)


@pytest.mark.parametrize("plot", [az.plot_trace, az.plot_rank])
@pytest.mark.parametrize("kind", ["glm", "pymc"])
def test_arviz_plots_every_parameter(fits, kind, plot, tmp_path):
    collection = plot(fits[kind].to_datatree(), backend="matplotlib")
    collection.savefig(tmp_path / "plot.png")
    drawn = [axes for axes in collection.viz["figure"].item().axes if len(axes.lines) >= 4]
    assert len(drawn) == len(fits[kind].names)


def test_pymc_predicts_from_the_tree(model, fits):
    tree = fits["pymc"].to_datatree()
    pm.sample_posterior_predictive(tree, model, extend_inferencedata=True, random_seed=1, progressbar=False)
    predicted = tree.posterior_predictive["y"]
    assert predicted.sizes == {"chain": 4, "draw": 1000, "row": len(TABLE)}
    low, high = predicted.quantile([0.05, 0.95], dim=("chain", "draw")).values
    assert ((low < TABLE["y"]) & (TABLE["y"] < high)).mean() == pytest.approx(0.9, abs=0.06)
    pm.compute_log_likelihood(tree, model=model, progressbar=False)
    assert az.loo(tree).p == pytest.approx(5, abs=1.5)


STAN_PROGRAM = """
data {{ int N; array[N] {type} y; }}
parameters {{ real<lower=0> mu; }}
model {{ y ~ {distribution}({arguments}); }}
generated quantities {{
  vector[N] log_lik;
  array[N] {type} y_rep;
  for (n in 1:N) {{
    log_lik[n] = {distribution}_{suffix}(y[n] | {arguments});
    y_rep[n] = {distribution}_rng({arguments});
  }}
}}
"""


@pytest.mark.parametrize(
    ("fields", "plots"),
    [
        (
            {"type": "real", "distribution": "normal", "arguments": "mu, 2", "suffix": "lpdf"},
            [az.plot_ppc_dist, az.plot_ppc_pit, az.plot_ppc_tstat, az.plot_ppc_interval, az.plot_loo_pit],
        ),
        (
            {"type": "int", "distribution": "poisson", "arguments": "mu", "suffix": "lpmf"},
            [az.plot_ppc_rootogram, az.plot_ppc_pit],
        ),
    ],
)
def test_arviz_checks_a_stan_fit(fields, plots, tmp_path):
    (tmp_path / "model.stan").write_text(STAN_PROGRAM.format(**fields))
    y = np.random.default_rng(1).poisson(4, 40)
    fit = halfturn.sample(halfturn.from_stan(tmp_path / "model.stan", {"N": len(y), "y": y}), seed=1)
    tree = fit.to_datatree(log_likelihood=True, posterior_predictive=True, observed_data=True)
    assert az.loo(tree).elpd == pytest.approx(fit.loo().elpd, abs=0.01)
    assert np.corrcoef(az.loo_pit(tree)["y"], y)[0, 1] > 0.9
    assert az.diagnose(tree, return_diagnostics=True)[1]["treedepth"]["n_max"] == 0
    for plot in plots:
        assert plot(tree, backend="matplotlib").viz["figure"].item().axes[0].has_data()


def test_arviz_takes_tuple_coords():
    with pm.Model(coords={"cell": [("north", 1), ("north", 2), ("south", 1)]}):
        pm.Normal("y", pm.Normal("effect", dims="cell"), observed=[-4.0, 0.0, 4.0], dims="cell")
        tree = halfturn.sample(halfturn.from_pymc(), seed=1).to_datatree()
    np.testing.assert_allclose(az.summary(tree, round_to="none")["mean"], [-2, 0, 2], atol=0.1)
    assert len(az.plot_trace(tree, backend="matplotlib").viz["plot"]["effect"]) == 3
