"""Draws each algorithm from a short run of it on the smooth target."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from benchmarks.common.sampler import Array
from benchmarks.scaling import jobs
from benchmarks.scaling.canvas import BLUE, GREEN, GREY, ORANGE, finish, panels


@dataclass(frozen=True)
class Source:
    program: Path

    def trace(self, name: str, d: int) -> pd.DataFrame:
        return pd.DataFrame(jobs.run(self.program, jobs.Job("picture", name, d=d)))

    @cached_property
    def law(self) -> pd.DataFrame:
        return self.trace("law", 1)

    def potential(self, x: Array, precision: float = 0, center: float = 0) -> Array:
        """One coordinate's tilted potential, less its minimum over `x`."""
        values: Array = np.interp(x, self.law.x, self.law.potential) + precision * (x - center) ** 2 / 2
        return values - np.min(values)


def draw_contours(
    axes: Axes, source: Source, precision: float = 0, center: tuple[float, float] = (0, 0)
) -> None:
    grid = np.linspace(-8, 8, 81)
    heights = sum(np.meshgrid(*(source.potential(grid, precision, middle) for middle in center)))
    axes.contour(grid, grid, heights, levels=[0.5, 2, 4.5], colors="#cccccc", linewidths=0.8)
    axes.set(aspect="equal", xticks=[], yticks=[])


def draw_fors(axes: Axes, source: Source) -> None:
    draws = source.trace("fors", 1)
    x = np.linspace(-3.5, 4.5, 161)
    axes.hist(
        draws.x, np.linspace(-0.5, 4, 31), density=True, histtype="stepfilled", color="#b3d5e8", label="FORS"
    )
    for precision, colour, label in ((0, GREY, "target"), (draws.precision[0], BLUE, "tilted")):
        density = np.exp(-source.potential(x, precision, draws.center[0]))
        axes.plot(x, density / np.trapezoid(density, x), color=colour, label=label)
    axes.axvline(draws.center[0], color=ORANGE, linestyle=":", label="y")
    axes.set(yticks=[])


def draw_recursion(axes: Axes, source: Source) -> None:
    tilts = source.trace("recursion", 1)
    x = np.linspace(-3.5, 4.5, 201)
    axes.plot(x, np.exp(-source.potential(x)), color=GREY, label="target")
    shades = matplotlib.colormaps["Blues"](np.linspace(0.35, 1, len(tilts)))
    for tilt, shade in zip(tilts.itertuples(), shades, strict=True):
        density = np.exp(-source.potential(x, tilt.precision, tilt.center))
        axes.plot(x, density, color=shade, label=f"b = {tilt.precision:.2g}")
    axes.set(yticks=[])


def draw_half_turn(axes: Axes, stops: pd.DataFrame, colour: str, label: str) -> None:
    for stop, length in zip(stops.itertuples(), np.diff(stops.time), strict=False):
        t = np.linspace(0, length, 25)
        swing = np.sqrt(stop.eta) * np.sin(t)
        x = stop.cx + (stop.x - stop.cx) * np.cos(t) + stop.px * swing
        y = stop.cy + (stop.y - stop.cy) * np.cos(t) + stop.py * swing
        axes.plot(x, y, color=colour)
    axes.plot(stops.x[1:-1], stops.y[1:-1], "o", color=colour, markerfacecolor="white")
    axes.plot(stops.x[-1:], stops.y[-1:], "s", color=colour, label=label)
    axes.plot(stops.cx[:1], stops.cy[:1], "+", color=colour)


def openness(stops: pd.DataFrame) -> float:
    """The first arc's angular momentum, which is small if the arc is a flat line."""
    first = stops.iloc[0]
    return abs(float((first.x - first.cx) * first.py - (first.y - first.cy) * first.px))


def draw_half_turns(axes: Axes, source: Source) -> None:
    stops = source.trace("half-turn", 2)
    first = stops.iloc[0]
    draw_contours(axes, source, 1 / first.eta, (first.ux, first.uy))
    paths = [path for _, path in stops.groupby("part")]
    for bounces, colour, label in ((0, ORANGE, "no bounce"), (2, BLUE, "two bounces")):
        matching = [path for path in paths if len(path) == bounces + 2]
        draw_half_turn(axes, max(matching, key=openness), colour, label)
    axes.plot(first.x, first.y, "o", color="black", label="start")
    axes.set(xlim=(-2.5, 6.5), ylim=(-3.4, 3.6))


def draw_chains(axes: Axes, source: Source) -> None:
    steps = source.trace("chain", 4096)
    draw_contours(axes, source)
    for part, colour, label in ((0, BLUE, "published chain"), (1, ORANGE, "always resampling")):
        path = steps[steps.part == part]
        axes.plot(path.x, path.y, color=colour, linewidth=1, label=label)
    axes.set(xlim=(-4.5, 7), ylim=(-3.8, 5.2))


def draw_phases(axes: Axes, source: Source) -> None:
    draw_contours(axes, source)
    for layer, nodes in source.trace("phase", 2).groupby("part"):
        style, colour, label = (("o--", ORANGE, "first layer"), ("o-", BLUE, "second layer"))[layer % 2]
        axes.plot(nodes.x, nodes.y, style, color=colour, markersize=3, label=label if layer < 2 else None)
    axes.set(xlim=(-3.8, 1.4), ylim=(-0.2, 3.8))


def draw_outer_sampler(axes: Axes, source: Source) -> None:
    points = source.trace("outer", 2)
    draw_contours(axes, source)
    axes.plot(points.x, points.y, color="#bbbbbb", linewidth=0.8)
    for part, colour, label in ((1, ORANGE, "y: x plus noise"), (0, GREEN, "x: drawn given y")):
        axes.plot(
            *points[points.part == part][["x", "y"]].T.values, "o", color=colour, markersize=4, label=label
        )
    axes.set(xlim=(-10, 12), ylim=(-8.5, 8.5))


def write(program: Path, folder: Path) -> None:
    pictures = {
        "tilts": {"A tilt, and FORS's draws from it": draw_fors, "The recursion's tilts": draw_recursion},
        "half-turn": {"Two half-turns given y": draw_half_turns, "200 steps at d = 4,096": draw_chains},
        "picard": {"The nodes of four Picard phases": draw_phases, "The outer sampler": draw_outer_sampler},
    }
    source = Source(program)
    for name, parts in pictures.items():
        row = panels(*parts)
        for axes, draw in zip(row, parts.values(), strict=True):
            draw(axes, source)
        finish(row, folder / f"{name}.svg")
