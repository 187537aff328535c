"""Lays a fit out as the xarray tree that ArviZ reads."""

from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray

from halfturn import _core
from halfturn._arrays import Array
from halfturn._model import Context
from halfturn._variables import Coords, Variable

if TYPE_CHECKING:
    from halfturn._fit import Run

_SAMPLE_DIMS = ("chain", "draw")
_STATISTICS = {
    "lp__": ("lp", np.float64),
    "accept_stat__": ("acceptance_rate", np.float64),
    "stepsize__": ("step_size", np.float64),
    "treedepth__": ("tree_depth", np.int64),
    "n_leapfrog__": ("n_steps", np.int64),
    "divergent__": ("diverging", np.bool_),
    "energy__": ("energy", np.float64),
}


def _statistics(rows: Array, max_depth: int) -> dict[str, Any]:
    """A statistic that means nothing for the kernel is 0 throughout, and is left out."""
    columns = {name: rows[:, :, place] for place, name in enumerate(_core.statistic_names)}
    meaningful = {name for name, values in columns.items() if values.any()}
    if "energy__" in meaningful:
        meaningful.add("divergent__")
    statistics: dict[str, Any] = {
        name: columns[column].astype(dtype, copy=False)
        for column, (name, dtype) in _STATISTICS.items()
        if column in meaningful
    }
    if "divergent__" in meaningful:
        statistics["reached_max_treedepth"] = columns["treedepth__"] >= max_depth
    return statistics


def _assign_names(names: Collection[str], reserved: Collection[str]) -> dict[str, str]:
    """Maps each name to a distinct one that has no slash, as a tree requires, and is not reserved."""
    assigned = {name: name for name in names if "/" not in name and name not in reserved}
    taken = {*assigned, *reserved}
    for name in names:
        if name not in assigned:
            candidate = name.replace("/", "_")
            while candidate in taken:
                candidate += "_"
            assigned[name] = candidate
            taken.add(candidate)
    return assigned


def _dataset(
    arrays: Mapping[str, Any], variables: Iterable[Variable], coords: Coords, leading: tuple[str, ...]
) -> xarray.Dataset:
    dims = {each.name: [*leading, *each.dim_names] for each in variables}
    sizes = {dim: size for name in dims for dim, size in zip(dims[name], arrays[name].shape, strict=True)}
    dim_names = _assign_names(sizes, ())
    names = _assign_names(dims, dim_names.values())
    return xarray.Dataset(
        {names[name]: ([dim_names[dim] for dim in dims[name]], arrays[name]) for name in dims},
        coords={dim_names[dim]: coords.get(dim, np.arange(size)) for dim, size in sizes.items()},
    )


def _data_group(arrays: Mapping[Variable, Any], coords: Coords) -> xarray.Dataset:
    return _dataset({variable.name: array for variable, array in arrays.items()}, arrays, coords, ())


def to_datatree(
    rows: Array,
    arrays: Mapping[str, Any],
    layout: tuple[list[Variable], Coords],
    context: Context,
    run: "Run",
) -> xarray.DataTree:
    statistics = _statistics(rows, run.max_depth)
    groups = {
        "posterior": _dataset(arrays, *layout, _SAMPLE_DIMS),
        "sample_stats": _dataset(statistics, [Variable(name, ()) for name in statistics], {}, _SAMPLE_DIMS),
        **{name: _data_group(values, context.coords) for name, values in context.groups.items() if values},
    }
    # Only what netCDF can store.
    attributes = {
        "created_at": datetime.now(UTC).isoformat(),
        "inference_library": "halfturn",
        "inference_library_version": _core.version,
        "method": run.method or "unknown",
        "exact": int(run.exact),
        "complete": int(run.complete),
        "seed": run.seed,
        "sampling_time": sum(run.seconds.values()),
        "tuning_steps": run.warmup_transitions,
    }
    return xarray.DataTree.from_dict({name: group.assign_attrs(attributes) for name, group in groups.items()})
