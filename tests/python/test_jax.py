"""JAX densities over pytrees."""

import gc
import itertools
import os
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import halfturn
import jax
import jax.numpy as jnp
import numpy as np
import pytest

from tests.python.checks import MEAN, SD, assert_moments

GRID = np.arange(6.0).reshape(2, 3)


def normal(x):
    return -0.5 * jnp.sum(((x - MEAN) / SD) ** 2)


def test_each_leaf_is_a_variable_of_its_own_shape(tmp_path):
    def log_density(tree):
        return -0.5 * (
            jnp.sum((tree["layer"]["w"] - GRID) ** 2) + (tree["chain"] + 5) ** 2 + tree["β"][0] ** 2
        )

    start = {"layer": {"w": jnp.zeros((2, 3))}, "chain": 0, "β": (0.0,)}
    fit = halfturn.sample(halfturn.from_jax(log_density, start), seed=1, output=tmp_path)
    np.testing.assert_allclose(fit["layer.w"].mean(axis=(0, 1)), GRID, atol=0.1)
    np.testing.assert_array_equal(fit["layer.w[1,2]"], fit["layer.w"][:, :, 1, 2])
    assert_moments(fit.summary(), [-5, *GRID.ravel(order="F"), 0], 1)
    tree = halfturn.load(tmp_path).to_datatree()
    assert list(tree.posterior) == ["chain_", "layer.w", "β.0"]
    assert tree.equals(fit.to_datatree())
    assert np.shares_memory(fit.to_datatree().posterior["layer.w"].values, fit.draws)


def test_names_that_would_collide_in_the_tree_keep_their_draws():
    def log_density(tree):
        return normal(jnp.stack(jax.tree.leaves(tree)))

    fit = halfturn.sample(halfturn.from_jax(log_density, {"a/b": 0.0, "a_b": 0.0, "draw": 0.0}), seed=1)
    posterior = fit.to_datatree().posterior
    for name, tree_name in {"a/b": "a_b_", "a_b": "a_b", "draw": "draw_"}.items():
        np.testing.assert_array_equal(posterior[tree_name], fit[name])


def test_the_density_is_compiled_once_for_all_batches_and_runs():
    traces = []

    def log_density(x):
        traces.append(x)
        return normal(x)

    model = halfturn.from_jax(log_density, np.zeros(3))
    traces.clear()
    first = halfturn.sample(model, method="nuts", seed=1)
    np.testing.assert_array_equal(first.draws, halfturn.sample(model, method="nuts", seed=1).draws)
    assert len(traces) == 1
    assert_moments(first.summary(), MEAN, SD)


def test_four_chains_neither_fork_nor_deadlock():
    script = """
import os, halfturn, jax.numpy as jnp
os.register_at_fork(before=lambda: os._exit(3))
model = halfturn.from_jax(lambda x: -0.5 * jnp.sum(x**2), jnp.ones(3) * 2)
print(halfturn.sample(model, chains=4, threads=4, seed=1).draws.shape)
"""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True, timeout=300)
    assert printed == "(4, 1000, 3)\n"


def test_double_precision_is_used_without_changing_jaxs_setting():
    # In single precision this offset would round the density to a constant.
    fit = halfturn.sample(halfturn.from_jax(lambda x: normal(x) + 1e9, jnp.zeros(3)), seed=1)
    assert_moments(fit.summary(), MEAN, SD)
    assert jnp.zeros(1).dtype == jnp.float32


def test_the_same_arrays_serve_in_single_precision_before_and_after():
    scale = np.array([0.1])

    def log_density(x):
        return -0.5 * jnp.sum((x / scale) ** 2)

    before = jax.jit(log_density)
    assert before(jnp.ones(1)).dtype == jnp.float32
    model = halfturn.from_jax(log_density, np.zeros(1))
    tree = halfturn.sample(model, seed=1).to_datatree()
    exact = -0.5 * (tree.posterior["x"][:, :, 0] / 0.1) ** 2
    np.testing.assert_allclose(tree.sample_stats["lp"], exact, rtol=1e-9)
    assert jax.jit(jax.grad(log_density))(jnp.ones(1)) == pytest.approx(-100)


def test_single_precision_can_be_asked_for():
    def log_density(x):
        assert x.dtype == jnp.float32
        return normal(x)

    fit = halfturn.sample(halfturn.from_jax(log_density, jnp.zeros(3), precision="single"), seed=1)
    assert "single precision" in repr(fit)
    assert_moments(fit.summary(), MEAN, SD)


def test_constrained_values_are_recorded():
    def log_gamma(position):
        return 3 * position["log_rate"] - jnp.exp(position["log_rate"])

    model = halfturn.from_jax(
        log_gamma, {"log_rate": 0.0}, constrain=lambda z: {"rate": jnp.exp(z["log_rate"])}
    )
    fit = halfturn.sample(model, seed=1, init={"log_rate": 1.0})
    assert fit.names == ["rate"]
    assert_moments(fit.summary(), 3, np.sqrt(3))


@pytest.mark.parametrize("options", [{"method": "nuts"}, {"method": "sphmc", "draws": 5}])
def test_the_loop_in_xla_gives_the_draws_of_calls_from_python(monkeypatch, options):
    """NUTS has batches narrower than the loop, and Picard phases wider ones."""

    def draws():
        with warnings.catch_warnings(action="ignore", category=halfturn.HalfturnWarning):
            model = halfturn.from_jax(normal, np.zeros(3))
            return halfturn.sample(model, **{"chains": 3, "draws": 100, "seed": 1, **options}).draws

    with monkeypatch.context() as patch:
        patch.setattr("halfturn._jax._padded", None)
        looped = draws()
    monkeypatch.setattr("halfturn._jax._MOST_LOOP_CHAINS", 0)
    np.testing.assert_allclose(looped, draws(), rtol=1e-6)


def test_an_error_inside_xla_stops_the_run_and_not_the_next():
    calls = itertools.count()

    def fail_once():
        if next(calls) == 50:
            raise ZeroDivisionError("the fiftieth batch")

    def log_density(x):
        jax.debug.callback(fail_once)
        return normal(x)

    model = halfturn.from_jax(log_density, np.zeros(3))
    with pytest.raises(Exception, match="the fiftieth batch"):
        halfturn.sample(model, seed=1)
    assert_moments(halfturn.sample(model, seed=1).summary(), MEAN, SD)


def scale_on_host(x):
    def scale(values):
        assert values.dtype == np.float64 and values.shape == (3,)
        return np.asarray(values) / SD

    return jax.pure_callback(scale, jax.ShapeDtypeStruct(x.shape, x.dtype), x)


def scale_in_loop(x):
    return jax.lax.while_loop(lambda z: jnp.abs(z * SD - x).max() > 1e-9, lambda z: (z + x / SD) / 2, x)


scale_with_vjp = jax.custom_vjp(scale_on_host)
scale_with_vjp.defvjp(lambda x: (scale_on_host(x), None), lambda _, cotangent: (scale_on_host(cotangent),))
scale_with_jvp = jax.custom_jvp(scale_on_host)
scale_with_jvp.defjvp(lambda x, tangents: (scale_on_host(*x), scale_on_host(*tangents)))


@pytest.mark.parametrize("scale", [scale_with_vjp, scale_with_jvp, scale_in_loop])
def test_callbacks_and_while_loops_are_sampled(scale):
    model = halfturn.from_jax(lambda x: -0.5 * jnp.sum(scale(x - MEAN) ** 2), np.zeros(3), constrain=scale)
    assert_moments(halfturn.sample(model, chains=2, draws=500, seed=1).summary(), MEAN / SD, 1)


def test_callbacks_on_the_threads_of_xla_are_in_double_precision():
    """XLA moves independent, expensive operations to its thread pool."""
    matrix = np.random.default_rng(1).random((600, 600))

    def constrain(x):
        branches = [jnp.tanh(matrix @ jnp.sin(k * matrix + x[0]))[0, :3] for k in range(4)]
        return x + 0 * sum(map(scale_on_host, branches))

    fit_options = {"chains": 1, "draws": 1, "seed": 1}
    with warnings.catch_warnings(action="ignore", category=halfturn.HalfturnWarning):
        fit = halfturn.sample(halfturn.from_jax(normal, np.zeros(3), constrain=constrain), **fit_options)
    np.testing.assert_allclose(
        fit.to_datatree().sample_stats["lp"], [[-0.5 * (((fit["x"] - MEAN) / SD) ** 2).sum()]]
    )
    assert not jax.config.jax_enable_x64


def test_threads_sample_one_model_at_once_and_leave_no_thread_behind():
    model = halfturn.from_jax(normal, np.zeros(3), constrain=lambda x: 2 * x)
    before = set(threading.enumerate())
    alone = [halfturn.sample(model, seed=seed).draws for seed in range(3)]
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(lambda seed: halfturn.sample(model, seed=seed).draws, range(3)))
    np.testing.assert_array_equal(together, alone)
    gc.collect()
    for thread in set(threading.enumerate()) - before:
        thread.join(60)
        assert not thread.is_alive()


def test_1024_chains_are_judged_by_nested_rhat():
    fit = halfturn.sample(halfturn.from_jax(normal, np.zeros(3)), chains=1024, draws=20, seed=1)
    assert fit["x"].shape == (1024, 20, 3)
    assert fit.run.superchains == 16
    assert (fit.summary()["nested_rhat"] < 1.01).all()
    assert_moments(fit.summary(), MEAN, SD)


def test_nested_rhat_sees_superchains_in_different_modes():
    def two_modes(x):
        return jax.nn.logsumexp(-0.5 * ((x - jnp.array([-1.5, 1.5])) / 0.01) ** 2)

    with pytest.warns(halfturn.HalfturnWarning) as caught:
        halfturn.sample(halfturn.from_jax(two_modes, 0.0), chains=256, draws=20, max_depth=3, seed=1)
    assert any("Nested R-hat" in str(each.message) for each in caught)


@pytest.mark.parametrize(
    ("log_density", "start", "message"),
    [
        (lambda x: x, np.zeros(3), r"one real number.*\(3,\)"),
        (lambda x: (x[0], x), np.zeros(3), "one real number"),
        (normal, {}, "holds no numbers"),
        (lambda x: scale_on_host(x).sum(), np.zeros(3), "(?s)cannot differentiate.*custom_jvp"),
        (lambda x: x["a.b"], {"a.b": 0.0, "a": {"b": 0.0}}, "both named 'a.b'"),
        (normal, {"x": "zero"}, "initial value of x has dtype"),
    ],
)
def test_bad_input_is_named(log_density, start, message):
    with pytest.raises(halfturn.InputError, match=message):
        halfturn.from_jax(log_density, start)
