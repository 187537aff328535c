"""The multilevel models to fit, and the designs that the peers get."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.common.sampler import Array, Draws, peers_folder
from benchmarks.regression.cases import Case
from benchmarks.regression.design import Design, build_design


@dataclass(frozen=True)
class GroupedCase:
    """A regression plus an intercept for each grouping. The first grouping may have a slope too."""

    fixed: Case
    groupings: tuple[str, ...]
    slope: str = ""

    def halfturn_arguments(self) -> list[str]:
        effects = [self.slope or "1", *["1"] * (len(self.groupings) - 1)]
        terms = "".join(f" + ({left} | {right})" for left, right in zip(effects, self.groupings, strict=True))
        arguments = replace(self.fixed, formula=self.fixed.formula + terms).halfturn_arguments()
        if not self.slope:
            return arguments
        # The peers' priors are on the uncentred covariance.
        return [*arguments, "--prior", f"sd=exponential({1 / build_design(self.fixed).scale!r})"]

    def group_labels(self) -> list[str]:
        """Of the sds, and then of the correlation."""
        first = self.groupings[0]
        sloped = [f"sd({first}:{self.slope})", f"cor({first}, {first}:{self.slope})"] if self.slope else []
        return [*(f"sd({name})" for name in self.groupings), *sloped]


@dataclass(frozen=True)
class GroupedDesign:
    case: GroupedCase
    fixed: Design
    indices: list[NDArray[np.intp]]
    covariate: Array | None

    @property
    def levels(self) -> list[int]:
        return [int(index.max()) + 1 for index in self.indices]

    def reported(self, values: Array) -> Draws:
        """From draws of the intercept, slopes, any sigma, the sds, any correlation, and then anything."""
        count = 1 + len(self.fixed.labels) + self.fixed.has_dispersion
        fixed, labels = self.fixed.reported(values[:count]), self.case.group_labels()
        return Draws(fixed.names + labels, np.vstack([fixed.values, values[count : count + len(labels)]]))


@cache
def grouped_design(case: GroupedCase) -> GroupedDesign:
    table = pd.read_csv(case.fixed.table)
    indices = [pd.factorize(table[name], sort=True)[0] for name in case.groupings]
    covariate = table[case.slope].to_numpy(float) if case.slope else None
    return GroupedDesign(case, build_design(case.fixed), indices, covariate)


def cases(suite: Path) -> dict[str, GroupedCase]:
    def fixed(name: str, formula: str, family: str, references: Path = suite / "reference") -> Case:
        return Case(name, suite / "data" / f"{name}.csv", formula, family, references / f"{name}.csv")

    sleep = fixed("sleepstudy", "Reaction ~ Days", "gaussian", peers_folder() / "multilevel")
    verbagg = fixed("verbagg", "r2 ~ Anger + Gender + btype + situ", "bernoulli")
    return {
        "radon": GroupedCase(fixed("radon", "log_radon ~ floor + log_uppm", "gaussian"), ("county",)),
        "verbagg": GroupedCase(verbagg, ("id", "item")),
        "sleepstudy": GroupedCase(sleep, ("Subject",), "Days"),
    }
