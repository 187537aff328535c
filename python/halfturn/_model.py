"""What the sampler needs from a model, whichever library it was written in."""

import itertools
import json
import numbers
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from halfturn import _core
from halfturn._alignment import has_index
from halfturn._arrays import Array, to_json
from halfturn._variables import Coords, DataGroups, Variable, to_columns, to_record


@dataclass(frozen=True)
class Context:
    """What a model adds to ArviZ's tree: coordinates, and groups of data with their dimensions."""

    coords: Coords = field(default_factory=dict)
    groups: DataGroups = field(default_factory=dict)
    data: Any = None
    """What the fit keeps for its checks: a regression's frame, or a Stan model's JSON text."""


class Model(ABC):
    """A posterior to sample. Make one with Density, from_jax, from_pymc or from_stan."""

    dimension: int
    """The number of unconstrained coordinates."""

    _context = Context()
    _recipe = _core.Recipe()
    """How a resumed run makes the model again, if it can."""

    @abstractmethod
    def _native(self, chains: int) -> _core.Model:
        """The library's model, for a run of this many chains."""

    def _convert_init(self, init: Any, chain_count: int, seed: int) -> list[str]:
        """The initial values of all chains, or of each one, as the library's model reads them."""
        return [self._initial_json(start) for start in _split_starts(init)]

    def _initial_json(self, values: Any) -> str:
        return to_json(values, "Initial values")

    def __repr__(self) -> str:
        return f"<halfturn.{type(self).__name__} with {self.dimension} unconstrained parameters>"


def _split_starts(init: Any) -> list[Any]:
    """A list holds one start for each chain, unless it is a single vector of numbers."""
    if isinstance(init, list):
        return [np.asarray(init)] if all(isinstance(each, numbers.Real) for each in init) else init
    return [init]


def _expand_labelled_series(values: Any) -> Any:
    """Replaces each Series that is indexed by parameter labels with its entries."""
    if not isinstance(values, Mapping):
        return dict(values.items()) if has_index(values) else values
    expanded: dict[Any, Any] = {}
    for name, value in values.items():
        is_labelled = has_index(value) and value.index.inferred_type == "string"
        expanded.update(value.items() if is_labelled else [(name, value)])
    return expanded


def convert_regression_init(init: Any, chain_count: int, seed: int) -> list[str]:
    return [to_json(_expand_labelled_series(start), "Initial values") for start in _split_starts(init)]


def recipe_path(data: Any) -> str:
    """What a recipe says of data: their file, or "-" if they came from none."""
    return os.fspath(data) if isinstance(data, str | os.PathLike) else "" if data is None else "-"


class NativeModel(Model):
    """A model that the library itself defines."""

    def __init__(self, native: _core.Model, recipe: _core.Recipe, data: Any) -> None:
        self._recipe = recipe
        self._model = native
        self._context = Context(data=data)
        self.dimension = native.dimension

    def _native(self, chains: int) -> _core.Model:
        return self._model


class Layout:
    """The names of a model that Python defines; the extension reads these attributes."""

    def __init__(
        self,
        name: str,
        outline: str,
        dimension: int,
        variables: Sequence[Variable],
        *,
        context: Context | None = None,
        guess: Array | None = None,
    ) -> None:
        context = context or Context()
        used = {
            dim for variable in itertools.chain(variables, *context.groups.values()) for dim in variable.dims
        }
        coords = {dim: ticks for dim, ticks in context.coords.items() if dim in used}
        self.name = name
        self.outline = [f"model: {outline}, {dimension} unconstrained parameters"]
        self.dimension = dimension
        self.columns = to_columns(variables, coords)
        self.json = json.dumps({"layout": to_record(variables, coords, context.groups)})
        self.guess: list[float] = [] if guess is None else guess.tolist()


def position_json(position: Array) -> str:
    """An unconstrained point, with NaN where the sampler is to choose."""
    return json.dumps(position.tolist())
