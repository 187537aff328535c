"""Converts PyMC's `initvals` to positions in the sampler's unconstrained space."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pymc.initial_point import make_initial_point_fn
from pytensor.graph import Variable, ancestors
from pytensor.xtensor.type import XTensorType

from halfturn._alignment import has_index
from halfturn._arrays import Array, real_array
from halfturn._errors import InputError

_STRATEGIES = ("prior", "support_point")


def flatten_point(model: Any, point: Mapping[str, Any]) -> Array:
    return np.concatenate([np.ravel(point[value.name]) for value in model.value_vars], dtype=float)


def _draw_points(model: Any, overrides: Mapping[Any, Any], seeds: Sequence[int]) -> list[dict[str, Any]]:
    """Returns PyMC's transformed initial point for each seed."""
    make_point = make_initial_point_fn(model=model, overrides=overrides, return_transformed=True)
    # PyMC 6 does not seed the generators of pymc.dims, which the function shares with the model.
    states = {each: each.get_value() for each in make_point.__wrapped__.get_shared()}
    generators = [each for each, state in states.items() if isinstance(state, np.random.Generator)]
    points = []
    try:
        for seed in seeds:
            for index, generator in enumerate(generators):
                generator.set_value(np.random.default_rng([seed, 1 + index]))
            points.append(make_point(seed))
    finally:
        for generator in generators:
            generator.set_value(states[generator])
    return points


def make_default_point(model: Any) -> dict[str, Any]:
    return _draw_points(model, {}, [0])[0]


def _resolve_keys(model: Any, initvals: Any) -> tuple[dict[Any, Any], dict[Any, Any]]:
    """Returns the constrained values and strategies, and the transformed values, both by free variable."""
    free = {variable.name: variable for variable in model.free_RVs}
    by_value_name = {model.rvs_to_values[variable].name: variable for variable in model.free_RVs}
    if isinstance(initvals, str):
        initvals = dict.fromkeys(free, initvals)
    if not isinstance(initvals, Mapping):
        raise InputError(f"'init' must be a dict of values for any of {list(free)}, not {initvals!r}.")
    constrained: dict[Any, Any] = {}
    transformed: dict[Any, Any] = {}
    for key, value in initvals.items():
        name = getattr(key, "name", key)
        if name not in by_value_name and name not in model.named_vars:
            raise InputError(f"'init' has {name!r}, but it takes values for any of {list(free)}.")
        # Like PyMC, this ignores deterministics, which the result of find_MAP() includes.
        variable = free.get(name, by_value_name.get(name))
        if variable is None or value is None:
            continue
        transformed.pop(variable, None)
        if name in free or isinstance(value, str):
            constrained[variable] = value
        else:
            transformed[variable] = value
    return constrained, transformed


def _convert_value(model: Any, name: str, value: Any, shape: tuple[int, ...]) -> Array:
    if isinstance(value, Variable):
        if _depends_on_free_variables(model, value):
            raise InputError(f"The initial value of {name} must not depend on other random variables.")
        value = value.eval(mode="FAST_COMPILE")
    if has_index(value):
        for axis, dim in zip(range(value.ndim), model.named_vars_to_dims.get(name, ()), strict=False):
            labels = model.coords.get(dim) or ()
            if value.axes[axis].is_unique and set(value.axes[axis]) == set(labels):
                value = value.reindex(list(labels), axis=axis)
    array = real_array(value, f"The initial value of {name}")
    try:
        return np.broadcast_to(array, shape).copy()
    except ValueError:
        raise InputError(f"The initial value of {name} has shape {array.shape}, not {shape}.") from None


def _depends_on_free_variables(model: Any, expression: Any) -> bool:
    return not set(model.free_RVs).isdisjoint(ancestors([expression]))


def _make_positions(model: Any, initvals: Any, seeds: Sequence[int]) -> list[Array]:
    """Returns one position for each seed, with NaN for the variables that `initvals` omits."""
    constrained, transformed = _resolve_keys(model, initvals)
    # A variable without a transform has the same name, and so one entry, in both points.
    default_point = {
        **make_initial_point_fn(model=model, return_transformed=False)(0),
        **make_default_point(model),
    }
    # PyMC takes only constants as overrides, and for a variable of pymc.dims only strategies. The other
    # values replace its result.
    overrides, exact_values = {}, {}
    for variable, value in constrained.items():
        if not isinstance(value, str):
            value = _convert_value(model, variable.name, value, default_point[variable.name].shape)
        elif value not in _STRATEGIES:
            raise InputError(
                f"The initial value of {variable.name} is {value!r}, not a number or one of {_STRATEGIES}."
            )
        if isinstance(value, str) or not isinstance(variable.type, XTensorType):
            overrides[variable] = value
        elif (transform := model.rvs_to_transforms[variable]) is None:
            transformed[variable] = value
        else:
            transformed[variable] = transform.forward(
                variable.type.make_constant(value), *variable.owner.inputs
            )
    for variable, value in transformed.items():
        value_variable = model.rvs_to_values[variable]
        name = value_variable.name
        exact_values[name] = _convert_value(model, name, value, default_point[name].shape)
        if not isinstance(variable.type, XTensorType):
            # This override serves the variables whose transforms or priors depend on this one.
            constant = value_variable.type.make_constant(exact_values[name])
            expression = model.rvs_to_transforms[variable].backward(constant, *variable.owner.inputs)
            if not _depends_on_free_variables(model, expression):
                overrides[variable] = expression.eval(mode="FAST_COMPILE")

    positions = []
    for point in _draw_points(model, overrides, seeds):
        point.update(exact_values)
        for variable in model.free_RVs:
            name = model.rvs_to_values[variable].name
            if variable not in constrained and variable not in transformed:
                point[name] = np.full(point[name].shape, np.nan)
            elif not np.isfinite(point[name]).all():
                raise InputError(
                    f"The initial value of {variable.name} must lie strictly inside its support."
                )
        positions.append(flatten_point(model, point))
    return positions


def make_initial_positions(model: Any, init: Any, chain_count: int, seed: int) -> list[Array]:
    """`init` is one set of initvals for all chains, or a sequence with a set or None for each chain."""
    is_sequence = isinstance(init, Sequence | np.ndarray) and not isinstance(init, str)
    sets = [{} if each is None else each for each in init] if is_sequence else [init]
    seeds = np.random.SeedSequence(seed).generate_state(max(chain_count, len(sets))).tolist()
    if len(sets) == 1:
        return _make_positions(model, sets[0], seeds)
    return [_make_positions(model, each, [seeds[index]])[0] for index, each in enumerate(sets)]
