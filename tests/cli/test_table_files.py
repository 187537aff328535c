"""Compressed and encoded tables give the plain file's draws, and other formats are named."""

import bz2
import gzip
import io
import json
import lzma
import struct
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pytest

SHORT = ("--chains", 2, "--draws", 30, "--json")
FORMULA = "y ~ größe + city"


def make_frame(row_count=200):
    random = np.random.default_rng(5)
    return pd.DataFrame(
        {
            "y": random.normal(size=row_count).round(4),
            "größe": random.normal(size=row_count).round(3),
            "city": random.choice(["Köln", "Zürich", "Bern"], row_count),
        }
    )


TEXT = make_frame().to_csv(index=False)
PLAIN = TEXT.encode()


def make_zstd_frame(data):
    """A frame of RFC 8878 with one raw block."""
    return (
        b"\x28\xb5\x2f\xfd\xa0"
        + struct.pack("<I", len(data))
        + struct.pack("<I", len(data) << 3 | 1)[:3]
        + data
    )


def make_zip(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def make_tar(data):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        entry = tarfile.TarInfo("table.csv")
        entry.size = len(data)
        archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


STREAMS = {"gzip": gzip.compress, "bzip2": bz2.compress, "xz": lzma.compress, "zstd": make_zstd_frame}
COMPRESSORS = STREAMS | {
    "zip": lambda data: make_zip({"data/": b"", "data/größe.csv": data, "__MACOSX/data/._größe.csv": b"x"}),
    "tar.gz": lambda data: gzip.compress(make_tar(data)),
}


def run(halfturn, data, *arguments, **options):
    (halfturn.folder / "table").write_bytes(data)
    return halfturn.glm(FORMULA, "table", *SHORT, *arguments, **options)


def get_estimates(result):
    return json.loads(result.stdout)["parameters"]


@pytest.fixture
def expected(halfturn):
    return get_estimates(run(halfturn, PLAIN))


@pytest.mark.parametrize("name", COMPRESSORS)
def test_compressed_files_and_pipes_give_the_same_draws(halfturn, expected, name):
    data = COMPRESSORS[name](PLAIN)
    assert get_estimates(run(halfturn, data)) == expected
    assert get_estimates(halfturn.glm(FORMULA, "-", *SHORT, input=data, text=False)) == expected


@pytest.mark.parametrize("name", STREAMS)
def test_concatenated_streams_are_read_whole(halfturn, expected, name):
    assert get_estimates(run(halfturn, STREAMS[name](PLAIN[:999]) + STREAMS[name](PLAIN[999:]))) == expected


@pytest.mark.parametrize("name", COMPRESSORS)
def test_truncated_files_are_refused(halfturn, name):
    data = COMPRESSORS[name](PLAIN)
    assert "cannot be decompressed" in run(halfturn, data[: len(data) * 2 // 3], status=2).stderr


def test_a_changed_digit_fails_the_gzip_checksum(halfturn):
    data = gzip.compress(PLAIN, compresslevel=0)
    assert "cannot be decompressed" in run(halfturn, data.replace(b"\n0.", b"\n1.", 1), status=2).stderr


def test_a_table_larger_than_the_memory_buffer_is_read(halfturn, expected):
    middle = PLAIN.index(b"\n", 2000) + 1
    padding = gzip.compress((b" " * 1023 + b"\n") * 1024) * 70
    data = gzip.compress(PLAIN[:middle]) + padding + gzip.compress(PLAIN[middle:])
    assert get_estimates(run(halfturn, data)) == expected


def test_the_decompressed_size_is_limited(halfturn):
    message = run(halfturn, gzip.compress(bytes(1 << 20)) * 300, status=2).stderr
    assert "more than 256 MB" in message


def test_an_archive_must_hold_one_file(halfturn):
    assert "'a.csv' and 'b.csv'" in run(halfturn, make_zip({"a.csv": PLAIN, "b.csv": PLAIN}), status=2).stderr


@pytest.mark.parametrize("encoding", ["cp1252", "latin-1", "utf-16", "utf-32", "utf-8-sig"])
def test_an_encoding_gives_the_same_draws(halfturn, expected, encoding):
    assert get_estimates(run(halfturn, TEXT.encode(encoding), "--encoding", encoding)) == expected


def test_characters_may_span_blocks(halfturn):
    text = make_frame(12_000).to_csv(index=False).replace("Bern", "東京東京")
    actual = get_estimates(run(halfturn, text.encode("gb18030"), "--encoding", "gb18030"))
    assert actual == get_estimates(run(halfturn, text.encode()))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_an_undeclared_encoding_is_refused(halfturn, encoding):
    assert "--encoding" in run(halfturn, TEXT.encode(encoding), status=2).stderr


def test_a_wrong_encoding_is_refused(halfturn):
    assert "'klingon' is unknown" in run(halfturn, PLAIN, "--encoding", "klingon", status=2).stderr
    assert "at byte 5" in run(halfturn, PLAIN, "--encoding", "ascii", status=2).stderr


def test_later_commands_decode_the_table_as_the_fit_did(halfturn):
    run(halfturn, gzip.compress(TEXT.encode("cp1252")), "--encoding", "cp1252", "--output", "fit")
    halfturn("resume", "fit", "--draws", 40)
    assert len(halfturn.chains()[0]) == 40
    assert halfturn("loo", "fit", "--data", "table").stdout == halfturn("loo", "fit").stdout
    (halfturn.folder / "new.csv").write_bytes(TEXT.encode("utf-16"))
    predictions = halfturn("predict", "fit", "--data", "new.csv", "--encoding", "utf-16", "--type", "mean")
    assert predictions.stdout == halfturn("predict", "fit", "--type", "mean").stdout


def test_ranks_share_a_compressed_table_with_a_total_row(halfturn):
    frame = make_frame()
    text = TEXT + f"{frame['y'].sum():.4f},{frame['größe'].sum():.3f},Total\n"
    ranks = halfturn.on_ranks(2)
    actual = get_estimates(run(ranks, lzma.compress(text.encode()), "--split", "rows"))
    assert actual == get_estimates(run(ranks, PLAIN, "--split", "rows"))


def write_with_pandas(method, **options):
    buffer = io.BytesIO()
    getattr(make_frame(5).set_axis(["y", "x", "city"], axis=1).drop(columns="city"), method)(
        buffer, **options
    )
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (b"PAR1\x15\x04\x15\x50" + bytes(40), "Parquet"),
        (b"ARROW1\0\0\xff\xff\xff\xff", "Feather"),
        (write_with_pandas("to_stata", version=114), "Stata"),
        (write_with_pandas("to_stata", version=118), "Stata"),
        (write_with_pandas("to_pickle"), "pickle"),
        (b"$FL2@(#) SPSS DATA FILE", "SPSS"),
        (bytes(12) + b"\xc2\xea\x81\x60\xb3\x14", "SAS"),
        (make_zip({"docProps/app.xml": b"<a/>", "xl/workbook.xml": b"<a/>"}), "Excel"),
        (gzip.compress(b"X\n\0\0\0\3\0\4"), "RDS"),
        (lzma.compress(b"RDX3\nX\n\0\0\0\3"), "RData"),
        (b"N <- 3\ny <- c(1, 2, 3)\n", "R dump"),
        (b'[{"y": 1, "x": 2}]', "JSON"),
        (np.random.default_rng(1).bytes(600), "binary"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_format_is_named_with_a_remedy(halfturn, data, name):
    message = run(halfturn, data, status=2).stderr
    assert name in message
    assert "Save it as CSV" in message


@pytest.mark.parametrize("name", ["PAR1", "BZh9", "x<-1", "ARROW1"])
def test_a_column_name_is_not_a_signature(halfturn, expected, name):
    data = make_frame().assign(**{name: 1}).iloc[:, [3, 0, 1, 2]].to_csv(index=False).encode()
    assert get_estimates(run(halfturn, data)) == expected


def test_an_r_dump_is_named_as_stan_data(halfturn):
    (halfturn.folder / "model.stan").write_text(
        "data { int N; } parameters { real x; } model { x ~ normal(N, 1); }"
    )
    (halfturn.folder / "data.R").write_text("N <-\n3L\n")
    message = halfturn("sample", "model.stan", "--data", "data.R", status=2).stderr
    assert "R dump" in message
    assert "write_stan_json" in message
