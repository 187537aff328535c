"""nutpie and walnutpie on one PyMC model, compiled by numba."""

import warnings
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import nutpie
import pymc as pm
import walnutpie

from benchmarks.common.sampler import CHAINS, DRAWS, Draws, Reader, Sampler, cores
from benchmarks.regression.cases import Case
from benchmarks.regression.design import INTERCEPT_PRIOR_SCALE, Design, build_design


def build_model(design: Design) -> pm.Model:
    with pm.Model() as model:
        intercept = pm.Normal("intercept", design.location, INTERCEPT_PRIOR_SCALE * design.scale)
        slopes = pm.Normal("slopes", 0, design.prior_scale * design.scale, shape=len(design.labels))
        dispersion = pm.Exponential("dispersion", 1 / design.scale) if design.has_dispersion else None
        predictor = intercept + pm.math.dot(design.x, slopes)
        if design.offset is not None:
            predictor += design.offset
        match design.family:
            case "bernoulli":
                pm.Bernoulli("y", logit_p=predictor, observed=design.y)
            case "poisson":
                pm.Poisson("y", pm.math.exp(predictor), observed=design.y)
            case "negbinomial":
                pm.NegativeBinomial("y", mu=pm.math.exp(predictor), alpha=dispersion, observed=design.y)
            case "gaussian":
                pm.Normal("y", predictor, dispersion, observed=design.y)
    return model


@cache
def compiled_model(case: Case) -> Any:
    compiled = nutpie.compile_pymc_model(build_model(build_design(case)))
    # The first run compiles the function that draws starting points, and finishes the imports.
    nutpie.sample(compiled, draws=1, tune=2, chains=1, maxdepth=1, progress_bar=False)
    return compiled


def read_trace(design: Design, trace: Any) -> Draws:
    names = ["intercept", "slopes", *(["dispersion"] if design.has_dispersion else [])]
    values = np.dstack([trace.posterior[name].to_numpy() for name in names])
    return design.reported(np.moveaxis(values, 2, 0))


def nuts(case: Case, adaptation: str) -> Sampler:
    design, compiled = build_design(case), compiled_model(case)
    settings = {"draws": DRAWS, "chains": CHAINS, "cores": cores(), "adaptation": adaptation}

    def sample(seed: int, _folder: Path) -> Reader:
        trace = nutpie.sample(compiled, seed=seed, save_warmup=False, progress_bar=False, **settings)
        return lambda: read_trace(design, trace)

    return sample


def read_unconstrained(design: Design, chains: list[Any]) -> Draws:
    values = np.moveaxis(np.stack(chains), 2, 0)
    if design.has_dispersion:
        values[-1] = np.exp(values[-1])
    return design.reported(values)


def walnuts(case: Case) -> Sampler:
    """walnutpie calls the function that nutpie compiled, so no Python runs while it samples."""
    design, compiled = build_design(case), compiled_model(case)
    function = walnutpie.logp_cfunc_type(compiled.compiled_logp_func.address)
    density = (function, compiled.user_data.ctypes.data)
    # Its default warm-up stops adaptively, so it warns that a seed does not fix the draws.
    warnings.filterwarnings("ignore", "Setting 'seed' without")

    def sample(seed: int, _folder: Path) -> Reader:
        chains = walnutpie.walnuts_pyfunc(
            density,
            num_params=compiled.n_dim,
            num_chains=CHAINS,
            seed=seed,
            min_sampling_iter=DRAWS,
            max_sampling_iter=DRAWS,
        )
        return lambda: read_unconstrained(design, chains)

    return sample
