"""False alarms, misses and dating of ``cd.leads`` on simulated panels, beside the recursive Wald test.

``python -m benchmarks.leads [PANELS] [FIRST_SEED] [TABLE...]``
"""

import sys
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

import causaldash as cd
from benchmarks.timing import print_table
from causaldash.models.leads import Leads, find_leads
from causaldash.models.leads.residuals import volatility
from causaldash.models.leads.search import LeadOptions
from causaldash.prices.preparation import Preparation, prepare
from tests.support import worlds
from tests.support.panels import garch_returns, with_lead

World = Callable[[int], pd.DataFrame]
PAIR = ("S0", "S1")
PLANTED = {
    "0.4 for 300 days": (0.4, slice(600, 900), 1),
    "0.3 for 300 days": (0.3, slice(600, 900), 1),
    "0.12 throughout": (0.12, slice(None), 1),
    "0.6 for 80 days": (0.6, slice(603, 683), 1),
    "0.4 for 300 days, three days late": (0.4, slice(600, 900), 3),
}


def _plain(seed: int) -> pd.DataFrame:
    return garch_returns(4, 1500, seed)


def _leads(returns: pd.DataFrame, conditional: bool = False, **preparation: object) -> Leads:
    options = Preparation(
        **{"transform": "none", "closes": returns.attrs.get("closes", "together"), **preparation}
    )
    return find_leads(prepare(returns, options), LeadOptions(conditional))


def _rate(outcomes: list[bool]) -> str:
    return f"{np.mean(outcomes):.1%}"


def false_alarms(seeds: range) -> Iterator[list[str]]:
    cases: dict[str, Callable[[int], Leads]] = {
        "nothing else": lambda seed: _leads(_plain(seed)),
        "autocorrelation 0.3, correlation 0.7": lambda seed: _leads(garch_returns(4, 1500, seed, 0.7, 0.3)),
        "a 300-day crisis": lambda seed: _leads(worlds.crisis(seed)),
        "60% of returns are zero": lambda seed: _leads(worlds.mostly_still(seed)),
        "skewed shocks, and falls raise volatility": lambda seed: _leads(worlds.skewed(seed)),
        "closes a quarter of a day apart": lambda seed: _leads(worlds.quarter_days(seed)),
        "the same, conditional": lambda seed: _leads(worlds.quarter_days(seed), True),
        "the same, times unknown": lambda seed: _leads(worlds.quarter_days(seed), closes=None),
        "the same, times unknown, conditional": lambda seed: _leads(
            worlds.quarter_days(seed), True, closes=None
        ),
        "100 values": lambda seed: _leads(garch_returns(4, 100, seed)),
        "20,000 values": lambda seed: _leads(garch_returns(4, 20_000, seed)),
        "12 series of 300 values, conditional": lambda seed: _leads(garch_returns(12, 300, seed), True),
        "price levels": lambda seed: _leads(_plain(seed).cumsum() + 10),
        "levels that wander slowly, as volatility does": lambda seed: _leads(worlds.wandering(seed)),
        "300 months with a shared season": lambda seed: _leads(worlds.seasonal(seed)),
    }
    for name, search in cases.items():
        yield [name, _rate([(search(seed).links["verdict"] == "lead").any() for seed in seeds])]


def power(seeds: range) -> Iterator[list[str]]:
    panels = [_plain(seed) for seed in seeds]
    for name, (size, days, delay) in PLANTED.items():
        spells = (_leads(with_lead(panel, *PAIR, size, days, delay)).spells for panel in panels)
        yield [name, _rate([(_of_pair(found)["delay"] == delay).any() for found in spells])]
    for name, pair, delay in (
        ("0.4 for 300 days, earlier close to later", PAIR, 1),
        ("later close to earlier, two days", PAIR[::-1], 2),
    ):
        led = (with_lead(worlds.quarter_days(seed), *pair, 0.4, slice(600, 900), delay) for seed in seeds)
        yield [name, _rate([_leads(panel).verdict(pair) == "lead" for panel in led])]


def rival(seeds: range, weighted: bool = False) -> Iterator[list[str]]:
    """The recursive Wald test at lag 1, given the exact 5% value of its largest statistic over all pairs."""

    def largest(panel: pd.DataFrame, pair: tuple[str, str], window: int) -> float:
        returns = panel[list(pair)].div(volatility(np.array(panel[pair[1]])) if weighted else 1, axis=0)
        test = cd.recursive_granger(returns, *pair, lag=1, window=window, transform="none")
        return float(test.statistics["recursive"].max())

    panels, windows = [_plain(seed) for seed in seeds], (300, 80)
    pairs = [(source, target) for source in panels[0] for target in panels[0] if source != target]
    bars = {
        window: np.quantile([max(largest(panel, pair, window) for pair in pairs) for panel in panels], 0.95)
        for window in windows
    }
    for name, lead in PLANTED.items():
        led = [with_lead(panel, *PAIR, *lead) for panel in panels]
        yield [
            name,
            *(_rate([largest(panel, PAIR, window) > bar for panel in led]) for window, bar in bars.items()),
        ]


def weighted_rival(seeds: range) -> Iterator[list[str]]:
    """The same, helped by the weights that the leads use."""
    return rival(seeds, weighted=True)


def constant(seeds: range) -> Iterator[list[str]]:
    for name, world in {"plain": _plain, "crisis": worlds.crisis}.items():
        panels = [world(seed).iloc[:, :2] for seed in seeds]
        for size in (0.2, 0.5, 0.9):
            found = [_leads(with_lead(panel, *PAIR, size)) for panel in panels]
            dated = [bool(leads.links["changed"][PAIR]) for leads in found]
            yield [
                f"{size}, {name}",
                _rate(dated),
                _rate([_of_pair(leads.spells)["delay"].nunique() > 1 for leads in found]),
                _rate([leads.links["significant"][PAIR[::-1]] for leads in found]),
            ]


def dating(seeds: range) -> Iterator[list[str]]:
    panels = [_plain(seed) for seed in seeds]
    for size in (0.3, 0.5, 0.9):
        errors, covered, held, dated = [], [], [], []
        for panel in panels:
            spells = _of_pair(_leads(with_lead(panel, *PAIR, size, slice(600, 900))).spells)
            if len(spells):
                spell, truth = spells.loc[spells["size"].idxmax()], panel.index[[600, 899]]
                errors += list(
                    np.abs(panel.index.get_indexer([spell["from_date"], spell["to_date"]]) - [600, 899])
                )
                held += [
                    spell["from_earliest"] <= truth[0] <= spell["from_latest"],
                    spell["to_earliest"] <= truth[1] <= spell["to_latest"],
                ]
                covered.append(spell["low"] <= size <= spell["high"])
                dated.append(spell["began"] and spell["ended"])
        yield [str(size), _rate(dated), f"{np.median(errors):.0f} days", _rate(held), _rate(covered)]


def quote_noise(seeds: range) -> Iterator[list[str]]:
    noisy = [_leads(worlds.noisy_quote(seed)).links.loc[PAIR] for seed in seeds]
    true = [_leads(with_lead(_plain(seed).iloc[:, :2], *PAIR, 0.2)).links.loc[PAIR] for seed in seeds]
    for name, links in {"noise in the target's quotes": noisy, "a true lead of 0.2": true}.items():
        doubted = [link["doubt"] == "quote noise" for link in links if link["significant"]]
        yield [name, _rate([link["significant"] for link in links]), _rate(doubted)]


def _of_pair(spells: pd.DataFrame) -> pd.DataFrame:
    return spells[(spells["source"] == PAIR[0]) & (spells["target"] == PAIR[1])]


TABLES = {
    false_alarms: ["no lead, but", "panels with a lead"],
    power: ["planted lead", "found at its own delay"],
    rival: ["planted lead", "recursive Wald, shortest window 300", "80"],
    weighted_rival: ["planted lead", "weighted recursive Wald, shortest window 300", "80"],
    constant: ["constant lead", "given dates", "given a second delay", "the reverse link passes"],
    dating: [
        "lead of 300 days",
        "both ends claimed",
        "median error of an end",
        "ends in range",
        "size in range",
    ],
    quote_noise: ["data", "passes", "of those, called noise"],
}


def main() -> None:
    panels, first = (int(number) for number in [*sys.argv[1:3], *["1000", "100000"][len(sys.argv[1:3]) :]])
    with cd.running(threads=1):
        for table, headings in TABLES.items():
            if table.__name__ in (sys.argv[3:] or [table.__name__]):
                print_table(
                    f"{table.__name__}, {panels:,} panels", headings, table(range(first, first + panels))
                )


if __name__ == "__main__":
    main()
