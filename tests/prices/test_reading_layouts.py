"""Files in the layouts of real downloads, as they are and as people save them again."""

import csv
import io
import json
from pathlib import Path

import pandas as pd
import pytest

from causaldash.core.errors import InputError
from causaldash.prices.reading import ReadOptions, clean_csv, read_file, read_prices, unpack

LAYOUTS = Path(__file__).parent / "layouts"
GOOD = sorted(path for path in LAYOUTS.iterdir() if path.with_suffix(".expected.csv").exists())
RESAVED = [
    LAYOUTS / f"{name}.csv" for name in ("yahoo_null", "investing_pt", "yfinance_multi", "r_writecsv_long")
]

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("path", GOOD, ids=lambda path: path.name)
def test_each_layout_gives_its_prices(path):
    expected = pd.read_csv(path.with_suffix(".expected.csv"), index_col="date", parse_dates=True, dtype={})
    prices = read_prices(path)
    pd.testing.assert_frame_equal(prices, expected.astype(float).set_axis(prices.columns, axis=1), rtol=1e-13)
    for name, content in unpack(path.name, path.read_bytes()):
        reading = read_file(name, content)
        assert reading.prices.equals(read_file(name, content, reading.understood).prices)
    assert prices.equals(read_file("clean.csv", clean_csv(prices).encode()).prices)


@pytest.mark.parametrize(
    ("name", "series"),
    [
        ("yahoo_null.csv", ["yahoo_null"]),
        ("yfinance_multi.csv", ["AAA", "BBB", "CCC"]),
        ("r_writecsv_long.csv", ["AAA", "BBB"]),
        ("bls_year_by_month.xlsx", ["MADEUP0001"]),
        ("one_series_in_parts.zip", ["ABCUSDT"]),
        ("western_accents.csv", ["Cotação A", "Cotação B"]),
        (
            "shiller_stacked_headings.csv",
            ["P", "D", "CPI", "Real Price", "Real Dividend", "Real Total Return Price"],
        ),
        ("netease_gbk.csv", ["000999"]),
        ("semicolon_dayfirst.csv", ["USDXXX:CUR"]),
        ("french_factors.csv", ["Mkt-RF", "SMB", "HML", "RF"]),
        ("bundesbank.csv", ["BBEX3.D.XXX.EUR.BB.AC.000"]),
        ("bloomberg_pairs.xlsx", ["AAA1 Comdty", "BBB Index", "CCC Curncy"]),
        ("bloomberg_builder.xlsx", ["AAA US Equity", "BBB US Equity", "CCC Index"]),
    ],
)
def test_a_series_is_named_by_its_ticker_else_by_its_file(name, series):
    assert list(read_prices(LAYOUTS / name)) == series


@pytest.mark.parametrize("path", RESAVED, ids=lambda path: path.name)
@pytest.mark.parametrize(
    ("separator", "ending", "encoding", "preamble"),
    [
        ("\t", "\r\n", "utf-16", ""),
        (";", "\r\n", "cp1252", "sep=;\r\n"),
        ("|", "\r", "utf-8", ""),
        (",", "\n\n", "utf-8-sig", "Prices, as exported\n2024-05-01\n\n"),
    ],
)
def test_a_file_saved_in_another_way_gives_the_same_table(path, separator, ending, encoding, preamble):
    text = io.StringIO(preamble, newline="")
    text.seek(0, io.SEEK_END)
    rows = csv.reader(path.read_text("utf-8-sig").splitlines())
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows(rows)
    assert read_file(path.name, text.getvalue().encode(encoding)).prices.equals(read_prices(path))


def refusal(name):
    with pytest.raises(InputError) as caught:
        read_prices(LAYOUTS / name)
    return str(caught.value), [read_prices(LAYOUTS / name, **fix.changes) for fix in caught.value.remedies]


def test_ambiguous_dates_offer_both_readings():
    message, (day_first, month_first) = refusal("bad_ambiguous_dates.csv")
    assert "01/02/2017 is 1 February 2017 or 2 January 2017" in message
    assert message.endswith(' In Python, pass date_order="day-first" or date_order="month-first".')
    assert list(day_first.index) == list(pd.date_range("2017-01", "2023-12", freq="MS"))
    assert month_first.index[1] == pd.Timestamp("2017-01-02")


def test_conflicting_duplicates_offer_either_price():
    message, (first, last) = refusal("bad_conflicting_duplicates.csv")
    assert "2024-02-14 appears twice" in message
    assert "53.09 on line 32, 57.09 on line 33" in message
    assert (first.loc["2024-02-14"].item(), last.loc["2024-02-14"].item()) == (53.09, 57.09)


def test_text_among_prices_is_shown_and_can_be_treated_as_missing():
    message, (prices,) = refusal("bad_text_in_price.csv")
    assert '"suspended" (line 22, 2024-01-31) and "3O.15" (line 49, 2024-03-11)' in message
    assert list(prices.index[prices.isna().any(axis=1)].astype(str)) == ["2024-01-31", "2024-03-11"]


def test_lost_decimals_are_damage_that_no_option_mends():
    message, remedied = refusal("bad_lost_decimals.csv")
    assert '58 cells in column "close" have lost their decimal mark' in message
    assert not remedied


def test_a_workbook_of_errors_says_how_to_get_the_values():
    message, _ = refusal("bad_bloomberg_no_values.xlsx")
    assert "#NAME?" in message
    assert "paste as values" in message


def test_a_reading_offers_what_a_form_needs_and_takes_corrections():
    content = (LAYOUTS / "yfinance_multi.csv").read_bytes()
    reading = read_file("y.csv", content)
    assert reading.understood.columns == ("AAA Close", "BBB Close", "CCC Close")
    assert len(reading.columns) == 15
    corrected = read_file("y.csv", content, ReadOptions(columns=("CCC", "AAA Open"), names={"CCC": "Third"}))
    assert list(corrected.prices) == ["Third", "AAA Open"]
    assert corrected.found_names == ("CCC", "AAA Open")
    assert corrected.prices.iloc[0].tolist() == [394.120900656519, 120.817932473044]


def test_tickers_and_fields_of_a_long_table_can_be_picked():
    prices = read_prices(LAYOUTS / "r_writecsv_long.csv", columns=["AAA", "price.close"])
    assert prices.iloc[0].to_dict() == {"AAA": 313.43}


@pytest.mark.parametrize("option", ["sheet", "date_column", "ticker_column", "columns"])
def test_an_option_that_names_nothing_in_the_file_lists_the_choices(option):
    with pytest.raises(InputError, match=r'There is no .* "Nope". Choose from'):
        read_prices(LAYOUTS / "eia_workbook.xls", **{option: ["Nope"] if option == "columns" else "Nope"})


def test_real_downloads_match_their_descriptions(reference):
    descriptions = [json.loads(path.read_text()) for path in (reference / "downloads").glob("*.json")]
    assert len(descriptions) == 10
    for facts in descriptions:
        prices = read_prices(reference / "downloads" / facts["file"])
        assert len(prices) == facts["row_count"]
        for name, expected in zip(prices, facts["series"].values(), strict=True):
            series = prices[name].dropna()
            assert len(series) == expected["non_missing"]
            assert series[expected["first_close_date"]] == series.iloc[0] == expected["first_close"]
            assert series[expected["last_close_date"]] == series.iloc[-1] == expected["last_close"]
