import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import causaldash as cd
from causaldash.pipeline.refresh import NothingNewError, newer_entries
from causaldash.pipeline.study import PriceFile, read_price_file, study_prices
from causaldash.prices.seams import why_not_continued
from tests.support.panels import as_prices, garch_returns

PRICES = as_prices(garch_returns(3, 300, seed=0)).round(4).rename_axis("date")
OTHER = as_prices(garch_returns(3, 300, seed=1)).round(4).rename_axis("date")


def csv(table, name="prices.csv", options=None, **style):
    return PriceFile.holding(name, table.to_csv(**style).encode(), options=options or {})


def joined(first, *refreshes):
    files = [replace(file, id=number) for number, file in enumerate(first)]
    for newer in refreshes:
        files += newer_entries(files, newer, read_price_file)
    return study_prices(files, list(map(read_price_file, files)))


def assert_same(refreshed, whole):
    pd.testing.assert_frame_equal(refreshed.prices, joined(whole).prices, check_exact=True, check_freq=False)


@pytest.mark.parametrize("rows", [slice(295, None), slice(280, None), slice(None), slice(294, None)])
def test_newer_rows_give_what_one_file_of_them_all_gives(rows):
    refreshed = joined([csv(PRICES[:295])], [csv(PRICES[rows], "monday.csv")])
    assert_same(refreshed, [csv(PRICES)])
    assert (list(refreshed.refresh.dates), len(refreshed.refresh.revisions)) == (list(PRICES.index[295:]), 0)


def test_refreshes_add_up_and_columns_may_come_in_any_order():
    steps = [csv(PRICES[200:250].iloc[:, ::-1])], [csv(PRICES[250:280], "a.csv"), csv(PRICES[280:], "b.csv")]
    assert_same(joined([csv(PRICES[:200])], *steps), [csv(PRICES)])


def test_revised_values_are_listed_and_the_newer_holds():
    newer = PRICES[280:].copy()
    newer.iloc[3, 1] += 0.25
    refreshed, date = joined([csv(PRICES[:290])], [csv(newer)]), newer.index[3]
    assert refreshed.refresh.revisions.to_numpy().tolist() == [[date, "S1", PRICES.S1[date], newer.S1[date]]]
    assert refreshed.prices.S1[date] == newer.S1[date]


def test_swapped_names_do_not_cross_the_rows():
    options = {"names": {"S0": "S1", "S1": "S0"}}
    refreshed = joined([csv(PRICES[:295], options=options)], [csv(PRICES[295:])])
    assert_same(refreshed, [csv(PRICES, options=options)])


def test_a_few_rows_are_read_as_the_first_file_was():
    style = {"sep": ";", "decimal": ",", "date_format": "%d/%m/%Y"}
    start = PRICES.index.get_loc("2000-12-04")
    whole = PRICES[: start + 4]
    assert_same(joined([csv(whole[:start], **style)], [csv(whole[start:], **style)]), [csv(whole, **style)])


def one_each(table, pattern):
    return [csv(table[[name]].set_axis(["Close"], axis=1), pattern.format(name)) for name in table]


@pytest.mark.parametrize(("pattern", "start"), [("{} (1).csv", 295), ("download {}x.csv", 285)])
def test_a_file_for_each_series_is_known_by_its_name_or_its_values(pattern, start):
    refreshed = joined(one_each(PRICES[:295], "{}.csv"), one_each(PRICES[start:], pattern)[::-1])
    assert_same(refreshed, one_each(PRICES, "{}.csv"))


def test_one_wide_file_continues_several_and_other_series_are_left_out():
    refreshed = joined(one_each(PRICES[:295], "{}.csv"), [csv(PRICES[295:].assign(Extra=OTHER.S0))])
    assert_same(refreshed, one_each(PRICES, "{}.csv"))
    assert refreshed.refresh.left_out == ("Extra",)


def test_a_workbook_continues_each_sheet_that_is_read():
    def book(table, name):
        content = io.BytesIO()
        with pd.ExcelWriter(content) as writer:
            for sheet in table:
                table[[sheet]].set_axis(["Close"], axis=1).to_excel(writer, sheet_name=sheet)
        return PriceFile.holding(name, content.getvalue())

    def sheets(file):
        return [replace(file, options={"sheet": name, "names": {"book": name}}) for name in ("S2", "S1")]

    refreshed = joined(sheets(book(PRICES[:295], "book.xlsx")), [book(PRICES[295:], "monday.xlsx")])
    assert_same(refreshed, sheets(book(PRICES, "book.xlsx")))


def test_a_long_file_continues_each_ticker_even_if_only_one_comes():
    def long(table):
        return csv(table.rename_axis(columns="ticker").stack().rename("close").reset_index(), index=False)

    refreshed = joined([long(PRICES[:295])], [long(PRICES[295:][["S2"]])], [long(PRICES[295:][["S1", "S0"]])])
    assert_same(refreshed, [long(PRICES)])


def test_a_series_that_came_in_parts_is_continued():
    def parts(*cuts):
        return [one_each(PRICES[["S0"]][cut], f"BTC-1d-2000-{n:02}.csv")[0] for n, cut in cuts]

    first, last = parts((2, slice(100, 200)), (1, slice(100))), parts((3, slice(200, None)))
    assert_same(joined(first, last), [*first, *last])


def test_a_daily_series_beside_a_monthly_one_is_joined_before_the_months_are():
    monthly = csv(OTHER[["S0"]].add_prefix("M").resample("MS").last(), "monthly.csv")
    assert_same(joined([csv(PRICES[:200]), monthly], [csv(PRICES[200:])]), [csv(PRICES), monthly])


@pytest.mark.parametrize(
    ("newer", "message"),
    [
        (OTHER, "other prices"),
        (PRICES[270:] / 2, "fake a move"),
        (PRICES[290:] * 100, "fake a move"),
        (PRICES[250:].iloc[::5], "not spaced like"),
        (OTHER.add_prefix("Other ")[290:], "continues none"),
        (PRICES.reset_index(drop=True), "continues none"),
    ],
)
def test_what_would_fake_a_move_or_belongs_elsewhere_is_refused(newer, message):
    with pytest.raises(cd.InputError, match=message):
        joined([csv(PRICES[:290])], [csv(newer)])


def test_a_whole_history_that_was_adjusted_replaces_the_old_one():
    assert_same(joined([csv(PRICES[:290])], [csv(PRICES / 2)]), [csv(PRICES / 2)])


def test_a_file_with_nothing_new_says_so():
    with pytest.raises(NothingNewError):
        joined([csv(PRICES)], [csv(PRICES[100:200])])


def test_missing_weeks_are_noticed():
    assert joined([csv(PRICES[:270])], [csv(PRICES[290:])]).refresh.gap == tuple(PRICES.index[[269, 290]])
    assert joined([csv(PRICES[:290])], [csv(PRICES[290:])]).refresh.gap is None


def test_true_continuations_are_hardly_ever_refused():
    random = np.random.default_rng(0)
    for name, series in as_prices(garch_returns(100, 400, seed=2)).items():
        cut, back = random.integers(60, 390), random.choice([-20, 0, 0, 1, 30])
        assert why_not_continued(name, series[:cut], series[min(cut - back, 395) :]) is None
