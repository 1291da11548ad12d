"""Tables that are not one row per date: grids, parts, several in a file, times under days, and JSON."""

import calendar
import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from babel.dates import get_month_names

from causaldash.core.errors import InputError
from causaldash.prices.reading import ReadOptions, join_files, join_parts, read_file

pytestmark = pytest.mark.filterwarnings("error")

MONTHS = list(calendar.month_abbr)[1:]
ROMAN = "I II III IV V VI VII VIII IX X XI XII"
GERMAN = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"


def walk(start, periods, step, seed=0):
    values = 100 + np.random.default_rng(seed).normal(0.5, 0.3, periods).cumsum()
    return pd.Series(values.round(2), pd.date_range(start, periods=periods, freq=step))


def read(content, name="file.csv", **options):
    return read_file(name, content.encode() if isinstance(content, str) else content, ReadOptions(**options))


def assert_is(found, *expected):
    found = getattr(found, "prices", found)
    for (_, column), series in zip(found.items(), expected, strict=True):
        assert column.dropna().to_dict() == series.to_dict()


def refusal(content, message, **options):
    with pytest.raises(InputError, match=message) as caught:
        read(content, **options)
    return [read(content, **options | remedy.changes) for remedy in caught.value.remedies]


def grid(series, down, across, labels=None):
    keys = [getattr(series.index, part).rename(part.title()) for part in (*down, across)]
    table = series.set_axis(pd.MultiIndex.from_arrays(keys)).unstack()
    return table.rename_axis(columns=None) if labels is None else table.set_axis(list(labels), axis="columns")


def by_time(series):
    return series.groupby([series.index.date, series.index.strftime("%H:%M")]).first().unstack()


MONTHLY, QUARTERLY, DAILY = walk("2015", 70, "MS"), walk("2010", 30, "QS"), walk("2022", 730, "D")
HOURLY = walk("2024", 24 * 9, "h")
BY_MONTH = grid(MONTHLY, ["year"], "month", MONTHS)
FISCAL = grid(MONTHLY, ["year"], "month", MONTHS[3:] + MONTHS[:3])
HALF_HOURLY, WEEKLY = walk("2024", 48 * 25, "30min"), walk("2018", 104, "W-MON")
WEEKS = pd.MultiIndex.from_frame(WEEKLY.index.isocalendar()[["year", "week"]])
GRIDS = {
    "years by months": (MONTHLY, BY_MONTH.assign(Avg=1.5).to_csv()),
    "newest year first": (MONTHLY, BY_MONTH[::-1].to_csv(na_rep="***") + "Average,1,2,3\nSource: us"),
    "in German": (MONTHLY, grid(MONTHLY, ["year"], "month", GERMAN.split()).to_csv(sep=";", decimal=",")),
    "in Japanese": (MONTHLY, grid(MONTHLY, ["year"], "month", (f"{n}月" for n in range(1, 13))).to_csv()),
    "numbered months": (MONTHLY, grid(MONTHLY, ["year"], "month").to_csv()),
    "in an unknown language": (MONTHLY, grid(MONTHLY, ["year"], "month", "JFMAMJJASOND").to_csv()),
    "years last": (MONTHLY, BY_MONTH.reset_index().iloc[:, ::-1].to_csv(index=False)),
    "roman months": (MONTHLY, grid(MONTHLY, ["year"], "month", ROMAN.split()).to_csv()),
    "roman months by years": (MONTHLY, grid(MONTHLY, ["year"], "month", ROMAN.split()).T.to_csv()),
    "months by crop years": (MONTHLY.shift(3, "MS"), FISCAL.rename(lambda y: f"{y}/{y - 1999}").T.to_csv()),
    "days by numbered months": (DAILY, grid(DAILY, ["year", "day"], "month").to_csv()),
    "months by the alphabet": (MONTHLY, BY_MONTH[sorted(MONTHS)].to_csv()),
    "months down by the alphabet": (MONTHLY, BY_MONTH[sorted(MONTHS)].T.to_csv()),
    "exponents": (MONTHLY, BY_MONTH.to_csv(float_format="%.4E")),
    "years with a point": (MONTHLY, BY_MONTH.set_axis(BY_MONTH.index * 1.0).to_csv()),
    "two-digit years": (MONTHLY, BY_MONTH.set_axis(BY_MONTH.index % 100).to_csv()),
    "years of an era": (MONTHLY[:48], BY_MONTH[:4].rename(lambda year: f"平成{year - 1988}年").to_csv()),
    "crop years": (
        MONTHLY.shift(3, "MS"),
        grid(MONTHLY, ["year"], "month", MONTHS[3:] + MONTHS[:3])
        .rename(lambda y: f"{y}-{y - 1999}")
        .to_csv(),
    ),
    "halves": (
        walk("2010", 20, "6MS"),
        grid(walk("2010", 20, "6MS"), ["year"], "month", ["H1", "H2"]).to_csv(),
    ),
    "years above months": (MONTHLY, BY_MONTH.stack().dropna().to_frame("X").T.to_csv()),
    "each year once": (
        MONTHLY,
        "Year,Month,X\n"
        + "\n".join(f"{day.year if day.month == 1 else ''},{day:%b},{x}" for day, x in MONTHLY.items()),
    ),
    "months by years": (MONTHLY, BY_MONTH.T.to_csv()),
    "years by quarters": (QUARTERLY, grid(QUARTERLY, ["year"], "quarter", ["Q1", "Q2", "Q3", "Q4"]).to_csv()),
    "roman quarters": (QUARTERLY, grid(QUARTERLY, ["year"], "quarter", ["I", "II", "III", "IV"]).to_csv()),
    "days by months": (DAILY, grid(DAILY, ["year", "day"], "month", MONTHS).to_csv()),
    "months by days": (DAILY, grid(DAILY, ["year", "month"], "day").to_csv()),
    "days by years": (DAILY, grid(DAILY, ["month", "day"], "year").to_csv()),
    "days by months under each year": (
        DAILY,
        "\n".join(
            f"Rates {y}\n" + grid(DAILY[y], ["day"], "month", MONTHS).to_csv() for y in ("2022", "2023")
        ),
    ),
    "days by months of a year": (
        DAILY["2022"],
        grid(DAILY["2022"], ["day"], "month", (f"{month}-22" for month in MONTHS)).to_csv(),
    ),
    "months of a year by days": (
        DAILY,
        grid(DAILY, ["year", "month"], "day")
        .set_axis(pd.period_range("2022", periods=24, freq="M"))
        .to_csv(),
    ),
    "a year so far": (MONTHLY[MONTHLY.index.month < 4], BY_MONTH[MONTHS[:3]].to_csv()),
    "quarters by their last month": (
        QUARTERLY.shift(2, "MS"),
        grid(QUARTERLY, ["year"], "quarter", MONTHS[2::3]).to_csv(),
    ),
    "years with footnotes": (MONTHLY, BY_MONTH.rename({2019: "2019 1/", 2020: "2020p"}).to_csv()),
    "Minguo years": (MONTHLY.shift(-72, "MS"), BY_MONTH.rename(lambda year: year - 1917).to_csv()),
    "an average in between": (MONTHLY, BY_MONTH.assign(Avg=1.5, Sum=2.5)[["Avg", *MONTHS, "Sum"]].to_csv()),
    "weeks by years": (WEEKLY, WEEKLY.set_axis(WEEKS).unstack(0).to_csv()),
    "days by half hours": (HALF_HOURLY, by_time(HALF_HOURLY).to_csv()),
    "half hours by days": (HALF_HOURLY, by_time(HALF_HOURLY).T.to_csv()),
    "hours 1 to 24 in a column": (
        HOURLY,
        "Date,Hour,X\n" + "\n".join(f"{time.date()},{time.hour + 1},{x}" for time, x in HOURLY.items()),
    ),
    "years, then quarters, then months": (
        MONTHLY,
        "Title,X\nRelease date,17-01-2024\n"
        + "".join(f"{day:%Y},1.5\n" for day in MONTHLY.index[::12])
        + "".join(f"{day:%Y} Q{day.quarter},2.5\n" for day in MONTHLY.index[::3])
        + "".join(f"{day:%Y %b},{x}\n" for day, x in MONTHLY.items()),
    ),
    "days by hours": (
        HOURLY,
        HOURLY.groupby([HOURLY.index.date, HOURLY.index.hour + 1]).first().unstack().add_prefix("H").to_csv(),
    ),
    "weeks by weekdays": (
        walk("2024", 10, "B"),
        "Week Of,Mon,Tue,Wed,Thu,Fri\n2024 Jan- 1 to Jan- 5,{},{},{},{},{}\n"
        "2024 Jan- 8 to Jan-12,{},{},{},{},{}".format(*walk("2024", 10, "B")),
    ),
}


@pytest.mark.parametrize("name", GRIDS)
def test_a_calendar_grid_is_one_series(name):
    series, text = GRIDS[name]
    assert_is(read(text), series)


@pytest.mark.parametrize("language", ["cs", "sk", "et", "bg", "zh", "th", "ar", "he", "hi", "ko", "vi"])
@pytest.mark.parametrize("width", ["wide", "abbreviated"])
def test_months_in_other_languages_lose_no_column_or_row(language, width):
    names = [get_month_names(width, "stand-alone", language)[month] for month in range(1, 13)]
    by_month = grid(MONTHLY, ["year"], "month", names)
    assert_is(read(by_month.to_csv()), MONTHLY)
    if language != "vi":
        assert_is(read(by_month.T.to_csv()), MONTHLY)
        assert_is(read(by_month.stack().dropna().rename_axis(["Year", "Month"]).to_csv()), MONTHLY)


@pytest.mark.parametrize(
    "labels",
    [
        "1Q|2Q|3Q|4Q",
        "I|II|III|IV",
        "Jan-Mar|Apr-Jun|Jul-Sep|Oct-Dec",
        "第一季度|第二季度|第三季度|第四季度",
        "I кв.|II кв.|III кв.|IV кв.",
        "1º trimestre|2º trimestre|3º trimestre|4º trimestre",
    ],
)
def test_quarters_in_words_across_or_down(labels):
    by_quarter = grid(QUARTERLY, ["year"], "quarter", labels.split("|"))
    assert_is(read(by_quarter.to_csv()), QUARTERLY)
    assert_is(read(by_quarter.stack().dropna().rename_axis(["Year", "Quarter"]).to_csv()), QUARTERLY)


def test_grids_of_several_series_keep_their_names():
    other = walk("2015", 70, "MS", 1)
    tables = {"X": BY_MONTH, "Y": grid(other, ["year"], "month", MONTHS)}
    stacked = "\n".join(f"Series Id:,{name}\n{table.to_csv()}" for name, table in tables.items())
    long = pd.concat(tables, names=["Country"]).to_csv()
    named_once = re.sub(r"(?m)^[XY](?=,20(?!15))", "", long)
    for text in (stacked, stacked.replace("Series Id:,", ""), long, named_once):
        assert list(read(text).prices) == ["X", "Y"]
        assert_is(read(text), MONTHLY, other)


def test_a_grid_in_doubt_is_asked_about():
    by_day = grid(DAILY["2022"], ["day"], "month", MONTHS).to_csv()
    refusal(by_day, "no year")
    for fiscal in (FISCAL, FISCAL.T):
        refusal(fiscal.to_csv(), "do not start in January")
    assert_is(read(by_day, "rates 2022.csv"), DAILY["2022"])
    refusal(BY_MONTH.to_csv().replace("2017", "2O17"), r'"2O17" \(line 4\)')
    refusal(BY_MONTH.T.to_csv().replace("Mar", "Mxr"), r'"Mxr" \(line 4\)')
    refusal(BY_MONTH.to_csv().replace("2020", "2020?"), r'"2020\?" \(line 7\)')
    returns = pd.Series(np.random.default_rng(0).normal(size=360).round(2), walk("1990", 360, "MS").index)
    months, series = refusal(grid(returns, ["year"], "month").to_csv(), "months of one series")
    assert_is(months, returns)
    assert series.prices.shape == (30, 12)


def test_columns_that_only_look_like_periods_stay_series():
    maturities = pd.DataFrame({n: walk("1990", 30, "YS") + 3 * n for n in range(1, 13)})
    assert read(maturities.set_axis(maturities.index.year).rename_axis("Year").to_csv()).prices.shape[1] == 12
    countries = pd.DataFrame({name: walk("1990", 30, "YS", seed) for seed, name in enumerate("ABCDEFGHIJKL")})
    assert read(countries.set_axis(countries.index.year).rename_axis("Year").to_csv()).prices.shape[1] == 12
    money = countries.iloc[:, :3].set_axis(["M1", "M2", "M3"], axis="columns")
    assert read(money.set_axis(money.index.year).rename_axis("Year").to_csv()).prices.shape[1] == 3
    contracts = pd.DataFrame({month: walk("2024", 30, "B") for month in MONTHS})
    assert list(read(contracts.rename_axis("Date").to_csv()).prices) == MONTHS


EARLY, LATE, OTHER = DAILY[:40], DAILY[40:80], walk("2022", 40, "D", 1) * 3


def table(series, name="X"):
    return series.rename(name).rename_axis("Date").to_csv()


def test_the_first_of_several_tables_is_read_and_the_others_can_be_chosen():
    text = f"Prices\n{table(EARLY)}\nSizes\n{table(OTHER)}\n{table(LATE, 'Y')}\nThe end"
    assert read(text).tables == ("Prices", "Sizes", "From line 88")
    for number, series in ((None, EARLY), (2, OTHER), (3, LATE)):
        assert_is(read(text, table=number), series)
    assert_is(*refusal(text, "no table 4", table=4), EARLY)


def test_a_table_goes_on_over_pages_and_after_a_summary():
    assert_is(read(f"Page 1\n{table(EARLY)}\nPage 2\n{table(LATE)}"), DAILY[:80])
    assert_is(read(f"Summary\n{table(OTHER[:3], 'Best')}\n{table(EARLY)}"), EARLY)


def joined(**files):
    return join_files(read(text, f"{name}.csv") for name, text in files.items())


def test_parts_of_a_series_are_joined_and_revisions_listed():
    for found in (
        joined(gold_2022_02=table(LATE, "Close"), gold_2022_01=table(EARLY, "Close")),
        joined(a=table(EARLY, "gold"), b=table(LATE, "gold")),
    ):
        assert list(found.prices) == ["gold"]
        assert_is(found, DAILY[:80])
    newer = DAILY[30:80].copy()
    newer.iloc[2] = 7
    found = joined(new=table(newer), old=table(EARLY))
    assert_is(found, pd.concat([EARLY[:30], newer]))
    assert f"revises 2022-02-02 from {EARLY.iloc[32]:g} to 7." in found.notes[0]
    revisions = join_parts([EARLY.to_frame("X"), newer.to_frame("X").assign(Y=1.0)]).revisions
    assert revisions.to_numpy().tolist() == [[newer.index[2], "X", EARLY.iloc[32], 7]]


def test_namesakes_that_disagree_or_do_not_meet_stay_apart():
    assert list(joined(a=table(EARLY), b=table(OTHER)).prices) == ["X (a)", "X (b)"]
    assert list(joined(a=table(EARLY), b=table(LATE * 3)).prices) == ["X (a)", "X (b)"]
    assert list(joined(CL_2023=table(EARLY, "Close"), CL_2024=table(OTHER, "Close")).prices) == [
        *("CL_2023", "CL_2024")
    ]


@pytest.mark.parametrize("order", [["code", "Date"], ["Date", "code"]])
@pytest.mark.parametrize("heading", ["Stkcd", "fondsnr"])
def test_numbers_that_tell_the_rows_of_a_date_apart_are_tickers(order, heading):
    series = {"000303": walk("2015", 1200, "B"), "600101": walk("2015", 1200, "B", 1)}
    long = pd.concat(series, names=["code", "Date"]).rename("Kurswert").reset_index().sort_values(order)
    text = long.rename(columns={"code": heading}).to_csv(index=False)
    for reading in (read(text), read(text, ticker_column=heading)):
        assert list(reading.prices) == list(series)
        assert_is(reading, *series.values())


AUTUMN = walk(pd.Timestamp("2024-10-26"), 72, "h")


@pytest.mark.parametrize("step", [1, -1])
def test_the_hour_that_comes_twice_is_kept(step):
    local = AUTUMN.tz_localize("UTC").tz_convert("Europe/Helsinki").tz_localize(None)[::step]
    assert_is(read(table(local).replace("Date", "Time (EET/EEST)")), AUTUMN)
    assert_is(*refusal(table(local), "clocks go back"), AUTUMN)


@pytest.mark.parametrize(
    "row",
    [
        lambda time, first: (
            f"{time:%d/%b/%Y}\n" * first + f"{time:%H:%M}-{time + pd.Timedelta('59min'):%H:%M}"
        ),
        lambda time, first: f"{time:%Y-%m-%d %H:%M}" if first else f"{time:%H:%M}",
        lambda time, first: f"{time:%Y-%m-%d %H:%M}-{time + pd.Timedelta('1h'):%H:%M}",
        lambda time, first: f"{time:%Y-%m-%d %H:%M} – {time + pd.Timedelta('1h'):%Y-%m-%d %H:%M}",
    ],
)
def test_an_interval_is_dated_by_its_start_under_its_day(row):
    rows = (f"{row(time, time.hour == 0)},{price}" for time, price in HOURLY.items())
    assert_is(read("Time,X\n" + "\n".join(rows)), HOURLY)


@pytest.mark.parametrize("heading", ["Time", "Hour"])
def test_a_day_may_be_written_only_beside_its_first_hour(heading):
    rows = (
        f"{'' if time.hour else time.date()},{time.hour}{':00' * (heading == 'Time')},{price}"
        for time, price in HOURLY.items()
    )
    assert_is(read(f"Date,{heading},X\n" + "\n".join(rows)), HOURLY)


@pytest.mark.parametrize("period", ["D", "W", "M", "Q", "Y"])
def test_periods_in_parquet_give_their_first_days(period):
    series = EARLY.set_axis(pd.period_range("1980", periods=40, freq=period))
    for frame in (series.to_frame("X"), series.rename_axis("when").reset_index(name="X")):
        assert_is(read(frame.to_parquet()), series.to_timestamp())


PAIR = pd.DataFrame({"X": EARLY, "Y": OTHER}).rename_axis("date")
SPELLED = PAIR.set_axis(PAIR.index.astype(str))
SECONDS = (PAIR.index.as_unit("s").astype(int)).tolist()


def records(series, **more):
    return [{"date": str(day.date()), **more, "close": price} for day, price in series.items()]


def stata(version):
    content = io.BytesIO()
    PAIR.astype("float32").to_stata(content, convert_dates={"date": "td"}, version=version)
    return content.getvalue()


DOCUMENTS = {
    **{orient: SPELLED.to_json(orient=orient) for orient in ("columns", "index", "split")},
    "epoch keys": json.dumps({name: dict(zip(SECONDS, PAIR[name], strict=True)) for name in PAIR}),
    "table": SPELLED.to_json(orient="table"),
    "lines": SPELLED.reset_index().to_json(orient="records", lines=True),
    "lists": json.dumps(SPELLED.reset_index().to_dict("list")),
    "rows": json.dumps([["date", "X", "Y"], *SPELLED.reset_index().to_numpy().tolist()]),
    "envelope": json.dumps([{"page": 1}, records(EARLY, symbol="X") + records(OTHER, symbol="Y")]),
    "by ticker": json.dumps({"X": records(EARLY), "Y": records(OTHER)}),
    "instruments": json.dumps([{"id": name, "data": records(PAIR[name])} for name in PAIR]),
    "nested columns": json.dumps({"result": [{"timestamp": SECONDS, "quote": [PAIR.to_dict("list")]}]}),
    "a chart's data sets": json.dumps(
        {"labels": list(SPELLED.index), "sets": [{"label": name, "data": list(PAIR[name])} for name in PAIR]}
    ),
    "columns by instrument": json.dumps({name: {"t": SECONDS, "close": list(PAIR[name])} for name in PAIR}),
    "instruments by day": json.dumps(
        [
            {"no": f"A{row.X}", "day": day, "rates": [{"code": name, "mid": row[name]} for name in PAIR]}
            for day, row in SPELLED.iterrows()
        ]
    ),
    "a time among the fields": json.dumps(
        [{"X": x, "t": t, "Y": y} for t, (x, y) in zip(SECONDS, PAIR.to_numpy(), strict=True)]
    ),
    "stata 114": stata(114),
    "stata 118": stata(118),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_json_and_stata(name):
    reading = read(DOCUMENTS[name])
    assert list(reading.prices) == ["X", "Y"]
    np.testing.assert_allclose(reading.prices, PAIR, rtol=1e-7)
    assert list(reading.prices.index) == list(PAIR.index)
    with pytest.raises(InputError, match="damaged"):
        read(DOCUMENTS[name][:-300])


def test_json_keeps_instruments_of_unequal_length_and_takes_nan_as_missing():
    parts = {"X": SPELLED["X"], "Y": SPELLED["Y"][5:]}
    document = {name: {"date": list(part.index), "close": list(part)} for name, part in parts.items()}
    assert_is(read(json.dumps(document)), EARLY, OTHER[5:])
    assert_is(read(json.dumps(records(EARLY.shift().shift(-1)))), EARLY[:-1])


def test_json_whose_values_have_no_dates_beside_them_is_refused():
    refusal(json.dumps({"value": list(EARLY), "dimension": {"time": list(SPELLED.index)}}), "JSON-stat")
