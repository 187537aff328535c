"""CmdStan's NUTS on regression.stan."""

from functools import cache
from pathlib import Path

from benchmarks.common import cmdstan
from benchmarks.common.sampler import DRAWS, Reader, Sampler
from benchmarks.regression.cases import Case
from benchmarks.regression.design import FAMILIES, build_design

PROGRAM = Path(__file__).with_name("regression.stan")


@cache
def data_file(case: Case, profiled: bool = False) -> Path:
    design = build_design(case)
    gaussian = design.family == "gaussian"
    if gaussian and design.offset is not None:
        raise ValueError(f"{PROGRAM.name} has no offset for the gaussian family")
    data = {
        "family": 1 + FAMILIES.index(design.family),
        "profiled": int(profiled),
        "rows": design.x.shape[0],
        "columns": design.x.shape[1],
        "x": design.x,
        "counts": [] if gaussian else design.y.astype(int),
        "values": design.y if gaussian else [],
        "has_offset": int(design.offset is not None),
        "offsets": [] if design.offset is None else design.offset,
        "location": design.location,
        "scale": design.scale,
        "prior_scale": design.prior_scale,
    }
    return cmdstan.write_data(f"{case.name}-profiled" if profiled else case.name, data)


def nuts(case: Case, metric: str, draws: int = DRAWS) -> Sampler:
    executable, data = cmdstan.compile_program(PROGRAM), data_file(case)
    options = [f"num_samples={draws}", "algorithm=hmc", f"metric={metric}"]

    def sample(seed: int, folder: Path) -> Reader:
        cmdstan.run_chains(executable, data, options, seed, folder)
        return lambda: build_design(case).reported(cmdstan.read_chains(folder).values)

    return sample
