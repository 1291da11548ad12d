"""How often each test reports a link that is not there, and how often it finds one that is.

Every window is a fresh stretch of heavy-tailed, correlated returns under one shared GARCH variance. Series
S0 to S3 make two pairs, S0 → S1 and S2 → S3, in which links are planted. The nominal rate is 5%.
"""

from functools import cache

import numpy as np
import pandas as pd

import causaldash as cd
from benchmarks.timing import print_table
from causaldash.methods.base import Method, ordered_pairs
from causaldash.methods.measurement import links_on, measure_values
from tests.support.panels import garch_returns, with_lead

DAYS = 400_000
WHOLE_SAMPLE = 1500
PLANTED = [("S0", "S1"), ("S2", "S3")]


@cache
def unlinked(series: int = 4, autocorrelation: float = 0.0) -> pd.DataFrame:
    return garch_returns(series, DAYS, seed=series, correlation=0.7, autocorrelation=autocorrelation)


@cache
def linear() -> pd.DataFrame:
    return with_lead(with_lead(unlinked(), *PLANTED[0], 0.3), *PLANTED[1], 0.3)


@cache
def curved() -> pd.DataFrame:
    """The target follows the size of yesterday's source, whatever its sign."""
    returns = unlinked()
    sizes = returns.abs().shift(fill_value=0)
    return returns.assign(**{target: returns[target] + 0.8 * sizes[source] for source, target in PLANTED})


def links(returns: pd.DataFrame, method: Method, window: int, most: int = 1000) -> pd.DataFrame:
    """Whether each link is on in windows that do not overlap, even where ``measure`` would refuse."""
    symbols = measure_values(returns.to_numpy()[: most * window].T, method, window, window).symbols
    return pd.DataFrame(links_on(method, symbols), columns=ordered_pairs(returns.columns))


def whole_links(returns: pd.DataFrame, method: Method, samples: int) -> pd.DataFrame:
    if not isinstance(method, cd.Predictability):
        return links(returns, method, WHOLE_SAMPLE)  # The others treat it as one long window.
    pieces = (returns.iloc[number * WHOLE_SAMPLE :][:WHOLE_SAMPLE] for number in range(samples))
    return pd.DataFrame([method.whole_sample(piece)["p_value"] < 0.05 for piece in pieces])


def percent(on: pd.DataFrame | pd.Series) -> str:
    return f"{100 * on.to_numpy().mean():.1f}"


def windowed_tests() -> None:
    cases = {
        "Granger": (cd.Granger(), (30, 120, 500)),
        "Granger, paper's recipe": (cd.Granger(lag="bic", test="f"), (30, 120, 500)),
        "Predictability": (cd.Predictability(), (60, 120, 250, 500)),
        "Predictability, 2 days of history": (cd.Predictability(history=2), (250,)),
        "Transfer entropy": (cd.TransferEntropy(), (100, 250, 500, 1000, 5000)),
    }
    rows = (
        [
            name,
            window,
            percent(links(unlinked(), method, window)),
            *(percent(links(planted(), method, window, 400)[PLANTED]) for planted in (linear, curved)),
        ]
        for name, (method, windows) in cases.items()
        for window in windows
    )
    print_table("Windows, %", ["test", "window", "false links", "finds linear", "finds curved"], rows)


def conditioning() -> None:
    chain = with_lead(with_lead(unlinked(8).iloc[:, :3], "S0", "S1", 0.8), "S1", "S2", 0.8)
    rows = (
        [window, percent(links(unlinked(8), cd.Granger(conditional=True), window))]
        for window in (30, 60, 120, 500)
    )
    print_table("Conditional Granger on 8 series, %", ["window", "false links"], rows)
    steps = [("S0", "S1"), ("S1", "S2"), ("S0", "S2")]
    found = {
        name: links(chain, cd.Granger(lag=2, conditional=name == "conditional"), 250)
        for name in ("pairwise", "conditional")
    }
    print_table(
        "The chain A → B → C, lag 2, window 250, %",
        ["Granger", "A → B", "B → C", "A → C (indirect)"],
        ([name, *(percent(on[step]) for step in steps)] for name, on in found.items()),
    )


def price_levels() -> None:
    methods = {
        "Granger": cd.Granger(),
        "Granger, extra_lags=1": cd.Granger(extra_lags=1),
        "Predictability": cd.Predictability(),
        "Transfer entropy (refused)": cd.TransferEntropy(),
    }
    rows = (
        [
            name,
            percent(links(unlinked().cumsum(), method, 250, 500)),
            percent(links(linear().cumsum(), method, 250, 300)[PLANTED]),
        ]
        for name, method in methods.items()
    )
    print_table("Log prices, window 250, %", ["test", "false links", "finds linear"], rows)


def persistence() -> None:
    windows = (100, 250, 500, 5000)
    rows = (
        [memory, *(percent(links(unlinked(4, memory), cd.TransferEntropy(), window)) for window in windows)]
        for memory in (0.2, 0.3, 0.5)
    )
    header = ["autocorrelation", *(f"window {window}" for window in windows)]
    print_table("False links of transfer entropy on persistent returns, %", header, rows)


def stale_prices() -> None:
    moves = np.random.default_rng(0).random(unlinked().shape)
    methods = cd.Granger(), cd.Predictability(), cd.TransferEntropy()

    def row(share: float) -> list[str]:
        stale = unlinked() * (moves > share)
        led = with_lead(with_lead(stale, *PLANTED[0], 0.6), *PLANTED[1], 0.6) * (moves > share)
        rates = (
            f"{percent(links(stale, method, 250, 300))} ({percent(links(led, method, 250, 200)[PLANTED])})"
            for method in methods
        )
        return [f"{share:.0%}", *rates]

    header = ["days without a move", *(method.title for method in methods)]
    title = "Stale prices, window 250: false links (and a lead of 0.6 found), %"
    print_table(title, header, map(row, (0.3, 0.6, 0.8)))


def short_windows() -> None:
    returns = unlinked().iloc[:60_000, :2]
    returns = returns.assign(S1=returns["S0"].shift(fill_value=0) + 0.1 * returns["S1"])
    rows = (
        [lag, *(f"{window} ({percent(links(returns, method, window)[PLANTED[0]])})" for window in windows)]
        for lag in (1, 3, 5, 8, 15)
        for method in [cd.Granger(lag=lag)]
        for windows in [(method.shortest_window(2), method.ample_window(2))]
    )
    print_table(
        "Robust Granger: windows (and a near-perfect lead found, %)", ["lag", "shortest", "offered"], rows
    )


def whole_samples() -> None:
    rows = (
        [
            method.title,
            percent(whole_links(unlinked(), method, 60)),
            *(
                percent(whole_links(planted().iloc[:, :2], method, 100)[PLANTED[0]])
                for planted in (linear, curved)
            ),
        ]
        for method in (cd.Granger(), cd.Predictability(), cd.TransferEntropy())
    )
    print_table(
        "Whole samples of 1,500 days, %", ["test", "false links", "finds linear", "finds curved"], rows
    )


def pattern_causality() -> None:
    panels = {correlation: garch_returns(4, DAYS // 2, 0, correlation) for correlation in (0, 0.3, 0.7)}
    rows = (
        [correlation, percent(links(panel, cd.PatternCausality(), 600))]
        for correlation, panel in panels.items()
    )
    print_table("Pattern causality with no lead, window 600, %", ["same-day correlation", "links on"], rows)


def main() -> None:
    for report in (
        windowed_tests,
        conditioning,
        price_levels,
        persistence,
        stale_prices,
        short_windows,
        whole_samples,
        pattern_causality,
    ):
        report()


if __name__ == "__main__":
    main()
