"""Densities with known moments, and a check of draws against them."""

import numpy as np
import pandas as pd

MEAN = np.array([1.0, -2.0, 0.5])
SD = np.array([1.0, 0.2, 3.0])
# With some 200 comparisons in all, false alarms stay under one in a thousand seeds.
STANDARD_ERRORS = 4.8


def normal(x):
    """Takes one point or a batch."""
    z = (x - MEAN) / SD
    return -0.5 * (z * z).sum(axis=-1), -z / SD


def assert_moments(summary, mean, sd):
    assert (summary["ess_bulk"] > 400).all(), summary
    assert (abs(summary["mean"] - mean) < STANDARD_ERRORS * summary["mcse_mean"]).all(), summary
    assert (abs(summary["sd"] - sd) < STANDARD_ERRORS * summary["mcse_sd"]).all(), summary


def assert_independent_normal(points, mean, sd):
    error = STANDARD_ERRORS * sd / np.sqrt(len(points))
    assert (abs(points.mean(axis=0) - mean) < error).all()
    assert (abs(points.std(axis=0) - sd) < error / np.sqrt(2)).all()


def make_table(rows=300):
    generator = np.random.default_rng(1)
    x = generator.normal(size=rows)
    size = generator.choice(["small", "medium", "large"], rows)
    flag = generator.random(rows) < 0.4
    y = 1 + 2 * x + (size == "large") - flag + generator.normal(size=rows)
    return pd.DataFrame({"y": y, "x": x, "size": size, "flag": flag})
