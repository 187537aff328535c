"""Who samples each PyMC model and JAX density, and the long run that their draws are checked against."""

from dataclasses import replace
from pathlib import Path
from statistics import median

import pandas as pd

from benchmarks.common.check import moments
from benchmarks.common.contest import HALFTURN, Contest
from benchmarks.common.markdown import figure, table
from benchmarks.common.results import Results
from benchmarks.common.worker import Recipe, Workers
from benchmarks.stan import tables

CASES = {
    "pymc": ["wells", "motorcycle", "geyser", "radon", "ticks"],
    "jax": ["wages", "counties", "volatility"],
}
# Draws of each chain, and the acceptance rate to tune for.
REFERENCE = (4000, 0.9)
REFERENCE_SEED = 1000


def recipes(library: str, case: str) -> dict[str, Recipe]:
    """The first peer also makes the reference."""
    nutpie, jax, ours = (f"benchmarks.python.with_{name}" for name in ("nutpie", "jax", "halfturn"))
    peers = {
        "pymc": {
            "nutpie-diagonal": Recipe(f"{nutpie}:nuts", (case, "diag")),
            "nutpie-low-rank": Recipe(f"{nutpie}:nuts", (case, "low_rank")),
        },
        "jax": {
            "nuts-numpyro-diagonal": Recipe(f"{jax}:numpyro_nuts", (case, False)),
            "nuts-numpyro-dense": Recipe(f"{jax}:numpyro_nuts", (case, True)),
            "nuts-blackjax-low-rank": Recipe(f"{jax}:blackjax_nuts", (case,)),
        },
    }
    return peers[library] | {HALFTURN: Recipe(f"{ours}:on_{library}", (case,))}


def contest(library: str, case: str, folder: Path, workers: Workers) -> Contest:
    entries = recipes(library, case)
    file = folder / f"python-reference-{case}.csv"
    if not file.exists():
        first = next(iter(entries.values()))
        longer = Recipe(first.function, (*first.arguments, *REFERENCE))
        outcome = workers.compiled(longer).run(longer, REFERENCE_SEED, limit=3600)
        if outcome is None:
            raise SystemExit(f"The reference run of {case} took over an hour.")
        folder.mkdir(parents=True, exist_ok=True)
        moments(outcome[1]).to_csv(file)
    return Contest(case, pd.read_csv(file, index_col="name"), entries)


def compile_table(results: Results, cases: list[str], samplers: list[str]) -> str:
    def cell(case: str, sampler: str) -> str:
        standing = results.standings(case).get(sampler)
        return figure(median(run.compile_seconds for run in standing.runs)) if standing else ""

    rows = [[case, *(cell(case, sampler) for sampler in samplers)] for case in cases]
    return "Seconds of compilation, which the scores leave out.\n\n" + table(["case", *samplers], rows)


def report(library: str, results: Results, cases: list[str]) -> str:
    *peers, _ = samplers = list(recipes(library, cases[0]))
    rivals = (peers[0].partition("-")[0],)
    # nutpie's warm-up is not saved, so its gradients there are not counted.
    measures = [tables.PER_SECOND, *([tables.PER_GRADIENT] if library == "jax" else [])]
    parts = [
        tables.report(replace(each, peers=tuple(peers), rivals=rivals), results, {library: cases})
        for each in measures
    ]
    return "\n".join([*parts, compile_table(results, cases, samplers)])
