"""Whatever `auto` leaves to stanli must agree with the compiled engine."""

import pytest

from tests.stan.engines import (
    evaluate_compiled,
    evaluate_separately,
    find_difference,
    is_left_to_compiler,
    needs_cmdstan,
)
from tests.stan.known_faults import FAULTS
from tests.stan.random_programs import make_random_program

pytestmark = needs_cmdstan
RANDOM_PROGRAM_COUNT = 500


def compare_engines(programs, directory):
    """The differences by name, among the programs that stanli runs. `auto` compiles the others itself."""
    results = dict(zip(programs, evaluate_separately(programs.values(), directory), strict=True))
    names = [name for name, result in results.items() if not is_left_to_compiler(result)]
    expected = evaluate_compiled([programs[name] for name in names], directory)
    return {name: find_difference(results[name], each) for name, each in zip(names, expected, strict=True)}


def test_known_faults_and_random_programs_agree(tmp_path):
    programs = {name: fault.program for name, fault in FAULTS.items()}
    programs |= {seed: make_random_program(seed) for seed in range(RANDOM_PROGRAM_COUNT)}
    differences = compare_engines(programs, tmp_path)
    print(f"stanli ran {len(differences)} of {len(programs)} programs")
    assert sum(isinstance(name, int) for name in differences) >= 300
    assert {name: difference for name, difference in differences.items() if difference} == {}


@pytest.mark.parametrize(
    "name", ["overlapping_slice", "copy_of_a_vector_modified_later", "length_scales_of_exp_quad"]
)
def test_the_comparison_finds_a_fault_that_is_forced(tmp_path, name):
    programs = [fault.program for fault in FAULTS.values()]
    expected = evaluate_compiled(programs, tmp_path)[list(FAULTS).index(name)]
    (actual,) = evaluate_separately([FAULTS[name].program], tmp_path, engine="stanli")
    assert " at point " in find_difference(actual, expected)
