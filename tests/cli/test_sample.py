"""halfturn sample, on Stan programs."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd

NORMAL = "parameters { real a; real<lower=0> b; } model { a ~ std_normal(); b ~ exponential(1); }"


def sample(halfturn, source, *arguments, **options):
    (halfturn.folder / "m.stan").write_text(source)
    return halfturn("sample", "m.stan", *arguments, **options)


def test_the_example_writes_all_blocks_under_cmdstans_names(halfturn):
    example = halfturn.penguins.with_name("stan")
    result = halfturn("sample", example / "decay.stan", "--data", example / "decay.json", "--output", "fit")
    assert "half_life" in result.stdout
    draws = pd.concat(halfturn.chains())
    assert list(draws.columns[7:]) == ["source", "rate", "background", "half_life", "count_at_15"]
    np.testing.assert_allclose(draws["half_life"] * draws["rate"], np.log(2), rtol=1e-14)
    assert halfturn.record()["exact"]
    assert "half_life" in halfturn("summary", "fit").stdout


def test_the_recorded_seed_repeats_a_run_with_random_transformed_data(halfturn):
    source = (
        "transformed data { real m = normal_rng(0, 9); } parameters { real a; } model { a ~ normal(m, 1); }"
    )
    sample(halfturn, source, "--output", "first")
    sample(halfturn, source, "--output", "again", "--seed", halfturn.record("first")["seed"])
    assert pd.concat(halfturn.chains("first")).equals(pd.concat(halfturn.chains("again")))


def test_print_shows_once_for_transformed_data(halfturn):
    result = sample(halfturn, 'transformed data { print("size ", [1, 2]); }' + NORMAL, "--threads", 4)
    assert result.stdout.count("size [1,2]") == 1


def test_print_leaves_a_json_summary_readable(halfturn):
    result = sample(halfturn, 'transformed data { print("hello"); }' + NORMAL, "--json")
    assert len(json.loads(result.stdout)["parameters"]) == 2
    assert "hello" in result.stderr


def test_only_the_first_rejection_is_shown(halfturn):
    source = 'parameters { real a; } model { if (a > 1) reject("too big"); a ~ std_normal(); }'
    assert sample(halfturn, source).stderr.count("too big") == 1


def test_failing_generated_quantities_do_not_repeat_what_was_printed(halfturn):
    source = 'transformed data { print("once"); }' + NORMAL
    source += "generated quantities { real g = normal_rng(0, a); }"
    result = sample(halfturn, source)
    assert (result.stdout.count("once"), result.stderr.count("NaN in draws")) == (1, 1)


def test_include_paths(halfturn):
    (halfturn.folder / "parts").mkdir()
    (halfturn.folder / "parts" / "normal.stan").write_text(NORMAL)
    assert "normal.stan" in sample(halfturn, "#include normal.stan\n", status=2).stderr
    assert "ess_bulk" in sample(halfturn, "#include normal.stan\n", "--include-path", "parts").stdout


def test_initial_values_reach_a_support_that_random_starts_miss(halfturn):
    source = """parameters { real a; real b; }
        model { if (a < 900) reject("a is too small"); a ~ normal(1000, 1); b ~ std_normal(); }"""
    assert "a is too small" in sample(halfturn, source, status=1).stderr
    (halfturn.folder / "init.json").write_text('{"a": 990}')
    sample(halfturn, source, "--init", "init.json", "--output", "fit")
    assert abs(pd.concat(halfturn.chains())["a"].mean() - 1000) < 1


def test_bad_input_is_named_and_leaves_no_folder(halfturn):
    (halfturn.folder / "init.json").write_text('{"b": -1}')
    for source, arguments, expected in (
        ("parameters { real a }", [], "'m.stan', line 1"),
        ("data { int N; }" + NORMAL, [], "needs the variable N"),
        (NORMAL, ["--data", "absent.json"], "absent.json"),
        (NORMAL, ["--init", "init.json"], "constraints"),
    ):
        assert expected in sample(halfturn, source, *arguments, "--output", "fit", status=2).stderr
        assert not (halfturn.folder / "fit").exists()


def test_a_program_elsewhere_uses_pythons_stanli_or_says_how_to_install_it(halfturn):
    beside = halfturn.path.parent
    halfturn.path = shutil.copy(halfturn.path, halfturn.folder)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", halfturn.folder / "empty"], check=True)
    environment = {
        "CMDSTAN": "/absent",
        "PATH": f"{halfturn.folder / 'empty' / 'bin'}{os.pathsep}{os.defpath}",
    }
    assert "pip install stanli" in sample(halfturn, NORMAL, env=environment, status=2).stderr
    assert "ess_bulk" in sample(halfturn, NORMAL, env=environment | {"PYTHONPATH": str(beside)}).stdout
