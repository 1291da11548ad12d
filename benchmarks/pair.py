"""One pair in depth: the speed of the recursive tests and the ties, and how often each claim is wrong.

``python -m benchmarks.pair [RUNS]``
"""

import sys
import time
from collections.abc import Callable, Iterator
from itertools import permutations

import numpy as np
import pandas as pd
from statsmodels.tsa.stattools import coint

import causaldash as cd
from benchmarks.timing import print_table
from causaldash.models.pair.forecast import forecast_gain
from causaldash.models.pair.response import PassThrough
from causaldash.models.pair.series import Series
from causaldash.models.pair.ties import find_ties
from causaldash.models.recursive import RecursiveTest
from causaldash.prices.preparation import Preparation, prepare
from tests.support.pairs import random_walks, tied_prices, wald_by_qr
from tests.support.panels import as_prices, garch_returns, with_lead

Rows = Iterator[list[str]]


def _series(prices: pd.DataFrame, closes: str | None = "together") -> Series:
    return Series(prepare(prices, Preparation(closes=closes)))


def _cpu_seconds(work: Callable[[], object]) -> float:
    work()
    started = time.process_time()
    work()
    return time.process_time() - started


def _recursive_speed(robust: bool) -> list[str]:
    prices = random_walks(4, 664, 0)

    def run() -> RecursiveTest:
        return cd.recursive_granger(prices, "S1", "S0", 4, 1, True, 72, "log", robust=robust)

    var, random = run().var, np.random.default_rng(0)
    ends = var.row_count - var.window + 1
    stretches = np.transpose(np.triu_indices(ends))
    fits = [slice(first, last + var.window) for first, last in random.choice(stretches, 1000)]
    outcomes, tested = var.values[var.order :, 0], var.source_columns[:4]
    theirs = _cpu_seconds(lambda: [wald_by_qr(var.regressors[s], outcomes[s], tested, robust) for s in fits])
    ours = _cpu_seconds(lambda: run().statistics)
    label = f"recursive sequence{', robust' if robust else ''}: 4 × 664, lags 4 + 1"
    return [
        label,
        f"{ours * 1000:,.0f}",
        "a QR fit for each stretch",
        f"{theirs / 1000 * len(stretches) / ours:,.0f}×",
    ]


def _tie_speed() -> list[str]:
    prices = random_walks(29, 4500, 0)
    series, logs = _series(prices), np.log(prices)
    ours = _cpu_seconds(lambda: find_ties(series))
    some = list(permutations(prices.columns[:4], 2))
    theirs = _cpu_seconds(lambda: [coint(logs[a], logs[b], maxlag=10, autolag=None) for a, b in some])
    return [
        "ties, with their bootstrap: 29 × 4,500",
        f"{ours * 1000:,.0f}",
        "statsmodels' `coint`",
        f"{theirs / len(some) * 29 * 28 / ours:,.0f}×",
    ]


def _shares(outcomes: list) -> list[str]:
    return [f"{share:.1%}" for share in np.atleast_1d(np.mean(outcomes, axis=0))]


def _recursive_rates(runs: int) -> Rows:
    for kind, series, days, lag, robust, lead in [
        ("plain", 2, 150, 1, False, 0),
        ("plain", 4, 300, 2, False, 0),
        ("clustered", 2, 300, 2, False, 0),
        ("calming", 2, 200, 1, False, 0),
        ("plain", 2, 100, 1, True, 0),
        ("plain", 2, 300, 1, False, 0.5),
    ]:
        passed = []
        for seed in range(runs):
            returns = np.log(random_walks(series, days, seed, kind)).diff().fillna(0)
            prices = as_prices(with_lead(returns, "S1", "S0", lead, slice(100, 200)))
            test = cd.recursive_granger(
                prices, "S1", "S0", lag, 1, True, None, "log", robust=robust, draws=19, seed=seed
            )
            passed.append(test.summary["passes"])
        label = f"{lead} for 100 days" if lead else "no link"
        yield [f"{label}: {series} × {days} {kind} walks{', robust' if robust else ''}", *_shares(passed)]


def _false_ties(runs: int) -> Rows:
    for kind, series, days in [
        ("plain", 2, 100),
        ("plain", 4, 1500),
        ("clustered", 4, 1500),
        ("calming", 4, 1500),
        ("noisy", 4, 1500),
        ("clustered", 12, 500),
    ]:
        panels = (find_ties(_series(random_walks(series, days, seed, kind))) for seed in range(runs))
        yield [f"{series} × {days:,} {kind} walks", *_shares([bool(found.tied) for found in panels])]


def _true_ties(runs: int) -> Rows:
    for half_life, share, later in [(3, 1, 0), (20, 1, 0), (50, 1, 0), (10, 0.5, 0), (10, 1, 0.75)]:
        prices = (tied_prices(2500, half_life, seed, share, later) for seed in range(runs))
        ties = [find_ties(_series(each, None if later else "together")).of("S0", "S1") for each in prices]
        right = ("S1",) if share == 1 else ("S0", "S1")
        outcomes = [
            (
                tie.verdict == "tied",
                tie.adjusters == right,
                tie.follower not in (None, *(right if share == 1 else ())),
                tie.half_life[1] < half_life < tie.half_life[2],
            )
            for tie in ties
        ]
        label = f"{half_life} days, {'one side' if share == 1 else 'both'}"
        label += ", which closes later at an unknown time" if later else ""
        yield [label, *_shares(outcomes), f"{np.median([tie.half_life[0] for tie in ties]):.1f}"]


def _response_rates(runs: int) -> Rows:
    for days, lead in [(300, 0), (2500, 0), (300, 0.3), (2500, 0.15)]:
        outcomes = []
        for seed in range(runs):
            series = _series(as_prices(with_lead(garch_returns(2, days, seed), "S0", "S1", lead)))
            sizes = PassThrough(series, "S0", "S1")
            last, middle = sizes.response().iloc[-1], series.prepared.returns.index[days // 2]
            outcomes.append(
                (
                    last["low"] < 0.5 + lead < last["high"],
                    sizes.sizes()["steady_p"]["at once"] < 0.05,
                    sizes.asymmetry()["p"]["in all"] < 0.05,
                    sizes.splits([("", middle)])["p"].iloc[-1] < 0.05,
                    forecast_gain(series, "S0", "S1").helped,
                )
            )
        yield [f"{days:,} days, lead {lead}", *_shares(outcomes)]


def main() -> None:
    runs = int(sys.argv[1]) if sys.argv[1:] else 300
    with cd.running(threads=1):
        speeds = [_recursive_speed(False), _recursive_speed(True), _tie_speed()]
        print_table("Speed on one core", ["work", "ms", "against", "faster"], speeds)
        print_table(
            "Recursive tests pass", ["data", "forward", "rolling", "recursive"], _recursive_rates(runs)
        )
        print_table("Panels with a false tie", ["data", "share"], _false_ties(runs))
        print_table(
            "Tied pairs of 2,500 days",
            [
                "half-life, and who adjusts",
                "found",
                "right adjusters",
                "one side wrongly named",
                "range holds it",
                "median half-life",
            ],
            _true_ties(runs // 4),
        )
        print_table(
            "A constant, symmetric response",
            [
                "data",
                "range holds it",
                "said to change",
                "said to be asymmetric",
                "split differs",
                "forecast helped",
            ],
            _response_rates(runs // 2),
        )


if __name__ == "__main__":
    main()
