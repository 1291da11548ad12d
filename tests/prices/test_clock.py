"""What a target may see of the other series."""

import pickle

import numpy as np
import pandas as pd
import pytest

import causaldash as cd
from causaldash.core.errors import InputError
from causaldash.prices.preparation import Preparation, prepare

LONDON, NEW_YORK, TOKYO = "16:30 Europe/London", "16:00 America/New_York", "15:00 Asia/Tokyo"


def walks(count=2, days=120, start="2021-01-04", seed=0):
    steps = np.random.default_rng(seed).normal(0, 0.01, (days, count))
    return pd.DataFrame(
        100 * np.exp(steps.cumsum(axis=0)), pd.bdate_range(start, periods=days), list("ABCD")[:count]
    )


def prepared(prices, *closes, **options):
    return prepare(prices, Preparation(closes=dict(zip(prices, closes, strict=True)), **options))


def struck_at(prices, close):
    hour, zone = close.split()
    times = []
    for place, (date, price) in enumerate(prices.items()):
        repeated = place and price == prices.iloc[place - 1]
        times.append(times[-1] if repeated else pd.Timestamp(f"{date.date()} {hour}", tz=zone))
    return pd.Series(times, prices.index, dtype=object)


def naive_seen(prices, closes, rows, source, target):
    """The source's log returns between its last prices struck at or before the target's on ``rows``."""
    own = prices[source].dropna()
    times, deadlines = struck_at(own, closes[source]), struck_at(prices[target].dropna(), closes[target])
    usable = [own[(times <= deadlines[row]) & (own.index <= row)] for row in rows]
    return np.diff(np.log([known.iloc[-1] if len(known) else own.iloc[0] for known in usable]))


@pytest.mark.parametrize("sampling", ["as-is", "weekly"])
def test_it_is_an_as_of_join_through_holidays_and_summer_time(sampling):
    prices, rng = walks(4, 90, "2021-02-01"), np.random.default_rng(1)
    closes = dict(zip(prices, [LONDON, NEW_YORK, TOKYO, "12:00 America/New_York"], strict=True))
    prices = prices.mask(rng.random(prices.shape) < 0.1).ffill().mask(rng.random(prices.shape) < 0.05)
    ready = prepare(prices, Preparation(closes=closes, sampling=sampling))
    for target, name in enumerate(prices):
        for source, other in enumerate(prices):
            expected = naive_seen(prices, closes, ready.prices.index, other, name)
            np.testing.assert_allclose(ready.clock.seen_by(target)[source], expected, atol=1e-14)


def test_a_later_close_is_held_back_a_day_and_an_earlier_one_is_left_alone():
    ready = prepared(walks(), LONDON, NEW_YORK)
    clock, returns = pickle.loads(pickle.dumps(ready.clock)), ready.returns.to_numpy().T
    assert clock.known.all()
    assert clock.offset.tolist() == clock.alters.tolist() == [[0, 0], [1, 0]]
    np.testing.assert_array_equal(clock.seen_by(1), returns)
    np.testing.assert_array_equal(clock.seen_by(0), [returns[0], [0, *returns[1, :-1]]])


def test_the_order_turns_while_only_america_is_on_summer_time():
    ready = prepared(walks(), LONDON, "12:00 America/New_York")
    held = ready.returns.index[ready.clock.seen_by(1)[0] != ready.returns["A"]]
    assert list(held) == list(pd.bdate_range("2021-03-15", "2021-03-29"))


def test_a_repeated_price_keeps_its_strike_time():
    prices = walks()
    prices.iloc[10, 0] = prices.iloc[9, 0]
    returns = np.log(prices).diff().dropna()
    for table in (prices, returns):
        clock = prepared(table, "together", "together").clock
        expected = returns["B"].to_numpy().copy()
        expected[9:11] = 0, expected[9:11].sum()
        np.testing.assert_allclose(clock.seen_by(0)[1], expected, atol=1e-14)
        assert clock.alters.tolist() == [[False, False], [True, False]]
        assert not clock.offset.any()


def test_weekly_values_lose_a_day_and_not_a_week():
    prices = walks()
    clock = prepared(prices, LONDON, NEW_YORK, sampling="weekly").clock
    np.testing.assert_allclose(
        clock.seen_by(0)[1], np.diff(np.log(prices["B"][prices.index.day_of_week == 3]))
    )
    assert not clock.offset.any()


def test_an_average_reaches_back_a_row():
    clock = prepared(walks(), "average", NEW_YORK).clock
    assert clock.known.all()
    assert clock.averaged.tolist() == [True, False]
    assert clock.offset.tolist() == [[0, 0], [1, 0]]
    np.testing.assert_array_equal(clock.seen_by(0)[1, 1:], clock.returns[1, :-1])


def test_levels_are_held_back_as_levels():
    clock = prepared(walks(), LONDON, NEW_YORK, transform="none").clock
    np.testing.assert_array_equal(clock.seen_by(0)[1, 1:], clock.returns[1, :-1])


def test_a_shifted_value_keeps_its_strike_time():
    known = prepared(walks(), "together", "together", shifts={"A": 2}).clock
    np.testing.assert_array_equal(known.seen_by(0)[1, 2:], known.returns[1, :-2])
    unknown = prepared(walks(), None, "together", shifts={"A": 2}).clock
    assert known.offset.tolist() == unknown.offset.tolist() == [[0, 0], [2, 0]]
    assert not unknown.alters.any()


def test_the_last_bars_of_a_day_keep_their_stamps():
    hours = pd.date_range("2021-01-04", periods=24 * 30, freq="h")
    prices = walks(days=len(hours)).set_axis(hours)
    prices.loc[hours.hour > 15, "A"] = np.nan
    clock = prepare(prices, Preparation(sampling="daily")).clock
    np.testing.assert_allclose(clock.seen_by(0)[1], np.diff(np.log(prices["B"][hours.hour == 15])))


def test_dropped_rows_are_dropped_from_what_is_seen():
    clock = prepared(walks(), LONDON, NEW_YORK).clock
    kept = np.arange(119) % 7 > 0
    np.testing.assert_array_equal(clock.on_rows(kept).seen_by(0), clock.seen_by(0)[:, kept])


@pytest.mark.parametrize(
    ("closes", "expected"),
    [
        ({}, [LONDON, None]),
        ({"B": "9:05  UTC"}, [LONDON, "09:05 UTC"]),
        ({"A": None}, [None, None]),
        (None, [None, None]),
        ("together", ["together", "together"]),
    ],
)
def test_the_setting_overrides_what_the_table_carries(closes, expected):
    prices = walks()
    prices.attrs["closes"] = {"A": LONDON, "Gone": TOKYO}
    assert list(prepare(prices, Preparation(closes=closes)).clock.closes.values()) == expected


def test_an_hour_against_together_is_unknown():
    clock = prepared(walks(), NEW_YORK, "together").clock
    assert clock.known.tolist() == [[True, False], [False, True]]


@pytest.mark.parametrize(
    ("closes", "message"),
    [
        ({"A": "16:00"}, "not a closing time"),
        ({"A": "25:00 UTC"}, "not a closing time"),
        ({"A": 16}, "not a closing time"),
        ({"A": "16:00 Europe/Paris_"}, "no time zone"),
        ({"A": "16:00 Europe"}, "no time zone"),
        ({"Z": "together"}, 'no series "Z"'),
    ],
)
def test_a_bad_closing_time_is_refused(closes, message):
    with pytest.raises(InputError, match=message):
        cd.analyze(walks(), closes=closes)
