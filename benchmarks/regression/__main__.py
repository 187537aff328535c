"""Times Halfturn beside CmdStan, nutpie, NumPyro, BlackJAX and walnutpie on regressions from real tables."""

from pathlib import Path

import pandas as pd

from benchmarks.common import command_line
from benchmarks.common.contest import HALFTURN, Contest
from benchmarks.common.worker import Recipe
from benchmarks.regression.cases import Case, suite_cases
from benchmarks.regression.held_out import held_out_cases, write_table_and_reference


def recipes(case: Case, program: Path) -> dict[str, Recipe]:
    stan, pymc, jax = (f"benchmarks.regression.with_{name}" for name in ("stan", "pymc", "jax"))
    return {
        HALFTURN: Recipe("benchmarks.common.halfturn:sampler", (str(program), *case.halfturn_arguments())),
        "cmdstan-diagonal": Recipe(f"{stan}:nuts", (case, "diag_e")),
        "cmdstan-dense": Recipe(f"{stan}:nuts", (case, "dense_e")),
        "nutpie-low-rank": Recipe(f"{pymc}:nuts", (case, "low_rank")),
        "nutpie-diagonal": Recipe(f"{pymc}:nuts", (case, "diag")),
        "walnutpie": Recipe(f"{pymc}:walnuts", (case,)),
        "numpyro-diagonal": Recipe(f"{jax}:numpyro_nuts", (case, False)),
        "numpyro-dense": Recipe(f"{jax}:numpyro_nuts", (case, True)),
        "blackjax-low-rank": Recipe(f"{jax}:blackjax_nuts", (case,)),
    }


def main() -> None:
    parser = command_line.parser("regression", __doc__)
    parser.add_argument("--suite", type=Path, required=True, help="the folder that holds cases.json")
    options = parser.parse_args()
    groups = {"suite": suite_cases(options.suite.resolve()), "held-out": held_out_cases()}
    cases = {case.name: case for group in groups.values() for case in group}

    def contest(name: str) -> Contest:
        case = cases[name]
        if case in groups["held-out"] and not case.reference.exists():
            write_table_and_reference(case)
        return Contest(name, pd.read_csv(case.reference, index_col="name"), recipes(case, options.program))

    names = {title: [case.name for case in group] for title, group in groups.items()}
    command_line.execute(options, names, contest)


if __name__ == "__main__":
    main()
