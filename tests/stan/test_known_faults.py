"""Each kind of fault of stanli 0.24 is computed correctly, by stanli or by the compiled engine."""

import numpy as np
import pytest

from tests.stan.engines import (
    POINTS,
    evaluate_compiled,
    evaluate_separately,
    find_difference,
    is_left_to_compiler,
    needs_cmdstan,
)
from tests.stan.known_faults import FAULTS, INVALID_PROGRAMS

PROGRAMS = {name: fault.program for name, fault in FAULTS.items()} | INVALID_PROGRAMS


@pytest.fixture(scope="module")
def automatic(tmp_path_factory):
    return dict(
        zip(PROGRAMS, evaluate_separately(PROGRAMS.values(), tmp_path_factory.mktemp("auto")), strict=True)
    )


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    results = evaluate_compiled(list(PROGRAMS.values()), tmp_path_factory.mktemp("compiled"))
    return dict(zip(PROGRAMS, results, strict=True))


def assert_log_density(result, fault):
    actual = np.array([point["log_density"] for point in result["points"]])
    expected = np.array([fault.log_density(*x[:3], x[3:]) for x in POINTS])
    np.testing.assert_allclose(actual - actual[0], expected - expected[0], rtol=1e-9, atol=1e-9)


def has_failed(result):
    return "error" in result or all("error" in point for point in result["points"])


@pytest.mark.parametrize("name", FAULTS)
def test_without_cmdstan_a_program_is_right_or_its_construct_is_named(automatic, name):
    result, fault = automatic[name], FAULTS[name]
    if fault.construct is None:
        assert result.get("engine") == "stanli", result
        assert_log_density(result, fault)
    else:
        assert is_left_to_compiler(result)
        for part in (fault.construct, ", at line ", "conda install"):
            assert part in result["error"]


@pytest.mark.parametrize("name", INVALID_PROGRAMS)
def test_without_cmdstan_an_invalid_program_gives_an_error(automatic, name):
    assert has_failed(automatic[name])


@needs_cmdstan
@pytest.mark.parametrize("name", FAULTS)
def test_the_compiled_engine_is_right(automatic, compiled, name):
    assert_log_density(compiled[name], FAULTS[name])
    if not is_left_to_compiler(automatic[name]):
        assert find_difference(automatic[name], compiled[name]) is None


@needs_cmdstan
@pytest.mark.parametrize("name", INVALID_PROGRAMS)
def test_the_compiled_engine_stops_an_invalid_program(compiled, name):
    assert has_failed(compiled[name])
