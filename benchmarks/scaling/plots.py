"""Plots the measured costs and errors beside the predicted laws."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from benchmarks.scaling import jobs
from benchmarks.scaling.canvas import BLUE, GREEN, GREY, ORANGE, finish, panels
from benchmarks.scaling.jobs import Measurements
from benchmarks.scaling.tables import NAMES, exponent

COLOURS = {"published": BLUE, "hmc": ORANGE, "mala": GREY}


def draw_cost(axes: Axes, frame: pd.DataFrame, variable: str, name: str, colour: str) -> None:
    label = f"{name}: {exponent(frame, variable)}"
    axes.loglog(frame[variable], frame["gradients"], "o-", color=colour, markersize=4, label=label)
    axes.set_xticks(frame[variable], [f"{value:,}" for value in frame[variable]])
    axes.tick_params(axis="x", which="minor", bottom=False)
    axes.set(xlabel={"kappa": "κ"}.get(variable, variable), ylabel="gradients")


def draw_prediction(axes: Axes, frame: pd.DataFrame, variable: str, root: int, colour: str) -> None:
    """The predicted power, from the first measured point on."""
    x = frame[variable]
    y = frame["gradients"][0] * (x / x[0]) ** (1 / root)
    axes.loglog(x, y, ":", color=colour, label=f"predicted: 1/{root}")


def plot_dimension(measured: Measurements, path: Path) -> None:
    row = panels("Smooth target, κ = 4", "Rough target, κ = 4")
    for axes, shape in zip(row, jobs.SHAPES, strict=True):
        picard = measured.frame(jobs.picard(shape))
        draw_cost(axes, picard, "d", "Picard HMC, from cold", GREEN)
        draw_prediction(axes, picard, "d", 6, GREEN)
        for chain in jobs.CHAINS:
            frame = measured.frame(jobs.by_dimension(chain, shape))
            draw_cost(axes, frame, "d", f"{NAMES[chain]}, per ESS", COLOURS[chain])
            if chain == "published":
                draw_prediction(axes, frame, "d", 4, BLUE)
        axes.set_ylim(3, 1e6)
    finish(row, path)


def draw_errors(axes: Axes, measured: Measurements) -> None:
    picard, chain = (measured.frame(jobs.by_epsilon(method)) for method in ("sphmc", "published"))
    picard = picard[picard.error > 0]  # The others are below what their draws can resolve.
    axes.errorbar(picard.epsilon, picard.error, picard.standard_error, fmt="o-", color=GREEN, markersize=4)
    axes.plot([], [], "o-", color=GREEN, markersize=4, label="Picard HMC: √α·W₂")
    # A count of 0 has no place on this axis; its upper limit does.
    faults = np.maximum(chain.faults, 1)
    rates = (faults / chain.draws, np.sqrt(faults) / chain.draws * np.where(faults > 1, 1, 0.5))
    label = "published chain: clips and caps a draw"
    axes.errorbar(chain.epsilon, *rates, uplims=chain.faults == 0, fmt="o-", color=BLUE, markersize=4)
    axes.plot([], [], "o-", color=BLUE, markersize=4, label=label)
    axes.loglog([5e-3, 1], [5e-3, 1], ":", color=GREY, label="ε")
    axes.set(xlabel="ε asked for", ylabel="error", ylim=(2e-4, 10))


def plot_kappa_and_error(measured: Measurements, path: Path) -> None:
    row = panels("Gradients per ESS, d = 256", "Error, d = 256 and κ = 4")
    for chain in jobs.CHAINS:
        frame = measured.frame(jobs.by_kappa(chain))
        draw_cost(row[0], frame, "kappa", NAMES[chain], COLOURS[chain])
        if chain == "published":
            draw_prediction(row[0], frame, "kappa", 2, BLUE)
    row[0].set_ylim(4, 5e4)
    draw_errors(row[1], measured)
    finish(row, path)


def write(measured: Measurements, folder: Path) -> None:
    plot_dimension(measured, folder / "dimension.svg")
    plot_kappa_and_error(measured, folder / "kappa-and-error.svg")
