"""Runs the long simulation-based calibration, which the C++ tests leave disabled."""

import re
import subprocess


def test_every_family_is_calibrated(halfturn):
    program = halfturn.path.parent / "tests/multilevel_tests"
    command = [program, "--gtest_also_run_disabled_tests", "--gtest_filter=*LongCalibration.*"]
    # GoogleTest also exits with 0 if its filter selects nothing.
    listing = subprocess.run([*command, "--gtest_list_tests"], capture_output=True, text=True, check=True)
    families = re.findall(r"DISABLED_Long/(\w+)", listing.stdout)
    assert families, "The filter selects no test."
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout
    assert re.findall(r"\[ +OK \] \S+/(\w+)", result.stdout) == families, result.stdout
