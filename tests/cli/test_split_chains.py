"""--split chains, under mpirun."""

import os
import signal
from pathlib import Path

import pytest

from tests.cli.test_resume import MASS, draws, slow_job, start
from tests.cli.test_sample_libraries import build


def test_ranks_make_the_draws_of_one_process(halfturn):
    job = (
        "glm",
        MASS,
        "--data",
        halfturn.penguins,
        "--seed",
        1,
        "--chains",
        5,
        "--until-ess",
        7000,
        "--json",
    )
    alone = halfturn(*job, "--output", "whole").stdout
    assert halfturn.on_ranks(2)(*job, "--split", "chains", "--output", "fit").stdout == alone
    assert draws(halfturn, "fit") == draws(halfturn, "whole")
    assert halfturn.record()["gradients"] == halfturn.record("whole")["gradients"]
    assert halfturn.on_ranks(3)(*job, "--split", "chains").stdout == alone


def test_more_ranks_than_chains_are_refused(halfturn):
    result = halfturn.on_ranks(2).glm(MASS, halfturn.penguins, "--split", "chains", "--chains", 1, status=2)
    assert result.stderr.count("1 chains cannot be shared among 2 ranks") == 1


@pytest.mark.parametrize("calls", [100, 3000], ids=["warm-up", "sampling"])
def test_an_error_on_one_rank_stops_all_and_the_run_resumes(halfturn, calls):
    build(halfturn, Path(__file__).with_name("failing_plugin.c"))
    job = ("sample", "model.so", "--seed", 1)
    ranks = halfturn.on_ranks(2)
    # The other rank would go on for many minutes.
    endless = (
        "--draws",
        3000,
        "--thin",
        10**6 if calls > 1000 else 1,
        "--split",
        "chains",
        "--output",
        "endless",
    )
    failing = {"status": 1, "env": os.environ | {"FAIL_AFTER": str(calls)}}
    assert ranks(*job, *endless, **failing).stderr.count("halfturn: rank 1: ") == 1

    ranks(*job, "--draws", 5000, "--split", "chains", "--output", "fit", **failing)
    assert halfturn.record()["complete"] is False
    ranks("resume", "fit", "--split", "chains", "--model", "model.so")
    halfturn(*job, "--draws", 5000, "--output", "whole")
    assert draws(halfturn, "fit") == draws(halfturn, "whole")


def test_a_stopped_job_resumes_on_any_number_of_ranks(halfturn):
    job = slow_job(halfturn)
    halfturn(*job, "--output", "whole")
    with start(
        halfturn.on_ranks(2), *job, "--split", "chains", "--output", "fit", until="halfturn-store/plan"
    ) as process:
        process.send_signal(signal.SIGTERM)
    halfturn("resume", "fit", "--draws", 4000)
    assert draws(halfturn, "fit") == draws(halfturn, "whole")
    halfturn.on_ranks(3)("resume", "fit", "--split", "chains", "--draws", 4100)
    halfturn("resume", "whole", "--draws", 4100)
    assert draws(halfturn, "fit") == draws(halfturn, "whole")
