"""Plots each case's effective draws per second, for Halfturn and its closest rivals."""

from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from benchmarks.common.comparison import compare
from benchmarks.common.contest import CMDSTAN
from benchmarks.common.results import Results, Standing
from benchmarks.common.tables import lead_cell

# Colours that stay distinct for colour-blind readers.
OURS, BEST_PEER, STAN = "#0072b2", "#e69f00", "#555555"


def draw_score(axes: Axes, row: int, standing: Standing | None, colour: str, size: float) -> None:
    if standing and standing.score > 0:
        axes.plot(standing.score, row, "<" if standing.is_bound else "o", color=colour, markersize=size)


def draw_case(axes: Axes, row: int, standings: dict[str, Standing]) -> None:
    overall, stan = compare(standings), compare(standings, CMDSTAN)
    draw_score(axes, row, overall.stopped or overall.finished, BEST_PEER, 9)
    draw_score(axes, row, stan.stopped or stan.finished, STAN, 5)
    draw_score(axes, row, overall.ours, OURS, 9)
    if overall.ours and overall.ours.score > 0:
        position = (overall.ours.score, row)
        axes.annotate(lead_cell(overall.lead), position, (9, 0), textcoords="offset points", va="center")


def write(results: Results, cases: list[str], path: Path) -> None:
    figure = Figure(figsize=(8, 1.3 + 0.32 * len(cases)), layout="constrained")
    axes = figure.subplots()
    for row, case in enumerate(cases):
        draw_case(axes, row, results.standings(case))
    for label, colour in (("Halfturn", OURS), ("best peer", BEST_PEER), ("CmdStan", STAN)):
        axes.plot([], [], "o", color=colour, label=label)
    axes.plot([], [], "<", color=STAN, markerfacecolor="none", label="stopped: at most this")
    axes.set(xscale="log", xlabel="effective draws per second", ylim=(len(cases) - 0.5, -0.5))
    axes.set_yticks(range(len(cases)), cases)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.margins(x=0.12)
    axes.grid(color="#e5e5e5")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    save(figure, path)


def save(figure: Figure, path: Path) -> None:
    # Fixed identifiers and no date, so that the file changes only when the figures do.
    with matplotlib.rc_context({"svg.hashsalt": "halfturn", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})
