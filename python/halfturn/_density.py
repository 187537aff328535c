"""A model made from one function of a NumPy array, or from a compiled one."""

import _ctypes
import ctypes
import math
import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from halfturn import _core
from halfturn._arrays import Array, pair, real_array, whole_number
from halfturn._errors import InputError
from halfturn._model import Layout, Model, position_json
from halfturn._variables import Variable

CFUNC_SIGNATURE = "intc(uintp, CPointer(float64), CPointer(float64), CPointer(float64), voidptr)"
"""For numba.cfunc: status = f(dim, x, gradient, log_density, user)."""

_PAIR = "Without gradient_only=True the function must return (log_density, gradient)"


def _address(function: Any) -> int | None:
    """Where a numba cfunc or a ctypes function is, if its signature is right; None for other functions."""
    pointer = getattr(function, "ctypes", function)
    if not isinstance(pointer, _ctypes.CFuncPtr):
        return None
    arguments = getattr(pointer, "argtypes", None)
    # A function taken from a ctypes library declares nothing.
    if arguments is not None:
        doubles = [ctypes.POINTER(ctypes.c_double)] * 3
        integers = (ctypes.c_int, ctypes.c_int64)
        if len(arguments) != 5 or list(arguments[1:4]) != doubles or pointer.restype not in integers:
            raise InputError(f"A compiled function must have the signature {CFUNC_SIGNATURE}.")
    return ctypes.cast(pointer, ctypes.c_void_p).value


class _ExceptionForwarder:
    """A sys.unraisablehook. numba and ctypes pass it a compiled function's exception, then return success."""

    def __init__(self) -> None:
        self._previous_hook = sys.unraisablehook

    def __call__(self, unraisable: Any) -> None:
        if unraisable.exc_value is None or not _core.record_exception(unraisable.exc_value):
            self._previous_hook(unraisable)


class Density(Model):
    """A log density on `dim` unconstrained coordinates, known up to a constant. Its draws are named `x`.

    `f(x)` returns `(log_density, gradient)`, and rejects a point with a log density of -inf or NaN.

    - `batched`: `x` is `(batch, dim)`, and the results are `(batch,)` and `(batch, dim)`. The batch varies.
    - `gradient_only`: `f` returns the gradient alone. Only the papers' methods can sample that.
    - `f` may be a numba cfunc or a ctypes function with `CFUNC_SIGNATURE`. It then runs on all cores without
      the interpreter lock, and its last argument points to the array `user_data`. It returns 0 for success,
      more to reject the point, and less to stop the run.
    """

    def __init__(
        self,
        f: Callable[..., Any],
        dim: int,
        *,
        batched: bool = False,
        gradient_only: bool = False,
        user_data: np.ndarray[Any, Any] | None = None,
    ) -> None:
        self.dimension = whole_number(dim, "dim", least=1)
        self._function = f
        self._address = _address(f)
        self._batched = batched
        self._gradient_only = gradient_only
        self._user_data = None if user_data is None else np.ascontiguousarray(user_data)
        if self._address is None and not callable(f):
            raise InputError(f"'f' must be a function, not a {type(f).__name__}.")
        if self._address is None and user_data is not None:
            raise InputError("'user_data' is for compiled functions. Give a Python function a closure.")
        if self._address is not None and (batched or gradient_only):
            raise InputError("A compiled function takes one point, and gives its log density and gradient.")

    def _native(self, chains: int) -> _core.Model:
        outline = "a gradient" if self._gradient_only else "a density"
        layout = Layout("density", outline, self.dimension, [Variable("x", (self.dimension,))])
        if self._address is not None:
            user = 0 if self._user_data is None else self._user_data.ctypes.data
            if not isinstance(sys.unraisablehook, _ExceptionForwarder):
                sys.unraisablehook = _ExceptionForwarder()
            return _core.compiled_model(layout, self._address, user)
        evaluate = self._call if self._batched else self._call_each
        return _core.callback_model(layout, evaluate, None, not self._gradient_only)

    def _call(self, x: Array) -> tuple[Array, Array]:
        shape = x.shape
        result = self._function(x)
        value, gradient = (np.zeros(shape[:-1]), result) if self._gradient_only else pair(result, _PAIR)
        log_density = real_array(value, "The log density", shape[:-1])
        if not self._batched and not math.isfinite(log_density):
            return log_density, np.full(shape, np.nan)
        return log_density, real_array(gradient, "The gradient", shape)

    def _call_each(self, points: Array) -> tuple[Array, Array]:
        log_densities, gradients = np.empty(len(points)), np.empty_like(points)
        for row in range(len(points)):
            log_densities[row], gradients[row] = self._call(points[row])
        return log_densities, gradients

    def _initial_json(self, values: Any) -> str:
        if isinstance(values, Mapping):
            if list(values) != ["x"]:
                raise InputError(f"A density has one variable, 'x', but 'init' names {list(values)}.")
            values = values["x"]
        return position_json(real_array(values, "The initial value", (self.dimension,)))
