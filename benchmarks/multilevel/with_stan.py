"""CmdStan's NUTS on multilevel.stan."""

import tempfile
from pathlib import Path

from benchmarks.common import cmdstan
from benchmarks.common.check import mixing_failure, moments, smallest_ess
from benchmarks.common.sampler import DRAWS, Reader, Sampler
from benchmarks.multilevel.cases import GroupedCase, grouped_design

PROGRAM = Path(__file__).with_name("multilevel.stan")
REFERENCE_DRAWS = 10_000
# The timed runs use small seeds, and must not share the reference's random numbers.
REFERENCE_SEED = 1_000_000


def data_file(case: GroupedCase, centred: bool) -> Path:
    design = grouped_design(case)
    fixed, gaussian = design.fixed, design.fixed.family == "gaussian"
    data = {
        "gaussian": int(gaussian),
        "centred": int(centred),
        "sloped": int(design.covariate is not None),
        "rows": fixed.x.shape[0],
        "columns": fixed.x.shape[1],
        "x": fixed.x,
        "counts": [] if gaussian else fixed.y.astype(int),
        "values": fixed.y if gaussian else [],
        "groupings": len(design.indices),
        "levels": [*design.levels, 0][:2],
        "level": [index + 1 for index in design.indices],
        "covariate": [] if design.covariate is None else design.covariate,
        "location": fixed.location,
        "scale": fixed.scale,
    }
    return cmdstan.write_data(f"{case.fixed.name}-centred-{int(centred)}", data)


def nuts(case: GroupedCase, centred: bool, *settings: str, draws: int = DRAWS) -> Sampler:
    executable, data = cmdstan.compile_program(PROGRAM), data_file(case, centred)

    def sample(seed: int, folder: Path) -> Reader:
        cmdstan.run_chains(executable, data, [f"num_samples={draws}", *settings], seed, folder)
        return lambda: grouped_design(case).reported(cmdstan.read_chains(folder).values)

    return sample


def write_reference(case: GroupedCase) -> None:
    sampler = nuts(case, False, "adapt", "delta=0.95", draws=REFERENCE_DRAWS)
    with tempfile.TemporaryDirectory() as folder:
        draws = sampler(REFERENCE_SEED, Path(folder))()
    if failure := mixing_failure(draws.values, smallest_ess(draws.values)):
        raise RuntimeError(f"The reference run of {case.fixed.name} did not mix: {failure}")
    case.fixed.reference.parent.mkdir(exist_ok=True)
    moments(draws).to_csv(case.fixed.reference)
