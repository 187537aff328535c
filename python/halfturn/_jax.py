"""A JAX log density over a pytree, compiled and batched over chains."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any, Literal

import numpy as np

from halfturn import _core, _xla_loop
from halfturn._arrays import Array, real_array
from halfturn._errors import InputError, import_extra
from halfturn._jax_transforms import batch_function, batch_gradient, has_host_callback
from halfturn._model import Layout, Model, position_json
from halfturn._variables import Variable

# The library reports each chain's draws in batches of at most this many.
_REPORT_WIDTH = 32
# With more chains than this, a call from Python is a small share of a batch.
_MOST_LOOP_CHAINS = 63
_GLOBAL_PRECISION_LOCK = threading.RLock()


@contextmanager
def _enable_global_x64(jax: Any) -> Iterator[None]:
    """XLA runs callbacks on its own threads, where JAX converts their arrays by the global setting."""
    with _GLOBAL_PRECISION_LOCK:
        previous = jax.enable_x64.get_global()
        jax.config.update("jax_enable_x64", True)
        try:
            yield
        finally:
            jax.config.update("jax_enable_x64", previous)


def _widths(chains: int) -> list[int]:
    """The batch sizes to compile. Few chains are active early in warm-up, so there are small ones too."""
    return [*(width for width in (16, 128, 1024) if 4 * width <= chains), chains]


def _padded(function: Callable[[Array], Array], points: Array, widths: list[int]) -> Array:
    """Calls the function on batches of the given sizes only, since each new size is compiled anew."""
    count = len(points)
    if count in widths:
        return function(points)
    if count > widths[-1]:
        batches = [points[first : first + widths[-1]] for first in range(0, count, widths[-1])]
        return np.concatenate([_padded(function, batch, widths) for batch in batches])
    width = next(width for width in widths if width > count)
    return function(points[np.arange(width) % count])[:count]


class JaxModel(Model):
    def __init__(
        self,
        log_density: Callable[[Any], Any],
        position: Any,
        constrain: Callable[[Any], Any] | None,
        double: bool,
    ) -> None:
        self._jax = jax = import_extra("jax", "jax")
        self._double = double
        self._structure = jax.tree.structure(position)
        self._variables = self._describe(position)
        self.dimension = sum(variable.size for variable in self._variables)
        if self.dimension == 0:
            raise InputError("'initial_position' holds no numbers. Give an array, or a dict of arrays.")
        guess = self._flatten(position)
        value = self._shapes_of(log_density)
        if getattr(value, "shape", None) != () or value.dtype.kind != "f":
            raise InputError(f"The log density must return one real number, but it returns {value}.")

        points = np.zeros((2, self.dimension))
        with self._tracing():
            evaluate = batch_gradient(jax, lambda x: log_density(self._unflatten(x)), points)
            report = constrain and batch_function(
                jax, lambda x: self._join(constrain(self._unflatten(x))), points
            )
            self._needs_global_x64 = double and any(
                has_host_callback(jax.make_jaxpr(function)(points).jaxpr)
                for function in (evaluate, report)
                if function
            )

        @cache
        def loop(width: int) -> Callable[[int], None] | None:
            with self._tracing():
                return _xla_loop.compile_loop(jax, evaluate, width, self.dimension)

        self._loop = loop
        self._evaluate = self._compile(evaluate)
        self._report = report and self._compile(report)
        reported = self._describe(self._shapes_of(constrain)) if constrain else self._variables
        outline = f"JAX in {'double' if double else 'single'} precision"
        self._layout = Layout("jax", outline, self.dimension, reported, guess=guess)

    def _describe(self, tree: Any) -> list[Variable]:
        """A leaf is named by its keys, joined with dots; `x` stands in where they start with no name."""
        variables = []
        for path, leaf in self._jax.tree.leaves_with_path(tree):
            name = self._jax.tree_util.keystr(path, simple=True, separator=".")
            name = f"x.{name}".rstrip(".") if not name or name[0].isdecimal() else name
            variables.append(Variable(name, tuple(np.shape(leaf))))
        if repeated := [
            name for name, count in Counter(each.name for each in variables).items() if count > 1
        ]:
            raise InputError(f"Two leaves of the pytree are both named '{repeated[0]}'. Rename a key.")
        return variables

    def _flatten(self, position: Any) -> Array:
        if (found := self._jax.tree.structure(position)) != self._structure:
            raise InputError(f"Initial values must have the structure {self._structure}, not {found}.")
        leaves = zip(self._variables, self._jax.tree.leaves(position), strict=True)
        arrays = [real_array(leaf, f"The initial value of {each.name}", each.shape) for each, leaf in leaves]
        return np.concatenate([array.ravel(order="F") for array in arrays])

    def _unflatten(self, x: Any) -> Any:
        ends = np.cumsum([variable.size for variable in self._variables])
        parts = zip(self._variables, self._jax.numpy.split(x, ends[:-1]), strict=True)
        return self._structure.unflatten([part.reshape(each.shape, order="F") for each, part in parts])

    def _join(self, tree: Any) -> Any:
        jnp = self._jax.numpy
        return jnp.concatenate([jnp.ravel(leaf, order="F") for leaf in self._jax.tree.leaves(tree)])

    @contextmanager
    def _tracing(self) -> Iterator[None]:
        """While a cached trace holds a NumPy array, JAX gives it that trace's precision in all others."""
        clear = self._jax.clear_caches if self._jax.config.jax_enable_x64 != self._double else lambda: None
        clear()
        try:
            with self._jax.enable_x64(self._double):
                yield
        finally:
            clear()

    def _shapes_of(self, function: Callable[[Any], Any]) -> Any:
        with self._tracing():
            return self._jax.eval_shape(lambda x: function(self._unflatten(x)), np.zeros(self.dimension))

    def _compile(self, function: Callable[[Any], Any]) -> Callable[[Array], Array]:
        @cache
        def compiled(width: int) -> Any:
            with self._tracing():
                return self._jax.jit(function).lower(np.zeros((width, self.dimension))).compile()

        def call(points: Array) -> Array:
            executable = compiled(len(points))
            global_precision = _enable_global_x64(self._jax) if self._needs_global_x64 else nullcontext()
            with global_precision, self._jax.enable_x64(self._double):
                return np.asarray(executable(points), dtype=np.float64)

        return call

    def _native(self, chains: int) -> _core.Model:
        widths, rows = _widths(chains), self._report

        def evaluate(points: Array) -> tuple[Array, Array]:
            results = _padded(self._evaluate, points, widths)
            return results[:, -1].copy(), results[:, :-1].copy()

        report = rows and (lambda points: _padded(rows, points, [_REPORT_WIDTH]))
        run = self._loop(chains) if chains <= _MOST_LOOP_CHAINS and not self._needs_global_x64 else None
        source = _xla_loop.make_loop(run, chains, self.dimension) if run else evaluate
        return _core.callback_model(self._layout, source, report, True)

    def _initial_json(self, values: Any) -> str:
        return position_json(self._flatten(values))


def from_jax(
    log_density: Callable[[Any], Any],
    initial_position: Any,
    *,
    constrain: Callable[[Any], Any] | None = None,
    precision: Literal["double", "single"] = "double",
) -> Model:
    """A model from a JAX function of a pytree of unconstrained arrays.

    `initial_position` gives the pytree's structure, and chains start around it. Each leaf is a variable of
    the fit; `constrain` maps a position to the pytree to record instead. The function is traced in double
    precision whatever JAX's own setting is, unless `precision` is "single".
    """
    if precision not in ("double", "single"):
        raise InputError(f"'precision' must be 'double' or 'single', not {precision!r}.")
    return JaxModel(log_density, initial_position, constrain, precision == "double")
