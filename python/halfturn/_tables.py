"""Copies the columns that a formula needs from pandas, polars or a dict into the library's table."""

import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfturn import _core
from halfturn._alignment import align_columns, library_of
from halfturn._errors import InputError


def _codes(values: Any) -> NDArray[np.int32]:
    return np.ascontiguousarray(values, dtype=np.int32)


def _level_name(level: object) -> str:
    """As R prints it, so that labels match the command line's."""
    if isinstance(level, bool | np.bool_):
        return "TRUE" if level else "FALSE"
    return f"{level:.15g}" if isinstance(level, float | np.floating) else str(level)


def _unusable(name: str, dtype: object) -> InputError:
    return InputError(
        f"Column '{name}' has dtype {dtype}. Turn it into numbers, text or categories, or leave it out."
    )


def _add_numbers(
    table: _core.Table, name: str, values: Any, get_cells: Callable[[], Sequence[object]]
) -> None:
    """Integers that a double may round also get their digits, for use as labels. NaN is missing."""
    values = np.ascontiguousarray(values, dtype=np.float64)
    text = ""
    if values.size and max(np.fmax.reduce(values), -np.fmin.reduce(values)) >= 1e15:
        cells = get_cells()
        if all(
            isinstance(cells[index], numbers.Integral) for index in np.flatnonzero(~np.isnan(values)).tolist()
        ):
            text = "".join(f"{cell}\n" for cell in cells)
    table.add_numeric(name, values, text)


def _add_objects(table: _core.Table, name: str, codes: NDArray[np.int32], cells: Sequence[object]) -> None:
    """Adds a column given its distinct cells, and each row's index into those (-1 is missing)."""
    if all(isinstance(cell, bool | np.bool_) for cell in cells):
        table.add_logical(name, _codes([*cells, -1])[codes])
    elif all(isinstance(cell, numbers.Number) and not isinstance(cell, complex) for cell in cells):
        values = np.array([*cells, np.nan], dtype=np.float64)[codes]
        _add_numbers(table, name, values, lambda: [cells[code] for code in codes])
    elif all(isinstance(cell, str | numbers.Real) for cell in cells):
        # The library tells numbers with a stray word among them from true text.
        table.add_text(name, codes, [_level_name(cell) for cell in cells])
    else:
        odd = next(cell for cell in cells if not isinstance(cell, str | numbers.Real))
        raise _unusable(name, f"object, with a {type(odd).__name__} in it")


def _add_pandas(table: _core.Table, name: str, series: Any) -> None:
    if series.dtype.name == "category":
        levels = [_level_name(level) for level in series.cat.categories]
        # Numbers in ascending order need no declaration.
        index = series.cat.categories
        is_ordered = bool(
            series.cat.ordered or (index.dtype.kind in "fiub" and index.is_monotonic_increasing)
        )
        table.add_categorical(name, _codes(series.cat.codes), levels, is_ordered)
    elif series.dtype.kind in "fiu":
        _add_numbers(table, name, series.to_numpy(dtype=np.float64, na_value=np.nan), series.tolist)
    elif series.dtype.kind in "bOU":
        try:
            codes, cells = series.factorize()
        except TypeError as error:
            raise _unusable(name, f"object ({error})") from None
        _add_objects(table, name, _codes(codes), list(cells))
    else:
        raise _unusable(name, series.dtype)


def _add_polars(table: _core.Table, name: str, series: Any) -> None:
    import polars

    def codes(column: Any) -> NDArray[np.int32]:
        return _codes(column.to_physical().cast(polars.Int32).fill_null(-1).to_numpy())

    if series.dtype == polars.Enum:
        table.add_categorical(name, codes(series), series.dtype.categories.to_list(), True)
    elif series.dtype in (polars.String, polars.Categorical):
        # A Categorical has no order of its own; it is declared to be categories all the same.
        text = series.cast(polars.String)
        levels = text.unique().drop_nulls().sort().to_list()
        text_codes = codes(text.cast(polars.Enum(levels)))
        if series.dtype == polars.String:
            table.add_text(name, text_codes, levels)
        else:
            table.add_categorical(name, text_codes, levels, False)
    elif series.dtype == polars.Boolean:
        table.add_logical(name, codes(series))
    elif series.dtype.is_numeric():
        _add_numbers(table, name, series.cast(polars.Float64).to_numpy(), series.to_list)
    else:
        raise _unusable(name, series.dtype)


def _add_array(table: _core.Table, name: str, values: Any) -> None:
    array = np.asarray(values)
    if array.ndim != 1:
        raise InputError(f"Column '{name}' has shape {array.shape}, but it must have one dimension.")
    missing = np.ma.getmaskarray(values) if np.ma.isMaskedArray(values) else False
    if array.dtype.kind in "fiu":
        _add_numbers(
            table, name, np.where(missing, np.nan, array.astype(np.float64, copy=False)), array.tolist
        )
    elif array.dtype.kind == "b":
        table.add_logical(name, _codes(np.where(missing, -1, array)))
    elif array.dtype.kind in "OUT":
        import pandas

        # A list is taken afresh, since NumPy has turned any NaN among its texts into "nan".
        cells = np.where(missing, np.nan, np.asarray(values, dtype=object))
        _add_pandas(table, name, pandas.Series(cells, dtype=object))
    else:
        raise _unusable(name, array.dtype)


def _add_column(table: _core.Table, name: str, column: Any) -> None:
    if library_of(column) == "polars":
        _add_polars(table, name, column)
    elif library_of(column) == "pandas":
        import pandas

        _add_pandas(table, name, pandas.Series(column, copy=False))
    else:
        _add_array(table, name, column)


def _keys(data: Any) -> Iterable[Any]:
    if isinstance(data, Mapping):
        return data
    if library_of(data) and hasattr(data, "to_numpy") and hasattr(data, "columns"):
        return list(data.columns)
    raise InputError(
        "'data' must be a pandas or polars DataFrame, a dict of arrays or the path of a CSV file, "
        f"not a {type(data).__name__}."
    )


def snapshot(data: Any) -> Any:
    """The same columns, uncopied, in a container that later assignments miss. None for a file."""
    if library_of(data):
        return data.copy(deep=False) if library_of(data) == "pandas" else data.clone()
    return dict(data) if isinstance(data, Mapping) else None


def _select_columns(data: Any, needed: list[str]) -> tuple[dict[str, Any], list[str]]:
    """Returns the needed columns by name, and the names of the others."""
    needed_names = set(needed)
    keys: dict[str, Any] = {}
    skipped = []
    for key in _keys(data):
        if needed_names and str(key) not in needed_names:
            skipped.append(str(key))
        elif str(key) in keys:
            raise InputError(f"Two columns are named '{key}'. Rename one.")
        else:
            keys[str(key)] = key
    return {name: data[key] for name, key in keys.items()}, skipped


def get_row_index(data: Any, needed: list[str]) -> Any:
    """The pandas index of the rows of `to_table(data, needed)`, or None if they have none."""
    if isinstance(data, Mapping):
        return align_columns(_select_columns(data, needed)[0])[1]
    return data.index if library_of(data) == "pandas" else None


def to_table(data: Any, needed: list[str]) -> _core.Table:
    """`needed` is empty if every column is."""
    table = _core.Table()
    columns, table.skipped = _select_columns(data, needed)
    for name, column in align_columns(columns)[0].items():
        _add_column(table, name, column)
    return table
