"""Current prices by symbol, from FRED or Yahoo Finance. Nothing is fetched except on request."""

import http.client
import os
import re
import threading
import time
import urllib.error
import urllib.parse
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import pandas as pd

from causaldash.core.errors import InputError
from causaldash.prices.closes import MARKETS
from causaldash.prices.reading import read_file

Service = Literal["fred", "yahoo"]

SERVICE_NAMES: dict[Service, str] = {"fred": "FRED", "yahoo": "Yahoo Finance"}
MAX_SYMBOLS = 50
TIMEOUT_SECONDS = 20.0

_FRED_URL = os.environ.get("CAUSALDASH_FRED_URL") or "https://fred.stlouisfed.org/graph/fredgraph.csv"
_MAX_REPLY_BYTES = 20 * 2**20
_MAX_REDIRECTS = 10
# A symbol becomes part of an address, so it has no character that means something there.
_SPELLING = {"fred": r"[A-Z0-9_]{1,40}", "yahoo": r"\^?[A-Z0-9][A-Z0-9.=&_-]{0,24}"}
_EXAMPLES = {"fred": "DCOILWTICO", "yahoo": "AAPL, ^GSPC or GC=F"}


@dataclass(frozen=True)
class SymbolList:
    service: Service
    symbols: dict[str, str]  # symbol → plain name


READY_LISTS = {
    "Oil benchmarks, spot (FRED)": SymbolList("fred", {"DCOILWTICO": "WTI", "DCOILBRENTEU": "Brent"}),
    "Oil and fuels, futures (Yahoo)": SymbolList(
        "yahoo", {"CL=F": "WTI", "BZ=F": "Brent", "HO=F": "Heating oil", "RB=F": "Gasoline"}
    ),
    "Gold and the dollar (Yahoo)": SymbolList("yahoo", {"GC=F": "Gold", "DX-Y.NYB": "Dollar index"}),
}

# FRED gives no hours, and Yahoo gives a future's trading day, where its close is the earlier settlement.
_CLOSES = {
    **dict.fromkeys(["DCOILWTICO", "CL=F", "BZ=F", "HO=F", "RB=F"], MARKETS["US oil and fuels"]),
    "DCOILBRENTEU": MARKETS["London stocks, Brent spot"],
    "GC=F": MARKETS["US gold futures"],
    "DX-Y.NYB": MARKETS["Currencies, New York close"],
}
# A shorter session is a half day. A longer one trades round the clock, and its end is no close.
_USUAL_SESSION = pd.Timedelta(hours=5), pd.Timedelta(hours=12)


def fetch_prices(*symbols: str, service: Service) -> pd.DataFrame:
    """The whole history of each symbol, as dates × symbols (in upper case).

    The closing times that are known are in ``attrs["closes"]``. A day that is still trading is left out.

    Args:
        symbols: The service's codes, such as "DCOILWTICO" or "GC=F".
        service: "fred", or "yahoo", whose prices are adjusted closes.
    """
    wanted = _checked(symbols, service)
    fetch = _from_fred if service == "fred" else _from_yahoo
    pool = ThreadPoolExecutor(max_workers=4)
    try:
        series = list(pool.map(fetch, wanted))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    prices = pd.concat(series, axis="columns", keys=wanted, sort=True).rename_axis("date")
    closes = {
        symbol: _CLOSES.get(symbol, one.attrs.get("close"))
        for symbol, one in zip(wanted, series, strict=True)
    }
    prices.attrs = {"closes": {symbol: close for symbol, close in closes.items() if close}}
    return prices


def _checked(symbols: tuple[str, ...], service: Service) -> list[str]:
    if service not in SERVICE_NAMES:
        raise InputError(f'There is no service {service!r:.40}. Choose "fred" or "yahoo".')
    for symbol in symbols:
        if not isinstance(symbol, str) or not re.fullmatch(f"(?ai){_SPELLING[service]}", symbol.strip()):
            raise InputError(
                f"{symbol!r:.60} is not spelled like a {SERVICE_NAMES[service]} symbol. "
                f"Give each on its own, such as {_EXAMPLES[service]}."
            )
    wanted = list(dict.fromkeys(symbol.strip().upper() for symbol in symbols))
    if not 1 <= len(wanted) <= MAX_SYMBOLS:
        raise InputError(f"Give from 1 to {MAX_SYMBOLS} symbols, such as {_EXAMPLES[service]}.")
    return wanted


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def _from_fred(symbol: str) -> pd.Series:
    address = f"{_FRED_URL}?{urllib.parse.urlencode({'id': symbol})}"
    deadline = time.monotonic() + TIMEOUT_SECONDS
    content = bytearray()
    try:
        with urllib.request.build_opener(_NoRedirects).open(address, timeout=TIMEOUT_SECONDS) as reply:
            while chunk := reply.read1(2**16):
                content += chunk
                if time.monotonic() > deadline:
                    raise TimeoutError
                if len(content) > _MAX_REPLY_BYTES:
                    raise _out_of_order("fred", "far more than a series")
            if reply.length:
                raise _out_of_order("fred", "only a part of the series")
    except urllib.error.HTTPError as error:
        error.close()
        if error.code in (400, 404):
            raise _unknown("fred", symbol) from None
        raise _out_of_order("fred", f"status {error.code}") from None
    except (OSError, http.client.HTTPException):
        raise _unreachable("fred") from None
    try:
        return read_file(symbol, bytes(content)).prices[symbol]
    except (InputError, KeyError):
        raise _empty("fred", symbol) from None


# yfinance reads any failed reply as an unknown ticker, so each thread notes the status of its last one.
_last_chart = threading.local()


@cache
def _yahoo_session() -> Any:
    """yfinance needs redirects for Yahoo's consent page. This session follows those, and no others."""
    from curl_cffi.requests import Session

    class YahooOnly(Session):
        def request(self, method: Any, url: str, *args: Any, **options: Any) -> Any:
            options["allow_redirects"] = False
            for _ in range(_MAX_REDIRECTS):
                parts = urllib.parse.urlsplit(url)
                if parts.scheme != "https" or not re.fullmatch(r"([\w-]+\.)*yahoo\.com(:443)?", parts.netloc):
                    break
                reply = super().request(method, url, *args, **options)
                if "/finance/chart/" in parts.path:
                    _last_chart.status = reply.status_code
                if reply.status_code not in (301, 302, 303, 307, 308):
                    return reply
                url = urllib.parse.urljoin(url, reply.headers.get("location") or "")
                options = options | {"params": None}
                if reply.status_code < 307:
                    method, options = "GET", options | {"data": None, "json": None}
            raise ValueError("redirected away from Yahoo")

    return YahooOnly(impersonate="chrome")


def _from_yahoo(symbol: str) -> pd.Series:
    import yfinance
    from curl_cffi.requests.exceptions import HTTPError
    from yfinance import exceptions

    # Otherwise being offline looks the same as an unknown ticker: an empty table.
    yfinance.config.debug.hide_exceptions = False
    # It keeps error replies too, so that one outage would block a ticker until a restart.
    yfinance.data.YfData.cache_get.cache_clear()
    _last_chart.status = 200
    try:
        ticker = yfinance.Ticker(symbol, session=_yahoo_session())
        history = ticker.history(period="max", auto_adjust=True, actions=False, timeout=TIMEOUT_SECONDS)
        about = ticker.get_history_metadata()
        kind, session = about.get("instrumentType"), about.get("currentTradingPeriod", {}).get("regular")
    except exceptions.YFRateLimitError:
        raise _out_of_order("yahoo", "a request to slow down") from None
    # yfinance checks a status only in a second look-up, made when the first did not find the ticker.
    except (exceptions.YFTickerMissingError, HTTPError):
        raise _yahoo_outage() or _unknown("yahoo", symbol) from None
    except (exceptions.YFException, ValueError, LookupError, TypeError):
        raise _yahoo_outage() or _out_of_order("yahoo", "something other than prices") from None
    except OSError:
        raise _unreachable("yahoo") from None
    closes = history["Close"].dropna().astype(float)
    if session and pd.Timestamp.now("UTC") < session["end"]:
        closes = closes[closes.index < (session["end"] - pd.Timedelta(seconds=1)).normalize()]
    if closes.empty:
        raise _empty("yahoo", symbol)
    # Days are stamped at midnight on the exchange's clock; in UTC, Tokyo's would fall on the day before.
    closes.index = pd.DatetimeIndex(closes.index).tz_localize(None).normalize().as_unit("us")
    closes.attrs["close"] = _yahoo_close(kind, session)
    return closes[~closes.index.duplicated(keep="last")]


def _yahoo_outage() -> InputError | None:
    status = _last_chart.status
    return _out_of_order("yahoo", f"status {status}") if status > 400 and status != 404 else None


def _yahoo_close(kind: str | None, session: dict[str, pd.Timestamp] | None) -> str | None:
    """A currency's stays unknown: Yahoo's close for one is often the day's open."""
    if kind == "CRYPTOCURRENCY":
        return MARKETS["Crypto"]
    if kind not in ("EQUITY", "ETF", "INDEX", "MUTUALFUND") or not session:
        return None
    (shortest, longest), end = _USUAL_SESSION, session["end"]
    return f"{end:%H:%M} {end.tz}" if shortest <= end - session["start"] <= longest else None


def _unknown(service: Service, symbol: str) -> InputError:
    return InputError(
        f'{SERVICE_NAMES[service]} does not know "{symbol}". Check the spelling on its website.'
    )


def _empty(service: Service, symbol: str) -> InputError:
    return InputError(
        f'{SERVICE_NAMES[service]} sent no prices for "{symbol}". Check the symbol, or try again later.'
    )


def _unreachable(service: Service) -> InputError:
    return InputError(
        f"{SERVICE_NAMES[service]} could not be reached, or did not answer within {TIMEOUT_SECONDS:g} "
        "seconds. Check the internet connection, or download the prices and upload the file."
    )


def _out_of_order(service: Service, answer: str) -> InputError:
    return InputError(
        f"{SERVICE_NAMES[service]} answered with {answer}. "
        "Try again in a few minutes, or download the prices and upload the file."
    )
