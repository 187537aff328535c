"""The regressions to fit, read from a suite's cases.json."""

import json
from dataclasses import dataclass
from pathlib import Path

DEFAULT_PRIOR_SCALE = 2.5
# Where the priors of the peers' models and of the reference posteriors are not Halfturn's defaults.
PEER_PRIORS = {
    "poisson": ["Intercept=normal(0,2.5)"],
    "negbinomial": ["Intercept=normal(0,2.5)", "phi=exponential(1)"],
}


@dataclass(frozen=True)
class Case:
    name: str
    table: Path
    formula: str
    family: str
    reference: Path
    prior_scale: float = DEFAULT_PRIOR_SCALE

    def halfturn_arguments(self) -> list[str]:
        arguments = ["glm", self.formula, "--data", str(self.table), "--family", self.family]
        if self.prior_scale != DEFAULT_PRIOR_SCALE:
            arguments += ["--prior-scale", str(self.prior_scale)]
        for prior in PEER_PRIORS.get(self.family, []):
            arguments += ["--prior", prior]
        return arguments


def suite_cases(suite: Path, with_groups: bool = False) -> list[Case]:
    """The suite's cases, by default only those without group terms."""
    return [
        Case(
            name=entry["name"],
            table=suite / entry["data"],
            formula=entry["formula"],
            family=entry["family"],
            reference=suite / "reference" / f"{entry['name']}.csv",
            prior_scale=entry.get("prior_scale", DEFAULT_PRIOR_SCALE),
        )
        for entry in json.loads((suite / "cases.json").read_text())
        if with_groups or "|" not in entry["formula"]
    ]
