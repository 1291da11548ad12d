"""``cd.leads`` beside statsmodels' whole-sample tests and the windowed analysis, and how it grows."""

import itertools
import os
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from statsmodels.tsa.stattools import grangercausalitytests

import causaldash as cd
from benchmarks.timing import best_seconds, print_table
from causaldash.models.leads import find_leads
from causaldash.models.leads.search import LeadOptions
from causaldash.prices.preparation import Preparation, Prepared, prepare
from tests.support.panels import garch_returns

_SAMPLED_PAIRS = 30


def _seconds(prepared: Prepared, repeats: int = 3) -> float:
    return best_seconds(lambda: find_leads(prepared, LeadOptions()), repeats)


def _beside_others() -> Iterator[list[str]]:
    if folder := os.environ.get("CAUSALDASH_REFERENCE_DATA"):
        prices = pd.read_csv(Path(folder) / "djs_29_stocks_daily.csv", index_col=0, parse_dates=True)
        stocks = prepare(prices, Preparation(closes="together"))
        pairs = [stocks.returns[list(pair)] for pair in itertools.permutations(prices.columns, 2)]
        some = best_seconds(
            lambda: [grangercausalitytests(pair, maxlag=5) for pair in pairs[:_SAMPLED_PAIRS]], 1
        )
        ours = _seconds(stocks)
        yield [
            "29 stocks",
            f"{ours:.2f} s",
            f"1/{some * len(pairs) / _SAMPLED_PAIRS / ours:.0f} of statsmodels",
        ]
    markets = cd.example("markets")
    ours, windowed = (
        _seconds(prepare(markets, Preparation())),
        best_seconds(lambda: cd.analyze(markets, window=60)),
    )
    yield ["`markets`", f"{ours:.3f} s", f"{ours / windowed:.1f}× its windowed analysis"]


def _growth() -> Iterator[list[str]]:
    for series, days in ((10, 5000), (100, 5000), (4, 100_000), (4, 1_000_000)):
        prepared = prepare(garch_returns(series, days, 0), Preparation(transform="none", closes="together"))
        tracemalloc.start()
        find_leads(prepared, LeadOptions())
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        seconds = _seconds(prepared, 1)
        each = seconds / (series * (series - 1) * days)
        yield [f"{series} × {days:,}", f"{seconds:.1f} s", f"{1e9 * each:.0f} ns", f"{peak / 2**20:,.0f} MiB"]


def main() -> None:
    print_table("Leads, 199 draws", ["data", "time", "ratio"], _beside_others())
    print_table("How the leads grow", ["series × days", "time", "for each pair and day", "peak"], _growth())


if __name__ == "__main__":
    main()
