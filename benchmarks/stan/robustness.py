"""Counts the runs that return wrong draws without a warning, on posteriors that defeat gradient samplers."""

import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.common import cmdstan, halfturn
from benchmarks.common.check import moment_failure
from benchmarks.common.contest import HALFTURN
from benchmarks.common.markdown import table
from benchmarks.common.programs import run_program
from benchmarks.common.sampler import Draws, peers_folder

SEEDS = range(1, 21)
KINDS = {
    "right": [False, False],
    "right, warned": [False, True],
    "wrong, warned": [True, True],
    "wrong, no warning": [True, False],
}
# Rubin (1981), Estimation in parallel randomized experiments.
SCHOOL_EFFECTS = np.array([28, 8, -3, 7, -1, 1, 18, 12])
SCHOOL_ERRORS = np.array([15, 10, 16, 11, 9, 11, 10, 18])
MODE_WEIGHT = 0.3
MODE_DISTANCE = 4.0


@dataclass(frozen=True)
class HardCase:
    """A program in hard/, and the true mean and standard deviation of the columns that are judged."""

    name: str
    data: dict[str, object]
    truth: dict[str, tuple[float, float]]

    @property
    def program(self) -> Path:
        return Path(__file__).with_name("hard") / f"{self.name}.stan"

    def is_wrong(self, draws: Draws) -> bool:
        exact = pd.DataFrame(self.truth, index=["mean", "sd"]).T.assign(mcse_mean=0.0, mcse_sd=0.0)
        judged = draws.values[[draws.names.index(name) for name in self.truth]]
        return bool(moment_failure(Draws(list(self.truth), judged), exact))


def schools_truth() -> dict[str, tuple[float, float]]:
    """By quadrature over mu and log tau, with the schools' effects integrated out."""
    mu, log_tau = np.meshgrid(np.linspace(-25, 30, 200), np.linspace(-20, 8, 500))
    tau = np.exp(log_tau)
    likelihood = stats.norm.pdf(SCHOOL_EFFECTS, mu[..., None], np.hypot(SCHOOL_ERRORS, tau[..., None]))
    weights = likelihood.prod(axis=2) * stats.norm.pdf(mu, 0, 5) * stats.cauchy.pdf(tau, 0, 5) * tau
    average = partial(np.average, weights=weights)
    return {
        name: (average(x), np.sqrt(average(x**2) - average(x) ** 2))
        for name, x in (("mu", mu), ("log_tau", log_tau))
    }


def hard_cases() -> list[HardCase]:
    mean = (1 - 2 * MODE_WEIGHT) * MODE_DISTANCE
    modes_truth = {"x.1": (mean, np.sqrt(1 + MODE_DISTANCE**2 - mean**2))}
    return [
        HardCase("funnel", {}, {"v": (0, 3)}),
        HardCase("centred_schools", {"y": SCHOOL_EFFECTS, "sigma": SCHOOL_ERRORS}, schools_truth()),
        HardCase("two_modes", {"weight": MODE_WEIGHT, "distance": MODE_DISTANCE}, modes_truth),
    ]


# A trial takes a case, its data file, a seed and an empty folder; it returns draws and whether it warned.
Trial = Callable[[HardCase, Path, int, Path], tuple[Draws, bool]]


def halfturn_trial(program: Path, case: HardCase, data: Path, seed: int, folder: Path) -> tuple[Draws, bool]:
    draws = halfturn.sampler(str(program), "sample", str(case.program), "--data", str(data))(seed, folder)()
    return draws, bool(json.loads((folder / "fit" / "run.json").read_text())["warnings"])


def cmdstan_trial(case: HardCase, data: Path, seed: int, folder: Path) -> tuple[Draws, bool]:
    """CmdStan's sampler does not judge its draws, so it is credited with what `diagnose` finds."""
    cmdstan.run_chains(cmdstan.compile_program(case.program), data, [], seed, folder)
    diagnose = peers_folder() / "stan" / "bin" / "cmdstan" / "bin" / "diagnose"
    verdict = run_program([diagnose, *sorted(folder.glob("chain-*.csv"))])
    return cmdstan.read_chains(folder), "no problems detected" not in verdict


def outcomes(case: HardCase, trial: Trial) -> list[list[bool]]:
    """For each seed, whether the draws are wrong and whether there was a warning."""
    data = cmdstan.write_data(case.name, case.data)
    found = []
    for seed in SEEDS:
        with tempfile.TemporaryDirectory() as folder:
            draws, warned = trial(case, data, seed, Path(folder))
        found.append([case.is_wrong(draws), warned])
    return found


def report(trials: dict[str, Trial], path: Path) -> str:
    """Runs Halfturn afresh, and a peer only if the file lacks its outcomes."""
    stored = json.loads(path.read_text()) if path.exists() else {}
    path.parent.mkdir(parents=True, exist_ok=True)
    for case in hard_cases():
        known = stored.setdefault(case.name, {})
        for name, trial in trials.items():
            if name == HALFTURN or name not in known:
                known[name] = outcomes(case, trial)
                path.write_text(json.dumps(stored))
    rows = [
        [case, name, *(str(found.count(kind)) for kind in KINDS.values())]
        for case, known in stored.items()
        for name, found in known.items()
    ]
    return f"Runs out of {len(SEEDS)}, with default settings.\n\n" + table(["case", "sampler", *KINDS], rows)
