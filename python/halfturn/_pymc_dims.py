"""Reads a PyMC model's coords, dims and data, and checks each variable's dims against its shape."""

from typing import Any

import numpy as np
from pymc.backends.arviz import find_constants, find_observations
from pytensor.xtensor.type import XTensorType

from halfturn._errors import InputError
from halfturn._variables import Coords, DataGroups, Variable, make_ticks


def get_coords(model: Any) -> Coords:
    return {dim: make_ticks(values) for dim, values in model.coords.items() if values is not None}


class DimensionChecker:
    """Describes the variables of one model, so that each dimension has the same length in all of them."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._lengths = {dim: len(values) for dim, values in model.coords.items() if values is not None}

    def describe_variable(self, name: str, shape: tuple[int, ...], dtype: str) -> Variable:
        dims = list(self._model.named_vars_to_dims.get(name, ()))
        for axis, (dim, length) in enumerate(zip(dims, shape, strict=False)):
            if dim is None or length == self._get_length(dim):
                continue
            if not isinstance(self._model[name].type, XTensorType):
                raise InputError(
                    f"Variable '{name}' has shape {shape}, but its dimension '{dim}' has length "
                    f"{self._get_length(dim)}, not {length}. Correct its dims, or the model's coords."
                )
            # In pymc.dims, slicing and concatenation keep the name of a dimension whose length they change.
            dims[axis] = f"{name}_{dim}"
            while dims[axis] in self._model.coords:
                dims[axis] += "_"
        return Variable(name, shape, tuple(dims), dtype)

    def _get_length(self, dim: str) -> int:
        if dim not in self._lengths:
            self._lengths[dim] = int(self._model.dim_lengths[dim].eval(mode="FAST_COMPILE"))
        return self._lengths[dim]

    def copy_data(self) -> DataGroups:
        """Sparse matrices are omitted, since xarray cannot hold them."""
        groups = {
            "observed_data": find_observations(self._model),
            "constant_data": find_constants(self._model),
        }
        return {
            group: {
                self.describe_variable(name, array.shape, str(array.dtype)): array
                for name, value in values.items()
                if (array := np.array(value)).dtype.kind != "O"
            }
            for group, values in groups.items()
        }
