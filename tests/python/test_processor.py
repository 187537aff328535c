"""The package and the program on a processor that is older than the build's, emulated by qemu-user."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest

EMULATOR = ("qemu-x86_64", "-cpu", "Nehalem")
pytestmark = pytest.mark.skipif(
    platform.machine() != "x86_64" or "avx" not in Path("/proc/cpuinfo").read_text().split(),
    reason="The build must target x86-64 with AVX, which Nehalem lacks.",
)


def test_the_import_raises_import_error():
    script = "try:\n import halfturn\nexcept ImportError as error:\n print(error)"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    printed = subprocess.check_output([*EMULATOR, sys.executable, "-c", script], env=environment, text=True)
    assert "uses avx instructions, which this processor lacks" in printed
    assert "HALFTURN_ARCH" in printed


def test_the_program_exits_with_a_message(program):
    program.launch = (*EMULATOR, program.path)
    assert "uses avx instructions, which this processor lacks" in program("--version", status=1).stderr
