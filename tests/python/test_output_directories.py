"""Saving over a fit, replacing it, and resuming a run whose model is a shared library."""

import dataclasses
import json
import shutil
from pathlib import Path

import halfturn
import numpy as np
import pytest

from tests.cli.test_resume_libraries import change_library
from tests.cli.test_sample_libraries import build
from tests.python.checks import make_table
from tests.python.test_resuming import MODEL, failing

pytestmark = pytest.mark.filterwarnings("ignore::halfturn.HalfturnWarning")


@pytest.mark.parametrize("draw_count", [100, 30_000], ids=["in_memory", "on_disk"])
def test_saving_a_fit_over_itself_keeps_its_checkpoints_and_report(tmp_path, draw_count):
    fit = halfturn.sample(MODEL, seed=1, draws=draw_count, method="mala", output=tmp_path)
    report = fit.report(tmp_path / "report.html")
    halfturn.load(tmp_path).save(tmp_path, overwrite=True)
    halfturn.load(sorted(tmp_path.glob("chain-*.csv"))).save(tmp_path, overwrite=True)
    fit.save(tmp_path, overwrite=True)
    assert report.exists()
    longer = halfturn.resume(tmp_path, MODEL, draws=draw_count + 10)
    np.testing.assert_array_equal(longer.draws[:, :draw_count], fit.draws)


def test_saving_an_interrupted_fit_over_itself_keeps_it_resumable(tmp_path):
    halfturn.sample(failing(KeyboardInterrupt, 1000), seed=1, draws=2000, output=tmp_path)
    halfturn.load(tmp_path).save(tmp_path, overwrite=True)
    assert halfturn.resume(tmp_path, MODEL).run.complete


def test_saving_another_fit_with_the_same_seed_deletes_the_checkpoints_and_report(tmp_path):
    table = make_table()
    report = halfturn.glm("y ~ x", table, seed=1, output=tmp_path).report(tmp_path / "report.html")
    halfturn.glm("y ~ x", table[:200], seed=1).save(tmp_path, overwrite=True)
    assert not report.exists()
    with pytest.raises(halfturn.InputError, match="no checkpoints"):
        halfturn.resume(tmp_path, data=table)


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_a_stopped_replacement_keeps_both_runs(tmp_path, error):
    previous = halfturn.sample(MODEL, seed=2, draws=100, output=tmp_path)
    options = {"seed": 1, "draws": 2000, "output": tmp_path, "overwrite": True}
    if error is KeyboardInterrupt:
        stopped = halfturn.sample(failing(error, 1000), **options)
        assert stopped.draws.size > 0
        assert "previous_fit_kept" in [warning.code for warning in stopped.warnings]
    else:
        with pytest.raises(error):
            halfturn.sample(failing(error, 1000), **options)
    halfturn.load(tmp_path).save(tmp_path, overwrite=True)
    loaded = halfturn.load(tmp_path)
    np.testing.assert_array_equal(loaded.draws, previous.draws)
    assert [warning.code for warning in loaded.warnings].count("replacement_pending") == 1
    unbroken = halfturn.sample(MODEL, seed=1, draws=2000)
    assert halfturn.resume(tmp_path, MODEL).diagnostics == unbroken.diagnostics
    np.testing.assert_array_equal(halfturn.load(tmp_path).draws, unbroken.draws)


def test_the_diagnostics_cover_every_transition_and_are_saved(tmp_path):
    options = {"seed": 1, "method": "nuts", "max_depth": 1}
    fit = halfturn.sample(MODEL, draws=50, thin=10, **options)
    assert fit.diagnostics == halfturn.sample(MODEL, draws=500, **options).diagnostics
    assert fit.diagnostics.transitions == 4 * 50 * fit.run.transitions_per_draw
    assert fit.diagnostics.max_depth_hits > 4 * 50
    fit.save(tmp_path)
    assert halfturn.load(tmp_path).diagnostics == fit.diagnostics
    assert (
        dataclasses.asdict(fit.diagnostics).items() <= json.loads((tmp_path / "run.json").read_text()).items()
    )


@pytest.fixture
def library(program, monkeypatch):
    """The library of the run in `fit`, which this process has not loaded. Loading it creates `loaded`."""
    monkeypatch.chdir(program.folder)
    build(program, Path(__file__).parents[1] / "cli/marker_plugin.c")
    program("sample", "model.so", "--seed", 1, "--draws", 50, "--output", "fit")
    Path("loaded").unlink()
    return Path("model.so")


def test_resume_loads_only_a_named_library_with_the_recorded_checksum(library):
    changed = Path(shutil.copy(library, "changed.so"))
    change_library(changed)
    with pytest.raises(halfturn.InputError, match="name it with 'model'"):
        halfturn.resume("fit")
    with pytest.raises(halfturn.InputError, match="checksum"):
        halfturn.resume("fit", changed)
    assert not Path("loaded").exists()
    with pytest.raises(halfturn.InputError, match="'library' is different"):
        halfturn.resume("fit", halfturn.from_stan(changed))
    assert halfturn.resume("fit", library, draws=80).draws.shape == (4, 80, 1)


def test_a_rebuilt_library_is_not_taken_for_the_loaded_one(library):
    halfturn.from_stan(library)
    rebuilt = Path(shutil.copy(library, "rebuilt.so"))
    change_library(rebuilt)
    rebuilt.replace(library)
    with pytest.raises(halfturn.InputError, match="changed since this process loaded it"):
        halfturn.from_stan(library)
