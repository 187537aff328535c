"""PyMC's exceptions, dims, coords, initvals and data. tests/long runs this file with the newest PyMC too."""

import json
import threading
import warnings

import halfturn
import numpy as np
import pandas as pd
import pymc as pm
import pymc.dims as pmd
import pytensor.tensor as pt
import pytest
from pytensor.graph import Op
from pytensor.raise_op import Assert

from tests.python.checks import assert_moments

CELLS = [("north", 2021), ("north", 2022), ("south", 2021)]
COORDS = {
    "cell": CELLS,
    "pair": pd.MultiIndex.from_product([[1.5, 2.5], pd.date_range("2020-01-01", periods=1)]),
    "ragged": [("a",), ("a", "b")],
    "km/h": [30, 50, 70],
}
pytestmark = pytest.mark.filterwarnings("ignore:Numba will use object mode")


class SolverError(Exception):
    pass


class Identity(Op):
    """Passes its argument to `check` first."""

    itypes = otypes = (pt.dscalar,)

    def check(self, value):
        pass

    def perform(self, node, inputs, outputs):
        self.check(float(inputs[0]))
        outputs[0][0] = np.array(inputs[0])

    def grad(self, inputs, output_gradients):
        return output_gradients

    def pullback(self, inputs, outputs, cotangents):
        """PyTensor 3's name for `grad`."""
        return cotangents


@pytest.fixture(scope="module")
def python_op():
    op = Identity()
    with pm.Model():
        pm.Potential("likelihood", -0.5 * op(pm.Flat("x")) ** 2)
        return op, halfturn.from_pymc()


@pytest.mark.parametrize("exception", [SolverError, np.linalg.LinAlgError, ZeroDivisionError])
def test_an_exception_in_a_region_stops_the_run(python_op, monkeypatch, exception):
    def check(value):
        if 2.5 < value < 3:
            raise exception(f"no solution at {value}")

    op, model = python_op
    monkeypatch.setattr(op, "check", check)
    with pytest.raises(exception, match=r"no solution at 2\.") as caught:
        halfturn.sample(model, seed=1)
    assert caught.traceback[-1].name == "check"


def test_a_single_exception_stops_its_run_only_and_the_op_stays_on_one_thread(python_op, monkeypatch):
    thread_ids = []

    def check(value):
        thread_ids.append(threading.get_ident())
        if len(thread_ids) == 300:
            raise SolverError("call 300")

    op, model = python_op
    monkeypatch.setattr(op, "check", check)
    with pytest.raises(SolverError, match="call 300"):
        halfturn.sample(model, seed=1, threads=4)
    assert_moments(halfturn.sample(model, seed=1, threads=4).summary(), 0, 1)
    assert set(thread_ids) == {threading.get_ident()}


@pytest.mark.parametrize("kind", [pm.Potential, pm.Deterministic])
def test_an_exception_in_a_compiled_op_is_raised(kind):
    with pm.Model():
        x = pm.Normal("x")
        kind("checked", Assert("x is too large")(x, x < 2.5))
        model = halfturn.from_pymc()
    with pytest.raises(AssertionError, match="x is too large"):
        halfturn.sample(model, seed=1)


def test_a_singular_matrix_in_a_built_in_op_rejects_the_point():
    with pm.Model():
        x = pm.Normal("x")
        matrix = pt.ones((2, 2))[1, 1].inc(pt.maximum(2.5 - x, 0))
        pm.Potential("tiny", 1e-12 * pt.linalg.inv(matrix).sum())
        model = halfturn.from_pymc()
    with warnings.catch_warnings(action="ignore", category=halfturn.HalfturnWarning):
        assert 2 < halfturn.sample(model, seed=1)["x"].max() < 2.5


@pytest.mark.parametrize(
    ("add_variable", "message"),
    [
        (lambda x: pm.Deterministic("v", 2 * x, dims="week"), r"'v' has shape \(3,\).*'week' has length 4"),
        (lambda x: pm.Deterministic("v", x, dims="unlabelled"), "'unlabelled' has length 2, not 3"),
        (lambda x: pm.Normal("v", shape=(3, 5), dims=("shop", "week")), "'week' has length 4, not 5"),
        (lambda x: pm.Normal("v", x, shape=3, observed=[1, 2, 3], dims="week"), "'v' has shape.*'week'"),
    ],
)
def test_dims_that_contradict_a_shape_are_refused(add_variable, message):
    with pm.Model(coords={"shop": ["a", "b", "c"], "week": range(4)}) as model:
        model.add_coord("unlabelled", length=2)
        add_variable(pm.Normal("x", dims="shop"))
        with pytest.raises(halfturn.InputError, match=message):
            halfturn.from_pymc()


@pytest.fixture(scope="module")
def labelled_model():
    with pm.Model(coords=COORDS) as model:
        speed = pmd.Normal("speed", dims="km/h")
        pmd.Deterministic("fast", speed.isel({"km/h": slice(1, None)}))
        pmd.Deterministic("twice", pmd.concat([speed, speed], dim="km/h"))
        effect = pm.Normal("effect", np.arange(3), dims="cell")
        pm.Deterministic("grid", effect[:2, None] * np.array([1.0, 2.0]), dims=("pair", "ragged"))
        pm.Normal("y", effect, pm.Data("noise", 1.0), observed=[0.0, 1.0, 2.0], dims="cell")
    return model


@pytest.fixture(scope="module")
def labelled_fit(labelled_model):
    return halfturn.sample(halfturn.from_pymc(labelled_model), seed=1)


def test_a_resized_dimension_gets_its_own_name(labelled_fit):
    posterior = labelled_fit.to_datatree().posterior
    assert posterior["fast"].dims == ("chain", "draw", "fast_km_h")
    np.testing.assert_array_equal(posterior["fast"], posterior["speed"].sel(km_h=[50, 70]))
    np.testing.assert_array_equal(posterior["twice"], np.tile(posterior["speed"], 2))


def test_tuples_and_multi_indexes_label_the_tree(labelled_fit):
    tree = labelled_fit.to_datatree()
    np.testing.assert_array_equal(
        tree.posterior["effect"].sel(cell=CELLS[2]), labelled_fit["effect"][:, :, 2]
    )
    assert tree.observed_data["y"].sel(cell=CELLS[1]) == 1
    for dim in ("cell", "pair", "ragged"):
        assert list(tree.posterior.indexes[dim]) == list(COORDS[dim])


def test_a_saved_fit_keeps_its_coords_and_data(labelled_fit, tmp_path):
    labelled_fit.save(tmp_path)
    original, loaded = labelled_fit.to_datatree(), halfturn.load(tmp_path).to_datatree()
    assert loaded.observed_data.equals(original.observed_data)
    assert loaded.constant_data["noise"] == 1
    assert (
        loaded.posterior.to_dataset()
        .drop_vars("ragged")
        .equals(original.posterior.to_dataset().drop_vars("ragged"))
    )


@pytest.fixture(scope="module")
def bounded():
    with pm.Model(coords={"site": ["a", "b"]}) as model:
        scale = pm.HalfNormal("scale")
        pm.Uniform("fraction", 0, scale)
        pm.Deterministic("doubled", 2 * pm.Normal("level", 5, 1, dims="site"))
    return model, halfturn.from_pymc(model)


def convert_init(compiled, init, seed=1):
    """Returns a row of log(scale), logit(fraction / scale) and both levels for each of two chains."""
    return np.array([json.loads(text) for text in compiled._convert_init(init, 2, seed)])


@pytest.mark.parametrize(
    ("make_init", "expected"),
    [
        (lambda model: {model["scale"]: np.e, "fraction": np.e / 2}, [1, 0, np.nan, np.nan]),
        (lambda model: {"scale_log__": 1.0, "fraction": np.e / 2, "level": None}, [1, 0, np.nan, np.nan]),
        (lambda model: {model.value_vars[1]: 0.25, "level": 3}, [np.nan, 0.25, 3, 3]),
        (lambda model: model.initial_point(), [0, 0, 5, 5]),
        (lambda model: {"scale_log__": 9.0, "scale": 1.0, "doubled": [0, 0]}, [0, np.nan, np.nan, np.nan]),
        (lambda model: {"level": "support_point", "scale": pt.exp(2.0)}, [2, np.nan, 5, 5]),
        (lambda model: {"level": pd.Series({"b": 2, "a": 1})}, [np.nan, np.nan, 1, 2]),
        (lambda model: ({"level": [1, 2]}, None), [[np.nan, np.nan, 1, 2], [np.nan] * 4]),
    ],
)
def test_each_form_of_initvals_gives_its_position(bounded, make_init, expected):
    model, compiled = bounded
    np.testing.assert_allclose(
        convert_init(compiled, make_init(model)), np.broadcast_to(expected, (2, 4)), atol=1e-6
    )


def test_variables_of_pymc_dims_take_initial_values():
    with pm.Model(coords={"site": ["a", "b"]}) as model:
        scale = pmd.HalfNormal("scale", dims="site")
        pmd.Normal("level", 5, scale)
        compiled = halfturn.from_pymc()
    np.testing.assert_allclose(convert_init(compiled, {scale: [1, np.e], "level": 3})[0], [0, 1, 3, 3])
    np.testing.assert_allclose(convert_init(compiled, model.initial_point())[0], [0, 0, 5, 5])
    first, second = convert_init(compiled, "prior")
    assert (first != second).all()


def test_prior_draws_differ_by_chain_and_follow_the_seed(bounded):
    _, compiled = bounded
    positions = convert_init(compiled, "prior")
    assert np.isfinite(positions).all() and (positions[0] != positions[1]).all()
    assert (convert_init(compiled, "prior", seed=2) != positions).all()
    fit = halfturn.sample(compiled, init={"level": "prior"})
    repeated = halfturn.sample(compiled, init={"level": "prior"}, seed=fit.run.seed)
    np.testing.assert_array_equal(repeated.draws, fit.draws)


@pytest.mark.parametrize(
    ("init", "message"),
    [
        ({"level": [1, 2, 3]}, r"level has shape \(3,\), not \(2,\)"),
        ({"level": "mean"}, "'mean', not a number or one of"),
        ({"level_log__": 0}, "'level_log__', but it takes values for any of"),
        ([{}, {}, {}], "one for each chain"),
    ],
)
def test_bad_initvals_are_named(bounded, init, message):
    with pytest.raises(halfturn.InputError, match=message):
        halfturn.sample(bounded[1], init=init)


def test_a_model_follows_set_data_until_another_is_made_for_the_new_data():
    with pm.Model(coords={"row": ["a"]}):
        pm.Normal("y", pm.Flat("mean"), observed=pm.Data("values", [0.0], dims="row"), dims="row")
        first = halfturn.from_pymc()
        pm.set_data({"values": [4.0, 6.0]}, coords={"row": ["b", "c"]})
        fit = halfturn.sample(first, seed=1)
        assert_moments(fit.summary(), 5, np.sqrt(0.5))
        assert fit.to_datatree().observed_data["y"].sel(row="c") == 6
        pm.set_data({"values": [-4.0, -6.0]})
        second = halfturn.from_pymc()
    np.testing.assert_array_equal(halfturn.sample(first, seed=1).draws, fit.draws)
    assert_moments(halfturn.sample(second, seed=1).summary(), -5, np.sqrt(0.5))
