"""Densities that have tripped other samplers, as a user of the package meets them."""

import halfturn
import numpy as np
import pytest
from scipy import special, stats

from tests.python.checks import assert_moments

pytestmark = pytest.mark.filterwarnings("ignore::halfturn.HalfturnWarning")


def standard_normal(x):
    return -0.5 * (x * x).sum(axis=-1), -x


def sample(density, dimension, **options):
    return halfturn.sample(halfturn.Density(density, dimension, batched=True), seed=1, **options)


def test_a_nan_gradient_is_retried_and_then_its_coordinate_named():
    points = []

    def density(x):
        points.extend(x)
        return standard_normal(x)[0], -x * [1, np.nan, 1]

    with pytest.raises(halfturn.SamplingError, match="coordinate 2"):
        sample(density, 3)
    assert 4 * 10 < len(points) < 4 * 1000


def test_points_with_nan_are_rejected_and_counted():
    def density(x):
        log_density, gradient = standard_normal(x)
        return np.where(x[:, 0] > 1, np.nan, log_density), gradient

    fit = sample(density, 1)
    assert fit.run.counts["rejected_points"] > 0
    assert fit.draws.max() <= 1
    law = stats.truncnorm(-np.inf, 1)
    assert_moments(fit.summary(), law.mean(), law.std())


def test_an_improper_density_stops():
    with pytest.raises(halfturn.SamplingError, match="improper"):
        sample(lambda x: (special.log_expit(x[:, 0]), special.expit(-x)), 1)


def log_of_gamma(x):
    with np.errstate(over="ignore"):
        return (1000 * x - np.exp(x)).sum(axis=-1), 1000 - np.exp(x)


def test_a_start_far_below_the_mode_leaves_no_trace():
    start = np.array([9.5, 0, 7, 7])
    assert log_of_gamma(start)[0] < log_of_gamma(np.full(4, np.log(1000)))[0] - 15_000
    fit = sample(log_of_gamma, 4, init=start)
    assert fit.warnings == []
    assert_moments(fit.summary(), special.digamma(1000), np.sqrt(special.polygamma(1, 1000)))


def sample_with_one_chain_on_a_spike(height, **options):
    def density(x):
        log_density, gradient = standard_normal(x)
        spike = x[:, 0] > 10
        return (
            np.where(spike, height - 0.5e18 * (x[:, 0] - 180) ** 2, log_density),
            np.where(spike[:, None], 1e18 * (180 - x), gradient),
        )

    return sample(density, 1, init=[{"x": [start]} for start in (0.5, 1, -1, 180)], **options)


@pytest.mark.parametrize("height", [-16_000, 20])
def test_a_chain_that_was_placed_on_a_spike_stays_there_and_is_flagged(height):
    fit = sample_with_one_chain_on_a_spike(height, draws=50, warmup=50, max_depth=3)
    assert fit.draws[3].min() > 179
    assert "do not trust" in " ".join(fit.warnings)


def test_two_distant_modes_come_with_a_warning():
    def density(x):
        return -0.5 * x[:, 0] ** 2 + np.logaddexp(8 * x[:, 0], -8 * x[:, 0]), 8 * np.tanh(8 * x) - x

    assert "separate modes" in " ".join(sample(density, 1).warnings)
