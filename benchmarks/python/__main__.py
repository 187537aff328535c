"""Sets the Python package beside nutpie, NumPyro, BlackJAX and the command line."""

import argparse
from contextlib import closing

from benchmarks.common import halfturn
from benchmarks.common.command_line import add_stored_run_options, matches, select_cases
from benchmarks.common.contest import Referee, Schedule
from benchmarks.common.markdown import hardware
from benchmarks.common.results import Results
from benchmarks.common.worker import Workers
from benchmarks.python import contests, glm

MODES = """pymc: five models, beside nutpie; jax: three densities, beside NumPyro and BlackJAX;
glm: halfturn.glm beside the command line"""


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "benchmarks/run python", description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("mode", choices=(*contests.CASES, "glm"), help=MODES)
    add("--cases", nargs="+", default=["*"], help="names or patterns")
    add_stored_run_options(parser, limit=600, repeat_limit=600)
    return parser.parse_args()


def compete(options: argparse.Namespace) -> str:
    library = options.mode
    cases = select_cases({library: contests.CASES[library]}, options.cases)[library]
    results = Results(options.results / f"python-{library}.jsonl")
    schedule = Schedule(options.seeds, options.limit, options.repeat_limit)
    with closing(Workers()) as workers:
        for case in cases:
            contest = contests.contest(library, case, options.results, workers)
            samplers = [name for name in contest.recipes if matches([name], options.samplers)]
            Referee(contest, schedule, results, workers).play(samplers, options.seeds)
    return contests.report(library, results, cases)


def main() -> None:
    options = parse_options()
    if options.mode == "glm":
        halfturn.require_program(options.program)
    text = glm.report(options.program, options.seeds) if options.mode == "glm" else compete(options)
    print(f"On {hardware()}.\n\n{text}")


if __name__ == "__main__":
    main()
