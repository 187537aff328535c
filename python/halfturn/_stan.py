"""A Stan program, a BridgeStan library or a plug-in, with its data."""

import os
import sys
from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from halfturn import _core
from halfturn._alignment import align_variables
from halfturn._arrays import to_json, whole_number
from halfturn._errors import InputError
from halfturn._model import Model, NativeModel, recipe_path

PathLike = str | os.PathLike[str]


def _find_stanli_runtime(engine: str) -> Path | None:
    """This interpreter's stanli, found without importing it; None leaves the search to the library."""
    if os.environ.get("HALFTURN_STANLI") or engine == "compiled":
        return None
    package = find_spec("stanli")
    if package is None or package.origin is None:
        if engine == "auto" and _core.has_cmdstan():
            return None
        raise ModuleNotFoundError(
            "Stan programs are run by stanli. Install it with: pip install 'halfturn[stan]'", name="stanli"
        )
    return Path(package.origin).parent / "_bin" / f"libstanli.{'dylib' if sys.platform == 'darwin' else 'so'}"


def data_json(data: Mapping[str, Any] | PathLike | None) -> str:
    if data is None:
        return ""
    if not isinstance(data, str | os.PathLike):
        return to_json(align_variables(data) if isinstance(data, Mapping) else data, "Stan's data")
    try:
        return Path(data).read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"'data' must be a dict, or the path of a JSON file: {error}") from error


def from_stan(
    path: PathLike,
    data: Mapping[str, Any] | PathLike | None = None,
    *,
    include_paths: Iterable[PathLike] = (),
    seed: int = 0,
    engine: str = "auto",
) -> Model:
    """Loads a `.stan` file, a library compiled by BridgeStan, or a plug-in.

    `data` is a dict of numbers and arrays, or the path of a JSON file. `seed` is for random numbers in
    `transformed data` only. `engine` is "stanli", which starts at once, "compiled", which needs CmdStan, or
    "auto", which takes stanli wherever the installed release is known to be correct.
    """
    if not isinstance(engine, str):
        raise InputError(f"'engine' must be 'auto', 'stanli' or 'compiled', not {engine!r}.")
    runtime = _find_stanli_runtime(engine) if Path(path).suffix == ".stan" else None
    folders = [Path(folder) for folder in include_paths]
    text = data_json(data)
    native = _core.load_model(Path(path), text, whole_number(seed, "seed"), folders, runtime, engine)
    recipe = _core.Recipe()
    recipe.model, recipe.data, recipe.seed = str(Path(path).absolute()), recipe_path(data), seed
    recipe.include_paths = [str(folder.absolute()) for folder in folders]
    return NativeModel(native, recipe, text)
