"""Gives every sampler's arrays the same names."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from benchmarks.common.sampler import Draws


def flatten(arrays: Mapping[str, Any], **details: Any) -> Draws:
    """Each array is (chain, draw, ...)."""
    flat = {name: np.asarray(array, float).reshape(*array.shape[:2], -1) for name, array in arrays.items()}
    names = [f"{name}.{k + 1}" for name, array in flat.items() for k in range(array.shape[2])]
    return Draws(names, np.moveaxis(np.dstack(list(flat.values())), 2, 0), **details)
