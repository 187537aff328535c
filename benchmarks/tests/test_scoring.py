"""The check, the scores and the time limit, on made-up samplers of a standard normal."""

import time
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from benchmarks.common.check import check
from benchmarks.common.comparison import Lead, compare, mean_lead
from benchmarks.common.contest import HALFTURN, Contest, Referee, Schedule, contenders
from benchmarks.common.results import Results, Run
from benchmarks.common.sampler import CHAINS, DRAWS, Draws
from benchmarks.common.worker import Recipe, Workers

NAMES = ["a", "b"]
REFERENCE = pd.DataFrame({"mean": 0.0, "sd": 1.0, "mcse_mean": 0.0, "mcse_sd": 0.0}, index=NAMES)


def normal(seed=1):
    return np.random.default_rng(seed).standard_normal((len(NAMES), CHAINS, DRAWS))


def made_up_sampler(behaviour):
    def sample(seed, _folder):
        if behaviour == "hangs":
            time.sleep(60)
        if behaviour == "raises":
            raise ValueError("no luck")
        return lambda: Draws(NAMES, normal(seed) + (behaviour == "biased"))

    return sample


def recorded(tmp_path, *runs):
    results = Results(tmp_path / "runs.jsonl")
    for run in runs:
        results.add(run)
    return Results(results.path).standings("case")


def test_right_draws_pass_in_any_order_beside_other_parameters():
    values = np.concatenate([normal(2)[:1] + 9, normal()])
    verdict = check(Draws(["other", "b", "a"], values), REFERENCE)
    assert verdict.failure == ""
    assert 3000 < verdict.ess < 4500


@pytest.mark.parametrize(
    ("draws", "reason"),
    [
        (Draws(NAMES, normal() + 0.12), "the mean of"),
        (Draws(NAMES, normal() * 1.1), "the sd of"),
        (Draws(NAMES, normal()[..., :50].repeat(20, axis=2)), "ESS is"),
        (Draws(NAMES, normal() * np.nan), "not finite"),
        (Draws(["a", "c"], normal()), "b is missing"),
    ],
)
def test_wrong_draws_fail(draws, reason):
    assert reason in check(draws, REFERENCE).failure


def test_a_score_is_the_median_with_failures_as_zero_and_the_last_run_counting(tmp_path):
    standings = recorded(
        tmp_path,
        Run("case", "peer", 1, 1.0, ess=9000),
        Run("case", "peer", 1, 1.0, ess=1000),
        Run("case", "peer", 2, 1.0, ess=2000),
        Run("case", "peer", 3, 1.0, ess=3000, failure="wrong"),
    )
    assert standings["peer"].score == 1000


def test_a_stopped_peer_bounds_the_lead_only_if_it_could_have_won(tmp_path):
    ours, stopped = Run("case", HALFTURN, 1, 1.0, ess=2000), Run("case", "b", 1, 20.0, timed_out=True)
    assert compare(recorded(tmp_path, ours, stopped, Run("case", "a", 1, 10.0, ess=1000))).lead == Lead(
        10, True
    )
    assert compare(recorded(tmp_path, Run("case", "a", 1, 2.0, ess=1000))).lead == Lead(4, False)


def test_the_mean_lead_is_geometric_and_a_failure_zeroes_it():
    assert mean_lead([Lead(2, False), Lead(8, True)]) == Lead(4, True)
    assert mean_lead([Lead(0, False), Lead(8, False)]).ratio == 0


def test_contenders_are_the_close_peers_and_the_better_cmdstan(tmp_path):
    seconds = {"best": 1.0, "close": 1.9, "far": 2.1, "cmdstan-x": 5.0, "cmdstan-y": 6.0}
    standings = recorded(tmp_path, *(Run("case", name, 1, each, ess=1000) for name, each in seconds.items()))
    assert set(contenders(standings)) == {"best", "close", "cmdstan-x"}


def test_a_sweep_outlives_samplers_that_hang_raise_or_are_wrong(tmp_path):
    behaviours = ("hangs", "raises", "biased", "right")
    recipes = {name: Recipe(f"{__name__}:made_up_sampler", (name,)) for name in behaviours}
    results = Results(tmp_path / "runs.jsonl")
    with closing(Workers()) as workers:
        Referee(Contest("case", REFERENCE, recipes), Schedule([1, 2], 1.0, 1.0), results, workers).sweep()
    standings = results.standings("case")
    assert [run.timed_out for run in standings["hangs"].runs] == [True]
    assert "no luck" in standings["raises"].runs[0].failure
    assert standings["biased"].score == 0
    assert [run.failure for run in standings["right"].runs] == ["", ""]
