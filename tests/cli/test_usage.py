"""Options, exit statuses and what the program prints."""

import json

import numpy as np
import pytest

MASS = "body_mass_g ~ flipper_length_mm + species"


def test_a_fit_prints_the_model_its_priors_and_a_table(halfturn):
    result = halfturn.glm("sex ~ body_mass_g + species", halfturn.penguins, "--family", "bernoulli")
    for expected in ("formula: sex ~", "priors:", "(exact)", "ess_bulk", "speciesGentoo", "'male' as 1"):
        assert expected in result.stdout
    assert result.stderr == ""
    assert list(halfturn.folder.iterdir()) == []


def test_a_gaussian_fit_agrees_with_least_squares(halfturn):
    random = np.random.default_rng(1)
    x = random.normal(size=2000)
    y = 1 + 2 * x + random.normal(size=2000)
    fitted = halfturn.fit("y ~ x", {"x": x, "y": y})["parameters"]
    for name, expected in zip(("x", "(Intercept)"), np.polyfit(x, y, 1), strict=True):
        assert abs(fitted[name]["mean"] - expected) < 4.5 * fitted[name]["mcse_mean"]


def test_help_and_version(halfturn):
    assert "summary" in halfturn("--help").stdout
    assert "--prior-scale" in halfturn("glm", "--help").stdout
    assert halfturn("--version").stdout.startswith("halfturn 0.")
    assert "glm" in halfturn(status=2).stderr
    assert "--help" in halfturn("gml", status=2).stderr
    assert "--data" in halfturn("glm", MASS, status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--draws", "-5"], "--draws"),
        (["--draws", "ten"], "whole number"),
        (["--draws", "0"], "'draws'"),
        (["--seed", "99999999999999999999999"], "--seed"),
        (["--chains", "2", "--chains", "3"], "--chains"),
        (["--method", "gibbs"], "pbps"),
        (["--family", "normal"], "gaussian"),
        (["--target-accept", "1.5"], "target-accept"),
        (["--epsilon", "nan"], "epsilon"),
        (["--init", "absent.json"], "absent.json"),
        (["--init", "."], "Cannot read"),
        (["--prior", "height=normal(0,1)"], "height"),
        (["--output", ""], "folder"),
        (["--colour"], "--colour"),
    ],
)
def test_a_bad_option_is_named(halfturn, arguments, expected):
    assert expected in halfturn.glm(MASS, halfturn.penguins, *arguments, status=2).stderr


def test_options_reach_the_run(halfturn):
    halfturn.glm(
        MASS,
        halfturn.penguins,
        *("--output", "fit", "--chains", 3, "--draws", "0150", "--method", "hmc", "--max-depth", 7),
        *("--seed", 2**64 - 1, "--init", 0.5, "--prior", "flipper_length_mm=normal(7, 0.001)"),
        *("--prior", "sigma=exponential(0.001)"),
    )
    record = halfturn.record()
    assert (record["method"], record["max_depth"], record["seed"]) == ("hmc", 7, 2**64 - 1)
    assert [len(chain) for chain in halfturn.chains()] == [150] * 3
    assert halfturn.chains()[0]["b.2"].mean() == pytest.approx(7, abs=0.001)


def test_initial_values_are_read_from_files(halfturn):
    (halfturn.folder / "good.json").write_text('{"sigma": 400}')
    (halfturn.folder / "bad.json").write_text('{"sigma": -1}')
    assert halfturn.fit(MASS, halfturn.penguins, "--init", "good.json")["warnings"] == []
    assert "sigma" in halfturn.glm(MASS, halfturn.penguins, "--init", "bad.json", status=2).stderr
    twice = ("--init", "good.json") * 2
    assert "each chain" in halfturn.glm(MASS, halfturn.penguins, *twice, status=2).stderr


def test_a_table_can_come_from_standard_input(halfturn):
    piped = halfturn.glm(MASS, "-", "--json", input=halfturn.penguins.read_text())
    from_file = halfturn.glm(MASS, halfturn.penguins, "--json")
    assert json.loads(piped.stdout)["parameters"] == json.loads(from_file.stdout)["parameters"]


def test_quiet_keeps_only_notes_and_warnings(halfturn):
    result = halfturn.glm(MASS, halfturn.penguins, "--quiet", "--draws", 20)
    assert result.stdout == ""
    assert "Note: " in result.stderr
    assert "Warning: The effective sample size" in result.stderr


def test_names_from_a_file_cannot_steer_the_terminal(halfturn):
    data = {"y": np.arange(20.0), "g": ["a", "b\x1b[2J"] * 10}
    result = halfturn.glm("y ~ g", data)
    assert "\x1b" not in result.stdout + result.stderr
    assert r"gb\x1b[2J" in result.stdout


def test_one_seed_gives_the_same_draws_on_any_number_of_threads(halfturn):
    for threads in (1, 6):
        halfturn.glm(MASS, halfturn.penguins, "--threads", threads, "--output", f"on-{threads}")
    one, six = halfturn.chains("on-1"), halfturn.chains("on-6")
    assert all(a.equals(b) for a, b in zip(one, six, strict=True))
    assert not one[0].equals(one[1])


def test_a_random_seed_is_recorded(halfturn):
    halfturn("glm", MASS, "--data", halfturn.penguins, "--output", "fit")
    halfturn.glm(MASS, halfturn.penguins, "--seed", halfturn.record()["seed"], "--output", "again")
    assert halfturn.chains()[3].equals(halfturn.chains("again")[3])
