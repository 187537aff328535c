"""Folders that earlier releases wrote."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

SAMPLES = Path(__file__).resolve().parents[1] / "formats"
# The draws in each chain, and the mean of the second column.
FOLDERS = {
    "1-saved": (20, 0.006649697748261521),
    "1-finished": (20, 0.007024039192158476),
    "1-killed": (39, 0.00123183320534759),
}


def test_every_sample_is_listed():
    assert {folder.name for folder in SAMPLES.iterdir() if folder.is_dir()} == {
        *FOLDERS,
        "1-coding",
        "1-priors",
    }


@pytest.mark.parametrize("name", FOLDERS)
def test_a_stored_folder_opens_whole(halfturn, name):
    shutil.copytree(SAMPLES / name, halfturn.folder / "fit")
    summary = json.loads(halfturn("summary", "fit", "--json").stdout)
    slope = summary["parameters"][1]
    assert (summary["draws"], slope["mean"]) == pytest.approx(FOLDERS[name], rel=1e-12)
    assert (summary["chains"], summary["seed"], slope["name"]) == (2, 1, "body_mass_g")
    assert summary["complete"] == (name != "1-killed")
    assert "Dropped 11" in summary["notes"][0]
    assert halfturn("predict", "fit", "--data", halfturn.penguins).stdout.count("\n") > 333


@pytest.mark.parametrize("name", ["1-finished", "1-killed"])
def test_a_stored_run_resumes(halfturn, name):
    shutil.copytree(SAMPLES / name, halfturn.folder / "fit")
    length = FOLDERS[name][0]
    halfturn("resume", "fit", "--data", halfturn.penguins, "--draws", length + 3)
    for number, chain in enumerate(halfturn.chains(), 1):
        stored = np.fromfile(SAMPLES / name / f"halfturn-store/draws-{number}", "<f8").reshape(
            -1, chain.shape[1]
        )
        assert len(chain) == length + 3
        np.testing.assert_allclose(chain[:length], stored[:length], rtol=1e-13)


def test_a_stored_run_keeps_its_labels_its_order_and_its_rows(halfturn):
    shutil.copytree(SAMPLES / "1-coding", halfturn.folder / "fit")
    shutil.copy(SAMPLES / "1-coding.csv", halfturn.folder)
    for arguments in ([], ["--data", "1-coding.csv"]):
        lines = halfturn("predict", "fit", "--type", "linear", *arguments).stdout.splitlines()
        means = [float(lines[row].split(",")[1]) for row in (1, 2, 25)]
        assert means == pytest.approx([-0.5748698186295442, -0.5694947026279842, 0.10940142581722376])
    for draw_count in (10, 12):
        summary = json.loads(halfturn("resume", "fit", "--draws", draw_count, "--json").stdout)
        names = {row["name"] for row in summary["parameters"]}
        assert summary["draws"] == draw_count
        assert names == {"x", "high|low", "low|medium", "sd(id)", "id[1.1]", "id[2]", "id[3]", "id[1e+05]"}
    assert halfturn("predict", "fit").stdout.count("\n") == 26


def test_a_stored_run_keeps_its_priors(halfturn):
    shutil.copytree(SAMPLES / "1-priors", halfturn.folder / "fit")
    shutil.copy(SAMPLES / "1-priors.csv", halfturn.folder)
    first_row = halfturn("predict", "fit", "--type", "linear").stdout.splitlines()[1]
    assert float(first_row.split(",")[1]) == pytest.approx(3.8650500445035747)
    shape = json.loads(halfturn("resume", "fit", "--draws", 1000, "--json").stdout)["parameters"][2]
    # The mean of a long run of the release that wrote it. Under today's default priors it is 13.4.
    assert shape["mean"] == pytest.approx(9.05, abs=4.5 * shape["mcse_mean"])
    assert "shape ~ exponential(1)" in halfturn.record()["model_priors"]
