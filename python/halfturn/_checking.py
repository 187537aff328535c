"""What a fit can do with data: predict, cross-validate, report, and fill ArviZ's groups of observations."""

import json
import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from halfturn import _core
from halfturn._errors import HalfturnWarning, InputError, make_messages
from halfturn._loo import Loo
from halfturn._model import Context
from halfturn._prediction import PredictOptions, Quantity, Rows, regression_table
from halfturn._stan import data_json

if TYPE_CHECKING:
    import pandas
    import xarray


def _may_replace(path: Path) -> bool:
    """An earlier report is made again at no loss."""
    if not path.is_file():
        return True
    opening = _core.report_opening.encode()
    with path.open("rb") as file:
        return file.read(len(opening)) == opening


class Checking:
    """The methods of Fit that need data. A fit keeps its data, and a loaded one reads its file."""

    _result: _core.Result
    _context: Context

    def _fitted(self, data: Any) -> Any:
        return self._context.data if data is None else data

    def _rows(self, data: Any, quantities: Iterable[str], options: PredictOptions) -> Rows:
        return Rows(self._result, data, self._context.data, "log_likelihood" in quantities, **options)

    def predict(
        self,
        data: Any = None,
        type: Quantity | Iterable[Quantity] = ("mean", "response"),
        *,
        interval: float = 0.9,
        **options: Unpack[PredictOptions],
    ) -> "pandas.DataFrame":
        """The mean, sd and quantiles of a regression's predictions for `data`, or for the fitted rows.

        "linear" is the linear predictor, "mean" the expected response, and "response" a new observation.
        A row with a missing value gets NaN.
        """
        quantities = [type] if isinstance(type, str) else list(type)
        return self._rows(data, quantities, options).summaries(quantities, interval)

    def predict_draws(
        self, data: Any = None, type: Quantity = "response", **options: Unpack[PredictOptions]
    ) -> "xarray.DataArray":
        """The predictions themselves, as (chain, draw, row). `row` is the position of each complete row."""
        return self._rows(data, [type], options).draws(type)

    def _native_loo(
        self, data: Any = None, variable: str = "log_lik", efficiency: float | None = None
    ) -> _core.Loo:
        table = (
            regression_table(self._result, self._fitted(data)) if _core.is_regression(self._result) else None
        )
        return _core.loo(self._result, table, variable, efficiency)

    def loo(
        self, data: Any = None, *, variable: str = "log_lik", relative_efficiency: float | None = None
    ) -> Loo:
        """Leave-one-out cross-validation: of a regression, or from another model's pointwise `variable`.

        `data` is a regression's fitted table, if the fit cannot find it.
        """
        result = Loo(self._native_loo(data, variable, relative_efficiency))
        for message in result.warnings:
            warnings.warn(message, HalfturnWarning, stacklevel=2)
        return result

    def report(
        self,
        path: str | os.PathLike[str] = "report.html",
        *,
        data: Any = None,
        title: str = "",
        parameters: str | Iterable[str] = (),
        replicates: str = "",
        observed: str = "",
        loo: bool = True,
        overwrite: bool = False,
    ) -> Path:
        """Writes one HTML page with the diagnostics, estimates and plots, and returns its path.

        `parameters` chooses whose chains are plotted. A Stan model's predictive check sets its variable
        `replicates` (such as y_rep) against `observed` (y) in its data.
        """
        path = Path(path)
        if not overwrite and not _may_replace(path):
            raise InputError(f"'{path}' exists and is not a report. Choose another, or pass overwrite=True.")
        regression = _core.is_regression(self._result)
        given = {
            "title": title,
            "parameters": [parameters] if isinstance(parameters, str) else list(parameters),
            "data": "" if regression else self._model_data(data),
            "replicates": replicates,
            "observed": observed,
            "loo": loo,
        }
        table = regression_table(self._result, self._fitted(data)) if regression else None
        page, notes = _core.report(self._result, table, given)
        path.write_bytes(page)
        for note in make_messages(notes) if regression else []:
            warnings.warn(note, HalfturnWarning, stacklevel=2)
        return path

    def _model_data(self, data: Any) -> str:
        return (self._context.data or "") if data is None else data_json(data)

    def _add_groups(self, tree: "xarray.DataTree", wanted: dict[str, bool | str], data: Any) -> None:
        """A regression computes the groups; another model's are variables of its draws and its data."""
        from halfturn import _observations

        wanted = {group: name for group, name in wanted.items() if name}
        if _core.is_regression(self._result):
            _observations.compute_groups(tree, wanted, self._result, self._fitted(data))
        else:
            model_data = (
                self._model_data(data) if "observed_data" in wanted and "observed_data" not in tree else ""
            )
            _observations.move_variables(tree, wanted, json.loads(model_data or "{}"))
