"""Densities written in NumPy and numba."""

import ctypes
import os
import threading
import traceback

import halfturn
import numba
import numpy as np
import pytest

from tests.python.checks import MEAN, SD, assert_moments, normal


@pytest.mark.parametrize("method", ["auto", "pbps", "hmc", "nuts"])
def test_draws_have_the_right_moments(method):
    fit = halfturn.sample(halfturn.Density(normal, 3, batched=True), method=method, seed=1)
    assert fit["x"].shape == (4, 1000, 3)
    assert fit.run.exact
    assert method in ("auto", fit.run.method)
    assert_moments(fit.summary(), MEAN, SD)


def test_batching_and_threads_leave_the_draws_alone():
    single = halfturn.sample(halfturn.Density(normal, 3), seed=2, threads=1)
    batched = halfturn.sample(halfturn.Density(normal, 3, batched=True), seed=2, threads=3)
    np.testing.assert_array_equal(single.draws, batched.draws)
    assert not np.array_equal(single.draws, halfturn.sample(halfturn.Density(normal, 3), seed=3).draws)


def test_a_function_gets_all_chains_on_the_calling_thread():
    calls = []

    def record(x):
        calls.append((os.getpid(), threading.get_ident(), len(x)))
        return normal(x)

    halfturn.sample(halfturn.Density(record, 3, batched=True), chains=8, seed=1)
    assert {call[:2] for call in calls} == {(os.getpid(), threading.get_ident())}
    assert np.median([call[2] for call in calls]) == 8


def test_a_function_may_keep_or_change_its_argument():
    kept = []

    def careless(x):
        result = normal(x)
        x[:] = len(kept)
        kept.append(x)
        return result

    assert_moments(halfturn.sample(halfturn.Density(careless, 3), seed=1).summary(), MEAN, SD)
    assert all((x == number).all() for number, x in enumerate(kept))


@pytest.mark.filterwarnings("ignore::halfturn.HalfturnWarning")
def test_rejected_points_need_no_gradient():
    def half_normal(x):
        return (-0.5 * x[0] ** 2, -x) if x[0] > 0 else (-np.inf, None)

    fit = halfturn.sample(halfturn.Density(half_normal, 1), method="mala", draws=2000, seed=1)
    assert fit.draws.min() > 0
    assert_moments(fit.summary(), np.sqrt(2 / np.pi), np.sqrt(1 - 2 / np.pi))


def test_starts_outside_the_support_are_retried():
    rejected = []

    def positive(x):
        """Half of the starts are outside the support."""
        if x[0] > 0:
            return -0.5 * (x[0] - 8) ** 2, 8 - x
        rejected.append(x)
        return -np.inf, None

    assert_moments(halfturn.sample(halfturn.Density(positive, 1), seed=1).summary(), 8, 1)
    assert rejected


def test_an_exception_arrives_with_its_traceback():
    class UsersError(Exception):
        pass

    def failing(_):
        raise UsersError("bad luck")

    with pytest.raises(UsersError, match="bad luck") as caught:
        halfturn.sample(halfturn.Density(failing, 2))
    assert traceback.extract_tb(caught.tb)[-1].name == "failing"


@pytest.mark.parametrize(
    ("function", "batched", "message"),
    [
        (lambda x: (0.0, np.zeros(2)), False, r"gradient has shape \(2,\), but it must have shape \(3,\)"),
        (lambda x: (x, x), False, r"log density has shape \(3,\), but it must be one number"),
        (lambda x: (0.0, x + 1j), False, "gradient has dtype complex128"),
        (lambda x: ("0", x), False, "log density has dtype <U1"),
        (lambda x: (0.0, None), False, "gradient is None"),
        (lambda x: -x, False, r"must return \(log_density, gradient\).*ndarray"),
        (lambda x: (0.0, x), True, r"log density has shape \(\), but it must have shape \(4,\)"),
        (lambda x: (x[:, 0], x.T), True, r"gradient has shape \(3, 4\), but it must have shape \(4, 3\)"),
    ],
)
def test_a_wrong_shape_or_dtype_is_named(function, batched, message):
    with pytest.raises(halfturn.InputError, match=message):
        halfturn.sample(halfturn.Density(function, 3, batched=batched))


def test_a_density_with_no_finite_point_names_the_remedy_as_a_keyword():
    with pytest.raises(halfturn.SamplingError, match="'init'"):
        halfturn.sample(halfturn.Density(lambda x: (np.nan, x), 2))


def test_a_gradient_alone_reaches_the_published_pipeline():
    model = halfturn.Density(lambda x: 1 - x, 2, batched=True, gradient_only=True)
    with pytest.warns(halfturn.HalfturnWarning, match="(?i)approximate"):
        fit = halfturn.sample(model, method="published", alpha=1, beta=1, seed=1)
    assert (fit.run.method, fit.run.exact) == ("published", False)
    assert "lp" not in fit.to_datatree().sample_stats
    assert_moments(fit.summary(), 1, 1)


@pytest.fixture(scope="module")
def compiled():
    holds_lock = ctypes.CFUNCTYPE(ctypes.c_int)(
        ctypes.cast(ctypes.pythonapi.PyGILState_Check, ctypes.c_void_p).value
    )

    @numba.cfunc(halfturn.CFUNC_SIGNATURE)
    def shifted_normal(dim, x, gradient, log_density, user):
        mean = numba.carray(user, dim, np.float64)
        log_density[0] = 0.0
        for i in range(dim):
            gradient[i] = mean[i] - x[i]
            log_density[0] -= 0.5 * gradient[i] ** 2
        return -1 if holds_lock() else 0

    return shifted_normal


@pytest.mark.parametrize("threads", [1, 2])
def test_a_cfunc_runs_without_the_interpreter_lock(compiled, threads):
    fit = halfturn.sample(halfturn.Density(compiled, 3, user_data=MEAN), seed=1, threads=threads)
    assert_moments(fit.summary(), MEAN, 1)


def evaluate_bounded_normal(dim, x, gradient, log_density, user):
    log_density[0], gradient[0] = -0.5 * x[0] ** 2, -x[0]
    if x[0] > 2.5:
        raise ValueError("x is too large")
    return 0


@pytest.mark.parametrize("library", ["numba", "ctypes"])
def test_an_exception_in_a_compiled_function_stops_the_run(library):
    function = numba.cfunc(halfturn.CFUNC_SIGNATURE)(evaluate_bounded_normal)
    if library == "ctypes":
        function = ctypes.CFUNCTYPE(ctypes.c_int, *function.ctypes.argtypes)(evaluate_bounded_normal)
    with pytest.raises(ValueError, match="x is too large"):
        halfturn.sample(halfturn.Density(function, 1), seed=1, threads=2)


def test_a_cfunc_with_another_signature_is_refused():
    with pytest.raises(halfturn.InputError, match="must have the signature"):
        halfturn.Density(numba.cfunc("float64(float64)")(lambda x: x), 1)
