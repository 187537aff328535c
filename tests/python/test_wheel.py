"""Builds a wheel from PyPI's libraries alone, and installs it. tests/long tries the other routes."""

import sys
import zipfile

from tests.python.installing import UNOPTIMISED, Workshop


def test_a_wheel_fits_a_regression(tmp_path):
    workshop = Workshop(tmp_path)
    workshop.run(sys.executable, "-m", "pip", "wheel", "--no-deps", UNOPTIMISED, workshop.repository)
    (wheel,) = tmp_path.glob("halfturn-*.whl")
    assert {"halfturn/py.typed", "halfturn/_core.pyi"} < set(zipfile.ZipFile(wheel).namelist())
    workshop.assert_fits_a_regression(workshop.install(wheel))
