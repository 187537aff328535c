"""NumPyro and BlackJAX on one NumPyro model, in JAX's default single precision, compiled ahead of time."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
from numpyro import distributions
from numpyro.infer import NUTS
from numpyro.infer.util import initialize_model

from benchmarks.common.sampler import CHAINS, DRAWS, Array, Draws, Reader, Sampler
from benchmarks.regression.cases import Case
from benchmarks.regression.design import INTERCEPT_PRIOR_SCALE, Design, build_design

# NumPyro has no default length of warm-up; this is Stan's and PyMC's.
WARMUP = 1000

numpyro.set_host_device_count(CHAINS)


def likelihood(family: str, predictor: Any, dispersion: Any) -> Any:
    match family:
        case "bernoulli":
            return distributions.BernoulliLogits(predictor)
        case "poisson":
            return distributions.Poisson(jnp.exp(predictor))
        case "negbinomial":
            return distributions.NegativeBinomialLogits(dispersion, predictor - jnp.log(dispersion))
        case _:
            return distributions.Normal(predictor, dispersion)


def model(design: Design) -> None:
    intercept_prior = distributions.Normal(design.location, INTERCEPT_PRIOR_SCALE * design.scale)
    slope_prior = distributions.Normal(0, design.prior_scale * design.scale).expand([len(design.labels)])
    intercept = numpyro.sample("intercept", intercept_prior)
    predictor = intercept + jnp.dot(design.x, numpyro.sample("slopes", slope_prior))
    if design.offset is not None:
        predictor += design.offset
    dispersion = None
    if design.has_dispersion:
        dispersion = numpyro.sample("dispersion", distributions.Exponential(1 / design.scale))
    numpyro.sample("y", likelihood(design.family, predictor, dispersion), obs=jnp.asarray(design.y))


def flatten(position: dict[str, Any]) -> Any:
    """An unconstrained position as (intercept, slopes, dispersion)."""
    dispersion = [jnp.exp(position["dispersion"])] if "dispersion" in position else []
    return jnp.hstack([position["intercept"], position["slopes"], *dispersion])


def numpyro_chain(kernel: Any, record: Callable[[Any], Any], key: Any) -> Any:
    """The loop of `numpyro.infer.MCMC`, which itself cannot be compiled ahead of time."""

    def step(state: Any, _: None) -> tuple[Any, Any]:
        state = kernel.sample(state, (), {})
        return state, record(state.z)

    start = kernel.init(key, WARMUP, None, (), {})
    return jax.lax.scan(step, start, length=WARMUP + DRAWS)[1][WARMUP:]


def blackjax_chain(design: Design, key: Any) -> Any:
    # Importing BlackJAX starts JAX, which must not happen before the number of devices is set.
    import blackjax

    start_key, warmup_key, sampling_key = jax.random.split(key, 3)
    start, potential, *_ = initialize_model(start_key, partial(model, design))

    def log_density(position: Any) -> Any:
        return -potential(position)

    warmup = blackjax.window_adaptation_low_rank(blackjax.nuts, log_density)
    (warm, parameters), _ = warmup.run(warmup_key, start.z)
    kernel = blackjax.nuts(log_density, **parameters)

    def step(state: Any, step_key: Any) -> tuple[Any, Any]:
        state, _ = kernel.step(step_key, state)
        return state, flatten(state.position)

    return jax.lax.scan(step, warm, jax.random.split(sampling_key, DRAWS))[1]


def compile_chains(reported: Callable[[Array], Draws], run_chain: Callable[[Any], Any]) -> Sampler:
    def keys(seed: int) -> Any:
        return np.asarray(jax.random.split(jax.random.PRNGKey(seed), CHAINS))

    compiled = jax.pmap(run_chain).lower(keys(0)).compile()

    def sample(seed: int, _folder: Path) -> Reader:
        chains = compiled(keys(seed)).block_until_ready()
        return lambda: reported(np.moveaxis(np.asarray(chains), 2, 0))

    return sample


def numpyro_nuts(case: Case, dense: bool) -> Sampler:
    design = build_design(case)
    kernel = NUTS(partial(model, design), dense_mass=dense)
    return compile_chains(design.reported, partial(numpyro_chain, kernel, flatten))


def blackjax_nuts(case: Case) -> Sampler:
    design = build_design(case)
    return compile_chains(design.reported, partial(blackjax_chain, design))
