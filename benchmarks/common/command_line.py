"""The options and modes of a benchmark that sets Halfturn against peers."""

import argparse
import sys
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path

from benchmarks.common import halfturn, plot, tables
from benchmarks.common.contest import HALFTURN, Contest, Referee, Schedule
from benchmarks.common.results import Results
from benchmarks.common.sampler import ROOT
from benchmarks.common.worker import Workers

MODES = """sweep: run every sampler, but for peers' runs that the results already hold;
rerun: run only the sweep's best peer and CmdStan's better metric beside Halfturn, afresh;
report: run nothing"""


def parser(name: str, description: str | None) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(
        f"benchmarks/run {name}",
        description=description,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = result.add_argument
    add("mode", nargs="?", default="sweep", choices=("sweep", "rerun", "report"), help=MODES)
    add("--cases", nargs="+", default=["*"], help="names, patterns, or titles of groups")
    add("--samplers", nargs="+", default=["*"], help="names or patterns")
    add("--seeds", nargs="+", type=int, default=[1, 2, 3], help="a score is the median over these")
    add("--limit", type=float, default=600, help="seconds after which a run is stopped")
    add("--repeat-limit", type=float, default=600, help="a peer slower than this runs one seed only")
    halfturn.add_program_option(result, "halfturn")
    add("--results", type=Path, default=ROOT / "build" / "results" / f"{name}.jsonl", help="the sweep's runs")
    add("--rerun-results", type=Path, help="a rerun's file to continue or report, in place of a new one")
    add("--report", type=Path, help="write REPORT.md and REPORT.svg")
    return result


def add_stored_run_options(result: argparse.ArgumentParser, limit: float, repeat_limit: float) -> None:
    """For a benchmark whose modes each keep their runs in a file of one folder."""
    add = result.add_argument
    add("--samplers", nargs="*", default=["*"], help="names or patterns; none to print the stored results")
    add("--seeds", nargs="+", type=int, default=[1, 2, 3], help="figures are medians over these")
    add("--limit", type=float, default=limit, help="seconds after which a run is stopped")
    add("--repeat-limit", type=float, default=repeat_limit, help="a peer slower than this runs one seed only")
    add("--results", type=Path, default=ROOT / "build" / "results", help="the folder of stored runs")
    halfturn.add_program_option(result, "halfturn")


def matches(names: Iterable[str], patterns: list[str]) -> bool:
    return any(fnmatchcase(name, pattern) for name in names for pattern in patterns)


def select_cases(groups: dict[str, list[str]], patterns: list[str]) -> dict[str, list[str]]:
    selected = {
        title: chosen
        for title, cases in groups.items()
        if (chosen := [case for case in cases if matches((case, title), patterns)])
    }
    if not selected:
        raise SystemExit(f"No case matches. The cases are: {', '.join(chain(*groups.values()))}.")
    return selected


def select_samplers(contest: Contest, options: argparse.Namespace) -> Contest:
    recipes = {name: each for name, each in contest.recipes.items() if matches([name], options.samplers)}
    if not recipes:
        raise SystemExit(f"No sampler matches. The samplers are: {', '.join(contest.recipes)}.")
    if HALFTURN in recipes:
        halfturn.require_program(options.program)
    return replace(contest, recipes=recipes)


def results_files(options: argparse.Namespace) -> tuple[Results, Results]:
    """The sweep's results, and those that this mode writes or reports."""
    sweep = Results(options.results)
    if options.mode != "sweep" and not sweep.path.exists():
        raise SystemExit(f"{sweep.path} is missing. Run the sweep first, or pass --results.")
    if options.mode == "rerun" and not options.rerun_results:
        return sweep, Results(sweep.path.with_stem(f"{sweep.path.stem}-{datetime.now():%Y%m%d-%H%M%S}"))
    if options.mode != "sweep" and options.rerun_results:
        return sweep, Results(options.rerun_results)
    return sweep, sweep


def play(options: argparse.Namespace, contests: Iterable[Contest], sweep: Results, latest: Results) -> None:
    print(f"Adding runs to {latest.path}", file=sys.stderr)
    schedule = Schedule(options.seeds, options.limit, options.repeat_limit)
    with closing(Workers()) as workers:
        for contest in contests:
            referee = Referee(select_samplers(contest, options), schedule, latest, workers)
            if options.mode == "rerun":
                referee.rerun(sweep)
            else:
                referee.sweep()


def execute(
    options: argparse.Namespace, groups: dict[str, list[str]], contest: Callable[[str], Contest]
) -> None:
    """Runs the chosen mode. `groups` lists the cases under the titles that they are averaged by."""
    groups = select_cases(groups, options.cases)
    cases = list(chain(*groups.values()))
    sweep, latest = results_files(options)
    if options.mode != "report":
        play(options, map(contest, cases), sweep, latest)
    text = tables.report(latest, sweep, groups)
    print(text)
    if options.report:
        options.report.parent.mkdir(parents=True, exist_ok=True)
        Path(f"{options.report}.md").write_text(text)
        plot.write(latest, cases, Path(f"{options.report}.svg"))
