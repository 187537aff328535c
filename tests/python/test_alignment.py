"""Pandas Series are paired by their index."""

import halfturn
import numpy as np
import pandas as pd
import pytest

from tests.python.checks import make_table

TABLE = make_table().assign(w=np.resize([1, 2, 3], 300))
FORMULA = "y ~ x + size + flag"
PROGRAM = """
data { int N; matrix[N, 1] X; vector[N] y; vector[N] other; vector[2] prior; }
parameters { vector[1] b; }
model { b ~ normal(prior[1], prior[2]); y ~ normal(X * b, 1); }
"""


def shuffle_columns(table):
    return {name: table[name].sample(frac=1, random_state=seed) for seed, name in enumerate(table)}


@pytest.fixture(scope="module")
def fit():
    return halfturn.glm(FORMULA, TABLE, weights="w", seed=1)


@pytest.mark.parametrize(
    "index",
    [
        TABLE.index,
        pd.Index([f"row {row:03}" for row in TABLE.index]),
        pd.date_range("2020-01-01", periods=300),
        pd.MultiIndex.from_product([["a", "b", "c"], range(100)]),
    ],
)
def test_shuffled_series_give_the_draws_of_the_frame(fit, index):
    data = shuffle_columns(TABLE.set_axis(index)) | {"unused": pd.Series([1, 2], ["p", "p"])}
    shuffled = halfturn.glm(FORMULA, data, weights="w", seed=1)
    np.testing.assert_array_equal(shuffled.draws, fit.draws)
    pd.testing.assert_frame_equal(shuffled.predict(), fit.predict().set_axis(index), check_freq=False)
    assert shuffled.loo().elpd == fit.loo().elpd


def test_a_label_that_one_series_lacks_is_a_missing_value():
    data = {"y": TABLE["y"][1:], "x": TABLE["x"][:-1], "w": TABLE["w"].drop(7), "flag": TABLE["flag"].drop(9)}
    with pytest.warns(halfturn.HalfturnWarning, match="Dropped 4 of 300 rows"):
        fit = halfturn.glm("y ~ x + w + flag", data, seed=1)
    expected = halfturn.glm("y ~ x + w + flag", TABLE.drop([0, 7, 9, 299]), seed=1)
    np.testing.assert_array_equal(fit.draws, expected.draws)


def test_series_with_one_index_keep_their_order_and_mix_with_arrays(fit):
    table = TABLE.set_axis(np.resize([5, 3, 3], 300))
    data = dict(table.items()) | {"x": table["x"].to_numpy()}
    np.testing.assert_array_equal(halfturn.glm(FORMULA, data, weights="w", seed=1).draws, fit.draws)


def test_new_rows_are_aligned_and_label_the_predictions(fit):
    new = TABLE[100:110]
    pd.testing.assert_frame_equal(fit.predict(shuffle_columns(new)), fit.predict(new))
    assert fit.predict_draws(shuffle_columns(new), "mean").equals(fit.predict_draws(new, "mean"))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (
            {"x": TABLE["x"][::-1], "w": TABLE["w"].to_numpy()},
            "'y' and 'x' have different indexes, and 'w' has none",
        ),
        ({"x": TABLE["x"].rename({1: 0})}, "'x' cannot be aligned.*duplicate labels"),
        ({"x": TABLE["x"].rename(str)}, "no label in common"),
    ],
)
def test_an_ambiguous_pairing_is_refused(columns, message):
    with pytest.raises(halfturn.InputError, match=message):
        halfturn.glm("y ~ x + w", dict(TABLE.items()) | columns)


def test_initial_coefficients_are_taken_by_label():
    values = {"x": 30.0, "(Intercept)": -4.0}
    fits = [
        halfturn.glm("y ~ x", TABLE, init=init, seed=1)
        for init in (values, {"b": pd.Series(values)}, pd.Series(values))
    ]
    np.testing.assert_array_equal(fits[1].draws, fits[0].draws)
    np.testing.assert_array_equal(fits[2].draws, fits[0].draws)


def test_stan_data_with_the_same_labels_are_aligned(tmp_path):
    source = tmp_path / "model.stan"
    source.write_text(PROGRAM)
    unrelated = {"N": 300, "other": TABLE["w"].rename(str), "prior": pd.Series([0, 5], [1, 0])}
    ordered = unrelated | {"X": TABLE[["x"]].to_numpy(), "y": TABLE["y"].to_numpy(), "prior": [0, 5]}
    shuffled = unrelated | {"X": TABLE[["x"]][::-1], "y": TABLE["y"].sample(frac=1, random_state=1)}
    fits = [halfturn.sample(halfturn.from_stan(source, data), seed=1) for data in (ordered, shuffled)]
    np.testing.assert_array_equal(fits[1].draws, fits[0].draws)
    with pytest.raises(halfturn.InputError, match="'other' has none"):
        halfturn.from_stan(source, shuffled | {"other": np.zeros(300)})
    with pytest.raises(halfturn.InputError, match="share only some labels"):
        halfturn.from_stan(source, shuffled | {"y": TABLE["y"].rename(lambda label: label + 1)})
