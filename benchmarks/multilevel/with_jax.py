"""NumPyro's NUTS in JAX's default single precision, compiled ahead of time."""

from functools import partial
from typing import Any

import jax.numpy as jnp
import numpyro
from numpyro import distributions
from numpyro.infer import NUTS

from benchmarks.common.sampler import Sampler
from benchmarks.multilevel.cases import GroupedCase, GroupedDesign, grouped_design
from benchmarks.regression.design import INTERCEPT_PRIOR_SCALE
from benchmarks.regression.with_jax import compile_chains, likelihood, numpyro_chain


def levels(name: str, mean: Any, sd: Any, count: int, centred: bool) -> Any:
    if centred:
        return numpyro.sample(name, distributions.Normal(mean, sd).expand([count]))
    return mean + sd * numpyro.sample(name, distributions.Normal().expand([count]))


def model(design: GroupedDesign, centred: bool) -> None:
    fixed, sloped = design.fixed, design.covariate is not None
    positive = distributions.Exponential(1 / fixed.scale)
    slope_prior = distributions.Normal(0, fixed.prior_scale * fixed.scale).expand([len(fixed.labels)])
    intercept_prior = distributions.Normal(fixed.location, INTERCEPT_PRIOR_SCALE * fixed.scale)
    predictor = numpyro.sample("intercept", intercept_prior) + jnp.dot(
        fixed.x, numpyro.sample("slopes", slope_prior)
    )
    sds = numpyro.sample("sds", positive.expand([len(design.indices) + sloped]))
    groups = [levels(f"levels_{k}", 0, sds[k], count, centred) for k, count in enumerate(design.levels)]
    for values, index in zip(groups, design.indices, strict=True):
        predictor += values[index]
    if sloped:
        correlation = numpyro.sample("correlation", distributions.Uniform(-1, 1))
        mean, sd = sds[-1] * correlation * groups[0] / sds[0], sds[-1] * jnp.sqrt(1 - correlation**2)
        predictor += (
            levels("varying", mean, sd, design.levels[0], centred)[design.indices[0]] * design.covariate
        )
    sigma = numpyro.sample("sigma", positive) if fixed.has_dispersion else None
    numpyro.sample("y", likelihood(fixed.family, predictor, sigma), obs=jnp.asarray(fixed.y))


def flatten(position: dict[str, Any]) -> Any:
    """An unconstrained position as the parameters that are reported."""
    scales = [jnp.exp(position[name]) for name in ("sigma", "sds") if name in position]
    correlation = [jnp.tanh(position["correlation"] / 2)] if "correlation" in position else []
    return jnp.hstack([position["intercept"], position["slopes"], *scales, *correlation])


def nuts(case: GroupedCase, centred: bool) -> Sampler:
    design = grouped_design(case)
    kernel = NUTS(partial(model, design, centred))
    return compile_chains(design.reported, partial(numpyro_chain, kernel, flatten))
