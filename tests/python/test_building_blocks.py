"""The papers' algorithms and involutive Metropolis, on a normal law whose answers are known."""

import halfturn
import numpy as np
import pytest
from halfturn import papers

from tests.python.checks import assert_independent_normal

MEAN = np.array([1.0, -1.0])
PRECISION = np.array([1.0, 2.0])
MODEL = halfturn.Density(lambda x: PRECISION * (MEAN - x), 2, batched=True, gradient_only=True)


@pytest.fixture
def problem():
    return papers.Problem(MODEL, alpha=1, beta=2, seed=1)


def tilted(tilt):
    """The mean and sd of the tilted law."""
    precision = PRECISION + tilt.precision
    center = np.asarray(tilt.center) if tilt.precision else 0
    return (PRECISION * MEAN + tilt.precision * center) / precision, precision**-0.5


def test_tilts_compose():
    tilt = papers.Tilt().observe([2, 0], 0.5).observe([0, 4], 0.5)
    assert tilt.precision == 4
    np.testing.assert_allclose(tilt.center, [1, 2])


def test_a_proximal_query_finds_the_proximal_point(problem):
    y = np.array([3.0, 3.0])
    outcome = problem.proximal_query(y, eta=0.25, tolerance=1e-10)
    np.testing.assert_allclose(outcome.points, tilted(papers.Tilt(4, y))[0], atol=1e-9)
    assert outcome.tally.gradients > 1
    assert y.tolist() == [3, 3]


def test_rgo_draws_follow_the_tilted_law(problem):
    tight, loose = papers.Tilt(problem.fors_precision(), [0, 2]), papers.Tilt(1, [0, 2])
    assert_independent_normal(problem.fors(tight, 4000).points, *tilted(tight))
    assert_independent_normal(problem.recursive_rgo(np.zeros((500, 2)), loose).points, *tilted(loose))


def test_a_half_turn_keeps_the_tilted_law_and_shows_its_path(problem):
    y, schedule = np.array([0.0, 2.0]), papers.ChainSchedule(eta=problem.chain_schedule().eta)
    mean, sd = tilted(papers.Tilt(1 / schedule.eta, y))
    before = np.random.default_rng(1).normal(mean, sd, (4000, 2))
    outcome = problem.half_turn(before, y, schedule, paths=True)
    assert_independent_normal(outcome.points, mean, sd)
    assert sum(len(path.waypoints) - 2 for path in outcome.paths) == outcome.tally.bounces > 0
    first, *_, last = outcome.paths[7].waypoints
    assert (first.time, last.time) == (0, pytest.approx(np.pi))
    np.testing.assert_allclose([first.position, last.position], [before[7], outcome.points[7]])


def test_a_picard_phase_takes_the_callers_quadrature(problem):
    rule = papers.Quadrature.chebyshev_lobatto(3, 0.5)
    np.testing.assert_allclose(rule.layer_weights[1], 0.25 * np.array([7, 6, -1]) / 96)
    still = papers.PicardSchedule(papers.Quadrature(0, [0], [[0]], [0], [0]), smoothing=0.1, tolerance=1e-6)
    outcome = problem.picard_phases([1, 2], [3, 4], still)
    np.testing.assert_allclose([outcome.points, outcome.momenta], [[1, 2], [3, 4]])
    moved = problem.picard_phases(np.tile(MEAN, (500, 1)), np.zeros((500, 2)))
    assert_independent_normal(moved.momenta, 0, 1)


@pytest.mark.parametrize("algorithm", ["smoothed_picard_hmc", "warm_start", "published_pipeline"])
def test_whole_algorithms_draw_from_the_target(problem, algorithm):
    assert_independent_normal(getattr(problem, algorithm)(np.zeros((300, 2))).points, *tilted(papers.Tilt()))


def test_each_call_is_fresh_and_a_seed_fixes_them_all(problem):
    first, second = (problem.proximal_bps(MEAN, 5).points for _ in range(2))
    assert not np.array_equal(first, second)
    np.testing.assert_array_equal(papers.Problem(MODEL, 1, 2, seed=1).proximal_bps(MEAN, 5).points, first)


def test_wrong_shapes_and_bounds_are_named(problem):
    with pytest.raises(halfturn.InputError, match=r"shape \(3,\)"):
        problem.warm_start([0, 0, 0])
    with pytest.raises(halfturn.SamplingError, match="beta"):
        papers.Problem(MODEL, 0.1, 0.5, seed=1).published_pipeline(MEAN)


def energy(x, p):
    return 0.5 * (x @ x + p @ p)


def leapfrog(x, p):
    """So coarse that, without the accept step, the variance would be 2.3."""
    p = p - 0.75 * x
    x = x + 1.5 * p
    return x, -(p - 0.75 * x)


def test_involutive_metropolis_corrects_a_coarse_map():
    chain = halfturn.involutive_metropolis(energy, leapfrog, [0.0], 20_000, seed=1)
    assert_independent_normal(chain.draws[::10], 0, 1)
    assert chain.accepted.mean() == pytest.approx(chain.probability.mean(), abs=0.02)
    np.testing.assert_array_equal(chain.accepted[1:], np.diff(chain.draws[:, 0]) != 0)


def test_the_momentum_may_have_its_own_law_and_shape():
    def shift(x, p):
        return x + p, -p

    def uniform(_, generator):
        return generator.uniform(-3, 3)

    chain = halfturn.involutive_metropolis(
        lambda x, _: x * x / 2, shift, 0.0, 20_000, momentum=uniform, seed=1
    )
    assert_independent_normal(chain.draws[::20], 0, 1)


def test_a_map_that_is_no_involution_is_refused():
    with pytest.raises(halfturn.InputError, match="not its own inverse"):
        halfturn.involutive_metropolis(energy, lambda x, p: (x + p, p), [0.0], 10, seed=1)
