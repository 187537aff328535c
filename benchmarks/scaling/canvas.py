"""The look that the plots and the pictures share."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.common import plot

BLUE, ORANGE, GREY, GREEN = plot.OURS, plot.BEST_PEER, plot.STAN, "#009e73"


def panels(*titles: str) -> list[Axes]:
    """A new figure's panels, side by side."""
    figure = Figure(figsize=(4.2 * len(titles), 3.4), layout="constrained")
    row: list[Axes] = list(figure.subplots(1, len(titles), squeeze=False)[0])
    for axes, title in zip(row, titles, strict=True):
        axes.set_title(title, fontsize=10)
        axes.spines[["top", "right"]].set_visible(False)
    return row


def finish(row: list[Axes], path: Path) -> None:
    for axes in row:
        if axes.get_legend_handles_labels()[0]:
            axes.legend(frameon=False, fontsize=8)
    plot.save(row[0].figure, path)
