"""`halfturn summary` against ArviZ, on draws of many kinds and shapes."""

import json
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats as arviz
from scipy.signal import lfilter


def kinds_of_draws(chains, length):
    random = np.random.default_rng([chains, length])

    def autoregressive(coefficient):
        return lfilter([1], [1, -coefficient], random.normal(size=(chains, length)))

    by_chain = np.arange(chains)[:, None]
    moves = np.maximum.accumulate(np.arange(length) * (random.random((chains, length)) < 0.6), axis=1)
    return {
        "independent": autoregressive(0),
        "correlated": autoregressive(0.7),
        "slow": autoregressive(0.999),
        "antithetic": autoregressive(-0.9),
        "shifted": autoregressive(0.3) + 0.5 * by_chain,
        "spread": autoregressive(0.3) * (1 + by_chain),
        "far": 1e6 + autoregressive(0.5),
        "cauchy": random.standard_cauchy((chains, length)),
        "lognormal": np.exp(10 * autoregressive(0.2)),
        "repeats": np.take_along_axis(autoregressive(0), moves, axis=1),
        "counts": random.poisson(3, (chains, length)).astype(float),
    }


def summarize(halfturn, draws, *arguments):
    files = []
    for chain in range(len(draws["independent"])):
        files.append(halfturn.folder / f"{chain}.csv")
        columns = {"lp__": 0} | {name: values[chain] for name, values in draws.items()}
        pd.DataFrame(columns).to_csv(files[-1], index=False)
    summary = json.loads(halfturn("summary", *files, "--json", *arguments).stdout)
    return {row["name"]: row for row in summary["parameters"]}


def mcse_of_sd(x):
    """Before 1.0, which needs Python 3.12, ArviZ divides by the ESS of the draws and not of their squares."""
    error = arviz.mcse(x, method="sd")
    if not version("arviz-stats").startswith("0."):
        return error
    return error * np.sqrt(arviz.ess(x, method="mean") / arviz.ess((x - x.mean()) ** 2, method="mean"))


@pytest.mark.parametrize("shape", [(4, 1000), (4, 1001), (3, 47), (2, 9), (1, 500), (2, 12_000), (64, 20)])
def test_diagnostics_agree_with_arviz(halfturn, shape):
    draws = kinds_of_draws(*shape)
    ours = summarize(halfturn, draws)
    for name, x in draws.items():
        expected = {
            "mean": x.mean(),
            "sd": x.std(ddof=1),
            **dict(zip(("q5", "median", "q95"), np.quantile(x, [0.05, 0.5, 0.95]), strict=True)),
            "mcse_mean": arviz.mcse(x, method="mean"),
            "mcse_sd": mcse_of_sd(x),
            "ess_bulk": arviz.ess(x, method="bulk"),
            "ess_tail": arviz.ess(x, method="tail", prob=(0.05, 0.95)),
        }
        if shape[0] > 1:
            expected["rhat"] = arviz.rhat(x)
        for figure, value in expected.items():
            assert ours[name][figure] == pytest.approx(float(value), rel=1e-8, abs=0), (name, figure)


def test_nested_rhat_agrees_with_arviz(halfturn):
    draws = kinds_of_draws(64, 7)
    ours = summarize(halfturn, draws, "--superchains", 4)
    for name, x in draws.items():
        expected = float(arviz.rhat_nested(x, np.arange(64) // 16))
        assert ours[name]["rhat"] == pytest.approx(expected, rel=1e-8), name
