"""Each way of saving a table gives the clean file's draws, or a message that names the cause."""

import csv
import json

import numpy as np
import pandas as pd
import pytest

SHORT = ("--chains", 2, "--draws", 50, "--json")


def make_frame(rows=60):
    random = np.random.default_rng(3)
    frame = pd.DataFrame(
        {
            "y": random.normal(size=rows).round(4),
            "größe": random.normal(size=rows).round(2),
            "treated": random.random(rows) < 0.5,
            "cover": random.choice(["none", "part, wet", "完全"], rows),
        }
    )
    frame.loc[[4, 40], "größe"] = np.nan
    return frame


FRAME = make_frame()


def saved(frame=FRAME, **options):
    return frame.to_csv(**{"index": False} | options)


def with_truth(true, false):
    return saved(FRAME.assign(treated=np.where(FRAME["treated"], true, false)))


FORMS = {
    "semicolons": saved(sep=";"),
    "decimal commas": saved(sep=";", decimal=","),
    "tabs": saved(sep="\t"),
    "tabs and decimal commas": saved(sep="\t", decimal=","),
    "spaces": saved(sep=" "),
    "aligned": saved(sep="|").replace("|", "  |  "),
    "byte-order mark": "\ufeff" + saved(),
    "Windows line ends": saved(lineterminator="\r\n"),
    "old Mac line ends": saved(lineterminator="\r"),
    "quotes": saved(quoting=csv.QUOTE_ALL),
    "padding": saved(sep=";").replace(";", " ;  "),
    "empty rows": saved().replace("\n", "\n\n,,,\n"),
    "title": "Survey of 2024\n\n" + saved(),
    "index": saved(index=True),
    "row names": saved(index=True, index_label=False),
    "spreadsheet": "\ufeffSurvey;;;;\r\n" + saved(index=True, sep=";", decimal=",", lineterminator="\r\n"),
    **{
        f"truth as {true}": with_truth(true, false)
        for true, false in ["TF", ("TRUE", "FALSE"), ("true", "false")]
    },
    **{f"missing as {word}": saved(na_rep=word) for word in ["NA", "NaN", "N/A", "null", "."]},
}


def run(halfturn, text, *arguments, formula="y ~ .", **options):
    (halfturn.folder / "table.csv").write_bytes(text.encode())
    return halfturn.glm(formula, "table.csv", *SHORT, *arguments, **options)


def estimates(result):
    return json.loads(result.stdout)["parameters"]


@pytest.fixture
def clean(halfturn):
    return estimates(run(halfturn, saved()))


def test_the_clean_file_has_its_types(halfturn):
    summary = json.loads(run(halfturn, saved()).stdout)
    names = [row["name"] for row in summary["parameters"]]
    assert names == ["(Intercept)", "größe", "treatedTRUE", "coverpart, wet", "cover完全", "sigma"]
    assert "2 of 60" in summary["notes"][0]


@pytest.mark.parametrize("form", FORMS)
def test_a_form_gives_the_clean_files_draws(halfturn, clean, form):
    assert estimates(run(halfturn, FORMS[form])) == clean


def test_standard_input_gives_the_clean_files_draws(halfturn, clean):
    assert (
        estimates(halfturn.glm("y ~ .", "-", *SHORT, input=FORMS["spreadsheet"], encoding="utf-8")) == clean
    )


def test_another_word_for_missing_must_be_declared(halfturn, clean):
    message = run(halfturn, saved(na_rep="none"), status=2).stderr
    assert all(part in message for part in ("'größe'", "row 5", "--na 'none'"))
    assert estimates(run(halfturn, saved(na_rep="?"), "--na", "?")) == clean


@pytest.mark.parametrize("word", ["NaN", "N/A", "null", "."])
def test_among_words_those_spellings_are_levels(halfturn, word):
    names = [row["name"] for row in estimates(run(halfturn, saved().replace("none", word)))]
    assert sum(name.startswith("cover") for name in names) == 2


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([f"case-{k}" for k in range(60)], "identifier"),
        (pd.date_range("2024-01-01", periods=60), "dates"),
        (pd.date_range("2024-01-01", periods=20).repeat(3).strftime("%d/%m/%Y"), "dates"),
        (pd.date_range("2024-01-01", periods=60, freq="h", tz="UTC"), "dates"),
        ([f"{1000 + 37 * k:,}" for k in range(60)], "--decimal"),
        ([f"{k}%" for k in range(60)], "units"),
    ],
)
def test_a_column_does_not_silently_become_dummies(halfturn, clean, cells, cause):
    text = saved(FRAME.assign(extra=cells))
    message = run(halfturn, text, status=2).stderr
    assert "'extra'" in message
    assert cause in message
    assert estimates(run(halfturn, text, formula="y ~ . - extra")) == clean


def test_a_mark_that_may_set_off_thousands_is_not_guessed(halfturn):
    text = "y;x\n" + "".join(f"{k % 7};{k + 1}.{k % 3}25\n" for k in range(30))
    assert "--decimal" in run(halfturn, text, status=2).stderr
    assert estimates(run(halfturn, text, "--decimal", ".")) == estimates(
        run(halfturn, text.replace(";", ","))
    )
