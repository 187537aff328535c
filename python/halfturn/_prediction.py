"""A regression's predictions, as a data frame of summaries or an array of draws."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

import numpy as np

from halfturn import _core
from halfturn._errors import HalfturnWarning, InputError, make_messages
from halfturn._tables import get_row_index, to_table

if TYPE_CHECKING:
    import pandas
    import xarray

Quantity = Literal["linear", "mean", "response", "log_likelihood"]


class PredictOptions(TypedDict, total=False):
    """The keywords of `predict` and `predict_draws`."""

    new_groups: Literal["refuse", "draw", "zero"]
    """What becomes of a group that the fit never saw."""
    groups: bool
    """False leaves out all group terms."""
    trials: str
    """The column of a binomial's trials."""
    draws: int
    """Use at most this many draws, evenly spaced."""
    seed: int
    """Fixes the simulated responses; by default the fit's."""
    encoding: str
    """Of `data` if that is a path; by default UTF-8."""


_DEFAULTS = {"new_groups": "refuse", "groups": True, "trials": "", "draws": 0, "seed": None, "encoding": ""}


def regression_table(
    result: _core.Result, data: Any, *more: str, encoding: str | None = None
) -> _core.Table | None:
    """None leaves it to the library to read the fit's own file. The default `encoding` is the fit's."""
    if data is None:
        return None
    if isinstance(data, str | os.PathLike):
        return _core.read_prediction_table(result, Path(data), list(more), encoding or "", encoding is None)
    return to_table(data, [*_core.prediction_columns(result), *more])


class Rows:
    """A fit applied to new `data`, or else to the `fitted` data."""

    def __init__(
        self, result: _core.Result, data: Any, fitted: Any, observed: bool, **options: Unpack[PredictOptions]
    ) -> None:
        if unknown := options.keys() - _DEFAULTS.keys():
            raise InputError(f"There is no option '{min(unknown)}'. Use one of: {', '.join(_DEFAULTS)}.")
        source = fitted if data is None else data
        trials = options.get("trials", "")
        table = regression_table(result, source, trials, encoding=options.get("encoding", ""))
        given = {**_DEFAULTS, **options, "observed": observed or (data is None and not trials)}
        self.native = _core.predictor(result, table, data is None, given)
        self._chains, self._length = result.draws.shape[:2]
        self._places = self.native.rows.astype(np.intp)
        index = get_row_index(source, [*_core.prediction_columns(result), trials])
        self._index = range(self.native.table_rows) if index is None else index
        if data is not None:
            for note in make_messages(self.native.notes):
                if note.code != "response_coding":
                    warnings.warn(note, HalfturnWarning, stacklevel=4)

    def summaries(self, quantities: Iterable[str], interval: float) -> "pandas.DataFrame":
        import pandas

        columns, values, category = self.native.summarise(list(quantities), interval)
        frame = pandas.DataFrame(values, index=self._places, columns=columns)
        if category is not None:
            codes = values[:, category].astype(np.intp)
            frame[columns[category]] = pandas.Categorical.from_codes(
                codes, pandas.Index(self.native.categories)
            )
        return frame.reindex(range(len(self._index))).set_axis(self._index)

    def draws(self, quantity: str) -> "xarray.DataArray":
        import xarray

        outputs, count = self.native.outputs(quantity), self.native.draws
        chains = self._chains if count == self._chains * self._length else 1
        values = np.empty((len(self._places), len(outputs), chains, count // chains))
        self.native.fill(quantity, values)
        coords: dict[str, Any] = {
            "chain": np.arange(chains),
            "draw": np.arange(count // chains),
            "row": self._places,
            "category": outputs,
        }
        array = xarray.DataArray(values.transpose(2, 3, 0, 1), coords, tuple(coords), name=quantity)
        return array if outputs[0] else array.squeeze("category", drop=True)

    def observations(self) -> "xarray.DataArray":
        import xarray

        values = self.native.observed
        return xarray.DataArray(
            values.astype(np.int64) if self.native.discrete else values, {"row": self._places}
        )
