"""The keywords that every sampling function takes."""

import difflib
import numbers
import os
import secrets
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, TypedDict

from halfturn import _core


class Options(TypedDict, total=False):
    """Each mirrors the command line's option of that name. None asks for the default."""

    chains: int
    draws: int
    until_ess: float | None
    """Goes on past `draws` until every kept column has this bulk and tail ESS."""
    thin: int
    keep: str | Iterable[str] | None
    """The variables, or single columns, to keep."""
    warmup: int | None
    seed: int | None
    threads: int | None
    method: Literal["auto", "pbps", "hmc", "mala", "nuts", "sphmc", "published"]
    start: Literal["auto", "reference", "sphmc", "recursive"]
    events: Literal["auto", "rows", "adjusted", "bound", "capped"]
    target_accept: float | None
    max_depth: int
    init: Any
    """Initial values, a list of them with one for each chain, or a radius around 0 to start within."""
    epsilon: float
    alpha: float | None
    beta: float | None
    output: str | os.PathLike[str] | None
    """A folder that the draws stream to, and from which `resume` can finish or extend the run."""
    overwrite: bool
    progress: bool | None
    """By default progress is shown in terminals and notebooks."""


_ELSEWHERE = {
    "warmup": ("tune", "iter_warmup", "num_warmup"),
    "draws": ("iter", "iter_sampling", "num_samples"),
    "chains": ("num_chains",),
    "seed": ("random_seed",),
    "threads": ("cores", "parallel_chains"),
    "target_accept": ("adapt_delta", "target_accept_prob"),
    "max_depth": ("max_treedepth", "max_tree_depth"),
    "init": ("inits", "initvals"),
    "keep": ("var_names", "pars"),
    "thin": ("thinning",),
    "progress": ("progressbar", "progress_bar", "show_progress"),
}


def _require_known(keyword: str) -> None:
    if keyword in Options.__annotations__:
        return
    likely = [ours for ours, theirs in _ELSEWHERE.items() if keyword in theirs]
    likely += difflib.get_close_matches(keyword, Options.__annotations__)
    hint = f"Did you mean '{likely[0]}'?" if likely else f"They are: {', '.join(Options.__annotations__)}."
    raise TypeError(f"'{keyword}' is not one of the sampler's options. {hint}")


def native_options(
    options: Mapping[str, Any], convert_init: Callable[[Any, int, int], list[str]]
) -> _core.Options:
    """`convert_init` takes the option `init`, the number of chains and the seed."""
    for keyword in options:
        _require_known(keyword)
    given = {keyword: value for keyword, value in options.items() if value is not None}
    if isinstance(keep := given.get("keep"), Iterable):
        given["keep"] = [keep] if isinstance(keep, str) else list(keep)
    init = given.pop("init", None)
    if isinstance(init, numbers.Real):
        given["init_radius"] = init
    elif init is not None:
        # Random initial values must follow from the seed that the run records.
        given.setdefault("seed", secrets.randbits(31))
        given["init"] = convert_init(init, _core.Options(**given).chains, int(given["seed"]))
    return _core.Options(**given)
