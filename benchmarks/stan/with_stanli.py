"""stanli's own NUTS, and nutpie on stanli's gradient."""

from pathlib import Path

import numpy as np
import nutpie
import stanli
from nutpie.compiled_pyfunc import from_pyfunc

from benchmarks.common.sampler import CHAINS, DRAWS, Array, Draws, Reader, Sampler, cores
from benchmarks.stan.cases import Case


def own_nuts(case: Case, counted: bool) -> Sampler:
    """In its fast mode. Reading the program and the data is timed; importing and writing are not."""

    def sample(seed: int, _folder: Path) -> Reader:
        model = stanli.Model(case.program, case.data, fast_math=True)
        fit = model.sample(seed=seed, parallel_chains=cores(), save_warmup=counted, refresh=0)

        def read() -> Draws:
            names = [name.replace("[", ".").replace(",", ".").rstrip("]") for name in fit.names]
            steps = fit.sampler_stats[:, :, stanli.SAMPLER_COLUMNS.index("n_leapfrog__")]
            gradients = (float(steps[:, :-DRAWS].sum()), float(steps[:, -DRAWS:].sum()))
            return Draws(names, np.moveaxis(fit.draws()[:, -DRAWS:], 2, 0), gradients=gradients)

        return read

    return sample


class CountedDensity:
    """Counts every call: those that seek a start or a step size, and those that fail, too."""

    def __init__(self, case: Case) -> None:
        # stanli's own interface crashes on a thread that did not load it, such as nutpie's.
        self._model = stanli.bridgestan_model(case.program, data=case.data)
        self.calls = 0

    def __call__(self, x: Array) -> tuple[float, Array]:
        self.calls += 1
        try:
            log_density, gradient = self._model.log_density_gradient(x)
        except RuntimeError:
            return -np.inf, np.zeros_like(x)
        return log_density, gradient


def nutpie_nuts(case: Case, adaptation: str) -> Sampler:
    """Every gradient passes through Python, so only the count means anything, and one core will do."""
    model = stanli.bridgestan_model(case.program, data=case.data)
    dimension = model.param_unc_num()

    def sample(seed: int, _folder: Path) -> Reader:
        density = CountedDensity(case)
        compiled = from_pyfunc(
            dimension,
            lambda: density,
            lambda *_seeds: lambda x: {"x": x.copy()},
            [np.dtype(float)],
            [(dimension,)],
            ["x"],
            # As nutpie starts a Stan model.
            make_initial_point_fn=lambda key: np.random.default_rng(key).normal(size=dimension),
        )
        settings = {"draws": DRAWS, "chains": CHAINS, "cores": 1, "adaptation": adaptation}
        trace = nutpie.sample(compiled, seed=seed, save_warmup=False, progress_bar=False, **settings)

        def read() -> Draws:
            blocks = {"include_tp": True, "include_gq": True}
            generator = model.new_rng(seed)
            points = trace.posterior["x"].to_numpy()
            rows = np.apply_along_axis(model.param_constrain, 2, points, rng=generator, **blocks)
            sampling = float(trace.sample_stats["n_steps"].sum())
            gradients = (density.calls - sampling, sampling)
            return Draws(model.param_names(**blocks), np.moveaxis(rows, 2, 0), gradients=gradients)

        return read

    return sample
