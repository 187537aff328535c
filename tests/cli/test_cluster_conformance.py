"""The ranks keep to the MPI standard, and to the cache coherence that nfs(5) describes."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from tests.cli.test_resume import draws
from tests.cli.test_sample_libraries import build

FORMULA = "body_mass_g ~ sex"


def preload_on_ranks(halfturn, rank_count, source):
    """The MPI program, with the library of `source` preloaded into its ranks but not into mpirun."""
    library = halfturn.folder / "preloaded.so"
    subprocess.run(["mpicc", "-shared", "-fPIC", Path(__file__).with_name(source), "-o", library], check=True)
    ranks = halfturn.on_ranks(rank_count)
    ranks.launch = (*ranks.launch[:-1], "-x", f"LD_PRELOAD={library}", ranks.launch[-1])
    return ranks


@pytest.mark.parametrize("cached", [None, "runs"], ids=["empty_cache", "cached_by_an_earlier_job"])
def test_ranks_find_the_directory_although_failed_lookups_are_cached(halfturn, cached):
    ranks = preload_on_ranks(halfturn, 2, "nfs_client.c")
    environment = os.environ | {"NFS_ROOT": str(halfturn.folder.resolve())}
    environment |= {"NFS_CACHED": cached} if cached else {}
    options = ("--split", "chains", "--output", "runs/fit", "--draws", 50)
    ranks.glm(FORMULA, halfturn.penguins, *options, env=environment)
    for rank, expected in enumerate([{"draws-1", "draws-2"}, {"draws-3", "draws-4"}]):
        written = (halfturn.folder / f"writes-{rank}").read_text().split()
        assert {name for name in written if name.startswith("draws-")} == expected
    ranks("resume", "runs/fit", "--split", "chains", "--draws", 80, env=environment)
    halfturn.glm(FORMULA, halfturn.penguins, "--output", "whole", "--draws", 80)
    assert draws(halfturn, "runs/fit") == draws(halfturn, "whole")


def test_rank_0_refuses_an_existing_fit_for_all_ranks(halfturn):
    halfturn.glm(FORMULA, halfturn.penguins, "--output", "fit", "--draws", 50)
    options = ("--split", "chains", "--output", "fit")
    result = halfturn.on_ranks(2).glm(FORMULA, halfturn.penguins, *options, status=2)
    assert result.stderr.count("already holds a fit") == 1


def test_every_abort_message_is_received_before_finalizing(halfturn):
    build(halfturn, Path(__file__).with_name("failing_plugin.c"))
    ranks = preload_on_ranks(halfturn, 3, "mpi_checks.c")
    options = ("--seed", 1, "--thin", 10**6, "--split", "chains")
    result = ranks("sample", "model.so", *options, status=1, env=os.environ | {"FAIL_AFTER": "3000"})
    assert "halfturn: rank 1: " in result.stderr
    send_count, receive_count = sum(np.loadtxt(halfturn.folder / f"messages-{rank}") for rank in range(3))
    assert send_count == receive_count > 0


@pytest.mark.parametrize("rank", [0, 1])
def test_an_mpi_library_without_thread_support_is_refused(halfturn, rank):
    ranks = preload_on_ranks(halfturn, 2, "mpi_checks.c")
    environment = os.environ | {"SINGLE_THREAD_RANK": str(rank)}
    result = ranks.glm(FORMULA, halfturn.penguins, "--split", "chains", status=1, env=environment)
    assert result.stderr.count("MPI_THREAD_FUNNELED") == 1
