"""A PyMC model, compiled by numba into functions that run without the interpreter lock."""

import weakref
from collections.abc import Iterable
from typing import Any

from halfturn import _core
from halfturn._errors import InputError, import_extra
from halfturn._model import Context, Layout, Model, position_json


def _reported(model: Any, names: Iterable[str] | None) -> list[Any]:
    """The graphs of the free variables on their own scales, and of the deterministics."""
    known = {variable.name: variable for variable in [*model.free_RVs, *model.deterministics]}
    chosen = list(known if names is None else dict.fromkeys([names] if isinstance(names, str) else names))
    if unknown := [name for name in chosen if name not in known]:
        raise InputError(f"'var_names' has {unknown}, but the model's variables are {list(known)}.")
    if not chosen:
        raise InputError("'var_names' is empty. Name a variable, or leave it out to keep them all.")
    return [known[name] for name in chosen]


def _require_continuous(model: Any) -> None:
    if not model.free_RVs:
        raise InputError("The model has no free variables, so there is nothing to sample.")
    if discrete := [model.values_to_rvs[value].name for value in model.discrete_value_vars]:
        raise InputError(
            f"Halfturn needs gradients, but these free variables are discrete: {', '.join(discrete)}. "
            "Sum them out, for example with pm.Mixture or pymc_extras.marginalize."
        )


class PymcModel(Model):
    def __init__(self, model: Any, var_names: Iterable[str] | None) -> None:
        _require_continuous(model)
        self._reported = _reported(model, var_names)
        self._compile(model)

    def _compile(self, model: Any) -> None:
        from halfturn._pymc_dims import DimensionChecker, get_coords
        from halfturn._pymc_init import flatten_point, make_default_point
        from halfturn._pytensor import DataSnapshot, FlatGraph

        start = make_default_point(model)
        graph, guess = FlatGraph(model, start), flatten_point(model, start)
        outputs = graph.of_position(model.replace_rvs_by_values(self._reported))
        checker = DimensionChecker(model)
        variables = [
            checker.describe_variable(each.name, shape, each.dtype)
            for each, shape in zip(self._reported, graph.shapes(outputs, guess), strict=True)
        ]
        context = Context(get_coords(model), checker.copy_data())
        layout = Layout("pymc", "PyMC", graph.dimension, variables, context=context, guess=guess)
        self._functions = graph.compile_log_density(), graph.compile_report(outputs, len(layout.columns))
        self._model, self._context, self._layout, self.dimension = model, context, layout, graph.dimension
        self._snapshot = DataSnapshot(model)

    def _update_data(self) -> None:
        if self in _following_models and self._snapshot.is_stale():
            self._compile(self._model)

    def _native(self, chains: int) -> _core.Model:
        self._update_data()
        return _core.make_graph_model(self._layout, *self._functions)

    def _convert_init(self, init: Any, chain_count: int, seed: int) -> list[str]:
        from halfturn._pymc_init import make_initial_positions

        self._update_data()
        return [position_json(each) for each in make_initial_positions(self._model, init, chain_count, seed)]


# The models that compile again when the data of their PyMC model change.
_following_models: weakref.WeakSet[PymcModel] = weakref.WeakSet()


def from_pymc(model: Any = None, *, var_names: Iterable[str] | None = None) -> Model:
    """Compiles a PyMC model, by default that of the enclosing `with` block.

    The fit holds the free variables and the deterministics, or only those in `var_names`. After pm.set_data
    the next run uses the new data, unless another call of from_pymc has made a model for those.
    """
    pymc = import_extra("pymc", "pymc")
    model = pymc.modelcontext(model)
    if not isinstance(model, pymc.Model):
        raise InputError(f"from_pymc takes a pymc.Model, not a {type(model).__name__}.")
    compiled = PymcModel(model, var_names)
    for earlier in list(_following_models):
        if earlier._model is model and earlier._snapshot.is_stale():
            _following_models.discard(earlier)
    _following_models.add(compiled)
    return compiled
