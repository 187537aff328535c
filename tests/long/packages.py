"""The packages that `./dev package` made, unpacked outside the checkout. That command runs this file."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

BUILD = Path(__file__).resolve().parents[2] / "build/package"


@pytest.fixture(params=["tar.gz", "deb"])
def examples(request, halfturn):
    """Installs a package, points `halfturn` at its program, and returns its folder of examples."""
    (package,) = BUILD.glob(f"halfturn-*.{request.param}")
    unpack = ["dpkg-deb", "--extract", package, "."] if request.param == "deb" else ["tar", "-xf", package]
    subprocess.run(unpack, cwd=halfturn.folder, check=True)
    (halfturn.path,) = halfturn.folder.glob("*/bin/halfturn")
    return halfturn.path.parents[1] / "share/doc/halfturn/examples"


def test_it_fits_a_regression(halfturn, examples):
    halfturn.glm("body_mass_g ~ flipper_length_mm", examples / "penguins.csv", "--output", "fit", env={})
    slope = json.loads(halfturn("summary", "fit", "--json").stdout)["parameters"][1]
    assert slope["mean"] == pytest.approx(49.7, abs=0.2)  # Least squares gives 49.69.


def test_it_runs_stan_programs_or_says_what_they_need(halfturn, examples):
    command = ("sample", examples / "stan/decay.stan", "--data", examples / "stan/decay.json")
    assert "pip install stanli" in halfturn(*command, env={"PATH": "", "CMDSTAN": "/absent"}, status=2).stderr
    assert "half_life" in halfturn(*command, env={"PATH": str(Path(sys.executable).parent)}).stdout
