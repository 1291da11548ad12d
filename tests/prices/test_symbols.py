"""FRED is a server on this machine. For Yahoo, the real yfinance runs over a transport that has no socket."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
import yfinance
from curl_cffi import requests

from causaldash.core.errors import InputError
from causaldash.prices import symbols
from causaldash.prices.symbols import READY_LISTS, fetch_prices

FRED_REPLIES = {
    "WTI": (200, "observation_date,WTI\n2020-04-17,18.31\n2020-04-20,-36.98\n2020-04-21,\n"),
    "BRENT": (200, "observation_date,BRENT\n2020-04-20,17.36\n2020-04-22,13.77\n"),
    "EMPTY": (200, "observation_date,EMPTY\n"),
    "PAGE": (200, "<!DOCTYPE html><html>Maintenance</html>"),
    "DOWN": (503, ""),
    "MOVED": (302, ""),
}


@pytest.fixture
def fred(monkeypatch):
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            symbol = parse_qs(urlsplit(self.path).query)["id"][0]
            asked.append(symbol)
            if symbol == "SLOW":
                time.sleep(0.5)
                return
            status, body = FRED_REPLIES.get("WTI" if symbol == "CUT" else symbol, (404, ""))
            self.send_response(status)
            self.send_header("Location", "/?id=WTI")
            self.send_header("Content-Length", str(len(body) + (symbol == "CUT")))
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(symbols, "_FRED_URL", f"http://127.0.0.1:{server.server_port}/")
        yield asked
        server.shutdown()


def test_fred_series_are_joined_on_their_dates(fred):
    prices = fetch_prices(" wti", "BRENT", "WTI", service="fred")
    assert sorted(fred) == ["BRENT", "WTI"]
    assert list(prices) == ["WTI", "BRENT"]
    assert list(prices.index.day) == [17, 20, 21, 22]
    assert prices.loc["2020-04-20"].tolist() == [-36.98, 17.36]


@pytest.mark.parametrize(
    ("symbol", "message"),
    [
        ("NOPE", 'does not know "NOPE"'),
        ("EMPTY", "sent no prices"),
        ("PAGE", "sent no prices"),
        ("DOWN", "status 503"),
        ("MOVED", "status 302"),
        ("CUT", "only a part"),
    ],
)
def test_each_failure_of_fred_has_its_message(fred, symbol, message):
    with pytest.raises(InputError, match=message):
        fetch_prices(symbol, service="fred")
    assert fred == [symbol]


def test_a_silent_service_times_out(fred, monkeypatch):
    monkeypatch.setattr(symbols, "TIMEOUT_SECONDS", 0.1)
    with pytest.raises(InputError, match="could not be reached"):
        fetch_prices("SLOW", service="fred")


@pytest.mark.parametrize("symbol", ["", "A B", "A&id=B", "../x", "A?x", "A\nB", "ß", "A" * 50, ["A"]])
def test_misspelled_symbols_are_refused_before_any_request(fred, symbol):
    with pytest.raises(InputError, match="not spelled like"):
        fetch_prices("WTI", symbol, service="fred")
    assert not fred


def test_the_service_and_the_number_of_symbols_are_checked(fred):
    with pytest.raises(InputError, match="no service"):
        fetch_prices("WTI", service="other")
    with pytest.raises(InputError, match="from 1 to 50"):
        fetch_prices(service="fred")


def chart(closes, kind="EQUITY", first="2024-01-09"):
    days = pd.date_range(f"{first} 09:00", periods=len(closes), tz="Asia/Tokyo")
    opens = int(days[-1].timestamp())
    session = {"start": opens, "end": opens + 390 * 60, "gmtoffset": 32400, "timezone": "JST"}
    meta = {
        "exchangeTimezoneName": "Asia/Tokyo",
        "instrumentType": kind,
        "currentTradingPeriod": {"regular": session},
        "currency": "JPY",
        "validRanges": ["1d", "max"],
    }
    quote = dict.fromkeys(("open", "high", "low", "close", "volume"), closes)
    indicators = {"quote": [quote], "adjclose": [{"adjclose": [close and close / 2 for close in closes]}]}
    result = {"meta": meta, "timestamp": [int(day.timestamp()) for day in days], "indicators": indicators}
    return json.dumps({"chart": {"result": [result], "error": None}})


@pytest.fixture
def yahoo(monkeypatch, tmp_path):
    asked = []
    replies = {
        "7203.T": (200, chart([100.0, 102.0, 104.0]), None),
        "JPY=X": (200, chart([100.0, 102.0], "CURRENCY"), None),
        "OPEN": (200, chart([100.0, 102.0, 104.0], first="2035-01-09"), None),
        "BLANK": (200, chart([None, None]), None),
        "BUSY": (429, "Too Many Requests", None),
        "PAGE": (200, "<html></html>", None),
        "DOWN": (503, "Service Unavailable", None),
        "BROKEN": (500, json.dumps({"chart": {"result": None, "error": {"description": "Error"}}}), None),
        "BARRED": (401, json.dumps({"finance": {"result": None, "error": {"code": "Unauthorized"}}}), None),
        "OLD": (302, "", "https://query1.finance.yahoo.com/v8/finance/chart/7203.T"),
        "AWAY": (302, "", "https://yahoo.com.example.invalid/"),
        "getcrumb": (200, "crumb", None),
    }
    unknown = (404, json.dumps({"chart": {"result": None, "error": {"description": "No data found"}}}), None)

    def answer(_session, method, url, **options):
        asked.append(url)
        assert options["allow_redirects"] is False
        assert options["timeout"]
        if url.endswith("OFFLINE"):
            raise requests.exceptions.ConnectionError("Could not resolve host")
        reply = requests.Response()
        reply.status_code, body, location = replies.get(url.split("?")[0].rpartition("/")[2], unknown)
        reply.url, reply.content, reply.ok = url, body.encode(), reply.status_code < 400
        reply.headers = requests.Headers({"location": location or ""})
        return reply

    monkeypatch.setattr(requests.Session, "request", answer)
    yfinance.set_tz_cache_location(str(tmp_path))
    return asked


@pytest.mark.parametrize("symbol", ["7203.T", "OLD"])
def test_yahoo_gives_adjusted_closes_on_the_days_of_the_exchange(yahoo, symbol):
    prices = fetch_prices(symbol.lower(), service="yahoo")
    assert prices[symbol].to_dict() == {pd.Timestamp(2024, 1, 9 + day): 50.0 + day for day in range(3)}


def test_yahoo_tells_when_an_exchange_closes_but_not_a_currency(yahoo):
    assert fetch_prices("7203.T", "JPY=X", service="yahoo").attrs == {
        "closes": {"7203.T": "15:30 Asia/Tokyo"}
    }


def test_a_day_that_is_still_trading_is_left_out(yahoo):
    assert fetch_prices("OPEN", service="yahoo")["OPEN"].tolist() == [50, 51]


@pytest.mark.parametrize(
    ("symbol", "message"),
    [
        ("NOPE", 'does not know "NOPE"'),
        ("BLANK", "sent no prices"),
        ("BUSY", "slow down"),
        ("DOWN", "status 503"),
        ("BROKEN", "status 500"),
        ("BARRED", "status 401"),
        ("PAGE", "something other than prices"),
        ("AWAY", "something other than prices"),
        ("OFFLINE", "could not be reached"),
    ],
)
def test_each_failure_of_yahoo_has_its_message(yahoo, symbol, message):
    with pytest.raises(InputError, match=message):
        fetch_prices(symbol, service="yahoo")
    assert all(urlsplit(url).hostname.endswith(".yahoo.com") for url in yahoo)


def test_an_outage_of_yahoo_is_not_remembered(yahoo, monkeypatch):
    working = requests.Session.request

    def down(session, method, url, **options):
        return working(session, method, url.replace("JPY=X", "DOWN"), **options)

    monkeypatch.setattr(requests.Session, "request", down)
    with pytest.raises(InputError, match="status 503"):
        fetch_prices("JPY=X", service="yahoo")
    monkeypatch.setattr(requests.Session, "request", working)
    assert len(fetch_prices("JPY=X", service="yahoo")) == 2


@pytest.mark.parametrize("ready", READY_LISTS.values(), ids=READY_LISTS)
def test_ready_lists_pass_the_check_of_spelling(ready):
    assert symbols._checked(tuple(ready.symbols), ready.service) == list(ready.symbols)
