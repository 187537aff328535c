"""Stan programs with data from Python."""

import json

import halfturn
import numpy as np
import pandas as pd
import pytest

from tests.python.checks import assert_moments

PROGRAM = """
data { matrix[2, 3] center; int<lower=0, upper=1> wide; vector[2] scales; }
parameters { matrix[2, 3] m; }
model { to_vector(m) ~ normal(to_vector(center), scales[1 + wide]); }
generated quantities { real corner = m[2, 1]; }
"""
CENTER = np.arange(6).reshape(2, 3)
DATA = {"center": CENTER, "wide": np.True_, "scales": pd.Series([0.1, 0.5])}


@pytest.fixture
def source(tmp_path):
    (tmp_path / "model.stan").write_text(PROGRAM)
    return tmp_path / "model.stan"


def test_arrays_go_in_and_come_out_with_their_shapes(source):
    fit = halfturn.sample(halfturn.from_stan(source, DATA), seed=1, init={"m": CENTER})
    assert_moments(fit.summary(), [*CENTER.ravel(order="F"), 3], 0.5)
    posterior = fit.to_datatree().posterior
    np.testing.assert_array_equal(posterior["m"][:, :, 1, 0], posterior["corner"])
    np.testing.assert_array_equal(fit["m[2,1]"], fit["corner"])


def test_data_may_be_a_json_file(source):
    file = source.with_suffix(".json")
    file.write_text(json.dumps({"center": CENTER.tolist(), "wide": 1, "scales": [0.1, 0.5]}))
    fits = [halfturn.sample(halfturn.from_stan(str(source), data), seed=1) for data in (file, DATA)]
    np.testing.assert_array_equal(fits[0].draws, fits[1].draws)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (None, "center"),
        (DATA | {"scales": ["a", "b"]}, "'scales' has dtype"),
        ("nowhere.json", "nowhere.json"),
    ],
)
def test_bad_data_are_named(source, data, message):
    with pytest.raises(halfturn.InputError, match=message):
        halfturn.from_stan(source, data)


CHECKED_PROGRAM = """
data { array[2, 3] int counts; vector[2] y; }
parameters { real<lower=0> rate; }
model { y ~ normal(rate, 1); }
generated quantities {
  matrix[2, 3] pointwise;
  array[2, 3] int replicates;
  for (i in 1:2) for (j in 1:3) {
    pointwise[i, j] = poisson_lpmf(counts[i, j] | rate);
    replicates[i, j] = poisson_rng(rate);
  }
  vector[1] log_lik = [normal_lpdf(y | rate, 1)]';
  array[2] real y_rep = normal_rng([rate, rate], 1);
}
"""


def test_the_groups_of_observations_share_a_name_dimensions_and_a_dtype(tmp_path):
    (tmp_path / "model.stan").write_text(CHECKED_PROGRAM)
    fit = halfturn.sample(
        halfturn.from_stan(tmp_path / "model.stan", {"counts": CENTER, "y": [2, 3]}), seed=1
    )
    tree = fit.to_datatree(
        log_likelihood="pointwise", posterior_predictive="replicates", observed_data="counts"
    )
    observed = tree.observed_data["counts"]
    for group, variable in {"log_likelihood": "pointwise", "posterior_predictive": "replicates"}.items():
        assert tree[group]["counts"].dims == ("chain", "draw", *observed.dims)
        assert all(tree[group].indexes[dim].equals(observed.indexes[dim]) for dim in observed.dims)
        np.testing.assert_array_equal(tree[group]["counts"], fit[variable])
    assert observed.dtype == tree.posterior_predictive["counts"].dtype == np.int64
    assert set(tree.posterior.dims) == {"chain", "draw", "log_lik_dim_0", "y_rep_dim_0"}

    tree = fit.to_datatree(log_likelihood=True, posterior_predictive=True, observed_data=True)
    assert tree.observed_data["y"].dtype == tree.posterior_predictive["y"].dtype == np.float64
    assert tree.posterior_predictive["y"].dims[2:] == tree.observed_data["y"].dims == ("y_dim_0",)
    assert tree.log_likelihood["y"].dims[2:] == ("log_lik_dim_0",)
    assert fit.to_datatree(posterior_predictive=True).posterior_predictive.equals(tree.posterior_predictive)
