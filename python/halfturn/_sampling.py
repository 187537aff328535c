"""Runs the sampler on a model, or on a regression made from a table."""

import os
import warnings
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, Unpack

from halfturn import _core
from halfturn._errors import HalfturnWarning, InputError, Message, respell
from halfturn._fit import Fit
from halfturn._model import Model, NativeModel, convert_regression_init, recipe_path
from halfturn._options import Options, native_options
from halfturn._progress import Progress
from halfturn._stan import PathLike, from_stan
from halfturn._tables import snapshot, to_table


def _finish(result: _core.Result, unsaved: str, model: Model) -> Fit:
    if unsaved and not result.draws.size:
        raise OSError(respell(unsaved))
    fit = Fit(result, model._context)
    dropped = [note for note in fit.notes if note.code in ("dropped_rows", "summary_rows", "similar_levels")]
    # An exception for `unsaved` would lose the draws.
    for message in [*dropped, *fit.warnings, *([Message(respell(unsaved), "not_saved")] if unsaved else [])]:
        warnings.warn(message, HalfturnWarning, stacklevel=4)
    return fit


def _run(model: Model, settings: _core.Options, options: Options) -> Fit:
    with closing(_core.StoredRun()) as run, closing(Progress(options.get("progress"))) as progress:
        if (output := options.get("output")) is None:
            result, unsaved = _core.sample(model._native(settings.chains), settings, progress.update), ""
        else:
            run.begin(Path(output), settings, bool(options.get("overwrite")), model._recipe)
            result, unsaved = run.sample(model._native(settings.chains), settings, progress.update)
    return _finish(result, unsaved, model)


def _require_model(model: Any) -> None:
    if not isinstance(model, Model):
        raise InputError(
            f"'model' is a {type(model).__name__}. Make one with halfturn.Density, from_jax, from_pymc or "
            "from_stan."
        )


def sample(model: Model, **options: Unpack[Options]) -> Fit:
    """Warms up and draws from a model: by default 4 chains of 1,000 draws, by an exact method.

    Ctrl-C returns the draws so far. Reasons to doubt them are issued as HalfturnWarning.
    """
    _require_model(model)
    return _run(model, native_options(options, model._convert_init), options)


def _make_regression(
    regression: _core.Regression, recipe: _core.Recipe, data: Any, settings: _core.Options
) -> Model:
    if isinstance(data, str | os.PathLike):
        table = recipe.read_table(settings)
    else:
        table = to_table(data, regression.columns())
        table.set_keep_totals(recipe.keep_totals)
    return NativeModel(regression.model(table, settings, recipe.prior_only), recipe, snapshot(data))


def glm(
    formula: str,
    data: Any,
    family: str = "gaussian",
    *,
    link: str | None = None,
    weights: str | None = None,
    prior: Mapping[str, str] | Iterable[str] | str = (),
    prior_scale: float = 2.5,
    prior_only: bool = False,
    encoding: str | None = None,
    keep_totals: bool = False,
    **options: Unpack[Options],
) -> Fit:
    """Fits a regression, given as a formula of R such as "y ~ x * group".

    `data` is a pandas or polars DataFrame, a dict of arrays, or the path of a CSV file. `weights` names a
    column that multiplies each row's log-likelihood. `prior` is like {"x": "normal(0, 1)"}, or like
    "x=normal(0, 1)"; `prior_scale` widens the slopes' default priors, and `prior_only` draws from the
    priors alone. `encoding` is that of a file that is not UTF-8, and `keep_totals` treats rows that look like
    totals as observations. The other keywords are `sample`'s.
    """
    if isinstance(prior, Mapping):
        prior = [f"{name}={law}" for name, law in prior.items()]
    regression = _core.Regression(
        formula=formula,
        family=family,
        link="" if link is None else link,
        weights="" if weights is None else weights,
        prior=[prior] if isinstance(prior, str) else prior or [],
        prior_scale=prior_scale,
    )
    settings = native_options(options, convert_regression_init)
    recipe = _core.Recipe()
    recipe.regression, recipe.prior_only, recipe.data = regression, bool(prior_only), recipe_path(data)
    if not isinstance(encoding, str | None):
        raise InputError(f"'encoding' must be text, such as 'cp1252', not {encoding!r}.")
    recipe.encoding, recipe.keep_totals = encoding or "", bool(keep_totals)
    return _run(_make_regression(regression, recipe, data, settings), settings, options)


def _remake(run: _core.StoredRun, model_file: PathLike | None, data: Any, settings: _core.Options) -> Model:
    recipe = run.find_recipe(
        None if data is None else recipe_path(data), None if model_file is None else Path(model_file)
    )
    data = (recipe.data or None) if data is None else data
    if recipe.regression:
        return _make_regression(recipe.regression, recipe, data, settings)
    return from_stan(
        recipe.model, data, include_paths=recipe.include_paths, seed=recipe.seed, engine=recipe.engine
    )


def _resume(folder: Path, model: Model | PathLike | None, data: Any, options: Options) -> Fit:
    settings = native_options(options, convert_regression_init)
    with closing(_core.StoredRun()) as run, closing(Progress(options.get("progress"))) as progress:
        run.reopen(folder, settings, "draws" in options)
        if not isinstance(model, Model):
            model = _remake(run, model, data, settings)
        result, unsaved = run.sample(model._native(run.chains), settings, progress.update)
    return _finish(result, unsaved, model)


def resume(
    folder: PathLike,
    model: Model | PathLike | None = None,
    *,
    data: Any = None,
    draws: int | None = None,
    until_ess: float | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Fit:
    """Finishes the run whose `output` was `folder`, with the draws of an unbroken run.

    `draws`, the number that each chain is to have in all, or `until_ess` extends it. A regression or a Stan
    model is made again from its files; give `data` if that was no file or has moved. A shared library is
    loaded only if `model` is its path, and it has the recorded checksum. A model that was made in Python must
    be given again as `model`. A changed model, or changed data, is refused.
    """
    if model is not None and not isinstance(model, str | os.PathLike):
        _require_model(model)
        if data is not None:
            raise InputError("A model has its data already. Give 'model' or 'data', not both.")
    options: Options = {"until_ess": until_ess, "threads": threads, "progress": progress}
    if draws is not None:
        options["draws"] = draws
    return _resume(Path(folder), model, data, options)
