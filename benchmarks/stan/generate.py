"""Simulates data for each program in programs/."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from benchmarks.common.sampler import Array

Data = dict[str, object]


def predictors(random: Generator, rows: int, columns: int, correlation: float) -> Array:
    lags = np.abs(np.subtract.outer(np.arange(columns), np.arange(columns)))
    return random.multivariate_normal(np.zeros(columns), correlation**lags, rows, method="cholesky")


def linear(random: Generator) -> Data:
    rows, columns = 500, 20
    scales = np.geomspace(0.3, 10, columns)
    x = (predictors(random, rows, columns, 0.8) + 1) * scales
    y = random.normal(2 + x @ random.normal(0, 0.5 / scales), 1.5)
    return {"N": rows, "K": columns, "x": x, "y": y}


def rare_events(random: Generator) -> Data:
    rows, columns = 600, 25
    x = predictors(random, rows, columns, 0.5)
    x[:, 15:] = x[:, 15:] > 1.5
    y = random.binomial(1, expit(-3 + x @ random.normal(0, 0.4, columns)))
    return {"N": rows, "K": columns, "x": x, "y": y}


def survival(random: Generator) -> Data:
    rows, columns, shape = 300, 6, 1.4
    x = predictors(random, rows, columns, 0.4)
    lifetime = (random.exponential(size=rows) / np.exp(-5 + x @ random.normal(0, 0.4, columns))) ** (
        1 / shape
    )
    follow_up = random.uniform(10, 60, rows)
    observed = (lifetime < follow_up).astype(int)
    return {"N": rows, "K": columns, "x": x, "time": np.minimum(lifetime, follow_up), "observed": observed}


def varying_slopes(random: Generator) -> Data:
    rows, groups = 400, 40
    group = random.integers(groups, size=rows)
    effect = predictors(random, groups, 2, 0.5) * [1, 0.5] + [3, -1]
    x = random.normal(size=rows)
    y = random.normal(effect[group, 0] + effect[group, 1] * x, 1)
    return {"N": rows, "J": groups, "group": group + 1, "x": x, "y": y}


def item_response(random: Generator) -> Data:
    persons, items = 100, 15
    person, item = np.divmod(np.arange(persons * items), items)
    lead = random.normal(size=persons)[person] - random.normal(0.3, 1, items)[item]
    correct = random.binomial(1, expit(random.lognormal(0, 0.4, items)[item] * lead))
    sizes = {"N": persons * items, "persons": persons, "items": items}
    return {**sizes, "person": person + 1, "item": item + 1, "correct": correct}


def volatility(random: Generator) -> Data:
    days = 250
    deviation = 0.8 * predictors(random, 1, days, 0.9)[0]
    return {"T": days, "y": random.normal(0, np.exp((deviation - 1) / 2))}


def area_counts(random: Generator) -> Data:
    areas, regions = 1200, 30
    region = random.integers(regions, size=areas)
    log_expected, exposure = random.normal(2, 0.8, areas), random.normal(size=areas)
    log_risk = random.normal(0, 0.4, regions)[region] + 0.2 * exposure + random.normal(0, 0.3, areas)
    cases = random.poisson(np.exp(log_expected + log_risk))
    sizes = {"areas": areas, "regions": regions}
    return {**sizes, "region": region + 1, "cases": cases, "log_expected": log_expected, "exposure": exposure}


SIMULATORS: dict[str, Callable[[Generator], Data]] = {
    simulate.__name__: simulate
    for simulate in (linear, rare_events, survival, varying_slopes, item_response, volatility, area_counts)
}
