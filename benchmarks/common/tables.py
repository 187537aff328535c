"""Writes a benchmark's results as Markdown tables."""

from benchmarks.common.comparison import Comparison, Lead, compare, mean_lead
from benchmarks.common.contest import CMDSTAN
from benchmarks.common.markdown import figure, hardware, table
from benchmarks.common.results import Results, Standing

LEGEND = (
    'Cells are effective draws per second, then seconds. "<" marks a peer stopped at the time limit, '
    'which is credited with one effective draw for each draw that it was to keep, and "≥" a lead over '
    "such a bound. A run that fails the reference check scores nothing."
)


def score_cell(standing: Standing | None) -> str:
    if not standing:
        return ""
    if standing.score == 0:
        return "failed"
    if standing.is_bound:
        return f"< {figure(standing.score)} (> {figure(standing.seconds)} s)"
    return f"{figure(standing.score)} ({figure(standing.seconds)} s)"


def lead_cell(lead: Lead | None) -> str:
    return f"{'≥ ' if lead.is_bound else ''}{figure(lead.ratio)}x" if lead else ""


def rival_cells(comparison: Comparison) -> list[str]:
    parts = []
    if finished := comparison.finished:
        parts.append(f"{finished.sampler} {score_cell(finished)}")
    if stopped := comparison.stopped:
        parts.append(f"{'others ' if finished else ''}{score_cell(stopped)}")
    return ["; ".join(parts), lead_cell(comparison.lead)]


def case_row(case: str, standings: dict[str, Standing]) -> list[str]:
    overall = compare(standings)
    kernels = sorted({run.kernel for run in overall.ours.runs if run.kernel}) if overall.ours else []
    ours = [case, ", ".join(kernels), score_cell(overall.ours)]
    return ours + rival_cells(overall) + rival_cells(compare(standings, CMDSTAN))


def mean_row(title: str, cases: list[dict[str, Standing]]) -> list[str]:
    row = [f"**{title}, geometric mean**", "", ""]
    for prefix in ("", CMDSTAN):
        leads = [lead for standings in cases if (lead := compare(standings, prefix).lead)]
        row += ["", f"**{lead_cell(mean_lead(leads))}**" if len(leads) == len(cases) else ""]
    return row


def leads_table(results: Results, groups: dict[str, list[str]]) -> str:
    rows = []
    for title, cases in groups.items():
        rows += [case_row(case, results.standings(case)) for case in cases]
        rows.append(mean_row(title, [results.standings(case) for case in cases]))
    return table(["case", "kernel", "Halfturn", "best peer", "lead", "CmdStan's better metric", "lead"], rows)


def all_samplers_table(results: Results, cases: list[str]) -> str:
    standings = {case: results.standings(case) for case in cases}
    samplers = sorted({sampler for each in standings.values() for sampler in each})
    rows = [[case, *(score_cell(each.get(name)) for name in samplers)] for case, each in standings.items()]
    return table(["case", *samplers], rows)


def report(latest: Results, sweep: Results, groups: dict[str, list[str]]) -> str:
    """The leads in the latest results, then every sampler's score in the sweep."""
    cases = [case for group in groups.values() for case in group]
    parts = [f"On {hardware()}. {LEGEND}\n", leads_table(latest, groups), all_samplers_table(sweep, cases)]
    return "\n".join(parts)
