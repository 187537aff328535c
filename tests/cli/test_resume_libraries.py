"""`resume` loads a shared library only if it has the recorded checksum and the user names or confirms it."""

import os
import pty
import subprocess
from pathlib import Path

import pytest

from tests.cli.test_resume import PROGRAM, draws
from tests.cli.test_sample_libraries import build


@pytest.fixture
def marker(halfturn):
    """The file that loading the library of the run in `fit` creates."""
    build(halfturn, Path(__file__).with_name("marker_plugin.c"))
    halfturn("sample", "model.so", "--seed", 1, "--draws", 50, "--output", "fit")
    path = halfturn.folder / "loaded"
    path.unlink()
    return path


def change_library(path):
    """The library still loads, and its model is the same."""
    path.write_bytes(path.read_bytes() + b"changed")


def resume_at_terminal(halfturn, answer):
    controller, terminal = pty.openpty()
    os.write(controller, answer)
    command = halfturn.command("resume", "fit", "--draws", 80, "--quiet")
    result = subprocess.run(
        command, cwd=halfturn.folder, stdin=terminal, stderr=terminal, check=False, timeout=60
    )
    shown = os.read(controller, 10_000)
    os.close(terminal)
    os.close(controller)
    return result.returncode, shown


def test_a_library_that_is_not_named_is_not_loaded(halfturn, marker):
    contents = halfturn.contents()
    message = halfturn("resume", "fit", "--draws", 80, status=2, input="y\n").stderr
    assert "'model.so'" in message
    assert "--model" in message
    assert not marker.exists()
    assert halfturn.contents() == contents


def test_a_named_library_may_have_moved(halfturn, marker):
    (halfturn.folder / "model.so").rename(halfturn.folder / "moved.so")
    assert "Cannot read" in halfturn("resume", "fit", "--model", "model.so", status=2).stderr
    halfturn("resume", "fit", "--model", "moved.so", "--draws", 80)
    assert marker.exists()
    halfturn("sample", "moved.so", "--seed", 1, "--draws", 80, "--output", "whole")
    assert draws(halfturn, "fit") == draws(halfturn, "whole")


def test_a_changed_library_is_refused_before_it_is_loaded(halfturn, marker):
    change_library(halfturn.folder / "model.so")
    assert "checksum" in halfturn("resume", "fit", "--model", "model.so", status=2).stderr
    assert resume_at_terminal(halfturn, b"y\n")[0] == 2
    assert not marker.exists()


@pytest.mark.parametrize(("answer", "status"), [(b"y\n", 0), (b" Yes\n", 0), (b"\n", 2), (b"no\n", 2)])
def test_a_terminal_asks_for_confirmation(halfturn, marker, answer, status):
    actual_status, shown = resume_at_terminal(halfturn, answer)
    assert b"'model.so'" in shown
    assert b"[y/N]" in shown
    assert (actual_status, marker.exists()) == (status, status == 0)


def test_a_plugins_changed_data_are_refused(halfturn, marker):
    (halfturn.folder / "data.txt").write_text("1 2 3")
    assert (
        "'data' is different"
        in halfturn("resume", "fit", "--model", "model.so", "--data", "data.txt", status=2).stderr
    )


def test_a_changed_bridgestan_library_is_refused(halfturn):
    build(halfturn, Path(__file__).with_name("bridgestan_normal.c"))
    (halfturn.folder / "data.json").write_text('{"ok": 1}')
    halfturn("sample", "model.so", "--data", "data.json", "--draws", 50, "--output", "fit")
    halfturn("resume", "fit", "--model", "model.so", "--draws", 60)
    change_library(halfturn.folder / "model.so")
    assert "checksum" in halfturn("resume", "fit", "--model", "model.so", status=2).stderr


def test_the_named_file_must_be_of_the_runs_kind(halfturn, marker):
    (halfturn.folder / "model.stan").write_text(PROGRAM)
    (halfturn.folder / "data.json").write_text('{"n": 3, "y": [1, 2, 4]}')
    halfturn("sample", "model.stan", "--data", "data.json", "--draws", 50, "--output", "stan")
    halfturn.glm("body_mass_g ~ sex", halfturn.penguins, "--draws", 50, "--output", "regression")
    assert "is a .stan file" in halfturn("resume", "stan", "--model", "model.so", status=2).stderr
    assert "does not apply" in halfturn("resume", "regression", "--model", "model.so", status=2).stderr
    assert "is a shared library" in halfturn("resume", "fit", "--model", "model.stan", status=2).stderr
    assert not marker.exists()
    (halfturn.folder / "model.stan").rename(halfturn.folder / "moved.stan")
    halfturn("resume", "stan", "--model", "moved.stan", "--draws", 60)
    assert halfturn.record("stan")["draws"] == 60
