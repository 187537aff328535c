"""Pairs the rows of pandas objects by their index, as pandas.DataFrame does."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from halfturn._errors import InputError


def library_of(value: object) -> str:
    """Tells pandas from polars without importing either."""
    packages = {kind.__module__.partition(".")[0] for kind in type(value).__mro__}
    return next(iter(packages & {"pandas", "polars"}), "")


def has_index(value: object) -> bool:
    """Whether `value` is a pandas Series or DataFrame."""
    return library_of(value) == "pandas" and hasattr(value, "iloc")


def _reindex_rows(name: str, value: Any, index: Any) -> Any:
    if value.index.has_duplicates:
        raise InputError(
            f"'{name}' cannot be aligned with the other Series, because their indexes differ and its own has "
            "duplicate labels. Give them one index, or use .to_numpy() to pair their rows by position."
        )
    # Missing rows would otherwise convert integers to float64, which rounds long identifiers.
    if value.ndim == 1 and value.dtype.kind in "iu" and len(value) < len(index):
        value = value.convert_dtypes()
    return value.reindex(index)


def align_columns(columns: Mapping[str, Any]) -> tuple[Mapping[str, Any], Any]:
    """Returns the columns on the union of their indexes, and that index; None if no column has one."""
    indexed = {name: column for name, column in columns.items() if has_index(column)}
    if not indexed:
        return columns, None
    first_name, first = next(iter(indexed.items()))
    other_name = next((name for name, each in indexed.items() if not each.index.equals(first.index)), None)
    if other_name is None:
        return columns, first.index
    difference = f"'{first_name}' and '{other_name}' have different indexes"
    if unindexed := [name for name in columns if name not in indexed]:
        raise InputError(
            f"{difference}, and '{unindexed[0]}' has none, so the order of its rows is ambiguous. Give it an "
            "index with pandas.Series, or use .to_numpy() on the others to pair all rows by position."
        )
    if not first.index.isin(indexed[other_name].index).any():
        raise InputError(f"{difference} with no label in common. Use .to_numpy() to pair rows by position.")
    import pandas

    labels = {name: pandas.Series(True, each.index.unique()) for name, each in indexed.items()}
    index = pandas.DataFrame(labels).index
    return {name: _reindex_rows(name, column, index) for name, column in indexed.items()}, index


def _count_rows(value: Any) -> int | None:
    if isinstance(value, list | tuple):
        return len(value)
    return next(iter(np.shape(value)), None)


def align_variables(variables: Mapping[str, Any]) -> dict[str, Any]:
    """Aligns each set of variables that have the same row count and index labels in common.

    Unlike the columns of a table, the variables of a model may describe unrelated sets of rows.
    """
    groups: list[dict[str, Any]] = []
    for name, value in variables.items():
        if not has_index(value):
            continue
        for group in groups:
            first_name, first = next(iter(group.items()))
            if len(first) != len(value):
                continue
            is_shared = value.index.isin(first.index)
            if is_shared.all() and first.index.isin(value.index).all():
                group[name] = value
                break
            if is_shared.any():
                raise InputError(
                    f"'{first_name}' and '{name}' both have {len(value)} rows, but their indexes share only "
                    "some labels. Give them one index, or use .to_numpy() to pair their rows by position."
                )
        else:
            groups.append({name: value})
    aligned = dict(variables)
    for group in groups:
        row_count = len(next(iter(group.values())))
        unindexed = {
            name: value
            for name, value in variables.items()
            if not has_index(value) and _count_rows(value) == row_count
        }
        aligned.update(align_columns(group | unindexed)[0])
    return aligned
