"""Identifiers stay text, an ordinal response needs a declared order, and text cannot control a terminal."""

import contextlib
import csv
import io
import json
import os
import pty
import subprocess

import numpy as np
import pytest

SHORT = ("--chains", 2, "--draws", 100)
IDENTIFIERS = {
    "decimals": ["1.1", "1.2", "1.10", "1.20"],
    "leading zeros": ["7", "007", "02134", "2134"],
    "long integers": [f"145000000000000000{digit}" for digit in range(4)],
    "zero fractions": ["250", "250.0", "250.00", "251"],
    "exponents": ["1e3", "1000", "1E3", "100000"],
}


def make_groups(identifiers):
    """The mean of a group is 10 times its index."""
    indices = np.arange(80) % len(identifiers)
    return {
        "id": np.array(identifiers)[indices],
        "y": 10 * indices + np.random.default_rng(1).normal(size=80),
    }


def predict(halfturn, text, *arguments):
    output = halfturn("predict", "fit", "--data", "-", "--type", "mean", *arguments, input=text).stdout
    return list(csv.DictReader(io.StringIO(output)))


@pytest.mark.parametrize("term", ["(1 | id)", "factor(id)", "(1 | factor(id))"])
@pytest.mark.parametrize("kind", IDENTIFIERS)
def test_identifiers_that_differ_as_text_are_different_levels(halfturn, kind, term):
    identifiers = IDENTIFIERS[kind]
    fit = halfturn.fit(f"y ~ {term}", make_groups(identifiers), *SHORT, "--output", "fit")
    assert fit["parameters"]["sigma"]["mean"] < 1.5
    for index, identifier in enumerate(identifiers):
        [row] = predict(halfturn, f"id\n{identifier}\n", "--keep", "id")
        assert row["id"] == identifier
        assert float(row["mean"]) == pytest.approx(10 * index, abs=1)


@pytest.mark.parametrize(
    ("fitted", "new"), [(["1.1", "1.2"], "1.10"), (["1.10", "1.2"], "1.1"), (["007", "A1"], "7")]
)
def test_another_spelling_of_a_number_is_a_new_group(halfturn, fitted, new):
    halfturn.glm("y ~ (1 | id)", make_groups(fitted), *SHORT, "--output", "fit")
    assert f"'{new}'" in halfturn("predict", "fit", "--data", "-", input=f"id\n{new}\n", status=2).stderr


@pytest.mark.parametrize(("fitted", "new"), [(["1.0", "2.0"], "2"), (["1", "2"], "2.0"), (["A", "07"], "07")])
def test_a_level_is_found_whatever_the_type_of_the_new_column(halfturn, fitted, new):
    halfturn.glm("y ~ factor(id)", make_groups(fitted), *SHORT, "--output", "fit")
    assert float(predict(halfturn, f"id\n{new}\n")[0]["mean"]) == pytest.approx(10, abs=1)


def test_kept_columns_are_copied_as_text(halfturn):
    data = {"y": np.arange(4.0) ** 2, "x": ["1.10", "02", "3e0", "4"], "id": IDENTIFIERS["long integers"]}
    data["flag"] = ["true", "F", "NA", "T"]
    halfturn.glm("y ~ x", data, *SHORT, "--output", "fit")
    output = halfturn("predict", "fit", "--keep", "x", "--keep", "id", "--keep", "flag").stdout
    rows = list(csv.DictReader(io.StringIO(output)))
    for name in ("x", "id", "flag"):
        assert [row[name] for row in rows] == data[name]


def test_new_rows_have_the_fits_missing_values(halfturn):
    halfturn.glm("y ~ id", make_groups(["1", "2", "-999"]), *SHORT, "--na=-999", "--output", "fit")
    assert predict(halfturn, "id\n-999\n1\n")[0]["mean"] == "NA"


def test_new_rows_are_never_taken_for_totals(halfturn):
    halfturn.glm("y ~ id", make_groups(["Good", "Poor", "Average"]), *SHORT, "--output", "fit")
    assert len(predict(halfturn, "id,x\nGood,1\nPoor,3\nAverage,2\n")) == 3


def test_an_ordinal_response_of_text_needs_its_order(halfturn):
    random = np.random.default_rng(2)
    x = random.normal(size=400)
    codes = np.digitize(1.2 * x + random.logistic(size=400), [-1, 1])
    data = {"x": x, "code": codes, "y": np.array(["low", "medium", "high"])[codes]}
    options = ("--family", "ordinal", *SHORT)
    for response in ("y", "factor(y)", "relevel(y, 'low')"):
        message = halfturn.glm(f"{response} ~ x", data, *options, status=2).stderr
        assert "factor(y, levels = c(" in message
        assert '"medium"' in message
    declared = halfturn.fit("factor(y, levels = c('low', 'medium', 'high')) ~ x", data, *options)
    assert declared["parameters"]["x"] == halfturn.fit("code ~ x", data, *options)["parameters"]["x"]
    assert declared["parameters"]["x"]["mean"] == pytest.approx(1.2, abs=0.4)


def read_terminal(halfturn, *arguments):
    """What the command writes to a pseudo-terminal."""
    primary, secondary = pty.openpty()
    output = b""
    with subprocess.Popen(
        halfturn.command(*arguments), stdout=secondary, stderr=secondary, cwd=halfturn.folder
    ):
        os.close(secondary)
        # Linux reports the end of a terminal's output as an error.
        with contextlib.suppress(OSError):
            while block := os.read(primary, 65536):
                output += block
    os.close(primary)
    return output.decode()


def test_control_characters_are_escaped_on_a_terminal_only(halfturn):
    controls = "\x1b\x07\x7f\x9b\u202e\u2066\u200f"
    level = f"marker{controls}"
    halfturn.glm("y ~ id", make_groups(["a", level]), *SHORT, "--output", "fit")
    for arguments in [
        ("summary", "fit"),
        ("summary", "fit", "--json"),
        ("predict", "fit", "--keep", "id"),
        ("predict", "fit", "--keep", "id", "--output", "/dev/stdout"),
        ("report", "fit", "--output", "-"),
        ("summary", level),
    ]:
        output = read_terminal(halfturn, *arguments)
        assert "marker" in output
        assert not set(controls) & set(output), arguments
    assert level in halfturn("predict", "fit", "--keep", "id").stdout
    output = read_terminal(halfturn, "summary", "fit", "--json")
    assert json.JSONDecoder().raw_decode(output)[0]["parameters"][1]["name"] == f"id{level}"
