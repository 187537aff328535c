"""Decides whether draws agree with a reference posterior, and how many effective draws they hold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from scipy import stats

from benchmarks.common.sampler import Array, Draws

FALSE_ALARM_RATE = 1e-3
# The standard errors are estimates themselves, so errors are compared with Student's t.
DEGREES_OF_FREEDOM = 40
MINIMUM_ESS = 400
MAXIMUM_RHAT = 1.015


@dataclass(frozen=True)
class Verdict:
    """The smallest bulk or tail ESS over the parameters, and why the draws fail, if they do."""

    ess: float
    failure: str


def moments(draws: Draws) -> pd.DataFrame:
    """Each parameter's mean and standard deviation with their Monte Carlo errors: a reference table."""
    return pd.DataFrame(
        {
            "mean": draws.values.mean(axis=(1, 2)),
            "sd": draws.values.std(axis=(1, 2)),
            "mcse_mean": array_stats.mcse(draws.values, method="mean"),
            "mcse_sd": array_stats.mcse(draws.values, method="sd"),
        },
        index=pd.Index(draws.names, name="name"),
    )


def smallest_ess(values: Array) -> float:
    bulk = array_stats.ess(values, method="bulk")
    tail = array_stats.ess(values, method="tail", prob=(0.05, 0.95))
    return float(np.minimum(bulk, tail).min())


def mixing_failure(values: Array, ess: float) -> str:
    if not ess >= MINIMUM_ESS:
        return f"ESS is {ess:.0f}"
    rhat = array_stats.rhat(values).max()
    return "" if rhat < MAXIMUM_RHAT else f"R-hat is {rhat:.3f}"


def moment_failure(draws: Draws, reference: pd.DataFrame) -> str:
    ours = moments(draws)
    # Two moments of each parameter, each with two tails.
    limit = stats.t.isf(FALSE_ALARM_RATE / (4 * len(reference)), DEGREES_OF_FREEDOM)
    for moment in ("mean", "sd"):
        error = np.hypot(ours[f"mcse_{moment}"], reference[f"mcse_{moment}"])
        distance = (ours[moment] - reference[moment]).abs() / error
        if not (distance < limit).all():
            return f"the {moment} of {distance.idxmax()} is {distance.max():.1f} standard errors off"
    return ""


def check(draws: Draws, reference: pd.DataFrame) -> Verdict:
    """Judges the parameters that the reference, indexed by name, lists."""
    names = list(reference.index)
    positions = pd.Index(draws.names).get_indexer(reference.index)
    if (positions < 0).any():
        return Verdict(0.0, f"{names[int(positions.argmin())]} is missing")
    values = draws.values[positions]
    if not np.isfinite(values).all():
        return Verdict(0.0, "some draws are not finite")
    ess = smallest_ess(values)
    return Verdict(ess, mixing_failure(values, ess) or moment_failure(Draws(names, values), reference))
