"""Halfturn's defaults on the PyMC models and the JAX densities, timed up to ArviZ's tree."""

import time
import warnings
from pathlib import Path

import halfturn

from benchmarks.common.sampler import Reader, Sampler
from benchmarks.python import jax_densities, pymc_models
from benchmarks.python.draws import flatten

warnings.simplefilter("ignore", halfturn.HalfturnWarning)


def _sampler(model: halfturn.Model, began: float) -> Sampler:
    # JAX compiles at the first call, and xarray finishes its imports.
    halfturn.sample(model, draws=1, warmup=0, seed=1).to_datatree()
    compile_seconds = time.perf_counter() - began

    def sample(seed: int, _folder: Path) -> Reader:
        fit = halfturn.sample(model, seed=seed, progress=False)
        posterior = fit.to_datatree()["posterior"]
        return lambda: flatten(
            {str(name): array for name, array in posterior.items()},
            kernel=fit.run.method,
            gradients=(fit.run.gradients["warmup"], fit.run.gradients["sampling"]),
            compile_seconds=compile_seconds,
        )

    return sample


def on_pymc(case: str) -> Sampler:
    model, began = pymc_models.build(case), time.perf_counter()
    return _sampler(halfturn.from_pymc(model), began)


def on_jax(case: str) -> Sampler:
    density, began = jax_densities.build(case), time.perf_counter()
    return _sampler(halfturn.from_jax(*density), began)
