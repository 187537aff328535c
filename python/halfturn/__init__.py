"""Halfturn draws from Bayesian posteriors: regressions, and NumPy, numba, JAX, PyMC and Stan models."""

from halfturn import _processor  # noqa: F401 (must precede _core)

# isort: split
from halfturn import _core, papers
from halfturn._density import CFUNC_SIGNATURE, Density
from halfturn._errors import HalfturnWarning, InputError, Message, SamplingError
from halfturn._fit import Diagnostics, Fit, Run, load
from halfturn._involution import InvolutiveDraws, involutive_metropolis
from halfturn._jax import from_jax
from halfturn._loo import Loo, compare
from halfturn._model import Model
from halfturn._options import Options
from halfturn._pymc import from_pymc
from halfturn._sampling import glm, resume, sample
from halfturn._stan import from_stan

__version__: str = _core.version

__all__ = [
    "CFUNC_SIGNATURE",
    "Density",
    "Diagnostics",
    "Fit",
    "HalfturnWarning",
    "InputError",
    "InvolutiveDraws",
    "Loo",
    "Message",
    "Model",
    "Options",
    "Run",
    "SamplingError",
    "compare",
    "from_jax",
    "from_pymc",
    "from_stan",
    "glm",
    "involutive_metropolis",
    "load",
    "papers",
    "resume",
    "sample",
]
