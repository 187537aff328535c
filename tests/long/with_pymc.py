"""PyMC models, against a posterior that is known in closed form. test_python_routes.py runs this."""

import sys

import halfturn
import numpy as np
import pandas as pd
import pymc as pm
import pytest

from tests.python.checks import assert_moments

DAYS = pd.date_range("2020-01-01", periods=2)
SITES = ["north", "south/east", "west"]
OBSERVED = np.arange(6.0).reshape(2, 3)
COUNTS = np.array([10, 3, 7])


@pytest.fixture(scope="module")
def model():
    with pm.Model(coords={"day": DAYS, "site": SITES}) as model:
        level = pm.Normal("level", 0, 1, dims=("day", "site"))
        pm.Normal("reading", level, pm.Data("noise", 1.0), observed=OBSERVED, dims=("day", "site"))
        share = pm.Dirichlet("share", np.ones(3), dims="site", initval=[0.2, 0.3, 0.5])
        pm.Multinomial("counts", COUNTS.sum(), share, observed=COUNTS)
        with pm.Model("inner"):
            rate = pm.Gamma("λ", 3, 2)
        pm.Deterministic("scaled", level * rate, dims=("day", "site"))
        pm.Deterministic("positive", level > 0)
    return model


@pytest.fixture(scope="module")
def compiled(model):
    return halfturn.from_pymc(model)


@pytest.fixture(scope="module")
def fit(compiled):
    return halfturn.sample(compiled, seed=1)


def test_the_posterior_is_right(fit):
    summary = fit.summary()
    assert_moments(summary.filter(like="level", axis=0), OBSERVED.ravel(order="F") / 2, np.sqrt(0.5))
    shares = (COUNTS + 1) / 23
    assert_moments(
        summary.loc[[f"share[{site}]" for site in SITES]], shares, np.sqrt(shares * (1 - shares) / 24)
    )
    assert_moments(summary.loc[["inner::λ"]], 1.5, np.sqrt(3) / 2)


def test_names_dims_coords_and_deterministics_are_pymcs(fit):
    tree = fit.to_datatree()
    posterior = tree.posterior
    assert list(posterior) == ["level", "share", "inner::λ", "scaled", "positive"]
    assert posterior["scaled"].dims == ("chain", "draw", "day", "site")
    assert list(posterior["day"].values) == list(DAYS)
    np.testing.assert_allclose(posterior["scaled"], posterior["level"] * posterior["inner::λ"])
    assert posterior["positive"].dtype == bool
    np.testing.assert_array_equal(posterior["positive"], posterior["level"] > 0)
    assert tree.observed_data["reading"].sel(site="west").values.tolist() == [2, 5]
    assert tree.constant_data["noise"] == 1


def test_a_saved_fit_keeps_its_names_and_coordinates(fit, tmp_path):
    fit.save(tmp_path)
    assert halfturn.load(tmp_path).to_datatree().posterior.equals(fit.to_datatree().posterior)


def test_python_runs_only_at_the_heartbeats(compiled, fit):
    calls = []
    sys.setprofile(lambda frame, event, _: event == "call" and calls.append(frame.f_code.co_name))
    try:
        again = halfturn.sample(compiled, seed=1, threads=1)
    finally:
        sys.setprofile(None)
    assert len([name for name in calls if name != "update"]) < 300
    np.testing.assert_array_equal(again.draws, fit.draws)


def test_initial_values_are_on_the_variables_own_scales(compiled):
    assert halfturn.sample(compiled, seed=1, init={"inner::λ": 30.0}).run.complete
    with pytest.raises(halfturn.InputError, match="inner::λ must lie strictly inside its support"):
        halfturn.sample(compiled, init={"inner::λ": -1.0})
    with pytest.raises(halfturn.InputError, match="any of.*level"):
        halfturn.sample(compiled, init={"lvel": 0})


def test_variables_can_be_selected():
    with pm.Model():
        pm.Deterministic("twice", 2 * pm.Normal("x"))
        fit = halfturn.sample(halfturn.from_pymc(var_names=["twice"]), seed=1)
        with pytest.raises(halfturn.InputError, match="thrice"):
            halfturn.from_pymc(var_names=["thrice"])
    assert fit.names == ["twice"]
    assert_moments(fit.summary(), 0, 2)


def test_what_cannot_be_sampled_is_refused():
    with pm.Model(), pytest.raises(halfturn.InputError, match="no free variables"):
        halfturn.from_pymc()
    with pm.Model():
        pm.Poisson("count", 3)
        with pytest.raises(halfturn.InputError, match="discrete: count"):
            halfturn.from_pymc()
    with pm.Model():
        pm.Normal("y", pm.Normal("mean"), observed=pm.Minibatch(np.zeros(20), batch_size=5), total_size=20)
        with pytest.raises(halfturn.InputError, match="random numbers"):
            halfturn.from_pymc()
