"""Installs the package with pip as a user would, where the system's C++ libraries cannot help."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIT = """
import json, numpy, halfturn
x = numpy.linspace(-1, 1, 200)
fit = halfturn.glm("y ~ x", {"x": x, "y": 1 + 2 * x + 0.1 * numpy.cos(40 * x)}, seed=1)
slope = fit.to_datatree().posterior["b"].sel(b_dim_0="x")
print(json.dumps({"file": halfturn.__file__, "slope": float(slope.mean()), "warnings": fit.warnings}))
"""
# Several times quicker to compile, and as good a test of the packaging.
UNOPTIMISED = "--config-settings=cmake.build-type=None"


class Workshop:
    """A folder outside the checkout, with a repository of the working tree in it."""

    def __init__(self, folder):
        self.folder = folder
        self.repository = folder / "repository"
        hidden = ("Eigen3", "fmt", "nlohmann_json", "CLI11")
        self._environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | {
            "CMAKE_ARGS": " ".join(f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in hidden),
            "CPLUS_INCLUDE_PATH": str(self._failing_headers()),
            # pip builds in a new folder each time, so nothing would be found again.
            "CCACHE_DISABLE": "1",
        }
        self._commit_working_tree()

    def _failing_headers(self):
        """Stand-ins for the system's, in a folder that the compiler searches just before /usr/include."""
        folder = self.folder / "failing-headers"
        for library in ("fmt", "nlohmann"):
            for header in Path("/usr/include", library).rglob("*.h*"):
                stand_in = folder / header.relative_to("/usr/include")
                stand_in.parent.mkdir(parents=True, exist_ok=True)
                stand_in.write_text('#error "This header must come from a build requirement."\n')
        return folder

    def _commit_working_tree(self):
        for name in self.run("git", "-C", ROOT, "ls-files", "-co", "--exclude-standard").splitlines():
            if (ROOT / name).is_file():
                (self.repository / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, self.repository / name)
        git = ("git", "-C", self.repository, "-c", "user.name=test", "-c", "user.email=test@example.invalid")
        for command in (["init"], ["add", "."], ["commit", "--message", "The working tree"]):
            self.run(*git, *command)

    def run(self, *command):
        done = subprocess.run(
            command, cwd=self.folder, env=self._environment, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stdout[-5000:] + done.stderr[-5000:]
        return done.stdout

    def install(self, *requirements):
        """The interpreter of a new virtual environment that has them."""
        self.run(sys.executable, "-m", "venv", "environment")
        python = self.folder / "environment/bin/python"
        self.run(python, "-m", "pip", "install", "--no-compile", *requirements)
        return python

    def assert_fits_a_regression(self, python):
        result = json.loads(self.run(python, "-c", FIT))
        assert Path(result["file"]).is_relative_to(python.parents[1])
        assert abs(result["slope"] - 2) < 0.01
        assert result["warnings"] == []
        extension = next(Path(result["file"]).parent.glob("_core*.so"))
        assert b"libfmt.so" not in extension.read_bytes()
