"""Calendars, encodings, headings and names from around the world."""

import numpy as np
import pandas as pd
import pytest
from persiantools.jdatetime import JalaliDate

from causaldash.core.errors import InputError
from causaldash.prices.reading import ReadOptions, read_file

pytestmark = pytest.mark.filterwarnings("error")

DAYS = pd.bdate_range("2024-01-15", periods=30)
RANDOM = np.random.default_rng(0)
CLOSES, VOLUMES = (80 + RANDOM.normal(size=30).cumsum()).round(2), RANDOM.integers(200_000, 900_000, 30)


def read(content, name="file.csv", **options):
    content = content.encode() if isinstance(content, str) else content
    return read_file(name, content, ReadOptions(**options)).prices


def dates_of(cells, **options):
    text = "Date\tX\n" + "".join(f"{cell}\t{at}.5\n" for at, cell in enumerate(cells.split("|")))
    return " ".join(read(text, **options).index.astype(str))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("S64.1.6|H1.1.9|H31.4.26|R1.5.7", "1989-01-06 1989-01-09 2019-04-26 2019-05-07"),
        ("平成31年4月26日|令和元年5月7日(火)|R06/01/04", "2019-04-26 2019-05-07 2024-01-04"),
        ("平成31年4月|令和元年5月|㋿2年1月", "2019-04-01 2019-05-01 2020-01-01"),
        ("H30.11|H30.12|H31.1", "2018-11-01 2018-12-01 2019-01-01"),
        ("平成30年|令和元年|令和2年", "2018-01-01 2019-01-01 2020-01-01"),
        ("99/12/31|100/01/03|100/01/04|113/02/29", "2010-12-31 2011-01-03 2011-01-04 2024-02-29"),
        ("1130102|1130103|1130229", "2024-01-02 2024-01-03 2024-02-29"),
        ("113年1月2日|113年1月3日|113年2月29日", "2024-01-02 2024-01-03 2024-02-29"),
        ("民國99年12月31日|民國113年1月2日", "2010-12-31 2024-01-02"),
        ("113/01|113/02|113/03", "2024-01-01 2024-02-01 2024-03-01"),
        ("28/02/2567|29/02/2567|01/03/2567", "2024-02-28 2024-02-29 2024-03-01"),
        ("2567-02-28|2567-03-01", "2024-02-28 2024-03-01"),
        ("25670228|25670229|25670301", "2024-02-28 2024-02-29 2024-03-01"),
        ("29 ก.พ. 67|1 มี.ค. 2567|4 มีนาคม 2567", "2024-02-29 2024-03-01 2024-03-04"),
        ("3 ม.ค. 67|3 มี.ค. 67|3 มิ.ย. 67|3 เม.ย. 67", "2024-01-03 2024-03-03 2024-04-03 2024-06-03"),
        ("2565|2566|2567", "2022-01-01 2023-01-01 2024-01-01"),
        ("256612|256701", "2023-12-01 2024-01-01"),
        ("R060104|Reiwa 6/01/05", "2024-01-04 2024-01-05"),
        ("2001-02|2002-03|2003-04", "2001-01-01 2002-01-01 2003-01-01"),
        ("20051|20052|20053|20054|20061", "2005-01-01 2005-04-01 2005-07-01 2005-10-01 2006-01-01"),
        ("1402/06/31|۱۴۰۲/۰۷/۰۱|1403/01/01", "2023-09-22 2023-09-23 2024-03-20"),
        ("14020630|14020631|14020701", "2023-09-21 2023-09-22 2023-09-23"),
        ("1445-09-01|1445-10-01", "2024-03-11 2024-04-10"),
        ("9-Nov|9-Dec|10-Jan|10-Feb", "2009-11-01 2009-12-01 2010-01-01 2010-02-01"),
        ("2024-01-01/2024-01-07|2024-01-08/2024-01-14", "2024-01-01 2024-01-08"),
    ],
)
def test_national_calendars_and_eras(cells, expected):
    assert dates_of(cells) == expected


@pytest.mark.parametrize(
    ("cells", "message", "remedied"),
    [
        ("1400/01/01|1400/01/02", "Persian or the Hijri", ["2021-03-21 2021-03-22", "1979-11-20 1979-11-21"]),
        ("2080-01-15|2080-01-16", "decades ahead", ["2080-01-15 2080-01-16"]),
        ("24-Jan|25-Jan|26-Jan", "no year", []),
        ("31-Jan|28-Feb|31-Mar|30-Apr", "no year", []),
        ("K31.3.18|K31.3.19|K31.3.20", "cannot be read", []),
    ],
)
def test_a_calendar_in_doubt_is_asked_about(cells, message, remedied):
    with pytest.raises(InputError, match=message) as caught:
        dates_of(cells)
    assert [dates_of(cells, **remedy.changes) for remedy in caught.value.remedies] == remedied


WEEKDAYS = pd.bdate_range("2005-01-03", periods=120)


def by_day(heading, spell):
    return f"{heading},X\n" + "".join(f"{spell(day)},1.5\n" for day in WEEKDAYS)


@pytest.mark.parametrize(
    ("heading", "spell"),
    [
        ("Date", lambda day: f"{day:%d/%m}/{day.year - 1957}"),
        ("Date", lambda day: f"{day:%d-%b}-{day.year - 1957}"),
        ("تاریخ", lambda day: JalaliDate(day.date()).strftime("%y/%m/%d")),
        ("Date", lambda day: f"{day:%y%m%d}"),
        ("Date", lambda day: (day - pd.Timestamp("1899-12-30")).days),
        ("Date", lambda day: (day - pd.Timestamp("1960")).days),
        ("Date", lambda day: (day - pd.Timestamp("1970")).days),
        ("日期", lambda day: f"{day:%y/%m/%d}"),
        ("วันที่", lambda day: f"{day:%d/%m/%y}"),
    ],
)
def test_the_weekends_tell_the_calendar_of_short_years_and_counted_days(heading, spell):
    assert list(read(by_day(heading, spell)).index) == list(WEEKDAYS)


@pytest.mark.parametrize("week", ["Mon Tue Wed Thu Fri", "Mon Tue Wed Thu Fri Sat", "1111111"])
def test_old_gregorian_dates_with_short_years_stay_so(week):
    for year in range(1930, 2000, 3):
        days = pd.bdate_range(str(year), periods=40, freq="C", weekmask=week)
        assert dates_of("|".join(days.strftime("%d/%m/%y"))) == " ".join(days.astype(str))


def test_short_years_are_asked_about_where_the_script_suggests_a_calendar():
    # 1994 has the weekdays of 2005, which is 94 in Taiwan.
    text = by_day("日期", lambda day: f"{day.year - 1911}/{day:%m/%d}")
    with pytest.raises(InputError, match="Gregorian or the Taiwanese") as caught:
        read(text)
    assert [read(text, **remedy.changes).index[0].year for remedy in caught.value.remedies] == [1994, 2005]
    with pytest.raises(InputError, match="may count from an era"):
        read(by_day("日付", lambda day: f"{day.year - 1988}.{day:%m.%d}"))


def test_dates_that_are_mostly_not_understood_are_not_offered_to_be_left_out():
    with pytest.raises(InputError, match="cannot be read as a date") as caught:
        read(by_day("Date", lambda day: f"{day:%d %B %Y}".replace("ch", "zo1").replace("May", "Mxy")))
    assert not caught.value.remedies


def rows(*columns, separator=";"):
    cells = zip(DAYS.astype(str), *columns, strict=True)
    return "".join(f"\n{separator.join(map(str, row))}" for row in cells)


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1252", "Cotação"), ("cp1252", "Rohöl"), ("cp1252", "Gold (£)"), ("cp1250", "Złoto"),
        ("cp1251", "Нефть"), ("cp1253", "Χρυσός"), ("cp1254", "Gümüş ve Altın"), ("cp1255", "שער נעילה"),
        ("cp1256", "الذهب"), ("cp874", "ราคาทองคำ"), ("gbk", "上证指数"), ("cp932", "日経平均株式"),
        ("cp949", "코스피"), ("utf-8", "Öl"), ("utf-16", "Öl"), ("utf-32", "Öl"),
        ("utf-8-sig", "Öl"), ("utf-16-le", "Öl"), ("utf-16", "日経平均"),
    ],
)  # fmt: skip
def test_encodings_are_worked_out(encoding, name):
    assert list(read(f"Date;{name}{rows(CLOSES)}".encode(encoding))) == [name]


@pytest.mark.parametrize("dress", ["£{}", "{} €", "¥{}", "\\{}", "1\xa00{}"])
@pytest.mark.parametrize("guess", [None, "cp1250", "cp1251", "cp1253", "cp874"])
def test_numbers_do_not_depend_on_the_guess_at_the_encoding(dress, guess):
    text = f"Date;X{rows(map(dress.format, CLOSES))}"
    assert read(text.encode("cp1252"), encoding=guess).equals(read(text))


def test_a_name_far_down_decides_the_encoding():
    days = pd.date_range("1990", periods=5_000).astype(str)
    text = "".join(f"{day};{name};1.5\n" for name in ("Gold", "Нефть") for day in days)
    assert list(read(f"date;name;close\n{text}".encode("cp1251"))) == ["Gold", "Нефть"]


@pytest.mark.parametrize("volumes", [VOLUMES, VOLUMES * 80.25])
@pytest.mark.parametrize("headings", ["Äàòà;Öåíà;Îáúåì", "Päivä;Kurssi;Vaihto", "Date;Gold;Volume", ""])
def test_a_volume_is_known_by_its_values(headings, volumes):
    text = headings + rows(CLOSES, volumes)
    assert read(text).to_numpy().T.tolist() == [CLOSES.tolist()]
    assert read(text, columns=(headings.split(";")[-1] or "Column 3",)).iloc[0].item() == volumes[0]


def test_a_volume_is_known_by_its_values_in_a_long_table():
    each = [
        rows([name] * 30, CLOSES * size, VOLUMES * size).split("\n") for name, size in (("A", 1), ("B", 4))
    ]
    text = "Päivä;Osake;Kurssi;Vaihto" + "\n".join(line for pair in zip(*each, strict=True) for line in pair)
    assert read(text).to_dict("list") == {"A": list(CLOSES), "B": list(CLOSES * 4)}


def test_whole_prices_and_small_counts_are_no_volumes():
    assert read("Date;A;B;C" + rows(CLOSES, (CLOSES * 1000).astype(int), VOLUMES // 10_000)).shape[1] == 3


@pytest.mark.parametrize(
    "notes",
    [
        "Transform:,5,2",
        "factors,1,0\ntransform,5,5",
        "Units,Index,Percent",
        "Einheit,EUR,EUR",
        "Decimals,2,2",
        "Series Type,Original,Original\nData Type,INDEX,PERCENT\nCollection Month,1,1\nNo. Obs,30,30",
        "Region,World,World\nKind,Spot,Fixing\nPublication date,2024-05-01,2024-05-02",
    ],
)
def test_rows_of_notes_under_the_headings_name_nothing(notes):
    assert list(read(f"sasdate,A,B\n{notes}{rows(CLOSES, CLOSES, separator=',')}")) == ["A", "B"]


@pytest.mark.parametrize("top", ["Title,A,B\nSeries ID,X01,X02", "Series code,X01,X02\nName of series,A,B"])
def test_a_row_of_names_is_preferred_to_one_of_codes(top):
    assert list(read(top + rows(CLOSES, CLOSES, separator=","))) == ["A", "B"]


def test_wrapped_headings_are_joined_where_their_last_word_is_vague():
    text = ";;;Long;\n;Spot;Forward;Interest;\nDate;Price;Price;Rate;CPI" + rows(*[CLOSES] * 4)
    assert list(read(text)) == ["Spot Price", "Forward Price", "Rate", "CPI"]


NSE = "Date;series;OPEN;close" + rows(["EQ"] * 30, CLOSES + 1, CLOSES)
COINS = "timeOpen;name;close" + rows([2781] * 30, CLOSES)


@pytest.mark.parametrize(
    ("file", "text", "now", "formerly"),
    [
        ("Quote-Equity-INFY-EQ-15-01-2024-to-23-02-2024.csv", NSE, ["INFY"], ["EQ"]),
        ("Bitcoin_1_15_2024-2_23_2024_historical_data_coinmarketcap.csv", COINS, ["Bitcoin"], ["2781"]),
        ("x.csv", "Date;Code;Close" + rows([7203] * 30, CLOSES), ["7203"], ["7203"]),
        ("x.csv", "sasdate;A;B;C\nTransform:;5;5;2" + rows(*[CLOSES] * 3), [*"ABC"], ["A 5", "B 5", "C 2"]),
        ("x.csv", "Дата;Нефть;Объем" + rows(CLOSES, VOLUMES), ["Нефть"], ["Íåôòü", "Îáúåì"]),
    ],
)
def test_names_are_real_ones_and_those_of_the_first_version_can_be_had(file, text, now, formerly):
    assert list(read(text.encode("cp1251"), file)) == now
    assert list(read(text.encode("cp1251"), file, former_names=True)) == formerly


LOST = [f"{price * 1.01e9:,.0f}".replace(",", ".") for price in CLOSES]


@pytest.mark.parametrize("options", [{}, {"text_as_missing": True}, {"decimal": "."}])
@pytest.mark.parametrize(
    "cells",
    [
        [*LOST[:-1], "80.5"],
        [f"{int(price * 10 ** (9 - (at % 7 == 0))):,}".replace(",", ".") for at, price in enumerate(CLOSES)],
    ],
)
def test_lost_decimal_marks_are_called_damage(cells, options):
    with pytest.raises(InputError, match=r"damaged.*\(line 2\)") as caught:
        read("Date;X" + rows(cells), **options)
    assert not caught.value.remedies


def test_large_numbers_with_groups_are_sound():
    assert read("Date;X" + rows(LOST))["X"].tolist() == pytest.approx(CLOSES * 1.01e9)
