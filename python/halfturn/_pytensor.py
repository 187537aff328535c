"""Turns a PyMC model's graphs into C functions of one flat, unconstrained vector."""

import hashlib
import math
import pickle
import threading
import traceback
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numba
import numpy as np
import pytensor
import pytensor.tensor as pt
from pymc.pytensorf import compile as compile_graph
from pytensor.compile import SharedVariable
from pytensor.graph import clone_replace, graph_inputs, rewrite_graph

from halfturn._arrays import Array
from halfturn._density import CFUNC_SIGNATURE
from halfturn._errors import InputError

_LIBRARIES = {"halfturn", "numba", "numpy", "pymc", "pytensor", "scipy"}
_REPORT_SIGNATURE = "intc(uintp, uintp, CPointer(float64), CPointer(float64), voidptr)"


def _as_constant(shared: Any) -> Any:
    value = shared.get_value()
    if isinstance(value, np.random.Generator):
        raise InputError(
            "The model draws random numbers in its density or in a deterministic, as pm.Minibatch and "
            "pm.Simulator do. Take those out, or leave the deterministic out of 'var_names'."
        )
    return shared.type.make_constant(value)


def _cfunc(signature: str, function: Callable[..., int]) -> Any:
    with warnings.catch_warnings():
        # Large data are referred to by address, so numba cannot cache the code.
        warnings.filterwarnings("ignore", "Cannot cache compiled function")
        return numba.cfunc(signature)(function)


def _is_numerical_failure(error: Exception) -> bool:
    """Whether a built-in Op met a singular matrix or a zero divisor, where the density is undefined."""
    # The frames that numba adds for compiled code belong to no module.
    modules = (
        frame.f_globals.get("__name__", "numba") for frame, _ in traceback.walk_tb(error.__traceback__)
    )
    if any(module.partition(".")[0] not in _LIBRARIES for module in modules):
        return False
    # SciPy has no exception type for a matrix that is not finite; PyMC recognises the same text.
    is_not_finite = isinstance(error, ValueError) and "must not contain infs or nans" in str(error).lower()
    return is_not_finite or isinstance(error, np.linalg.LinAlgError | ZeroDivisionError)


class GraphFunction:
    """A function of one position: as a C function at `address`, and as a Python function that may raise.

    A C function can only return a code, so the sampler repeats a failed call in Python. Ops written in
    Python may be neither repeatable nor thread-safe, so with those `address` is 0, and calls are serialized.
    """

    _lock = threading.RLock()

    def __init__(self, python_function: Callable[[Array], Any], cfunc: Any) -> None:
        self._python_function = python_function
        self._cfunc = cfunc
        self.address: int = 0 if cfunc is None else cfunc.address

    def __call__(self, position: Array) -> Any:
        with self._lock:
            # numba would compile again for a read-only array.
            return self._python_function(position.copy())


class DataSnapshot:
    """Detects changes to a model's data and coords."""

    def __init__(self, model: Any) -> None:
        outputs = [*model.basic_RVs, *model.deterministics, *model.potentials, *model.rvs_to_values.values()]
        self._model = model
        self._dims = list(model.coords)
        self._shared = [
            leaf
            for leaf in graph_inputs(outputs)
            if isinstance(leaf, SharedVariable) and not isinstance(leaf.get_value(), np.random.Generator)
        ]
        self._checksum = self._compute_checksum()

    def _compute_checksum(self) -> bytes:
        checksum = hashlib.sha256(repr([self._model.coords[dim] for dim in self._dims]).encode())
        for variable in self._shared:
            checksum.update(pickle.dumps(variable.get_value()))
        return checksum.digest()

    def is_stale(self) -> bool:
        return self._compute_checksum() != self._checksum


class FlatGraph:
    """A model whose value variables, shaped as in `point`, are slices of one vector."""

    def __init__(self, model: Any, point: Mapping[str, Any]) -> None:
        shapes = [np.shape(point[value.name]) for value in model.value_vars]
        ends = np.cumsum([math.prod(shape) for shape in shapes]).tolist()
        self.dimension: int = ends[-1]
        self._model = model
        self._position = pt.tensor("position", shape=(self.dimension,), dtype="float64")
        self._slices = {
            value: value.type.filter_variable(self._position[start:end].reshape(shape).astype(value.dtype))
            for value, shape, start, end in zip(model.value_vars, shapes, [0, *ends[:-1]], ends, strict=True)
        }

    def of_position(self, outputs: Sequence[Any]) -> list[Any]:
        """The outputs as functions of the vector alone. Constant data and shapes compile to faster code."""
        tensors = [pt.as_tensor(output, allow_xtensor_conversion=True) for output in outputs]
        data = {
            leaf: _as_constant(leaf) for leaf in graph_inputs(tensors) if isinstance(leaf, SharedVariable)
        }
        return list(clone_replace(tensors, {**self._slices, **data}, rebuild_strict=False))

    def shapes(self, outputs: Sequence[Any], position: Array) -> list[tuple[int, ...]]:
        shapes = [output.shape for output in outputs]
        evaluate = pytensor.function([self._position], shapes, mode="FAST_COMPILE", on_unused_input="ignore")
        return [tuple(shape.tolist()) for shape in evaluate(position)]

    def _jit(self, outputs: Sequence[Any]) -> tuple[Any, bool]:
        """Returns numba's function, and whether it calls an Op's `perform` method."""
        # PyMC reads `check_bounds` from the model in context.
        with self._model, warnings.catch_warnings(record=True, action="always") as caught:
            function = compile_graph([self._position], outputs, mode="NUMBA", on_unused_input="ignore")
        for each in caught:
            warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)
        # This warning is PyTensor's only report that an Op, at any depth of the graph, has no numba form.
        return function.vm.jit_fn, any("object mode to run" in str(each.message) for each in caught)

    def compile_log_density(self) -> GraphFunction:
        # Differentiating the stabilised graph keeps the gradient finite wherever the density is.
        graph = rewrite_graph(self._model.logp(), include=["canonicalize", "stabilize"])
        slopes = pt.grad(graph, self._model.value_vars, disconnected_inputs="ignore")
        value, *slopes = self.of_position([graph, *slopes])
        evaluate, calls_python = self._jit([value, pt.concatenate([slope.ravel() for slope in slopes])])
        size = self.dimension

        def log_density(_size: int, x: Any, gradient: Any, result: Any, _user: Any) -> int:
            try:
                value, slopes = evaluate(numba.carray(x, (size,)))
            except Exception:
                return -1
            result[0] = value.item()
            for i in range(size):
                gradient[i] = slopes[i]
            return 0

        def evaluate_or_raise(position: Array) -> tuple[float, Array]:
            try:
                value, slopes = evaluate(position)
            except Exception as error:
                if not _is_numerical_failure(error):
                    raise
                return -math.inf, np.full(size, np.nan)
            return float(value), np.ascontiguousarray(slopes, dtype=np.float64)

        return GraphFunction(
            evaluate_or_raise, None if calls_python else _cfunc(CFUNC_SIGNATURE, log_density)
        )

    def compile_report(self, outputs: Sequence[Any], column_count: int) -> GraphFunction:
        evaluate, calls_python = self._jit(
            [pt.concatenate([output.T.ravel().astype("float64") for output in outputs])]
        )
        size = self.dimension

        def report(_size: int, columns: int, x: Any, row: Any, _user: Any) -> int:
            try:
                (values,) = evaluate(numba.carray(x, (size,)))
            except Exception:
                return -1
            if len(values) != columns:
                return -1
            for i in range(len(values)):
                row[i] = values[i]
            return 0

        def report_or_raise(position: Array) -> Array:
            (values,) = evaluate(position)
            if len(values) != column_count:
                raise InputError(
                    f"The model's variables have {column_count} values at the initial point, but "
                    f"{len(values)} at a draw. Leave deterministics whose shape varies out of 'var_names'."
                )
            return np.ascontiguousarray(values)

        return GraphFunction(report_or_raise, None if calls_python else _cfunc(_REPORT_SIGNATURE, report))
