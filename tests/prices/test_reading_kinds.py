"""Each rule of reading, on a few lines in the style of a real download."""

import numpy as np
import pandas as pd
import pytest

from causaldash.core.errors import InputError
from causaldash.prices.reading import ReadOptions, read_file

pytestmark = pytest.mark.filterwarnings("error")

DAYS = ["2024-01-12", "2024-01-15", "2024-01-16"]
A, B = [10.5, 11.25, 12.75], [20.5, 21.25, 22.75]


def read(text, **options):
    return read_file("file.csv", text.encode(), ReadOptions(**options)).prices


def lines(header, *templates, footer=""):
    """Three days of each template. {d} is the day of the month, {a} and {b} are prices, {n} counts."""
    rows = [
        template.format(iso=iso, d=iso[-2:], a=a, b=b, n=n)
        for template in templates
        for n, (iso, a, b) in enumerate(zip(DAYS, A, B, strict=True), 1)
    ]
    return "\n".join([*filter(None, [header]), *rows, footer])


ONE, TWO = {"file": A}, {"X": A, "Y": B}
LAYOUTS = {
    "stooq bulk": (
        lines("<TICKER>,<PER>,<DATE>,<TIME>,<OPEN>,<CLOSE>,<VOL>", "X.US,D,202401{d},000000,{b},{a},7"),
        {"X.US": A},
    ),
    "alpha vantage": (lines("timestamp,1. open,4. close,5. adjusted close", "{iso},1,{b},{a}"), ONE),
    "yahoo page": (lines("Date\tOpen\tClose*\tAdj Close**", "Jan {d}, 2024\t1\t{b}\t{a}"), ONE),
    "yfinance history": (lines("Date,Open,Close,Dividends", "{iso} 00:00:00+09:00,{b},{a},0.0"), ONE),
    "yfinance by ticker": (
        lines("Ticker,X,X,Y,Y\nPrice,Open,Close,Open,Close\nDate,,,,", "{iso},1,{a},2,{b}"),
        TWO,
    ),
    "yfinance one ticker": (lines("Price,Close,Open\nTicker,X,X\nDate,,", "{iso},{a},{b}"), {"X": A}),
    "yfinance reset index": (lines("Date,Close,Close,Open,Open\n,X,Y,X,Y", "{iso},{a},{b},1,2"), TWO),
    "yfinance failed ticker": (
        lines("Price,Adj Close,Close,Close,Close\nTicker,Z,X,Y,Z\nDate,,,,", "{iso},,{a},{b},"),
        TWO,
    ),
    "merged fields": (lines("Price,Close,,Open,\nTicker,X,Y,X,Y\nDate,,,,", "{iso},{a},{b},1,2"), TWO),
    "merged tickers": (lines("Date,X,,Y,\n,Open,Close,Open,Close", "{iso},1,{a},2,{b}"), TWO),
    "quantmod": (lines('"Index","X.Open","X.Adjusted","Y.Open","Y.Adjusted"', "{iso},1,{a},2,{b}"), TWO),
    "flattened": (lines("Date,Close_X,Close_Y,Volume_X,Volume_Y", "{iso},{a},{b},1,2"), TWO),
    "tickers that are words": (lines("Date,LOW,OPEN", "{iso},{a},{b}"), {"LOW": A, "OPEN": B}),
    "names with field words": (
        lines("Date,High Yield,Low Vol,Brent price", "{iso},{a},{b},{a}"),
        {"High Yield": A, "Low Vol": B, "Brent price": A},
    ),
    "numeric tickers": (lines("Date,7203,6758", "{iso},{a},{b}"), {"7203": A, "6758": B}),
    "numeric tickers, blank corner": (lines(",7203,6758", "{iso},{a},{b}"), {"7203": A, "6758": B}),
    "futures months": (lines("Date,Mar 2024,Jun 2024", "{iso},{a},{b}"), {"Mar 2024": A, "Jun 2024": B}),
    "market cap": (lines("stamp,price,market_cap,total_volume", "{iso} 00:00:00 UTC,{a},9,8"), ONE),
    "coinmarketcap": (
        lines(
            "timeOpen;timeClose;name;open;close;marketCap;timestamp",
            '"{iso}T00:00:00.000Z";"{iso}T23:59:59.999Z";"2781";{b};{a};5;"{iso}T23:59:59.999Z"',
        ),
        ONE,
    ),
    "cryptodatadownload": (
        lines("https://example.org\nunix,date,symbol,open,close,Volume X", "1705{d}0000,{iso},X,{b},{a},3"),
        {"X": A},
    ),
    "fred api": (lines("realtime_start,realtime_end,date,value", "2024-05-01,2024-05-01,{iso},{a}"), ONE),
    "sdmx": (
        lines(
            "KEY,FREQ,CURRENCY,TIME_PERIOD,OBS_VALUE,OBS_STATUS,DECIMALS,TITLE",
            'X,D,USD,{iso},{a},A,4,"Dollar, daily"',
            'Y,D,JPY,{iso},{b},A,2,"Yen, daily"',
        ),
        TWO,
    ),
    "ecb portal": (lines('"DATE","TIME PERIOD","X"', '"{iso}","{d} Jan 2024","{a}"'), {"X": A}),
    "crsp": (
        lines("PERMNO,date,TICKER,PRC,VOL,RET", "10107,202401{d},X,{a},5,C", "14593,202401{d},Y,-{b},6,0.1"),
        TWO,
    ),
    "permanent numbers": (
        lines("permno,date,prc", "10107,{iso},{a}", "14593,{iso},{b}"),
        {"10107": A, "14593": B},
    ),
    "melted": (lines("Date,which,amount", "{iso},X,{a}", "{iso},Y,{b}"), TWO),
    "melted fields": (
        lines(
            "date,symbol,field,value",
            *("{iso},X,open,1", "{iso},X,close,{a}", "{iso},Y,open,2", "{iso},Y,close,{b}"),
        ),
        {"X close": A, "Y close": B},
    ),
    "a ticker called NA": (lines("date,ticker,close", "{iso},NA,{a}", "{iso},Y,{b}"), {"NA": A, "Y": B}),
    "two keys": (
        lines(
            "date,country,item,value",
            "{iso},US,oil,{a}",
            "{iso},US,gas,{b}",
            "{iso},UK,oil,{b}",
            "{iso},UK,gas,{a}",
        ),
        {"US oil": A, "US gas": B, "UK oil": B, "UK gas": A},
    ),
    "nse": (
        lines(
            "Symbol ,Date ,Expiry ,Prev Close ,Last ,Close ,VWAP ", "X,{d}-Jan-2024,25-Jan-2024,1,{b},{a},2"
        ),
        {"X": A},
    ),
    "bloomberg single": (
        lines("Security,X\nStart Date,1/12/2024\nPeriod,D\n\nDate,PX_LAST,PX_VOLUME", "1/{d}/2024,{a},5"),
        {"X": A},
    ),
    "datastream": (lines("Start,2024-01-12\nName,X,Y\nCode,X(P),Y(P)\nCURRENCY,U$,U$", "{iso},{a},{b}"), TWO),
    "federal reserve": (
        lines('"Description","Euro","Yen"\n"Multiplier:","1","1"\n"Time Period","X","Y"', "{iso},{a},{b}"),
        TWO,
    ),
    "units row": (lines("Date,X,Y\n,USD,EUR", "{iso},{a},{b}"), TWO),
    "notes above": (lines("Source,Example\nDate,2024-05-01\nRows,3\n\nDate,Close", "{iso},{a}"), ONE),
    "summary below": (lines("Date,X,Y", "{iso},{a},{b}", footer="\nAverage,1,2\nSaved,2024-05-01\n"), TWO),
    "second table below": (lines(",X,Y", "202401{d},{a},{b}", footer="\nAnnual\n,X,Y\n2024,1,2\n"), TWO),
    "pasted twice": (lines("Date,X,Y", "{iso},{a},{b}") * 2, TWO),
    "no header": (lines("", "{iso},{a}"), ONE),
    "no header, two series": (lines("", "202401{d},{a},{b}"), {"file 1": A, "file 2": B}),
    "row numbers": (lines(",Date,X,Y", "{n},{iso},{a},{b}"), TWO),
    "r row names": (lines('"X" "Y"', '"{iso}" {a} {b}'), TWO),
    "r row numbers": (lines('"Date","X","Y"', '"{n}",{iso},{a},{b}'), TWO),
    "aligned with spaces": (lines("DATE         X     Y", "  {iso}   {a}   {b}  "), TWO),
    "space before quotes": (lines('"Date", "X", "Y"', '"Jan {d}, 2024", "{a}", "{b}"'), TWO),
    "year, month, day": (lines("Year,Month,Day,X,Y", "2024,1,{d},{a},{b}"), TWO),
    "year, month name, day": (lines("Year,Month,Day,X,Y", "2024,Jan,{d},{a},{b}"), TWO),
    "closes told apart in brackets": (
        lines("Date,Close (X),Close (Y)", "{iso},{a},{b}"),
        {"Close (X)": A, "Close (Y)": B},
    ),
    "calendar helpers": (lines("Date,Year,Month,Weekday,X,Y", "{iso},2024,1,Mon,{a},{b}"), TWO),
    "unheaded dates last": (lines("Made up, for tests\nX,Y,Z,", "{a},{b},{a},202401{d}"), TWO | {"Z": A}),
    "group names above": (lines(",,Values\nSymbol,Date,Close", "X,{iso},{a}"), {"X": A}),
    "dates last": (lines("X,Y,Date", "{a},{b},{iso}"), TWO),
    "pairs": (lines("X,,Y,\nDate,Close,Date,Close", "{iso},{a},{iso},{b}"), TWO),
    "pairs, dates second": (lines("X,Date,Y,Date", "{a},{iso},{b},{iso}"), TWO),
    "pairs named above the dates": (lines("X,,Y,", "{iso},{a},{iso},{b}"), TWO),
    "empty adjusted close": (lines("Date,Close,Adj Close", "{iso},{a},"), ONE),
    "dates across": (f"Ticker,{','.join(DAYS)}\nX,10.5,11.25,12.75\nY,20.5,21.25,22.75", TWO),
    "investing fr": (lines("Date;Dernier;Ouv.;Plus Haut;Variation %", "{d}/01/2024;{a};1;2;3%"), ONE),
    "investing ru": (lines("Дата,Цена,Откр.,Макс.,Изм. %", "{d}.01.2024,{a},1,2,3%"), ONE),
    "yahoo japan": (lines("日付,始値,終値,調整後終値", "2024年1月{d}日,1,{b},{a}"), ONE),
    "investing tr": (lines("Tarih,Şimdi,Açılış,Yüksek,Düşük,Fark %", "{d}.01.2024,{a},1,2,3,4%"), ONE),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_layouts(name):
    text, expected = LAYOUTS[name]
    prices = read(text)
    assert prices.to_dict("list") == expected
    assert list(prices.index.astype(str)) == DAYS


@pytest.mark.parametrize(
    "spelling",
    [
        "{d}/1/24", "1-{d}-2024", "2024. 01. {d}.", "2024- 01- {d}", "2024년 01월 {d}일", "{d}JAN2024",
        "{d}-Jan-24", "Monday, January {d}th, 2024", "{d}. Januar 2024", "{d} janv. 2024",
        "mar., {d} ene 2024",
        "{d} de janeiro de 2024", "{d} января 2024 г.", "{d} sty 2024", "{d} Oca 2024", "2024-Jan-{d}",
        "{iso}T16:00:00-05:00", "1/{d}/2024 4:00:00 PM", "202401{d} 160000", "202401{d}160000", "{iso} (Mon)",
        "Mon Jan {d} 2024 00:00:00 GMT+0100 (Central European Time)", "２０２４/０１/{d}",
    ],
)  # fmt: skip
def test_spellings_of_a_day(spelling):
    assert list(read(lines("Date\tX", spelling + "\t{a}")).index.astype(str)) == DAYS


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("45303|45306|45307", DAYS),
        ("1705017600|1705276800|1705363200", DAYS),
        ("1705017600000|1705276800000|1705363200000000", DAYS),
        ("2023-11|2023M12|01/2024|Feb 2024|Mrz 24|2024年4月", pd.date_range("2023-11", periods=6, freq="MS")),
        ("202311|202312|202401", pd.date_range("2023-11", periods=3, freq="MS")),
        ("2023.09|2023.10|2023.11|2023.12|2024.01", pd.date_range("2023-09", periods=5, freq="MS")),
        ("2023Q3|2023-Q4|Q1 2024", pd.date_range("2023-07", periods=3, freq="QS")),
        ("1999|2000|2001", pd.date_range("1999", periods=3, freq="YS")),
        ("2024-W01|2024-W02|2024-W03", pd.date_range("2024", periods=3, freq="W-MON")),
        ("12/31/68|1/2/69|1/3/69", ["1968-12-31", "1969-01-02", "1969-01-03"]),
        # Clocks go back: the same time on the wall twice.
        (
            "2023-11-05 01:00-04:00|2023-11-05 01:00-05:00|2023-11-05T12:30:00.25+0530",
            ["2023-11-05 05:00", "2023-11-05 06:00", "2023-11-05 07:00:00.25"],
        ),
        ("1/15/2024 12:30 AM|1/15/2024 12:30 PM", ["2024-01-15 00:30", "2024-01-15 12:30"]),
        (
            "|".join(f"2024-01-{day}T22:00:00Z" for day in range(14, 19)),
            pd.bdate_range("2024-01-15", periods=5),
        ),
    ],
)
def test_periods_counts_and_times(cells, expected):
    text = "Date,X\n" + "".join(f"{cell},{at}.5\n" for at, cell in enumerate(cells.split("|")))
    assert list(read(text).index) == [pd.Timestamp(moment) for moment in expected]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1 234,5", 1234.5), ("1\u202f234,5 €", 1234.5), ("1'234.5", 1234.5), ("12,34,567.5", 1234567.5),
        ("R$ 1.234,5", 1234.5), ("(1,234.5)", -1234.5), ("($1.5)", -1.5), ("-$1.5", -1.5), ("$-1.5", -1.5),
        ("−1.5", -1.5), ("1.5-", -1.5), ("+1.5", 1.5), ("1.5 USD/bbl", 1.5), ("1.5%", 1.5), ("1.5K", 1500),
        ("1,5E-3", 0.0015), ("１２.５", 12.5), (".5", 0.5), ("0,125", 0.125), ("n/a", np.nan), ("..", np.nan),
        ("#N/A N/A", np.nan), ("ND", np.nan), ("—", np.nan), ("-99.99", np.nan),
    ],
)  # fmt: skip
def test_spellings_of_a_number(cell, value):
    np.testing.assert_array_equal(read(f"Date\tX\n2024-01-02\t{cell}\n2024-01-03\t7")["X"], [value, 7])


def test_prices_that_cross_a_thousand_show_their_grouping():
    assert read("Date;X\n2024-01-02;998\n2024-01-03;1.002")["X"].tolist() == [998, 1002]


def test_a_slip_in_a_ticker_does_not_start_another_series():
    tickers = ["ＡＡＡ", "aaa.", *["AAA"] * 8]
    text = "".join(
        f"2024-01-{10 + at},{name},1.5\n2024-01-{10 + at},B,2.5\n" for at, name in enumerate(tickers)
    )
    assert read("date,ticker,close\n" + text).count().to_dict() == {"AAA": 10, "B": 10}


def test_excel_days_are_known_by_their_steps_under_any_heading():
    days = pd.bdate_range("2024", periods=30)
    text = "".join(f"{(day - pd.Timestamp('1899-12-30')).days},1.5\n" for day in days)
    assert list(read("Stand,X\n" + text).index) == list(days)


def test_years_and_quarters_in_two_columns():
    prices = read("Year,Quarter,X\n2023,3,1.5\n2023,4,2.5\n2024,1,3.5")
    assert list(prices.index) == list(pd.date_range("2023-07", periods=3, freq="QS"))


@pytest.mark.parametrize("spelling", ["%y-%m-%d", "%d-%m-%y", "%m-%d-%y"])
def test_two_digit_years_are_found_by_how_the_rows_run(spelling):
    days = pd.bdate_range("2019", periods=400)
    assert list(read("Date,X\n" + "".join(f"{day:{spelling}},1.5\n" for day in days)).index) == list(days)


def test_world_bank_years_run_across():
    text = (
        '"Data Source","Indicators",\n\n"Last Updated Date","2024-06-28",\n\n'
        '"Country Name","Country Code","Indicator Name","2020","2021","2022",\n'
        '"Aruba","ABW","Prices","1.5","2.5","",\n"Chile","CHL","Prices","3.5","4.5","5.5",\n'
    )
    prices = read(text)
    assert list(prices.index.year) == [2020, 2021, 2022]
    assert prices.fillna(0).to_dict("list") == {"Aruba": [1.5, 2.5, 0], "Chile": [3.5, 4.5, 5.5]}


@pytest.mark.parametrize("header", ["", "aika,eka,ylin,alin,vika,vaihto\n"])
@pytest.mark.parametrize("step", [1, -1])
def test_the_close_is_found_among_bars_without_known_headings(header, step):
    path = (100 + np.random.default_rng(0).normal(size=31).cumsum()).round(2)
    rows = [
        f"{day:%Y.%m.%d},{start},{max(start, end) + 0.1:.2f},{min(start, end) - 0.1:.2f},{end},500"
        for day, start, end in zip(pd.bdate_range("2024", periods=30), path, path[1:], strict=False)
    ]
    assert read(header + "\n".join(rows[::step])).to_dict("list") == {"file": list(path[1:])}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (lines("X,Y", "{a},{b}"), TWO),
        (lines("Simulated\n\nX Y", "{a} {b}", footer="The end"), TWO),
        (lines("rownames,X,Y", "{n},{a},{b}"), TWO),
        (lines("time,X,Y", "1991.49{n},{a},{b}"), TWO),
        (lines("X", "{a}").replace(".", ","), {"X": A}),
        (lines("", "{a},{b}"), {"file 1": A, "file 2": B}),
        ("X,Y\n45001,1\n45003,2\n45004,3", {"X": [45001, 45003, 45004], "Y": [1, 2, 3]}),
        ("X,Y\n1,5\n2,7\n3,6", {"X": [1, 2, 3], "Y": [5, 7, 6]}),
    ],
)
def test_plain_numbers_without_dates(text, expected):
    prices = read(text)
    assert prices.to_dict("list") == expected
    assert isinstance(prices.index, pd.RangeIndex)


GOOD = lines("Date,X", "{iso},{a}")
MIXED = "Date,X\n" + "".join(f"{day}/01/2024,1\n02/{day}/2024,1\n" for day in (13, 14, 15))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("Date,Close\n", "No prices found"),
        ("Dear reader,\nhello.", "No prices found"),
        ("<!DOCTYPE html><p>1,2</p>", "web page"),
        ('{"Note": "Try again"}', "JSON"),
        (lines("Date,X", "{iso},"), "blank or marked as missing"),
        (GOOD.replace("2024-01-12", "2O24-01-12"), r'"2O24-01-12" \(line 2\)'),
        (GOOD.replace("2024-01-15", ""), r'cannot be read as a date: "" \(line 3\)'),
        (GOOD.replace("2024-01-16", "2024-02-30"), r'"2024-02-30" \(line 4\)'),
        (GOOD.replace("11.25", "inf"), r'"inf" \(line 3'),
        (GOOD.replace("11.25", '"11,25"'), r'"11,25" \(line 3'),
        (GOOD.replace("11.25", "1,011.25"), "Line 3 has 3 cells where 2 are expected"),
        (GOOD.replace(".", ","), "Line 2 has 3 cells where 2 are expected"),
        (GOOD.replace("10.5", '"10.5'), "quotation mark"),
        (GOOD + "Date,Y\n2024-01-17,99", r'"Date" \(line 5\)'),
        (lines("Date,X", '{iso},"1,23{n}"'), '"1,231" may mean 1231 or 1.231'),
        (lines("Datum;X", "{d}.01.2024;125.38{n}"), '"125.381" may mean'),
        (lines("Date,X", "Jan {d},{a}"), "have no year"),
        (lines("Date,X", "day {d} of 24,{a}"), "dates that cannot be read"),
        (lines("Date,Open,High,Low", "{iso},{a},{a},{a}"), "is a closing price"),
        (lines("Date X Y", "{iso} {a} {b}").replace("11.25", ""), "Line 3 has 2 cells"),
        (lines("date,ticker,close", "{iso},X,{a}", "{iso},,{b}"), "is blank on line 5"),
        (lines("Date,X,Y", "{iso},{a},{b} bp"), 'Column "Y" has 3 cells'),
        (MIXED, "Some dates have the day first"),
        ("Date,X\n2024-11-01,1\n2024-12-01,2\n15/01/2024,3\n16/01/2024,4", "swapped their day and month"),
        ("Date,X,Note\n" + GOOD[7:].replace("\n", ",final\n") + "2024-01-16,13,revised", "appears twice"),
    ],
)
def test_doubt_and_damage_are_reported_and_every_remedy_works(text, message):
    with pytest.raises(InputError, match=f"^file.csv: .*{message}") as caught:
        read(text)
    for remedy in caught.value.remedies:
        assert not read(text, **remedy.changes).empty
