"""Builds the standardised regression that the peers sample, independently of Halfturn's own code."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from formulaic import model_matrix
from formulaic.transforms import C

from benchmarks.common.sampler import Array, Draws
from benchmarks.regression.cases import Case

INTERCEPT_PRIOR_SCALE = 2.5
FAMILIES = ("bernoulli", "poisson", "negbinomial", "gaussian")
DISPERSION_NAMES = {"gaussian": "sigma", "negbinomial": "phi"}


@dataclass(frozen=True)
class Design:
    """Centred, unit-variance columns. The priors, with s for `scale`, are

    intercept ~ normal(location, 2.5 s), slopes ~ normal(0, prior_scale s), dispersion ~ exponential(1 / s).
    """

    family: str
    labels: list[str]
    x: Array
    y: Array
    offset: Array | None
    column_means: Array
    column_sds: Array
    location: float
    scale: float
    prior_scale: float

    @property
    def has_dispersion(self) -> bool:
        return self.family in DISPERSION_NAMES

    def reported(self, standardised: Array) -> Draws:
        """Draws of (intercept, slopes, dispersion), moved to the table's units and given R's labels."""
        values = standardised.astype(np.float64)
        slopes = values[1 : 1 + len(self.labels)]
        slopes /= self.column_sds[:, None, None]
        values[0] -= np.tensordot(self.column_means, slopes, axes=1)
        dispersion = [DISPERSION_NAMES[self.family]] if self.has_dispersion else []
        return Draws(["(Intercept)", *self.labels, *dispersion], values)


def r_label(column: str) -> str:
    return re.sub(r"\[T\.(.*?)\]", r"\1", column).replace(" ** ", "^")


@cache
def build_design(case: Case) -> Design:
    if case.family not in FAMILIES:
        raise ValueError(f"The peers' models cover {', '.join(FAMILIES)}, but not {case.family}.")
    table = pd.read_csv(case.table, keep_default_na=False)
    # An offset is parsed as an ordinary column and taken out below.
    functions = {"factor": C, "offset": lambda column: column}
    matrices = model_matrix(case.formula.replace("^", "**"), table, context=functions)
    # A text response has a column for each level, and the last level counts as 1.
    y = matrices.lhs.iloc[:, -1].to_numpy(float)
    columns = pd.DataFrame(matrices.rhs).drop(columns="Intercept").astype(float)
    offsets = [name for name in columns.columns if name.startswith("offset(")]
    predictors = columns.drop(columns=offsets)
    means, sds = predictors.mean().to_numpy(), predictors.std().to_numpy()
    gaussian = case.family == "gaussian"
    return Design(
        family=case.family,
        labels=[r_label(name) for name in predictors.columns],
        x=np.asfortranarray((predictors.to_numpy() - means) / sds),
        y=y,
        offset=columns[offsets].sum(axis=1).to_numpy() if offsets else None,
        column_means=means,
        column_sds=sds,
        location=float(y.mean()) if gaussian else 0.0,
        scale=float(y.std(ddof=1)) if gaussian else 1.0,
        prior_scale=case.prior_scale,
    )
