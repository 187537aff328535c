"""Regressions on pandas, polars and dicts."""

import datetime

import halfturn
import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.python.checks import make_table

FORMULA = "y ~ x + size + flag"
TABLE = make_table()
ORDER = ["small", "medium", "large"]


def as_lists(table):
    return {name: column.tolist() for name, column in table.items()}


FORMS = {
    "pandas": lambda table: table,
    "objects": lambda table: table.astype(object),
    "nullable": lambda table: table.convert_dtypes(),
    "reindexed": lambda table: table.set_axis(table.index[::-1]),
    "polars": lambda table: pl.DataFrame(as_lists(table)),
    "polars categorical": lambda table: pl.DataFrame(as_lists(table)).cast({"size": pl.Categorical}),
    "lists": as_lists,
    "arrays": lambda table: {name: np.array(cells) for name, cells in as_lists(table).items()},
    "series": lambda table: dict(table.items()),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_kind_of_table_gives_the_command_lines_draws(form, program):
    program.glm(FORMULA, TABLE, "--output", "fit")
    theirs = halfturn.load(program.folder / "fit")
    ours = halfturn.glm(FORMULA, data=FORMS[form](TABLE), seed=1)
    assert ours.names == ["(Intercept)", "x", "sizemedium", "sizesmall", "flagTRUE", "sigma"]
    np.testing.assert_array_equal(ours.draws, theirs.draws)


def test_a_path_is_read_as_the_command_line_reads_it(tmp_path):
    TABLE.to_csv(tmp_path / "table.csv", index=False)
    from_file = halfturn.glm("y ~ .", tmp_path / "table.csv", seed=1)
    np.testing.assert_array_equal(from_file.draws, halfturn.glm(FORMULA, TABLE, seed=1).draws)


@pytest.mark.parametrize(
    "data",
    [
        TABLE.assign(size=pd.Categorical(TABLE["size"], ["unused", *ORDER])),
        pl.DataFrame(as_lists(TABLE)).cast({"size": pl.Enum(ORDER)}),
        as_lists(TABLE) | {"size": pd.Categorical(TABLE["size"], ORDER, ordered=True)},
    ],
)
def test_a_categorical_column_keeps_its_own_order(data):
    fit = halfturn.glm(FORMULA, data, seed=1)
    assert fit.names[2:4] == ["sizemedium", "sizelarge"]
    assert fit["sizelarge"].mean() == pytest.approx(1, abs=0.4)


def test_numbers_as_categories_are_labelled_as_in_r():
    dose = pd.Categorical(np.resize([10.0, 2.5, 1.0], len(TABLE)), [10.0, 2.5, 1.0])
    assert halfturn.glm("y ~ dose", TABLE.assign(dose=dose), seed=1).names[1:3] == ["dose2.5", "dose1"]


def with_gaps():
    gaps = {name: list(cells) for name, cells in as_lists(TABLE).items()}
    gaps["x"][0] = gaps["size"][1] = gaps["flag"][2] = None
    return gaps | {"unused": [None] * len(TABLE)}


@pytest.mark.parametrize(
    "data",
    [
        with_gaps(),
        with_gaps() | {"size": [np.nan if cell is None else cell for cell in with_gaps()["size"]]},
        with_gaps() | {"x": np.ma.masked_array(TABLE["x"], TABLE.index == 0)},
        pd.DataFrame(with_gaps()),
        pd.DataFrame(with_gaps()).convert_dtypes(),
        pl.DataFrame(with_gaps()),
    ],
)
def test_rows_with_missing_values_are_dropped_with_a_warning(data):
    with pytest.warns(halfturn.HalfturnWarning, match="Dropped 3 of 300 rows"):
        fit = halfturn.glm(FORMULA, data, seed=1)
    np.testing.assert_array_equal(fit.draws, halfturn.glm(FORMULA, TABLE[3:], seed=1).draws)


def test_the_models_options_reach_it(program):
    table = TABLE.assign(w=np.resize([1, 2], len(TABLE)))
    flags = ["--link", "probit", "--weights", "w", "--prior", "x=normal(1,0.1)", "--prior-scale", 1]
    program.glm("flag ~ x + y", table, "--family", "bernoulli", *flags, "--chains", 3, "--output", "fit")
    options = {"link": "probit", "weights": "w", "prior": {"x": "normal(1,0.1)"}, "prior_scale": 1}
    fit = halfturn.glm("flag ~ x + y", table, "bernoulli", **options, chains=3, seed=1)
    np.testing.assert_array_equal(fit.draws, halfturn.load(program.folder / "fit").draws)


def test_a_predictor_named_like_the_vector_of_coefficients_is_found():
    fit = halfturn.glm("y ~ b", TABLE.assign(b=TABLE["x"]), seed=1)
    assert fit["b"].shape == (4, 1000)
    assert fit["b"].mean() == pytest.approx(2, abs=0.3)


@pytest.mark.parametrize(
    ("formula", "data", "message"),
    [
        ("y ~ sise", TABLE, "sise.*size"),
        ("y ~ x", TABLE.to_numpy(), "must be a pandas or polars DataFrame.*ndarray"),
        ("y ~ x", pl.LazyFrame({"x": [1]}), "not a LazyFrame"),
        ("y ~ x", {"y": [1, 2, 3], "x": [1, 2]}, "rows"),
        ("y ~ x", {"y": [1, 2], "x": np.eye(2)}, r"'x' has shape \(2, 2\)"),
        ("y ~ x", {"y": [1, 2], "x": [1j, 2j]}, "'x' has dtype complex128"),
        ("y ~ x", {"y": [1, 2], "x": [{}, {}]}, "'x' has dtype object"),
        (
            "y ~ x",
            {"y": [1, 2, 3, 4], "x": [1.5, 2.5, "oops", 4]},
            "'x' holds numbers, but has 'oops' in row 3",
        ),
        ("y ~ x", TABLE.assign(x=pd.Timestamp(2020, 1, 1)), "'x' has dtype datetime64"),
        ("y ~ x", pl.DataFrame({"y": [1], "x": [datetime.date(2020, 1, 1)]}), "'x' has dtype Date"),
        ("y ~ x", TABLE[["y", "x", "x"]], "Two columns are named 'x'"),
        ("y ~ x +", TABLE, "formula"),
        (None, TABLE, "'formula' must be text"),
    ],
)
def test_bad_input_is_named(formula, data, message):
    with pytest.raises(halfturn.InputError, match=message):
        halfturn.glm(formula, data)
