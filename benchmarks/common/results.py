"""Keeps timed runs in a JSON Lines file and turns them into scores."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import median

from benchmarks.common.sampler import CHAINS, DRAWS


@dataclass(frozen=True)
class Run:
    """One sampler on one case with one seed. If it timed out, `seconds` is the limit."""

    case: str
    sampler: str
    seed: int
    seconds: float
    ess: float = 0.0
    timed_out: bool = False
    failure: str = ""
    kernel: str = ""
    gradients: Sequence[float] = (0, 0)
    compile_seconds: float = 0

    @property
    def score(self) -> float:
        """ESS per second. A stopped run is credited with as many effective draws as it was to keep."""
        if self.timed_out:
            return CHAINS * DRAWS / self.seconds
        return 0.0 if self.failure else self.ess / self.seconds


@dataclass(frozen=True)
class Standing:
    """A sampler's runs on one case, over the seeds."""

    sampler: str
    runs: list[Run]

    @property
    def score(self) -> float:
        return median(run.score for run in self.runs)

    @property
    def seconds(self) -> float:
        return median(run.seconds for run in self.runs)

    @property
    def is_bound(self) -> bool:
        """Whether the score is only an upper bound."""
        return any(run.timed_out for run in self.runs)


def best(standings: Iterable[Standing]) -> Standing | None:
    return max(standings, key=lambda standing: standing.score, default=None)


def best_finished(standings: Iterable[Standing]) -> Standing | None:
    return best(standing for standing in standings if not standing.is_bound and standing.score > 0)


class Results:
    """A file that only grows; a later run replaces one of the same case, sampler and seed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        lines = path.read_text().splitlines() if path.exists() else []
        runs = (Run(**json.loads(line)) for line in lines)
        self._runs = {(run.case, run.sampler, run.seed): run for run in runs}

    def add(self, run: Run) -> None:
        self._runs[run.case, run.sampler, run.seed] = run
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a") as file:
            file.write(json.dumps(asdict(run)) + "\n")

    def find(self, case: str, sampler: str, seed: int) -> Run | None:
        return self._runs.get((case, sampler, seed))

    def standings(self, case: str) -> dict[str, Standing]:
        standings: dict[str, Standing] = {}
        for run in self._runs.values():
            if run.case == case:
                standings.setdefault(run.sampler, Standing(run.sampler, [])).runs.append(run)
        return standings
