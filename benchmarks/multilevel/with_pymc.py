"""nutpie on a PyMC model, compiled by numba."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import nutpie
import pymc as pm

from benchmarks.common.sampler import CHAINS, DRAWS, Draws, Reader, Sampler, cores
from benchmarks.multilevel.cases import GroupedCase, GroupedDesign, grouped_design
from benchmarks.regression.design import INTERCEPT_PRIOR_SCALE

REPORTED = ("intercept", "slopes", "sigma", "sds", "correlation")


def levels(name: str, mean: Any, sd: Any, count: int, centred: bool) -> Any:
    return pm.Normal(name, mean, sd, shape=count) if centred else mean + sd * pm.Normal(name, shape=count)


def build_model(design: GroupedDesign, centred: bool) -> pm.Model:
    fixed, sloped = design.fixed, design.covariate is not None
    with pm.Model() as model:
        intercept = pm.Normal("intercept", fixed.location, INTERCEPT_PRIOR_SCALE * fixed.scale)
        slopes = pm.Normal("slopes", 0, fixed.prior_scale * fixed.scale, shape=len(fixed.labels))
        sds = pm.Exponential("sds", 1 / fixed.scale, shape=len(design.indices) + sloped)
        groups = [levels(f"levels_{k}", 0, sds[k], count, centred) for k, count in enumerate(design.levels)]
        predictor = intercept + pm.math.dot(fixed.x, slopes)
        for values, index in zip(groups, design.indices, strict=True):
            predictor += values[index]
        if sloped:
            correlation = pm.Uniform("correlation", -1, 1)
            mean, sd = sds[-1] * correlation * groups[0] / sds[0], sds[-1] * pm.math.sqrt(1 - correlation**2)
            predictor += (
                levels("varying", mean, sd, design.levels[0], centred)[design.indices[0]] * design.covariate
            )
        if fixed.family == "gaussian":
            pm.Normal("y", predictor, pm.Exponential("sigma", 1 / fixed.scale), observed=fixed.y)
        else:
            pm.Bernoulli("y", logit_p=predictor, observed=fixed.y)
    return model


@cache
def compiled_model(case: GroupedCase, centred: bool) -> Any:
    compiled = nutpie.compile_pymc_model(build_model(grouped_design(case), centred))
    # The first run compiles the function that draws starting points, and finishes the imports.
    nutpie.sample(compiled, draws=1, tune=2, chains=1, maxdepth=1, progress_bar=False)
    return compiled


def read_trace(case: GroupedCase, trace: Any) -> Draws:
    values = np.dstack([trace.posterior[name].to_numpy() for name in REPORTED if name in trace.posterior])
    return grouped_design(case).reported(np.moveaxis(values, 2, 0))


def nuts(case: GroupedCase, centred: bool, adaptation: str) -> Sampler:
    compiled = compiled_model(case, centred)
    settings = {"draws": DRAWS, "chains": CHAINS, "cores": cores(), "adaptation": adaptation}

    def sample(seed: int, _folder: Path) -> Reader:
        trace = nutpie.sample(compiled, seed=seed, save_warmup=False, progress_bar=False, **settings)
        return lambda: read_trace(case, trace)

    return sample
