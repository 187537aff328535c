"""Sets Halfturn beside CmdStan, nutpie and stanli's own sampler on Stan programs."""

import argparse
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path

from benchmarks.common import halfturn
from benchmarks.common.command_line import add_stored_run_options, matches, select_cases
from benchmarks.common.contest import CMDSTAN, HALFTURN, Contest, Referee, Schedule
from benchmarks.common.results import Results
from benchmarks.common.worker import Recipe, Workers
from benchmarks.stan import agreement, robustness, tables
from benchmarks.stan.cases import Case, outside_cases, own_cases, reference

MEASURES = {"gradients": tables.PER_GRADIENT, "seconds": tables.PER_SECOND}
MODES = """gradients: ESS per gradient; seconds: ESS per second, which needs an idle machine;
agreement: stanli's gradients against CmdStan's; robustness: wrong draws without a warning"""


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "benchmarks/run stan", description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("mode", choices=(*MEASURES, "agreement", "robustness"), help=MODES)
    add("--folder", type=Path, help="more cases, each NAME/model.stan, data.json and reference.csv")
    add("--cases", nargs="+", default=["*"], help="names, patterns, own, or the folder's name")
    add_stored_run_options(parser, limit=900, repeat_limit=5)
    return parser.parse_args()


def recipes(case: Case, program: Path, counted: bool) -> dict[str, Recipe]:
    command = (str(program), "sample", str(case.program), "--data", str(case.data))
    return {
        HALFTURN: Recipe("benchmarks.common.halfturn:sampler", command),
        CMDSTAN: Recipe("benchmarks.stan.with_cmdstan:nuts", (case, counted)),
        "stanli": Recipe("benchmarks.stan.with_stanli:own_nuts", (case, counted)),
        "nutpie-diagonal": Recipe("benchmarks.stan.with_stanli:nutpie_nuts", (case, "diag")),
        "nutpie-low-rank": Recipe("benchmarks.stan.with_stanli:nutpie_nuts", (case, "low_rank")),
    }


def compete(options: argparse.Namespace, cases: list[Case], groups: dict[str, list[str]]) -> str:
    measure = MEASURES[options.mode]
    samplers = [name for name in (*measure.peers, HALFTURN) if matches([name], options.samplers)]
    results = Results(options.results / f"stan-{options.mode}.jsonl")
    schedule = Schedule(options.seeds, options.limit, options.repeat_limit)
    with closing(Workers()) as workers:
        for case in cases if samplers else []:
            entries = recipes(case, options.program, counted=measure is tables.PER_GRADIENT)
            referee = Referee(Contest(case.name, reference(case), entries), schedule, results, workers)
            referee.play(samplers, options.seeds)
    return tables.report(measure, results, groups)


def main() -> None:
    options = parse_options()
    if options.mode != "agreement" and matches([HALFTURN], options.samplers):
        halfturn.require_program(options.program)
    if options.mode == "robustness":
        trials: dict[str, robustness.Trial] = {
            HALFTURN: partial(robustness.halfturn_trial, options.program),
            CMDSTAN: robustness.cmdstan_trial,
        }
        chosen = {name: each for name, each in trials.items() if matches([name], options.samplers)}
        print(robustness.report(chosen, options.results / "stan-robustness.json"))
        return
    sets = {"own": own_cases()} | (
        {options.folder.name: outside_cases(options.folder)} if options.folder else {}
    )
    groups = select_cases(
        {title: [case.name for case in each] for title, each in sets.items()}, options.cases
    )
    cases = [case for case in chain(*sets.values()) if case.name in chain(*groups.values())]
    print(agreement.report(cases) if options.mode == "agreement" else compete(options, cases, groups))


if __name__ == "__main__":
    main()
