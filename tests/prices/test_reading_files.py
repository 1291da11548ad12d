"""Formats, archives, several files at once, and the limits."""

import gzip
import io
import zipfile
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

from causaldash.core.errors import InputError
from causaldash.core.spreadsheet import as_text, unguarded
from causaldash.prices.reading import ReadOptions, clean_csv, limits, read_file, read_prices, unpack

pytestmark = pytest.mark.filterwarnings("error")

DATES = pd.DatetimeIndex(["2024-01-12", "2024-01-15", "2024-01-16"], name="date")
PRICES = pd.DataFrame({"X": [1.125, np.nan, 1 / 3], "Y": [20.5, 21.0, -2.0]}, DATES)
CSV = clean_csv(PRICES).encode()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, member in files.items():
            archive.writestr(name, member)
    return content.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for address, cell in cells.items():
            sheet[address] = cell
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def excel(table):
    content = io.BytesIO()
    table.to_excel(content)
    return content.getvalue()


BY_FIELD = pd.concat({"Close": PRICES, "Open": PRICES + 1}, axis=1, names=["Price", "Ticker"])
LONG = PRICES.reset_index().melt("date", var_name="ticker", value_name="close")
FORMATS = {
    "gzip": lambda: gzip.compress(CSV),
    "nested archives": lambda: zipped(
        {"a/p.csv.gz": gzip.compress(CSV), "README.txt": "Hi", "a/._p.csv": "?"}
    ),
    "bzip2": lambda: zipped({"p.csv": CSV}, zipfile.ZIP_BZIP2),
    "lzma": lambda: zipped({"p.csv": CSV}, zipfile.ZIP_LZMA),
    "xlsx": lambda: excel(PRICES),
    "xlsx with merged headings": lambda: excel(BY_FIELD),
    "zipped xlsx": lambda: zipped({"p.xlsx": excel(PRICES)}),
    "parquet": PRICES.to_parquet,
    "parquet with a zone": PRICES.tz_localize("Asia/Tokyo").to_parquet,
    "parquet with two levels": BY_FIELD.to_parquet,
    "long parquet": LONG.to_parquet,
    "indexed long parquet": LONG.set_index(["ticker", "date"]).to_parquet,
}


@pytest.mark.parametrize("name", FORMATS)
def test_the_content_decides_the_format(name):
    pd.testing.assert_frame_equal(read_file("prices.csv", FORMATS[name]()).prices, PRICES, rtol=1e-15)


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_that_was_cut_short_gets_a_message(name):
    with pytest.raises(InputError, match="damaged"):
        read_file("prices.csv", FORMATS[name]()[:-30])


def test_a_wrong_guess_at_the_encoding_can_be_corrected():
    content = "Date;Brent (£)\n2024-01-02;1,5\n2024-01-03;2,5".encode("cp1252")
    assert read_file("p.csv", content).prices.iloc[:, 0].tolist() == [1.5, 2.5]
    reading = read_file("p.csv", content, ReadOptions(encoding="cp1252"))
    assert (list(reading.prices), reading.encoding) == (["Brent (£)"], "cp1252")


def test_numbers_that_a_workbook_stores_keep_their_value_beside_typed_ones():
    cells = {"A1": "Datum", "B1": "X", "B2": 1.125, "B3": "1,5", "B4": "2,5"}
    cells |= {f"A{row}": datetime(2024, 1, row) for row in (2, 3, 4)}
    content = workbook(Cover={"A1": "Made on", "B1": datetime(2024, 5, 1)}, Data=cells)
    reading = read_file("book.xlsx", content)
    assert reading.prices["X"].tolist() == [1.125, 1.5, 2.5]
    assert (reading.understood.sheet, reading.sheets) == ("Data", ("Sheet", "Cover", "Data"))
    with pytest.raises(InputError, match="No prices found"):
        read_file("book.xlsx", content, ReadOptions(sheet="Sheet"))


def test_files_are_joined_on_all_their_dates_under_distinct_names(tmp_path):
    (tmp_path / "both.zip").write_bytes(zipped({"a.csv": CSV, "b.csv": "Date,X\n2024-01-13,5"}))
    (tmp_path / "Gold Historical Data.csv").write_text("Date,Price\n2024-01-11,7")
    prices = read_prices(tmp_path / "both.zip", str(tmp_path / "Gold Historical Data.csv"))
    assert list(prices) == ["X (a)", "Y", "X (b)", "Gold"]
    assert list(prices.index.day) == [11, 12, 13, 15, 16]
    assert prices.count().tolist() == [2, 3, 1, 1]


def test_files_that_cannot_be_joined_or_found_get_a_message(tmp_path):
    (tmp_path / "dated.csv").write_bytes(CSV)
    (tmp_path / "plain.csv").write_text("A,B\n1.5,2\n2.5,3")
    with pytest.raises(InputError, match=r"plain\.csv has no dates"):
        read_prices(tmp_path / "dated.csv", tmp_path / "plain.csv")
    with pytest.raises(InputError, match=r"nope\.csv: No such file"):
        read_prices(tmp_path / "nope.csv")
    with pytest.raises(InputError, match="no CSV, Excel or Parquet"):
        unpack("photos.zip", zipped({"cat.png": "?"}))


@pytest.mark.parametrize("name", ["=1+2", "+1", "-2+3", "@SUM(A1)", "'=x"])
def test_a_name_like_a_formula_stays_text_and_reads_back(name):
    prices = PRICES.rename(columns={"X": name})
    assert clean_csv(prices).startswith(f"date,'{name},Y\n2024-01-12,1.125,20.5\n")
    assert read_file("clean.csv", clean_csv(prices).encode()).prices.equals(prices)


def test_only_formulas_are_guarded():
    assert [as_text(cell) for cell in ("Gold", "S&P-500", "'quoted'", " =1", "\t1")] == [
        *("Gold", "S&P-500", "'quoted'", "' =1", "'\t1")
    ]
    assert unguarded("'quoted'") == "'quoted'"


@pytest.mark.parametrize(
    "pack",
    [
        bytes,
        gzip.compress,
        lambda big: zipped({"a.csv": big[:60_000], "b.csv": big[:60_000]}),
        lambda big: zipped({"a.zip": zipped({"a.csv": big})}),
        lambda big: zipped({"[Content_Types].xml": "", "xl/workbook.xml": big}),
        lambda big: excel(pd.DataFrame({"text": ["a" * 1000] * 200})),
        lambda big: pd.DataFrame({"text": [big[:1000].decode()] * 200}).to_parquet(),
    ],
)
def test_the_size_limit_counts_unpacked_bytes(monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    with pytest.raises(InputError, match="larger than the limit"):
        read_file("big", pack(b"1" * 200_000))


def test_archives_cannot_nest_without_end():
    with pytest.raises(InputError, match="nested more than 3 deep"):
        unpack("deep.gz", gzip.compress(gzip.compress(gzip.compress(gzip.compress(CSV)))))


def test_too_many_rows_are_refused():
    with pytest.raises(InputError, match="limit of 5,000,000"):
        read_file("long.csv", b"1\n" * 5_002_000)


@pytest.mark.parametrize("long", [False, True])
def test_500_series_are_read_and_501_only_in_part(long):
    def content(series):
        table = pd.DataFrame(1.5, DATES, [f"S{number}" for number in range(series)])
        return (
            (table.stack().rename_axis(["date", "ticker"]).rename("close") if long else table)
            .to_csv()
            .encode()
        )

    assert read_file("p.csv", content(500)).prices.shape == (3, 500)
    with pytest.raises(InputError, match="501 series, and the limit is 500"):
        read_file("p.csv", content(501))
    assert list(read_file("p.csv", content(501), ReadOptions(columns=("S7", "S500"))).prices) == [
        "S7",
        "S500",
    ]
