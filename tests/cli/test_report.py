"""halfturn report: what the page says, how large it is, and that users' text stays text."""

import json
import re
from html.parser import HTMLParser

import numpy as np
import pytest

TAGS = (
    "html head meta title style body header nav main section footer h1 h2 h3 p a b small span div ul li "
    "dl dt dd table tr th td details summary figure figcaption svg path line circle text"
)
ATTRIBUTES = (
    "lang charset name content http-equiv class id href colspan viewbox role aria-label aria-hidden "
    "d x y x1 x2 y1 y2 cx cy r"
)


class Page(HTMLParser):
    """Fails on any element or attribute that could run or fetch something, and on a bad coordinate."""

    def __init__(self, path):
        super().__init__()
        self.size = path.stat().st_size
        self.text = ""
        self.plots = []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attrs):
        assert tag in TAGS.split()
        for name, value in attrs:
            assert name in ATTRIBUTES.split()
            assert name != "href" or value.startswith("#")
            assert name not in ("d", "x", "y", "x1", "x2", "cx") or re.fullmatch(r"[-\d .%MHlv]+", value)
            if name == "aria-label":
                self.plots.append(value)

    def handle_data(self, data):
        self.text += data + "\n"


def report(halfturn, *arguments, source="fit"):
    halfturn("report", source, *arguments)
    return Page(halfturn.folder / source / "report.html")


def write_chains(halfturn, names, draws):
    """`draws` is (chain, draw, column)."""
    (halfturn.folder / "fit").mkdir()
    for k, chain in enumerate(draws):
        header = "# model = made_up\n" + ",".join(["lp__", *names])
        rows = np.column_stack([np.zeros(len(chain)), chain])
        np.savetxt(halfturn.folder / f"fit/{k}.csv", rows, "%.5g", ",", header=header, comments="")


def test_a_healthy_regression_has_every_section(halfturn):
    halfturn.glm("body_mass_g ~ flipper_length_mm + species * sex", halfturn.penguins, "--output", "fit")
    page = report(halfturn)
    for words in [
        "The draws look reliable",
        "sigma ~ exponential",
        "Dropped 11 of 344",
        "ESS bulk",
        "elpd_loo",
    ]:
        assert words in page.text
    assert "does not reproduce" not in page.text
    assert "url(" not in page.text
    for plot in [
        "density of sigma",
        "trace of sigma",
        "ranks of sigma",
        "density of body_mass_g",
        "Pareto k",
    ]:
        assert any(plot in name for name in page.plots)
    assert sum("trace" in name for name in report(halfturn, "--parameter", "sigma").plots) == 1
    assert "nearest names are 'sigma'" in halfturn("report", "fit", "--parameter", "sigm", status=2).stderr


def test_the_wrong_family_is_pointed_out(halfturn):
    y = np.random.default_rng(0).negative_binomial(0.5, 0.1, size=200)
    halfturn.glm("y ~ 1", {"y": y}, "--family", "poisson", "--output", "fit")
    assert "nor its share of zeros" in report(halfturn).text


def test_a_column_named_script_stays_text(halfturn):
    hostile = '"><img src=x onerror=alert(1)>'
    random = np.random.default_rng(0)
    data = {
        "</title><script>": random.normal(size=30),
        "<script>": random.normal(size=30),
        "g": ["a", hostile] * 15,
    }
    halfturn.glm("`</title><script>` ~ `<script>` * g", data, "--output", "fit")
    for page in report(halfturn), report(halfturn, "--title", hostile):
        assert "`<script>`" in page.text
        assert any("<script>" in name for name in page.plots)
    assert hostile in page.text
    assert "<script" not in (halfturn.folder / "fit/report.html").read_text()


def test_broken_draws_get_a_plain_verdict(halfturn):
    draws = np.random.default_rng(0).normal(size=(4, 200, 5))
    draws[0, :, 0] += 5
    draws[:, :, 1] = 2
    draws[1, 7, 2] = np.inf
    draws[:, :, 3] = np.nan
    draws[:, :, 4] *= 1e300
    write_chains(halfturn, ["apart", "fixed", "infinite", "unset", "huge"], draws)
    page = report(halfturn)
    assert "Do not trust these draws" in page.text
    assert "undefined: constant draws" in page.text


def test_two_thousand_parameters_stay_small_with_the_worst_plotted_first(halfturn):
    draws = np.random.default_rng(0).normal(size=(2, 100, 2000))
    draws[0, :, 1233] += 3
    write_chains(halfturn, [f"theta.{k + 1}" for k in range(2000)], draws)
    page = report(halfturn)
    assert page.size < 400_000
    assert "theta[2000]" in page.text
    assert next(name for name in page.plots if "trace" in name) == "The trace of theta[1234]"


def test_a_stan_model_is_checked_against_its_data(halfturn):
    (halfturn.folder / "m.stan").write_text("""
        data { int n; vector[n] y; } parameters { real mu; } model { y ~ normal(mu, 1); }
        generated quantities { array[n] real y_rep = normal_rng(rep_vector(mu, n), 1); }""")
    y = np.random.default_rng(0).normal(0, 3, size=30)
    (halfturn.folder / "d.json").write_text(json.dumps({"n": 30, "y": y.tolist()}))
    halfturn("sample", "m.stan", "--data", "d.json", "--output", "fit", "--seed", 1)
    assert "give the model's data with --data" in report(halfturn).text
    assert f"standard deviation ({y.std():.3g} observed" in report(halfturn, "--data", "d.json").text
    assert "variable 'z'" in halfturn("report", "fit", "--data", "d.json", "--observed", "z", status=2).stderr


@pytest.mark.parametrize("draws", [1, 500])
def test_a_report_is_made_without_the_table_and_replaces_only_reports(halfturn, draws):
    halfturn.glm("y ~ x", {"y": [1, 3, 2, 5], "x": [1, 2, 3, 4]}, "--output", "fit", "--draws", draws)
    assert any("density of y" in name for name in report(halfturn).plots)
    (halfturn.folder / "data.csv").rename(halfturn.folder / "kept.csv")
    assert "no longer there" in report(halfturn).text
    assert "no longer there" not in report(halfturn, "--data", "kept.csv").text
    assert "--overwrite" in halfturn("report", "fit", "--output", "kept.csv", status=2).stderr
