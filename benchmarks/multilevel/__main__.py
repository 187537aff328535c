"""Times Halfturn beside CmdStan, nutpie and NumPyro on multilevel models, centred and not."""

from pathlib import Path

import pandas as pd

from benchmarks.common import command_line
from benchmarks.common.contest import HALFTURN, Contest
from benchmarks.common.worker import Recipe
from benchmarks.multilevel.cases import GroupedCase, cases
from benchmarks.multilevel.with_stan import write_reference


def recipes(case: GroupedCase, program: Path) -> dict[str, Recipe]:
    stan, pymc, jax = (f"benchmarks.multilevel.with_{name}:nuts" for name in ("stan", "pymc", "jax"))
    found = {
        HALFTURN: Recipe("benchmarks.common.halfturn:sampler", (str(program), *case.halfturn_arguments()))
    }
    for form, centred in (("centred", True), ("noncentred", False)):
        found[f"cmdstan-{form}"] = Recipe(stan, (case, centred))
        found[f"nutpie-diagonal-{form}"] = Recipe(pymc, (case, centred, "diag"))
        found[f"nutpie-low-rank-{form}"] = Recipe(pymc, (case, centred, "low_rank"))
        found[f"numpyro-{form}"] = Recipe(jax, (case, centred))
    return found


def main() -> None:
    parser = command_line.parser("multilevel", __doc__)
    parser.add_argument(
        "--suite", type=Path, required=True, help="the folder that holds data/ and reference/"
    )
    options = parser.parse_args()
    by_name = cases(options.suite.resolve())

    def contest(name: str) -> Contest:
        case = by_name[name]
        if not case.fixed.reference.exists():
            write_reference(case)
        return Contest(
            name, pd.read_csv(case.fixed.reference, index_col="name"), recipes(case, options.program)
        )

    command_line.execute(options, {"multilevel": list(by_name)}, contest)


if __name__ == "__main__":
    main()
