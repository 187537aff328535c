"""Fills the groups of ArviZ's tree that have an entry for each observation."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import xarray

from halfturn import _core
from halfturn._errors import InputError
from halfturn._prediction import Rows

_VARIABLES = {"log_likelihood": "log_lik", "posterior_predictive": "y_rep", "observed_data": "y"}


def _read_observed(data: Mapping[str, Any], name: str) -> xarray.DataArray:
    if name not in data:
        raise InputError(
            f"The model's data have no variable '{name}'. Name one, as in observed_data='z', and give a "
            "loaded fit its data with data=."
        )
    values = np.asarray(data[name])
    # Stan's JSON has "NaN" and "Inf" as strings.
    return _assign_default_dims(values.astype(float) if values.dtype.kind == "U" else values, name)


def _assign_default_dims(values: np.ndarray[Any, Any], name: str) -> xarray.DataArray:
    coords = [(f"{name}_dim_{axis}", np.arange(size)) for axis, size in enumerate(values.shape)]
    return xarray.DataArray(values, coords, name=name)


def _extract_variable(tree: xarray.DataTree, group: str, name: str) -> xarray.DataArray:
    posterior = tree["posterior"].to_dataset()
    if name not in posterior:
        raise InputError(f"The model has no variable '{name}'. Name one, as in {group}='z'.")
    remainder = posterior.drop_vars(name)
    used_dims = {"chain", "draw", *(dim for variable in remainder.values() for dim in variable.dims)}
    tree["posterior"] = remainder.drop_dims([dim for dim in remainder.dims if dim not in used_dims])
    return posterior[name]


def _label_like(draws: xarray.DataArray, observed: xarray.DataArray) -> xarray.DataArray:
    """Gives `draws` the name of `observed`, and its dimensions if their shapes agree."""
    if draws.shape[2:] != observed.shape:
        return draws.rename(observed.name)
    labelled = xarray.DataArray(draws.data, observed.coords, ("chain", "draw", *observed.dims), observed.name)
    return labelled.assign_coords(chain=draws["chain"], draw=draws["draw"])


def _is_integral(array: xarray.DataArray) -> bool:
    values = array.to_numpy().astype(float, copy=False)
    return bool(((values == np.round(values)) & (np.abs(values) < 2**53)).all())


def move_variables(tree: xarray.DataTree, choices: Mapping[str, bool | str], data: Mapping[str, Any]) -> None:
    """`choices` has each group's variable, or True for the usual one.

    ArviZ pairs the groups by the name and the dimensions of their variable, so all take the observed one's.
    """
    names = {
        group: choice if isinstance(choice, str) else _VARIABLES[group] for group, choice in choices.items()
    }
    observed_name = names.pop("observed_data", None)
    arrays = {group: _extract_variable(tree, group, name) for group, name in names.items()}
    if not arrays and observed_name is None:
        return
    attributes = tree["posterior"].attrs
    if "observed_data" in tree:
        # A PyMC model has the group already. With several variables there, only the user can choose one.
        candidates = dict(tree["observed_data"].to_dataset())
        observed = next(iter(candidates.values())) if len(candidates) == 1 else candidates.get(observed_name)
    elif observed_name is not None:
        observed = _read_observed(data, observed_name)
    else:
        shape = arrays.get("posterior_predictive", next(iter(arrays.values()))).shape[2:]
        observed = _assign_default_dims(np.zeros(shape), _VARIABLES["observed_data"])
    if observed is not None:
        # Stan's draws are all float64, JSON has no types, and ArviZ selects its discrete plots by dtype.
        if (replicates := arrays.get("posterior_predictive")) is not None:
            dtype = np.int64 if _is_integral(observed) and _is_integral(replicates) else np.float64
            observed, arrays["posterior_predictive"] = (
                observed.astype(dtype),
                replicates.astype(dtype, copy=False),
            )
        arrays = {group: _label_like(draws, observed) for group, draws in arrays.items()}
        if observed_name is not None and "observed_data" not in tree:
            arrays["observed_data"] = observed
    for group, array in arrays.items():
        tree[group] = array.to_dataset().assign_attrs(attributes)


def compute_groups(tree: xarray.DataTree, groups: Collection[str], result: _core.Result, fitted: Any) -> None:
    """Of a regression. Draws from its prior alone go into the groups for those."""
    prior = _core.is_prior(result)
    if prior:
        tree["prior"] = tree["posterior"].to_dataset()
        del tree["posterior"], tree["sample_stats"]
    if not groups:
        return
    rows = Rows(result, None, fitted, True)
    label = rows.native.label.replace("/", "_")
    name = label + ("_" if label in ("chain", "draw", "row") else "")
    if "observed_data" in groups:
        tree["observed_data"] = rows.observations().to_dataset(name=name)
    if "log_likelihood" in groups:
        tree["log_likelihood"] = rows.draws("log_likelihood").to_dataset(name=name)
    if "posterior_predictive" in groups:
        tree["prior_predictive" if prior else "posterior_predictive"] = rows.draws("response").to_dataset(
            name=name
        )
