"""Writes effective draws per gradient, or per second, as a Markdown table."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import geometric_mean, median

from benchmarks.common.contest import HALFTURN
from benchmarks.common.markdown import figure, table
from benchmarks.common.results import Results, Run, Standing

STUCK_ESS = 100
LEGEND = (
    'Medians over seeds, warm-up included. "passed" counts the runs of Halfturn that pass the reference '
    'check; all of them enter its median. A peer with failed runs is marked "*", and is judged by its other '
    'runs if it has any; "†" marks one that ran a single seed. '
    f"A peer's run with an ESS under {STUCK_ESS} never counts. "
    "A lead is over the best of the named peers that count."
)


@dataclass(frozen=True)
class Measure:
    """A run's efficiency, what is shown of Halfturn's runs, the peers, and prefixes of those to beat."""

    unit: str
    efficiency: Callable[[Run], float]
    details: dict[str, Callable[[Run], float]]
    peers: tuple[str, ...]
    rivals: tuple[str, ...]

    def of(self, standing: Standing | None) -> float:
        """The median over seeds; 0 for a sampler that did not run, or has no run that counts."""
        if not standing:
            return 0.0
        if standing.sampler == HALFTURN:
            return median(self.efficiency(run) if run.ess > 0 else 0.0 for run in standing.runs)
        # A peer's stuck chain would otherwise make a lead of hundreds, which says nothing of efficiency.
        finished = [run for run in standing.runs if run.ess >= STUCK_ESS]
        counted = [run for run in finished if not run.failure] or finished
        return median(map(self.efficiency, counted)) if counted else 0.0


PER_GRADIENT = Measure(
    "ESS per 1,000 gradients",
    lambda run: 1000 * run.ess / sum(run.gradients),
    {"warm-up": lambda run: run.gradients[0], "sampling": lambda run: run.gradients[1]},
    ("cmdstan", "stanli", "nutpie-diagonal", "nutpie-low-rank"),
    ("nutpie", "cmdstan"),
)
PER_SECOND = Measure(
    "ESS per second",
    lambda run: run.ess / run.seconds,
    {"seconds": lambda run: run.seconds},
    ("cmdstan", "stanli"),
    ("stanli", "cmdstan"),
)


def peer_cell(measure: Measure, standing: Standing | None) -> str:
    if not standing:
        return ""
    if not measure.of(standing):
        return "stopped" if standing.is_bound else "failed"
    marks = "*" * any(run.failure for run in standing.runs) + "†" * (len(standing.runs) == 1)
    return figure(measure.of(standing)) + marks


def passed_cell(runs: list[Run]) -> str:
    return f"{sum(not run.failure and not run.timed_out for run in runs)}/{len(runs)}"


def our_cells(measure: Measure, ours: Standing | None) -> list[str]:
    if not ours:
        return [""] * (4 + len(measure.details))
    kernels = ", ".join(sorted({run.kernel for run in ours.runs if run.kernel}))
    details = [median(map(detail, ours.runs)) for detail in (lambda run: run.ess, *measure.details.values())]
    return [passed_cell(ours.runs), kernels, *map(figure, details), figure(measure.of(ours))]


def lead(measure: Measure, standings: dict[str, Standing], prefix: str) -> float | None:
    rival = max((measure.of(each) for name, each in standings.items() if name.startswith(prefix)), default=0)
    return measure.of(standings[HALFTURN]) / rival if rival and HALFTURN in standings else None


def mean_cell(leads: list[float | None]) -> str:
    known = [each for each in leads if each is not None]
    if not known:
        return ""
    mean = geometric_mean(known) if min(known) > 0 else 0
    return f"**{figure(mean)}x**" + (f" of {len(known)}" if len(known) < len(leads) else "")


def report(measure: Measure, results: Results, groups: dict[str, list[str]]) -> str:
    header = ["case", "passed", "kernel", "ESS", *measure.details, "Halfturn", *measure.peers]
    rows = []
    for title, cases in groups.items():
        standings = {case: results.standings(case) for case in cases}
        leads = {case: [lead(measure, standings[case], rival) for rival in measure.rivals] for case in cases}
        for case, each in standings.items():
            peers = [peer_cell(measure, each.get(name)) for name in measure.peers]
            ratios = ["" if ratio is None else f"{figure(ratio)}x" for ratio in leads[case]]
            rows.append([case, *our_cells(measure, each.get(HALFTURN)), *peers, *ratios])
        means = [mean_cell(list(column)) for column in zip(*leads.values(), strict=True)]
        ours = [run for each in standings.values() if HALFTURN in each for run in each[HALFTURN].runs]
        rows.append([f"**{title}, geometric mean**", passed_cell(ours), *[""] * (len(header) - 2), *means])
    return f"{measure.unit}. {LEGEND}\n\n" + table([*header, *(f"over {x}" for x in measure.rivals)], rows)
