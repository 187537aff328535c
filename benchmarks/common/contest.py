"""Decides which samplers run on a case, with which seeds, and records how they did."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from benchmarks.common.check import check
from benchmarks.common.results import Results, Run, Standing, best_finished
from benchmarks.common.worker import Recipe, SamplerError, Workers

HALFTURN = "halfturn"
CMDSTAN = "cmdstan"
# Seeds move a score by far less than this, so a peer further behind cannot be the best.
CONTENDER_RATIO = 2.0


@dataclass(frozen=True)
class Contest:
    """One posterior, its reference table, and the samplers to try on it, by name."""

    case: str
    reference: pd.DataFrame
    recipes: dict[str, Recipe]


@dataclass(frozen=True)
class Schedule:
    """Runs stop at `limit` seconds; a peer slower than `repeat_limit` runs its first seed only."""

    seeds: list[int]
    limit: float
    repeat_limit: float


def peers(standings: dict[str, Standing], prefix: str = "") -> list[Standing]:
    return [each for name, each in standings.items() if name != HALFTURN and name.startswith(prefix)]


def leaders(standings: dict[str, Standing]) -> list[str]:
    """The best peer that finished, and CmdStan's better metric if one did."""
    found = (best_finished(peers(standings)), best_finished(peers(standings, CMDSTAN)))
    return list(dict.fromkeys(standing.sampler for standing in found if standing))


def contenders(standings: dict[str, Standing]) -> list[str]:
    """The leaders, and the peers whose first seeds came close, even if they failed the check."""

    def rate(standing: Standing) -> float:
        return max(run.ess / run.seconds for run in standing.runs)

    leader = best_finished(peers(standings))
    threshold = leader.score / CONTENDER_RATIO if leader else 0.0
    close = [each.sampler for each in peers(standings) if rate(each) > threshold]
    return list(dict.fromkeys(leaders(standings) + close))


class Referee:
    """Runs one contest into a results file."""

    def __init__(self, contest: Contest, schedule: Schedule, results: Results, workers: Workers):
        self._contest = contest
        self._schedule = schedule
        self._results = results
        self._workers = workers

    def sweep(self) -> None:
        """Every peer with the first seed, then the contenders and Halfturn with all seeds."""
        first, *others = self._schedule.seeds
        self.play(self._contest.recipes, [first])
        self.play([*contenders(self._results.standings(self._contest.case)), HALFTURN], others)

    def rerun(self, sweep: Results) -> None:
        """A sweep's leaders beside Halfturn, seed by seed. The sweep's time-outs are carried over."""
        standings = sweep.standings(self._contest.case)
        for standing in peers(standings):
            for run in standing.runs if standing.is_bound else []:
                self._results.add(run)
        self.play([*leaders(standings), HALFTURN], self._schedule.seeds)

    def play(self, samplers: Iterable[str], seeds: list[int]) -> None:
        entered = [sampler for sampler in samplers if sampler in self._contest.recipes]
        for seed in seeds:
            due = [sampler for sampler in entered if self._is_due(sampler, seed)]
            for sampler in due:
                # Compiling first keeps the timings close together. An error recurs, and is recorded, below.
                with suppress(SamplerError):
                    self._workers.compiled(self._contest.recipes[sampler])
            for sampler in due:
                run = self._time(sampler, seed)
                self._results.add(run)
                print(describe(run), file=sys.stderr)

    def _is_due(self, sampler: str, seed: int) -> bool:
        """A peer's run is kept once it is recorded, unless it may now finish; Halfturn always runs."""
        if sampler == HALFTURN:
            return True
        if recorded := self._results.find(self._contest.case, sampler, seed):
            return recorded.timed_out and recorded.seconds < self._schedule.limit
        earlier = self._results.standings(self._contest.case).get(sampler)
        return not earlier or (not earlier.is_bound and earlier.seconds <= self._schedule.repeat_limit)

    def _time(self, sampler: str, seed: int) -> Run:
        case, recipe, limit = self._contest.case, self._contest.recipes[sampler], self._schedule.limit
        try:
            outcome = self._workers.compiled(recipe).run(recipe, seed, limit)
        except SamplerError as error:
            return Run(case, sampler, seed, limit, failure=str(error))
        if outcome is None:
            return Run(case, sampler, seed, limit, timed_out=True)
        seconds, draws = outcome
        verdict = check(draws, self._contest.reference)
        details = (draws.kernel, draws.gradients, draws.compile_seconds)
        return Run(case, sampler, seed, seconds, verdict.ess, False, verdict.failure, *details)


def describe(run: Run) -> str:
    heading = f"{run.case}, {run.sampler}, seed {run.seed}"
    if run.timed_out:
        return f"{heading}: stopped at {run.seconds:g} s"
    outcome = f"failed: {run.failure}" if run.failure else f"{run.score:,.0f} per second"
    return f"{heading}: ESS {run.ess:,.0f} in {run.seconds:.3g} s, {outcome}"
