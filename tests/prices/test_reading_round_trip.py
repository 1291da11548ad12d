"""Generated prices, written in a generated layout, must read back as they were."""

import csv
import io
from contextlib import suppress

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from causaldash.core.errors import InputError
from causaldash.prices.reading import clean_csv, read_file
from causaldash.prices.reading.series.values import PLACEHOLDERS

NAMES = ["Brent", "WTI oil", "S&P 500", "^GSPC", "BRK-B", "Gold, spot", "EUR/USD", "Öl", "7203.T"]
DATE_FORMATS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y", "%Y%m%d", "%b %d, %Y", "%d-%b-%y"]


@st.composite
def tables(draw):
    names = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=4, unique=True))
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    days = pd.bdate_range(draw(st.sampled_from(["1999-12-01", "2012-01-02", "2024-02-05"])), periods=40)
    level = draw(st.sampled_from([0.5, 80, 1000, 45_000]))
    values = (level * np.exp(random.normal(0, 0.02, (40, len(names))).cumsum(axis=0))).round(2)
    values[random.random(values.shape) < draw(st.sampled_from([0, 0.2]))] = np.nan
    values[: draw(st.sampled_from([0, 25])), 0] = np.nan
    return pd.DataFrame(values, pd.DatetimeIndex(days.to_numpy(), name="date"), names)


def wide(names, days, cells):
    return [["Date", *names], *([day, *row] for day, row in zip(days, cells, strict=True))]


def long(names, days, cells):
    rows = ([name, day, "7", cells[row][at]] for at, name in enumerate(names) for row, day in enumerate(days))
    return [["Symbol", "Date", "Volume", "Close"], *rows]


def by_field(names, days, cells):
    fields = ["Price", *["Open"] * len(names), *["Close"] * len(names)]
    rows = ([day, *row[::-1], *row] for day, row in zip(days, cells, strict=True))
    return [fields, ["Ticker", *names, *names], ["Date"], *rows]


def pairs(names, days, cells):
    rows = (
        [cell for price in row for cell in (day, price, "")] for day, row in zip(days, cells, strict=True)
    )
    return [[cell for name in names for cell in (name, "", "")], ["Date", "PX_LAST", ""] * len(names), *rows]


def across(names, days, cells):
    return list(zip(*wide(names, days, cells), strict=True))


@st.composite
def files(draw):
    prices = draw(tables())
    marks = draw(st.sampled_from([("", "."), (",", "."), ("", ","), (".", ","), (" ", ","), ("'", ".")]))
    swap = str.maketrans(dict(zip(",.", marks, strict=True)))
    dress = draw(st.sampled_from(["{}", "${}", "{} €"]))
    missing = draw(st.sampled_from(["", "NA", "null", ".", "#N/A", "-"]))
    ordered = prices[:: draw(st.sampled_from([1, -1]))]
    cells = [
        [missing if np.isnan(price) else dress.format(f"{price:,.2f}".translate(swap)) for price in row]
        for row in ordered.to_numpy()
    ]
    days = list(ordered.index.strftime(draw(st.sampled_from(DATE_FORMATS))))
    rows = draw(st.sampled_from([wide, long, by_field, pairs, across]))(list(prices), days, cells)
    titles = draw(
        st.sampled_from([[], [["Daily prices"], []], [["Source", "Example"], ["Saved", "2024-05-01"], []]])
    )
    footer = draw(st.sampled_from([[], [[], ["Copyright 2024, Example"]]]))
    text = io.StringIO(newline="")
    csv.writer(
        text,
        delimiter=draw(st.sampled_from(",;\t|")),
        lineterminator=draw(st.sampled_from(["\n", "\r\n"])),
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    ).writerows([*titles, *rows, *footer])
    return prices, text.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])))


@settings(max_examples=150)
@given(files())
def test_any_layout_reads_back(file):
    prices, content = file
    pd.testing.assert_frame_equal(read_file("prices.csv", content).prices, prices, check_exact=True)


@given(
    st.lists(
        st.floats(allow_nan=False, allow_infinity=False).filter(lambda value: value not in PLACEHOLDERS),
        min_size=3,
        max_size=30,
    ),
    st.sampled_from(["D", "h", "250ms"]),
)
def test_clean_csv_keeps_every_digit_and_moment(values, step):
    index = pd.DatetimeIndex(
        pd.date_range("2024-01-01", periods=len(values), freq=step).to_numpy(), name="date"
    )
    prices = pd.DataFrame({"X": values, "Y": values[::-1]}, index)
    assert read_file("clean.csv", clean_csv(prices).encode()).prices.equals(prices)


@settings(max_examples=100)
@given(files(), st.lists(st.tuples(st.floats(0, 1), st.integers(0, 200), st.binary(max_size=3)), max_size=4))
def test_a_damaged_file_gives_a_table_or_a_message(file, damages):
    content = file[1]
    for share, lost, junk in damages:
        at = int(share * len(content))
        content = content[:at] + junk + content[at + lost :]
    with suppress(InputError):
        prices = read_file("prices.csv", content).prices
        assert prices.index.is_monotonic_increasing
        assert prices.index.is_unique
        assert prices.count().all()
