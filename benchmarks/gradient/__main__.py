"""Times one double-precision logistic value and gradient, in Halfturn and in Stan."""

import argparse
import json
import tempfile
from pathlib import Path
from statistics import median

import pandas as pd

from benchmarks.common import cmdstan, halfturn, markdown
from benchmarks.common.programs import run_program
from benchmarks.regression import with_stan
from benchmarks.regression.cases import Case, suite_cases

REPEATS = 3
MICROSECONDS = {"ns": 1e-3, "us": 1.0, "ms": 1e3, "s": 1e6}


def stan_microseconds(case: Case, seed: int) -> float:
    """Stan's own profile of the `bernoulli_logit_glm` statement, forward and reverse, over one chain.

    The priors and the sampler's work are outside it.
    """
    executable, data = cmdstan.compile_program(with_stan.PROGRAM), with_stan.data_file(case, profiled=True)
    with tempfile.TemporaryDirectory() as folder:
        profile_file = Path(folder) / "profile.csv"
        command = cmdstan.chain_command(executable, data, [], seed, Path(folder) / "chain.csv")
        run_program([*command, f"profile_file={profile_file}"])
        profile = pd.read_csv(profile_file)
    return float(1e6 * profile["total_time"].sum() / profile["autodiff_calls"].sum())


def halfturn_microseconds(case: Case, program: Path) -> float:
    flags = ["--benchmark_filter=^double/1(/|$)", "--benchmark_format=json"]
    [timing] = json.loads(run_program([program, case.table, case.formula, case.family, *flags]))["benchmarks"]
    return float(timing["real_time"] * MICROSECONDS[timing["time_unit"]])


def compare(case: Case, program: Path) -> list[str]:
    pairs = [(halfturn_microseconds(case, program), stan_microseconds(case, 1 + n)) for n in range(REPEATS)]
    ours, stans = (median(times) for times in zip(*pairs, strict=True))
    return [case.name, markdown.figure(ours), markdown.figure(stans), f"{markdown.figure(stans / ours)}x"]


def main() -> None:
    parser = argparse.ArgumentParser("benchmarks/run gradient", description=__doc__)
    parser.add_argument("--suite", type=Path, required=True, help="the folder that holds cases.json")
    parser.add_argument("--cases", nargs="+", default=["wells", "german"])
    halfturn.add_program_option(parser, "gradient_benchmark")
    options = parser.parse_args()
    halfturn.require_program(options.program)
    logistic = {case.name: case for case in suite_cases(options.suite) if case.family == "bernoulli"}
    if not set(options.cases) <= set(logistic):
        parser.error(f"the logistic cases are: {', '.join(logistic)}")
    rows = [compare(logistic[name], options.program) for name in options.cases]
    print(f"One core of {markdown.processor()}.\n")
    print(markdown.table(["case", "Halfturn, µs", "Stan's bernoulli_logit_glm, µs", "lead"], rows))


if __name__ == "__main__":
    main()
