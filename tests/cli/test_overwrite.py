"""--overwrite keeps the previous fit until the new one is complete and synced."""

import itertools
import json
import os
import shutil
import signal
from pathlib import Path

import pytest

from tests.cli.test_folder import slow_run
from tests.cli.test_resume import draws
from tests.cli.test_sample_libraries import build

FORMULA = "body_mass_g ~ flipper_length_mm"


@pytest.fixture
def previous_contents(halfturn):
    halfturn.glm(FORMULA, halfturn.penguins, "--output", "fit", "--chains", 3, "--draws", 40)
    halfturn("report", "fit", "--no-loo")
    return halfturn.contents()


def get_replacement_command(halfturn):
    options = ("--seed", 2, "--chains", 2, "--draws", 30, "--output", "fit", "--overwrite")
    return ("glm", FORMULA, "--data", halfturn.penguins, *options)


def make_injection_environment(halfturn):
    build(halfturn, Path(__file__).with_name("fault_injection.c"))
    return os.environ | {"LD_PRELOAD": "./model.so", "CALL_LOG": "calls.txt"}


def read_parameters(halfturn):
    return json.loads(halfturn("summary", "fit", "--json").stdout)["parameters"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGKILL])
def test_a_stopped_replacement_keeps_the_previous_fit_and_resumes(halfturn, previous_contents, stop):
    with slow_run(halfturn, b"Sampling [", "--overwrite") as process:
        process.send_signal(stop)
        process.communicate(timeout=60)
        assert process.returncode == (-stop if stop == signal.SIGKILL else 130)
    assert halfturn.contents().items() >= previous_contents.items()
    summary = json.loads(halfturn("summary", "fit", "--json").stdout)
    assert (summary["draws"], summary["complete"]) == (40, True)
    assert "replacement_pending" in summary["warning_codes"]

    row_bytes = 8 * (7 + 4)
    stored = halfturn.folder.glob("fit/halfturn-store-next/draws-*")
    draw_count = 10 + max(file.stat().st_size for file in stored) // row_bytes
    halfturn("resume", "fit", "--draws", draw_count)
    assert (halfturn.record()["formula"], halfturn.record()["draws"]) == ("y ~ x", draw_count)
    assert "report.html" not in halfturn.contents()


def test_only_the_replaced_fits_report_is_deleted(halfturn, previous_contents):
    report = halfturn.folder / "fit/report.html"
    halfturn("resume", "fit")
    assert report.read_bytes() == previous_contents["report.html"]
    halfturn(*get_replacement_command(halfturn))
    assert not report.exists()
    report.write_text("<p>A page of the user's own</p>")
    halfturn(*get_replacement_command(halfturn))
    assert report.exists()


def test_the_new_fit_is_synced_before_anything_is_deleted(halfturn, previous_contents):
    halfturn(*get_replacement_command(halfturn), env=make_injection_environment(halfturn))
    directory = (halfturn.folder / "fit").resolve()
    calls = [line.split(" ", 1) for line in (halfturn.folder / "calls.txt").read_text().splitlines()]
    previous_files = {str(directory / name) for name in previous_contents}
    before_deletion = itertools.takewhile(lambda call: call[1] not in previous_files, calls)
    synced = {os.path.relpath(path, directory) for call, path in before_deletion if call == "fsync"}
    expected = {".", ".halfturn-partial", ".halfturn-partial/.run.json.partial", "halfturn-store-next"}
    for name in halfturn.contents().keys() - {"run.json"}:
        expected.add(name.replace("-store/", "-store-next/") if "/" in name else f".halfturn-partial/{name}")
    assert synced >= expected


def test_a_kill_at_any_step_leaves_one_complete_fit(halfturn, previous_contents):
    environment = make_injection_environment(halfturn)
    directory, backup = halfturn.folder / "fit", halfturn.folder / "backup"
    shutil.copytree(directory, backup)
    previous = read_parameters(halfturn)
    halfturn(*get_replacement_command(halfturn), env=environment)
    replacement, replacement_draws = read_parameters(halfturn), draws(halfturn, "fit")
    calls = (halfturn.folder / "calls.txt").read_text().splitlines()
    changes = [call for call in calls if not call.startswith("fsync")]
    first_step = 1 + next(index for index, call in enumerate(changes) if ".halfturn-partial" in call)
    outcomes = []
    for step in range(first_step, len(changes)):
        shutil.rmtree(directory)
        shutil.copytree(backup, directory)
        killing = environment | {"KILL_AT": str(step)}
        halfturn(*get_replacement_command(halfturn), env=killing, status=-signal.SIGKILL)
        summary = json.loads(halfturn("summary", "fit", "--json").stdout)
        assert summary["complete"], changes[step - 1]
        outcomes.append([previous, replacement].index(summary["parameters"]))
        halfturn("resume", "fit")
        assert draws(halfturn, "fit") == replacement_draws
        assert "report.html" not in halfturn.contents()
    assert outcomes == sorted(outcomes)
    assert set(outcomes) == {0, 1}
