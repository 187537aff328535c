"""Group terms and responses with categories, as users meet them."""

import numpy as np
import pytest


def clustered(levels, sd):
    random = np.random.default_rng(1)
    g = np.repeat(np.arange(levels), 12)
    x = random.normal(size=g.size)
    return {"y": x + sd * random.normal(size=levels)[g] + random.normal(size=g.size), "x": x, "g": g}


def test_columns_and_their_record(halfturn):
    halfturn.glm("y ~ x + (x | g)", clustered(4, 1), "--output", "fit", "--draws", 50)
    record = halfturn.record()
    labels = {"sd.2": "sd(g:x)", "cor.1": "cor(g, g:x)", "u1.1": "g[0]", "u2.4": "g:x[3]"}
    assert labels.items() <= record["labels"].items()
    [group] = record["groups"]
    assert group["levels"] == ["0", "1", "2", "3"]
    assert group["effects"][1] == {
        "label": "g:x",
        "effect": 1,
        "predictor": 0,
        "sd": "sd.2",
        "variable": "u2",
    }
    assert group["correlations"] == [{"first": 0, "second": 1, "column": "cor.1"}]


@pytest.mark.parametrize("sd", [0, 30])
def test_both_ends_of_the_funnel_mix(halfturn, sd):
    fit = halfturn.fit("y ~ x + (1 | g)", clustered(8, sd), "--family", "student_t")
    assert fit["warnings"] == []
    assert abs(fit["parameters"]["sd(g)"]["mean"] - sd) < 4 * fit["parameters"]["sd(g)"]["sd"]


def test_the_order_of_categories_is_stated(halfturn):
    formula = "factor(island, levels = c('Dream', 'Biscoe', 'Torgersen')) ~ body_mass_g"
    output = halfturn.glm(formula, halfturn.penguins, "--family", "ordinal", "--output", "fit")
    assert "Dream|Biscoe" in output.stdout
    assert halfturn.record()["categories"] == ["Dream", "Biscoe", "Torgersen"]


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("I(2 * g) ~ x + (1 | g)", [], "fit the response exactly"),
        ("y ~ x", ["--family", "ordinal"], "at most 100"),
        ("g ~ offset(x)", ["--family", "categorical"], "no offset"),
        ("y ~ (x | g)", ["--prior", "cor=normal(0,1)"], "lkj(2)"),
        ("y ~ (1 | g)", ["--prior", "cor=lkj(2)"], "no parameter 'cor'"),
    ],
)
def test_faults_are_named(halfturn, formula, options, words):
    assert words in " ".join(halfturn.glm(formula, clustered(10, 1), *options, status=2).stderr.split())
