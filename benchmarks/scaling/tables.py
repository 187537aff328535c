"""The study's figures as Markdown tables."""

import numpy as np
import pandas as pd

from benchmarks.common.markdown import figure, table
from benchmarks.scaling import jobs
from benchmarks.scaling.jobs import Measurements

NAMES = {"published": "published chain", "hmc": "HMC", "mala": "MALA"}


def exponent(frame: pd.DataFrame, variable: str, cost: str = "gradients") -> str:
    """The least-squares slope between the logarithms, with its standard error."""
    (slope, _), covariance = np.polyfit(np.log(frame[variable]), np.log(frame[cost]), 1, cov=True)
    return f"{slope:.2f} ± {np.sqrt(covariance[0, 0]):.2f}"


def law(name: str, frame: pd.DataFrame, variable: str, cost: str = "gradients") -> list[str]:
    return [name, *map(figure, frame[cost]), exponent(frame, variable, cost)]


def laws(title: str, values: list[int], rows: list[list[str]]) -> str:
    return table([title, *(f"{value:,}" for value in values), "exponent"], rows)


def mixing(measured: Measurements) -> list[str]:
    sizes = [
        law(f"{NAMES[chain]}, {shape}", measured.frame(jobs.by_dimension(chain, shape)), "d")
        for chain in jobs.CHAINS
        for shape in jobs.SHAPES
    ]
    kappas = [law(NAMES[chain], measured.frame(jobs.by_kappa(chain)), "kappa") for chain in jobs.CHAINS]
    return [laws("gradients per ESS at d =", jobs.SIZES, sizes), laws("at κ =", jobs.KAPPAS, kappas)]


def picard(measured: Measurements) -> str:
    smooth, rough = (measured.frame(jobs.picard(shape)) for shape in jobs.SHAPES)
    rows = [
        law("step h, smooth", smooth, "d", "step"),
        law("step h, rough", rough, "d", "step"),
        law("gradients of the phases, smooth", smooth, "d", "phases"),
        law("with the last draw, smooth", smooth, "d"),
        law("with the last draw, rough", rough, "d"),
        law("the built-in schedule", smooth, "d", "scheduled"),
    ]
    return laws("at d =", jobs.SIZES, rows)


def errors(measured: Measurements) -> str:
    rows = [
        [
            f"`{method}`",
            f"{row.epsilon:g}",
            figure(row.gradients),
            f"{row.error:.3f} ± {row.standard_error:.3f}",
            f"{row.faults:.0f} in {row.draws:,.0f} draws" if method == "published" else "",
        ]
        for method in ("sphmc", "published")
        for row in measured.frame(jobs.by_epsilon(method)).itertuples()
    ]
    return table(["method", "ε", "gradients a draw", "√α·W₂", "clips and caps"], rows)


def starts(measured: Measurements) -> str:
    rows = [
        [f"{row.d:,}", f"`{row.variant}`", figure(row.gradients), f"{row.warmup}", "yes" * row.used_picard]
        for row in measured.frame(jobs.cold_starts()).itertuples()
    ]
    return table(["d", "`--start`", "gradients a chain", "`--warmup`", "Picard phases"], rows)


def report(measured: Measurements) -> str:
    return "\n".join([*mixing(measured), picard(measured), errors(measured), starts(measured)])
