"""How much of the graph lasts when the window grows by one value, and how often noise switches a link on.

These sets of series played no part in choosing the rule. All but the currencies are read from the folder
named by CAUSALDASH_REFERENCE_DATA.
"""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import comb

import causaldash as cd
from benchmarks.timing import print_table
from causaldash.core.arrays import Ints
from causaldash.pipeline.result import Result
from causaldash.views.graph.palette import group_colours
from causaldash.views.graph.placement import place_nodes
from tests.support.panels import garch_returns, with_lead

_WINDOWS = (30, 60, 120)
_FUELS = (
    ["brent", "diesel_ny", "rbob_la", "propane_mont_belvieu"],
    ["wti", "jet_fuel_gulf", "diesel_la", "henry_hub_gas"],
    ["gasoline_gulf", "heating_oil_ny", "diesel_gulf", "henry_hub_gas"],
)


def _in_fours(prices: pd.DataFrame) -> list[pd.DataFrame]:
    """Columns far apart. The rule was chosen on fours of neighbours, which share no pair with these."""
    count = prices.shape[1] // 4
    return [prices.iloc[:, first : 4 * count : count] for first in range(count)]


def _panels() -> Iterator[tuple[str, list[pd.DataFrame]]]:
    yield "euro rates", _in_fours(cd.example("currencies"))
    if folder := os.environ.get("CAUSALDASH_REFERENCE_DATA"):
        stocks, fuels = (
            cd.read_prices(Path(folder) / f"{name}_daily.csv")
            for name in ("djs_29_stocks", "eia_energy_spot")
        )
        yield "Dow stocks", _in_fours(stocks)
        yield "fuels", [fuels[names].dropna().loc[lambda table: (table > 0).all(axis=1)] for names in _FUELS]


def adjusted_rand(one: Ints, other: Ints) -> float:
    """Agreement of two labellings of the same dates: 1 if they group them alike, 0 as by chance."""
    counts = pd.crosstab(one, other).to_numpy()
    both, rows, columns = (comb(part, 2).sum() for part in (counts, counts.sum(axis=1), counts.sum(axis=0)))
    expected, most = rows * columns / comb(len(one), 2), (rows + columns) / 2
    return (both - expected) / (most - expected) if most > expected else 1.0


def _clusters(result: Result) -> Ints:
    return result.structure.clusters.of_node[result.network.sequence]


def _lasting(one: Result, other: Result) -> tuple[float, float]:
    """Over the dates with a link: the share that keep their colour, and the median move of their dot."""
    colours, spots = [], []
    for result in (one, other):
        positions = place_nodes(result.network).positions
        colours.append(np.array(group_colours(result, "cluster"))[_clusters(result)][-len(other.dates) :])
        spots.append(positions[result.network.sequence][-len(other.dates) :] / np.ptp(positions[:, 0]))
    linked = one.measurement.links[1:].any(axis=1) & other.measurement.links.any(axis=1)
    return np.mean((colours[0] == colours[1])[linked]), np.median(np.hypot(*(spots[0] - spots[1])[linked].T))


def _agreement(panels: list[pd.DataFrame], window: int) -> list[str]:
    scores: dict[bool, list[float]] = {False: [], True: []}
    lasting = []
    for prices in panels:
        for steady, found in scores.items():
            one, other = (cd.analyze(prices, cd.Granger(steady=steady), window + more) for more in (0, 1))
            found.append(adjusted_rand(_clusters(one)[1:], _clusters(other)))
        lasting.append(_lasting(one, other))
    indices = np.mean(scores[False]), np.mean(scores[True]), min(scores[True])
    return [*(f"{index:.2f}" for index in indices), *(f"{share:.0%}" for share in np.mean(lasting, axis=0))]


def _time_on(window: int) -> list[str]:
    noise = garch_returns(4, 40_000, 0)
    linked = with_lead(noise, "S0", "S1", 0.5)
    methods = cd.Granger(), cd.Granger(steady=True)
    shares = [cd.measure(noise, method, window).links.mean() for method in methods]
    shares += [cd.measure(linked, method, window).links[:, 0].mean() for method in methods]
    if window >= 60:
        strict = cd.Granger(steady=True, false_discovery=True)
        shares.append(cd.measure(noise, strict, window).links.any(axis=1).mean())
    return [f"{100 * share:.1f}" for share in shares] + ["too short"] * (5 - len(shares))


def main() -> None:
    print_table(
        "Clusters at windows w and w + 1 (adjusted Rand index over dates)",
        [
            "panels of four",
            "w",
            "papers' rule, mean",
            "steady, mean",
            "steady, lowest",
            "same colour",
            "move, of the width",
        ],
        (
            [f"{len(panels)} of {name}", window, *_agreement(panels, window)]
            for name, panels in _panels()
            for window in _WINDOWS
        ),
    )
    print_table(
        "Percent of windows with a link on",
        ["w", "noise", "noise, steady", "link of 0.5", "link of 0.5, steady", "any, with false_discovery"],
        ([window, *_time_on(window)] for window in _WINDOWS),
    )
