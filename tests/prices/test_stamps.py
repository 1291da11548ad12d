"""Closing times that files tell, and that fetched symbols keep."""

import flask
import numpy as np
import pandas as pd
import pytest

import causaldash as cd
from causaldash.dashboard import uploading
from causaldash.prices.reading import ReadOptions, read_file

DAYS = pd.bdate_range("2024-01-02", periods=250)
PRICES = 100 + np.arange(250.0)


def stamped(hour, zone, written_in=None):
    stamps = (DAYS + pd.Timedelta(f"{hour}:00")).tz_localize(zone)
    return pd.Series(PRICES, stamps.tz_convert(written_in or zone), name="A").rename_axis("time").to_csv()


@pytest.mark.parametrize(
    ("content", "close"),
    [
        (stamped("16:00", "America/New_York"), "16:00 America/New_York"),
        (stamped("16:00", "America/New_York", "UTC"), "16:00 America/New_York"),
        (stamped("16:30", "Europe/London"), "16:30 Europe/London"),
        (stamped("15:00", "Asia/Tokyo"), "15:00 Asia/Tokyo"),
        (stamped("21:00", "UTC"), "21:00 UTC"),
        (stamped("00:00", "America/New_York"), None),
        (stamped("09:30", "America/New_York", "UTC"), None),
        (stamped("16:00", "UTC").replace("+00:00", ""), None),
    ],
    ids=["new york", "in utc", "london", "tokyo", "utc", "midnight", "opening", "no zone"],
)
def test_a_daily_stamp_is_a_close_unless_it_is_a_date_or_an_opening(tmp_path, content, close):
    (tmp_path / "a.csv").write_text(content)
    prices = cd.read_prices(tmp_path / "a.csv")
    assert list(prices.index) == list(DAYS)
    assert prices.attrs.get("closes", {}).get("A") == close


def test_coingeckos_midnight_closes_the_day_before():
    rows = "".join(f"2024-01-{day:02} 00:00:00 UTC,{day}.5,1000,10\n" for day in range(2, 30))
    prices = read_file("btc.csv", f"snapped_at,price,market_cap,total_volume\n{rows}".encode()).prices
    assert prices["btc"]["2024-01-01"] == 2.5
    assert prices.attrs["closes"] == {"btc": "24:00 UTC"}


def test_a_fetched_list_keeps_its_times_through_storage_and_renaming(monkeypatch):
    monkeypatch.setattr("causaldash.prices.symbols._from_fred", lambda _: pd.Series(PRICES, DAYS))
    with flask.Flask(__name__).test_request_context():
        stored = uploading.fetch(*uploading.asked_for({"list": "Oil benchmarks, spot (FRED)"}))
        reading = read_file(stored.name, stored.read(), ReadOptions(names={"WTI": "Crude"}))
    assert reading.prices.shape == (250, 2)
    assert reading.prices.attrs["closes"] == {
        "Crude": "14:30 America/New_York",
        "Brent": "16:30 Europe/London",
    }
