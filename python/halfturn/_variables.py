"""Named arrays, and the flat columns that hold them with the first index changing fastest, as in Stan."""

import base64
import itertools
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from halfturn._arrays import Array

Coords = Mapping[str, Any]


@dataclass(frozen=True)
class Variable:
    name: str
    shape: tuple[int, ...]
    dims: tuple[str | None, ...] = ()
    dtype: str = "float64"

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def dim_names(self) -> list[str]:
        """Unnamed dimensions get ArviZ's default names."""
        given = self.dims if len(self.dims) == len(self.shape) else [None] * len(self.shape)
        return [dim or f"{self.name}_dim_{axis}" for axis, dim in enumerate(given)]


DataGroups = Mapping[str, Mapping[Variable, np.ndarray[Any, Any]]]
"""A model's data, by the name of their group in ArviZ's tree."""


def make_ticks(values: Sequence[Any]) -> Any:
    """Returns the labels of a dimension as a vector. Tuples stay tuples, since ArviZ takes no MultiIndex."""
    if not any(isinstance(value, tuple | list | np.ndarray) for value in values):
        return np.array(values)
    labels = (value.tolist() if isinstance(value, np.ndarray) else value for value in values)
    return np.fromiter((tuple(label) if isinstance(label, list) else label for label in labels), object)


def _holds_uniform_tuples(ticks: Any) -> bool:
    """Whether the labels are tuples of scalars, all of one length."""
    return len(ticks) > 0 and all(
        isinstance(tick, tuple)
        and 0 < len(tick) == len(ticks[0])
        and not any(isinstance(part, tuple) for part in tick)
        for tick in ticks
    )


def _entries(axes: Sequence[Iterable[object]]) -> Iterator[list[str]]:
    texts = [[str(tick) for tick in axis] for axis in reversed(axes)]
    return (list(reversed(entry)) for entry in itertools.product(*texts))


def _column_names(stem: str, shape: tuple[int, ...]) -> list[str]:
    return [".".join([stem, *entry]) for entry in _entries([range(1, size + 1) for size in shape])]


def _labels(variable: Variable, coords: Coords) -> list[str]:
    if not variable.shape:
        return [variable.name]
    axes = [
        coords.get(dim, range(size)) for dim, size in zip(variable.dim_names, variable.shape, strict=True)
    ]
    # A stored run resumes only under the same labels, in which a tuple is a row of a NumPy array.
    axes = [np.array(list(axis)) if _holds_uniform_tuples(axis) else axis for axis in axes]
    return [f"{variable.name}[{','.join(entry)}]" for entry in _entries(axes)]


def _safe_stem(name: str, taken: set[str]) -> str:
    """An identifier that readers of CmdStan's files accept."""
    base = re.sub(r"\W", "_", name, flags=re.ASCII).rstrip("_")
    base = base if base[:1].isalpha() else f"v{base}"
    candidates = itertools.chain([base], (f"{base}_{number}" for number in itertools.count(2)))
    stem = next(candidate for candidate in candidates if candidate not in taken)
    taken.add(stem)
    return stem


def to_columns(variables: Iterable[Variable], coords: Coords) -> list[tuple[str, str]]:
    """Each column's name in the files, and the label that users see."""
    taken: set[str] = set()
    columns: list[tuple[str, str]] = []
    for variable in variables:
        names = _column_names(_safe_stem(variable.name, taken), variable.shape)
        columns += zip(names, _labels(variable, coords), strict=True)
    return columns


def from_columns(names: Sequence[str], labels: Sequence[str]) -> tuple[list[Variable], Coords]:
    """Gathers columns into arrays. A vector's labels become its coordinates."""
    variables: list[Variable] = []
    coords = {}
    for stem, members in itertools.groupby(zip(names, labels, strict=True), lambda c: c[0].split(".")[0]):
        group, ticks = map(list, zip(*members, strict=True))
        shape = tuple(int(index) if index.isdecimal() else 0 for index in group[-1].split(".")[1:])
        if math.prod(shape) != len(group) or group != _column_names(stem, shape):
            variables += [Variable(name, ()) for name in group]
            continue
        variables.append(Variable(stem, shape))
        if len(shape) == 1 and all(ticks):
            coords[variables[-1].dim_names[0]] = ticks
    return variables, coords


def kept(variables: Iterable[Variable], names: Sequence[str]) -> list[Variable]:
    """The variables that these columns make up; none if the columns hold a part of one."""
    stems = {name.split(".")[0] for name in names}
    taken: set[str] = set()
    found = [each for each in variables if _safe_stem(each.name, taken) in stems or not each.size]
    return found if sum(variable.size for variable in found) == len(names) else []


def split(columns: Array, variables: Iterable[Variable]) -> dict[str, Array]:
    """Views of (chain, draw, column) as one (chain, draw, ...) array for each variable."""
    views = {}
    start = 0
    for variable in variables:
        block = columns[:, :, start : start + variable.size]
        reversed_axes = block.reshape(*columns.shape[:2], *variable.shape[::-1])
        views[variable.name] = reversed_axes.transpose(0, 1, *range(reversed_axes.ndim - 1, 1, -1))
        start += variable.size
    return views


def _encode_ticks(values: Any) -> dict[str, Any]:
    """Coordinates that are neither numbers nor dates, nor tuples of one length, are kept as text."""
    if _holds_uniform_tuples(values):
        return {"levels": [_encode_ticks(level) for level in zip(*values, strict=True)]}
    array = np.asarray(values)
    if array.ndim == 1 and array.dtype.kind == "O":
        import pandas  # It knows a list of dates when it sees one.

        array = np.asarray(pandas.Index(list(values)))
    if array.ndim == 1 and array.dtype.kind in "fiubM":
        return {"dtype": str(array.dtype), "values": array.astype(str).tolist()}
    return {"dtype": "str", "values": [str(value) for value in values]}


def _decode_ticks(record: Mapping[str, Any]) -> Any:
    if "levels" in record:
        import pandas

        return pandas.MultiIndex.from_arrays([_decode_ticks(level) for level in record["levels"]]).to_numpy()
    values = np.array(record["values"])
    return values == "True" if record["dtype"] == "bool" else values.astype(record["dtype"])


def _decode_variable(record: Mapping[str, Any]) -> Variable:
    return Variable(record["name"], tuple(record["shape"]), tuple(record["dims"]), record["dtype"])


def _get_stored_dtype(variable: Variable) -> np.dtype[Any]:
    return np.dtype(variable.dtype).newbyteorder("<")


def to_record(variables: Iterable[Variable], coords: Coords, groups: DataGroups) -> dict[str, Any]:
    """What run.json keeps. Data are their little-endian bytes in row-major order, as base64."""

    def encode_data(variable: Variable, array: np.ndarray[Any, Any]) -> dict[str, Any]:
        content = array.astype(_get_stored_dtype(variable), copy=False).tobytes()
        return {**vars(variable), "base64": base64.b64encode(content).decode()}

    return {
        "variables": [vars(variable) for variable in variables],
        "coords": {dim: _encode_ticks(values) for dim, values in coords.items()},
        "data": {name: list(itertools.starmap(encode_data, group.items())) for name, group in groups.items()},
    }


def from_record(record: Mapping[str, Any]) -> tuple[list[Variable], Coords]:
    coords = {dim: _decode_ticks(each) for dim, each in record["coords"].items()}
    return [_decode_variable(each) for each in record["variables"]], coords


def decode_data(record: Mapping[str, Any]) -> DataGroups:
    def decode_entry(entry: Mapping[str, Any]) -> tuple[Variable, np.ndarray[Any, Any]]:
        variable = _decode_variable(entry)
        values = np.frombuffer(base64.b64decode(entry["base64"]), _get_stored_dtype(variable))
        return variable, values.reshape(variable.shape)

    return {name: dict(map(decode_entry, entries)) for name, entries in record.get("data", {}).items()}
