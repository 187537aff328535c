"""The result of a run: its draws, their summary, and how they were made."""

import html
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from halfturn import _core, _variables
from halfturn._checking import Checking
from halfturn._errors import InputError, make_messages, respell
from halfturn._model import Context
from halfturn._variables import Coords, Variable

if TYPE_CHECKING:
    import pandas
    import xarray


@dataclass(frozen=True)
class Run:
    """How a fit's draws were made, under the names of run.json."""

    complete: bool
    method: str | None
    events: str | None
    start: str | None
    exact: bool
    seed: int
    reference: str
    warmup_transitions: int
    transitions_per_draw: int
    superchains: int
    settings: dict[str, float]
    counts: dict[str, float]
    gradients: dict[str, float]
    seconds: dict[str, float]
    thin: int = 1
    max_depth: int = 10


@dataclass(frozen=True)
class Diagnostics:
    """The sampler's diagnostics over every transition after warm-up, including those between kept draws."""

    transitions: int | None
    """Over all chains. None if the source of the draws recorded only the kept draws, as CmdStan does."""
    divergences: int
    cleared_divergences: int | None
    """Rejected trajectories that diverged at the full step size, but not when retried at half of it."""
    max_depth_hits: int
    bfmi: list[float]
    """Each chain's E-BFMI; empty if the kernel has no energy."""


class Fit(Checking):
    """Draws from a posterior. `fit[name]` is a variable, or a row of the summary, as (chain, draw, ...)."""

    def __init__(self, result: _core.Result, context: Context | None = None) -> None:
        self._result = result
        self._context = context or Context()
        self.run = Run(**result.run)
        self.diagnostics = Diagnostics(**result.diagnostics)
        self.warnings = make_messages(result.warnings)
        """Reasons to doubt the draws, each with a remedy."""
        self.notes = make_messages(result.model_notes + result.run_notes + result.diagnostic_notes)
        """What was done with the data and the chains that a reader should know."""

    @property
    def draws(self) -> NDArray[Any]:
        """All draws as a read-only (chain, draw, column) array, with columns in the order of `names`."""
        return self._result.draws[:, :, len(_core.statistic_names) :]

    @cached_property
    def names(self) -> list[str]:
        """The columns, as the summary names them."""
        return self._result.names

    def _read_layout_record(self) -> dict[str, Any]:
        record: dict[str, Any] = json.loads(self._result.model_json).get("layout", {})
        return record

    @cached_property
    def _layout(self) -> tuple[list[Variable], Coords]:
        if record := self._read_layout_record():
            variables, coords = _variables.from_record(record)
            if kept := _variables.kept(variables, self._result.columns):
                return kept, {**coords, **self._context.coords}
        return _variables.from_columns(self._result.columns, self._result.labels)

    @cached_property
    def _arrays(self) -> dict[str, NDArray[Any]]:
        variables = self._layout[0]
        views = _variables.split(self.draws, variables)
        return {
            each.name: views[each.name].astype(each.dtype) if "float" not in each.dtype else views[each.name]
            for each in variables
        }

    def __getitem__(self, name: str) -> NDArray[Any]:
        # The summary's names come first, since a regression's predictor may be called `b`.
        if name in self.names and self._arrays.get(name, self.draws).ndim != 2:
            return self.draws[:, :, self.names.index(name)]
        if name in self._arrays:
            return self._arrays[name]
        raise KeyError(f"{name!r} is neither a row of the summary nor one of {list(self._arrays)}.")

    def __contains__(self, name: object) -> bool:
        return name in self._arrays or name in self.names

    def summary(self) -> "pandas.DataFrame":
        """Estimates and diagnostics, with a row for each column. A figure that is undefined is NaN."""
        import pandas  # It comes with xarray.

        return pandas.DataFrame(self._result.figures, index=self.names)

    def to_datatree(
        self,
        *,
        log_likelihood: bool | str = False,
        posterior_predictive: bool | str = False,
        observed_data: bool | str = False,
        data: Any = None,
    ) -> "xarray.DataTree":
        """The fit as ArviZ and PyMC take it. Its real-valued arrays share the fit's memory.

        A regression computes the further groups from its fitted `data`. For a Stan model they are the
        variables log_lik, y_rep and y, or those that the keywords name. All three take the name and the
        dimensions of the observed one.
        """
        from halfturn._datatree import to_datatree

        context = self._context
        if not context.groups and (record := self._read_layout_record()):
            context = Context(_variables.from_record(record)[1], _variables.decode_data(record))
        tree = to_datatree(self._result.draws, self._arrays, self._layout, context, self.run)
        wanted = {
            "log_likelihood": log_likelihood,
            "posterior_predictive": posterior_predictive,
            "observed_data": observed_data,
        }
        self._add_groups(tree, wanted, data)
        return tree

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Writes CmdStan's CSV files and run.json. Only a run with `output` can also be resumed."""
        if self.draws.size == 0:
            raise InputError("The run was interrupted during warm-up, so there are no draws to save.")
        _core.save(self._result, Path(folder), overwrite)

    def __repr__(self) -> str:
        return respell(self._result.text()).rstrip()

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre; overflow-x: auto">{html.escape(repr(self))}</pre>'


def load(path: str | os.PathLike[str] | Iterable[str | os.PathLike[str]]) -> Fit:
    """Reads a saved fit's folder, or CmdStan's CSV files: a folder of them, one, or a list."""
    if isinstance(path, str | os.PathLike):
        return Fit(_core.load(Path(path)))
    return Fit(_core.load_chains([Path(file) for file in path]))
