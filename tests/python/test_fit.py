"""The result: its summary, its ArviZ tree and its folder."""

import gc
import json

import halfturn
import numpy as np
import pandas as pd
import pytest

from tests.python.checks import make_table, normal


@pytest.fixture(scope="module")
def fit():
    return halfturn.glm("y ~ I(x/2) + `<b>`", make_table().rename(columns={"flag": "<b>"}), seed=1)


def test_the_summary_is_the_command_lines(fit, program):
    fit.save(program.folder / "fit")
    rows = json.loads(program("summary", "fit", "--json").stdout)["parameters"]
    theirs = pd.DataFrame(rows).set_index("name").rename_axis(None)
    pd.testing.assert_frame_equal(fit.summary(), theirs[fit.summary().columns])
    np.testing.assert_allclose(fit.summary()["mean"], fit.draws.mean(axis=(0, 1)))


def test_the_repr_shows_the_model_and_keeps_users_text_as_text(fit):
    assert all(word in repr(fit) for word in ("I(x/2)", "priors", "ess_bulk", "<b>"))
    assert "&lt;b&gt;" in fit._repr_html_()
    assert "<b>" not in fit._repr_html_()


def test_the_tree_shares_the_draws_and_labels_them(fit):
    posterior = fit.to_datatree().posterior
    assert posterior["b"].dims == ("chain", "draw", "b_dim_0")
    np.testing.assert_array_equal(posterior["b"].sel(b_dim_0="I(x/2)"), fit["I(x/2)"])
    assert all(np.shares_memory(posterior[name].values, fit.draws) for name in ("b", "sigma"))
    assert not fit.draws.flags.writeable


def test_the_tree_outlives_the_fit():
    fit = halfturn.sample(halfturn.Density(normal, 3, batched=True), seed=1)
    tree, expected = fit.to_datatree(), fit["x"].copy()
    del fit
    gc.collect()
    halfturn.sample(halfturn.Density(normal, 3, batched=True), seed=2)
    np.testing.assert_array_equal(tree.posterior["x"], expected)


@pytest.mark.parametrize(("method", "has_depth"), [("nuts", True), ("hmc", False)])
def test_only_the_kernels_own_statistics_are_in_the_tree(method, has_depth):
    fit = halfturn.sample(halfturn.Density(normal, 3, batched=True), method=method, seed=1)
    statistics = fit.to_datatree().sample_stats
    expected = {
        "lp",
        "acceptance_rate",
        "step_size",
        "n_steps",
        "diverging",
        "energy",
        "reached_max_treedepth",
    }
    assert set(statistics) == expected | ({"tree_depth"} if has_depth else set())
    assert statistics["diverging"].dtype == bool
    np.testing.assert_allclose(statistics["lp"], normal(fit["x"])[0])


@pytest.mark.filterwarnings("ignore::halfturn.HalfturnWarning")
def test_draws_at_the_maximum_tree_depth_are_marked(tmp_path):
    model = halfturn.Density(normal, 3, batched=True)
    fit = halfturn.sample(model, method="nuts", max_depth=2, draws=200, seed=1, output=tmp_path)
    for each in (fit, halfturn.load(tmp_path)):
        statistics = each.to_datatree().sample_stats
        assert statistics["reached_max_treedepth"].any()
        np.testing.assert_array_equal(statistics["reached_max_treedepth"], statistics["tree_depth"] == 2)


def test_a_saved_fit_comes_back_whole(fit, tmp_path):
    fit.save(tmp_path / "fit")
    loaded = halfturn.load(str(tmp_path / "fit"))
    assert loaded.run == fit.run
    assert repr(loaded) == repr(fit)
    assert loaded.to_datatree().equals(fit.to_datatree())
    assert halfturn.load(sorted((tmp_path / "fit").glob("*.csv"))[:2]).draws.shape[0] == 2


def test_a_fit_is_overwritten_only_on_request(fit, tmp_path):
    def never(_):
        raise AssertionError("the folder is claimed before the run")

    fit.save(tmp_path)
    with pytest.raises(halfturn.InputError, match="overwrite=True"):
        fit.save(tmp_path)
    with pytest.raises(halfturn.InputError, match="overwrite=True"):
        halfturn.sample(halfturn.Density(never, 1), output=tmp_path)
    halfturn.glm("y ~ 1", make_table(), seed=1, output=tmp_path, overwrite=True)
    assert halfturn.load(tmp_path).names == ["(Intercept)", "sigma"]


def test_what_is_missing_is_named(fit, tmp_path):
    with pytest.raises(halfturn.InputError, match="nowhere"):
        halfturn.load(tmp_path / "nowhere")
    with pytest.raises(KeyError, match="tau"):
        fit["tau"]
