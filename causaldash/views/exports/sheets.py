"""The tables that are exported, each as a CSV file and as a sheet of the workbook."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from causaldash.core.arrays import Ints
from causaldash.core.ranking import largest
from causaldash.pipeline.result import Result
from causaldash.views.exports.bundle import Bundle
from causaldash.views.tables import GROUP_TABLES, HEADINGS, TABLES, Heading, backed_table
from causaldash.views.words.terms import link_name
from causaldash.views.words.verdicts import BEYOND_CHANCE

# Up to 200 MB of text. All pairs of 100 series over 5,000 days would be a gigabyte.
MOST_LINK_CELLS = 10_000_000
_FEWEST_LINKS = 12
_VERDICTS = ["p", "significant", "changed", "verdict"]

_HEADINGS = {
    **HEADINGS,
    "date": Heading("Date"),
    "row": Heading("Row"),
    "self_loop_mean": Heading("Stays, rolling mean", ".0%"),
    "self_loop_then": Heading("Stays, as known then", ".0%"),
    "direction_then": Heading("Direction, as known then", "+.2f"),
    "chance_share": Heading("Chance's limit", ".1%"),
    "p": Heading("p among its kind", ".3f"),
    "family_p": Heading("p among all results", ".3f"),
    "significant": Heading(BEYOND_CHANCE),
    "start": Heading("First window"),
    "end": Heading("Last window"),
    "from_date": Heading("Its spell began about"),
    "to_date": Heading("Its spell ended about"),
    "observed": Heading("Found", ",.2f"),
    "size": Heading("Size", ".3f"),
    "low": Heading("95% range, from", ",.2f"),
    "high": Heading("95% range, to", ",.2f"),
    "hurst_low": Heading("Hurst by chance, from", ".2f"),
    "hurst_high": Heading("Hurst by chance, to", ".2f"),
    "p_value": Heading("p-value", ".4f"),
    "f_test_p_value": Heading("p-value of the F test", ".4f"),
}


class Sheet(NamedTuple):
    title: str
    about: str
    table: Callable[[Bundle], pd.DataFrame]
    needs_check: bool = False


def heading(column: str) -> Heading:
    """Methods add columns of their own, which go by their names."""
    return _HEADINGS.get(column) or Heading(column.replace("_", " ").capitalize())


def links_written(result: Result, most_cells: int = MOST_LINK_CELLS) -> Ints:
    """The positions of all pairs or, if those are too many, of the pairs in focus and the most active."""
    activity = result.measurement.windows_on.copy()
    activity[result.focus] += len(result.dates) + 1
    count = max(most_cells // len(result.dates), _FEWEST_LINKS)
    return np.sort(largest(activity, count))


def links_left_out(result: Result) -> str:
    """What to tell the user if links.csv is not whole."""
    written, pairs = len(links_written(result)), len(result.measurement.pairs)
    if written == pairs:
        return ""
    return (
        f"links.csv has the {written:,} most active of {pairs:,} links. For all of them, choose fewer "
        "series or a larger step, or use result.p_values in Python."
    )


def links_by_window(result: Result, most_cells: int = MOST_LINK_CELLS) -> pd.DataFrame:
    """A column for each pair: its p-values or, for a method that has none, its symbols."""
    measurement, chosen = result.measurement, links_written(result, most_cells)
    if measurement.block.p_values is not None:
        table = pd.DataFrame(measurement.block.p_values[:, chosen], result.dates)
    else:
        names = pd.Index([symbol.name for symbol in measurement.method.alphabet])
        symbols = {place: pd.Categorical.from_codes(measurement.codes[:, place], names) for place in chosen}
        table = pd.DataFrame(symbols, result.dates)
    return _with_dates(table.set_axis([link_name(pair) for pair in measurement.pairs[chosen]], axis=1))


def _with_dates(table: pd.DataFrame) -> pd.DataFrame:
    name = "date" if isinstance(table.index, pd.DatetimeIndex) else "row"
    return table.rename_axis(name).reset_index(allow_duplicates=True)


def _pairs(bundle: Bundle) -> pd.DataFrame:
    table = TABLES["links"](bundle.result)
    if bundle.check is None:
        return table.join(bundle.leads.links[_VERDICTS].reset_index(drop=True)) if bundle.leads else table
    verdicts = bundle.check.pairs.drop(columns="share").rename(columns={"high": "chance_share"})
    return table.join(verdicts.reset_index(drop=True))


def _prices(bundle: Bundle) -> pd.DataFrame:
    """Row numbers stay out: read back in, they would be one more series."""
    prices = bundle.result.prepared.prices
    return _with_dates(prices) if isinstance(prices.index, pd.DatetimeIndex) else prices


def _listed(name: str) -> Callable[[Bundle], pd.DataFrame]:
    return lambda bundle: backed_table(name, bundle.full_backing if name in GROUP_TABLES else bundle.backing)


SHEETS = {
    "pairs.csv": Sheet("Pairs", "How often each link was on.", _pairs, needs_check=True),
    "spells.csv": Sheet(
        "Spells",
        "Each straight-line lead that beats chance: its delay, dates and size, with their 95% ranges.",
        lambda bundle: bundle.result.leads.spells.join(
            bundle.result.leads.links["doubt"], on=["source", "target"]
        ),
    ),
    "links.csv": Sheet(
        "Links by date",
        "Each link's p-value in each window, or its symbol if the method has no p-value.",
        lambda bundle: links_by_window(bundle.result),
    ),
    "timeline.csv": Sheet(
        "Timeline", "The pattern in force in each window.", lambda bundle: _with_dates(bundle.result.timeline)
    ),
    "nodes.csv": Sheet("Patterns", "Each set of links that was seen.", lambda bundle: bundle.patterns),
    "edges.csv": Sheet("Transitions", "Each step from one pattern to the next.", _listed("transitions")),
    "clusters.csv": Sheet(
        "Clusters", "Families of patterns that differ by small steps.", _listed("clusters")
    ),
    "regimes.csv": Sheet("Regimes", "Patterns that swap links and keep their total.", _listed("regimes")),
    "pathways.csv": Sheet(
        "Pathways", "The strongest routes along which links are gained or lost.", _listed("pathways")
    ),
    "communities.csv": Sheet(
        "Communities", "Patterns that often turn into one another.", _listed("communities")
    ),
    "prices.csv": Sheet("Prices", "The series on their common dates, after any shift or sampling.", _prices),
}
