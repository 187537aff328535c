"""Installs the Python package from git and from an sdist, and gives its results to real ArviZ and PyMC."""

import sys

import pytest

from tests.python.installing import ROOT, UNOPTIMISED, Workshop


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    workshop = Workshop(tmp_path_factory.mktemp("git"))
    return workshop, workshop.install(f"git+{workshop.repository.as_uri()}")


def test_an_installation_from_git_fits_a_regression(from_git):
    workshop, python = from_git
    workshop.assert_fits_a_regression(python)


def test_the_newest_arviz_and_pymc_take_the_result(from_git):
    workshop, python = from_git
    pinned = ["--constraint", ROOT / "benchmarks/requirements.txt", "arviz==1.3.0", "pytest==9.2.0"]
    workshop.run(python, "-m", "pip", "install", "--no-compile", "halfturn[arviz,pymc,stan]", *pinned)
    tests = [
        ROOT / "tests" / name for name in ("long/with_arviz.py", "long/with_pymc.py", "python/test_pymc.py")
    ]
    workshop.run(python, "-m", "pytest", "--override-ini", "pythonpath=.", *tests)


def test_an_sdist_fits_a_regression(tmp_path):
    workshop = Workshop(tmp_path)
    workshop.run(sys.executable, "-m", "build", "--sdist", "--outdir", ".", workshop.repository)
    (sdist,) = tmp_path.glob("halfturn-*.tar.gz")
    workshop.assert_fits_a_regression(workshop.install(UNOPTIMISED, sdist))
