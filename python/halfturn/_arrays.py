"""Checks of the arrays that users pass in or that their functions return."""

import json
import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfturn._errors import InputError

Array = NDArray[np.float64]


def real_array(value: object, what: str, shape: tuple[int, ...] | None = None) -> Array:
    """The value in double precision. `what` opens the message if its dtype or shape is wrong."""
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise InputError(f"{what} is not an array: {error}") from error
    if array.dtype.kind not in "fiu":
        found = "is None" if value is None else f"has dtype {array.dtype}"
        raise InputError(f"{what} {found}, but it must hold real numbers, such as float64.")
    if shape is not None and array.shape != shape:
        wanted = f"have shape {shape}" if shape else "be one number"
        raise InputError(f"{what} has shape {array.shape}, but it must {wanted}.")
    return array.astype(np.float64, order="C", copy=False)


def whole_number(value: Any, name: str, least: int = 0) -> int:
    if hasattr(value, "__index__") and least <= operator.index(value) < 2**64:
        return operator.index(value)
    raise InputError(f"'{name}' must be a whole number, {least} or more, not {value!r}.")


def pair(result: object, expectation: str) -> tuple[Any, Any]:
    """A function's two results."""
    if isinstance(result, tuple | list) and len(result) == 2:
        return result[0], result[1]
    size = f" of length {len(result)}" if isinstance(result, tuple | list) else ""
    raise InputError(f"{expectation}, but it returned a value of type {type(result).__name__}{size}.")


def to_json(variables: object, what: str) -> str:
    """Named numbers and arrays, as Stan reads them. A tuple is a Stan tuple only if written as a dict."""

    def plain(value: object) -> Any:
        if isinstance(value, Mapping):
            return {str(key): plain(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [each if type(each) in (int, float) else plain(each) for each in value]
        array = np.asarray(value)
        if array.dtype.kind == "c":
            array = np.stack([array.real, array.imag], axis=-1)
        if array.dtype.kind not in "fiub":
            raise TypeError(array.dtype)
        return (array.astype(int) if array.dtype.kind == "b" else array).tolist()

    if not isinstance(variables, Mapping):
        raise InputError(f"{what} must be a dict of numbers and arrays, not a {type(variables).__name__}.")
    converted = {}
    for name, value in variables.items():
        try:
            converted[str(name)] = plain(value)
        except TypeError as error:
            raise InputError(f"{what} must hold numbers, but {name!r} has dtype {error}.") from None
    return json.dumps(converted)
