"""The installed CMake package, used from outside the checkout with default compiler flags."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def run(*command):
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def row(printed, name):
    """The mean, sd and MCSE of one line of the summary table."""
    cells = next(
        line for line in printed.splitlines() if line.startswith(name + " ") and "~" not in line
    ).split()
    return float(cells[1]), float(cells[2]), float(cells[6])


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after it was installed, so that no absolute path can be relied on."""
    folder = tmp_path_factory.mktemp("package")
    run("cmake", "--install", ROOT / "build/release", "--prefix", folder / "installed")
    return (folder / "installed").rename(folder / "moved")


@pytest.fixture(scope="module")
def programs(prefix):
    source = shutil.copytree(ROOT / "examples", prefix.with_name("source"))
    build = prefix.with_name("build")
    run("cmake", "-G", "Ninja", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", build)
    return build


def test_an_outside_program_samples_its_own_density(programs):
    printed = run(programs / "density")
    for name, expected in (("x[1]", 0), ("x[2]", 0.5)):
        mean, _, error = row(printed, name)
        assert abs(mean - expected) < 4.5 * error
    assert "Warning" not in printed


def test_an_outside_program_fits_saves_and_catches_errors(programs, tmp_path):
    command = [programs / "regression", ROOT / "examples/penguins.csv", tmp_path / "fit"]
    assert 40 < row(run(*command), "flipper_length_mm")[0] < 55
    again = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (again.returncode, "already holds a fit" in again.stderr) == (2, True)


def test_the_library_shows_no_dependency(prefix):
    library = next(prefix.rglob("libhalfturn.so"))
    symbols = run(
        "nm", "--dynamic", "--defined-only", "--demangle", "--format=just-symbols", library
    ).splitlines()
    public = re.compile(r"((typeinfo|typeinfo name|vtable) for )?halfturn::(?!io::|analysis::)")
    assert [name for name in symbols if not public.match(name) or re.search("Eigen|fmt|nlohmann", name)] == []
    assert "libfmt" not in run("ldd", library)
    assert run(prefix / "bin/halfturn", "--version").startswith("halfturn")


def test_public_headers_include_no_dependency(prefix):
    for header in (prefix / "include/halfturn").iterdir():
        for included in re.findall(r'#include [<"](.*)[>"]', header.read_text()):
            assert re.fullmatch(r"\w+(\.h)?|halfturn/\w+\.h(pp)?", included), header
