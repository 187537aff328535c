"""Differentiates and batches a JAX function with the fastest transformations that its primitives support."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from halfturn._errors import InputError

Function = Callable[[Any], Any]

# Bounds the memory of forward mode, which evaluates the function once for each coordinate.
_MAX_TANGENT_BATCH = 32


def _evaluate_reverse(jax: Any, function: Function, x: Any) -> Any:
    value, gradient = jax.value_and_grad(function)(x)
    # One array, since each transfer from a device is a round trip.
    return jax.numpy.append(gradient, value)


def _evaluate_forward(jax: Any, function: Function, batch_size: int | None, x: Any) -> Any:
    def differentiate_along(index: Any) -> Any:
        return jax.jvp(function, (x,), (jax.nn.one_hot(index, x.size, dtype=x.dtype),))

    values, gradient = jax.lax.map(differentiate_along, jax.numpy.arange(x.size), batch_size=batch_size)
    return jax.numpy.append(gradient, values[0])


def _select_traceable(jax: Any, candidates: Iterable[Function], points: Any, failure: str) -> Function:
    """Returns the first candidate that JAX can trace. Its errors for a missing rule have no common type."""
    errors = []
    for candidate in candidates:
        try:
            jax.eval_shape(candidate, points)
        except Exception as error:
            errors.append(error)
        else:
            return candidate
    reasons = dict.fromkeys(str(error).partition("\n")[0] for error in errors)
    raise InputError("\n- ".join([failure, *reasons])) from errors[0]


def _list_batched_forms(jax: Any, function: Function) -> list[Function]:
    """The sequential form serves primitives without a batching rule, such as a plain pure_callback."""
    return [jax.vmap(function), partial(jax.lax.map, function)]


def batch_function(jax: Any, function: Function, points: Any) -> Function:
    """Returns `function` over the rows of an array such as `points`."""
    return _select_traceable(
        jax, _list_batched_forms(jax, function), points, "JAX cannot batch the function:"
    )


def batch_gradient(jax: Any, log_density: Function, points: Any) -> Function:
    """Returns a function from the rows of an array such as `points` to rows of a gradient and a log density.

    Forward mode serves what reverse mode cannot differentiate, such as while_loop.
    """
    evaluators = [
        partial(_evaluate_reverse, jax, log_density),
        partial(_evaluate_forward, jax, log_density, min(points.shape[1], _MAX_TANGENT_BATCH)),
        partial(_evaluate_forward, jax, log_density, None),
    ]
    candidates = [batched for each in evaluators for batched in _list_batched_forms(jax, each)]
    failure = "JAX cannot differentiate the log density in reverse mode or in forward mode:"
    return _select_traceable(jax, candidates, points, failure)


def has_host_callback(jaxpr: Any) -> bool:
    """Whether the program takes values from a Python function at run time."""
    from jax.extend.core import jaxprs_in_params

    return any(
        equation.primitive.name in ("pure_callback", "io_callback")
        or any(map(has_host_callback, jaxprs_in_params(equation.params)))
        for equation in jaxpr.eqns
    )
