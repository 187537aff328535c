"""Labels, declared orders, total rows and encodings of data frames and files."""

import gzip

import halfturn
import numpy as np
import pandas as pd
import polars as pl
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::halfturn.HalfturnWarning")
ORDER = ["low", "medium", "high"]
INDICES = np.arange(90) % 3
Y = 10 * INDICES + np.random.default_rng(1).normal(size=90)


def glm(*arguments, **options):
    return halfturn.glm(*arguments, chains=2, draws=100, seed=1, **options)


@pytest.mark.parametrize(
    "make_data", [dict, pd.DataFrame, pl.DataFrame, lambda data: pd.DataFrame(data).convert_dtypes()]
)
def test_long_integers_are_distinct_labels(make_data):
    identifiers = 1450000000000000007 + INDICES
    fit = glm("y ~ (1 | id)", make_data({"y": Y, "id": identifiers}))
    means = fit.predict(make_data({"id": identifiers[[2, 0]]}))["mean"]
    np.testing.assert_allclose(means, [20, 0], atol=1)


def test_files_and_frames_predict_for_each_other(tmp_path):
    path = tmp_path / "table.csv"
    pd.DataFrame({"y": Y, "zip": np.array(["02134", "02139", "100000"])[INDICES]}).to_csv(path, index=False)
    frame = pd.read_csv(path)
    for fitted, new in [(path, frame), (frame, path)]:
        np.testing.assert_allclose(glm("y ~ factor(zip)", fitted).predict(new)["mean"], 10 * INDICES, atol=1)


def test_only_an_ordered_categorical_declares_an_order():
    x = np.random.default_rng(2).normal(INDICES)
    words = np.array(ORDER)[INDICES].tolist()
    for column in (words, pd.Series(words, dtype="category"), pl.Series(words, dtype=pl.Categorical)):
        with pytest.raises(halfturn.InputError, match=r"factor\(y, levels = c\("):
            glm("y ~ x", {"x": x, "y": column}, "ordinal")
    expected = glm("y ~ x", {"x": x, "y": INDICES}, "ordinal").summary().loc["x", "mean"]
    for column in (pd.Categorical(words, ORDER, ordered=True), pl.Series(words, dtype=pl.Enum(ORDER))):
        assert glm("y ~ x", {"x": x, "y": column}, "ordinal").summary().loc["x", "mean"] == expected


def test_a_total_row_of_a_frame_is_refused():
    frame = pd.DataFrame({"y": Y, "x": INDICES})
    frame.loc["Total"] = frame.sum()
    with pytest.raises(halfturn.InputError, match=r"Row 91 is the total.*keep_totals=True"):
        glm("y ~ x", frame)
    assert len(glm("y ~ x", frame, keep_totals=True).predict()) == 91


def test_a_path_may_be_compressed_and_encoded(tmp_path):
    frame = pd.DataFrame({"y": Y, "city": np.array(["Bern", "Köln", "Zürich"])[INDICES]})
    path = tmp_path / "table.csv.gz"
    path.write_bytes(gzip.compress(frame.to_csv(index=False).encode("cp1252")))
    with pytest.raises(halfturn.InputError, match="'encoding'"):
        glm("y ~ city", path)
    glm("y ~ city", path, encoding="cp1252", output=tmp_path / "fit")
    fit = halfturn.resume(tmp_path / "fit", draws=120)
    np.testing.assert_allclose(fit.predict(path, encoding="cp1252")["mean"], 10 * INDICES, atol=1)
    assert fit.loo(path).elpd == fit.loo().elpd
