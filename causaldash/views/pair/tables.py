"""The tables of one pair: numbers for the workbook, and text for the page, the report and LaTeX."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from causaldash.core.phrases import counted
from causaldash.evidence.pair import PairStudy
from causaldash.models.pair.response import DELAYS
from causaldash.models.pair.ties import Tie, Ties
from causaldash.models.recursive import RecursiveTest
from causaldash.models.recursive.diagnostics import GRID_WINDOWS, MOST_LISTED
from causaldash.prices.tables import spell_date
from causaldash.views.tables import Heading
from causaldash.views.words.terms import spell_number

_P, _SIZE, _TWO, _THREE, _COUNT = ".4f", ".4g", ".2f", ".3f", ",d"
_RANGE = {"low": Heading("95% from", _SIZE), "high": Heading("to", _SIZE)}
_DIFFERENCE = {
    "difference": Heading("Difference", _SIZE),
    **{f"difference_{end}": heading for end, heading in _RANGE.items()},
    "p": Heading("p", _P),
}
_DATES = {"from_date": Heading("From"), "to_date": Heading("To")}
_PART = {"part": Heading("Part")}
_SERIES = {"series": Heading("Series"), "form": Heading("Form")}
_PARTS = (
    f"At once is the same date and any step that overlaps it in time; delayed is the next {DELAYS} steps."
)
_MOVES = "Levels are logs, and moves are in percent, for prices tested as returns."


class Table(NamedTuple):
    title: str
    """Short enough to name a sheet."""
    note: str
    frame: pd.DataFrame
    headings: list[Heading]

    @property
    def labels(self) -> list[str]:
        return [heading.label for heading in self.headings]

    @property
    def rows(self) -> list[list[str]]:
        """As text. Sizes share their decimals, so that columns can be compared by eye."""
        sizes = self.frame.loc[:, [heading.form == _SIZE for heading in self.headings]].to_numpy(dtype=float)
        largest = np.abs(sizes[np.isfinite(sizes)]).max(initial=0) or 1
        shared = f"z,.{int(np.clip(2 - np.floor(np.log10(largest)), 0 if largest > 1e4 else 2, 12))}f"
        forms = [shared if heading.form == _SIZE else heading.form for heading in self.headings]
        return [list(map(_cell, row, forms)) for row in self.frame.itertuples(index=False)]


def _cell(value: Any, form: str) -> str:
    if pd.isna(value):
        return "–"
    if form == _P:
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    if isinstance(value, bool | np.bool_):
        return "Yes" if value else "No"
    if form:
        return spell_number(value, form if form.startswith("z") or form == _COUNT else f"z{form}")
    return spell_date(value) if isinstance(value, pd.Timestamp) else str(value)


def _table(title: str, note: str, frame: pd.DataFrame, **headings: Heading) -> Table:
    return Table(title, note, frame.reset_index().reindex(columns=list(headings)), list(headings.values()))


def response_table(response: pd.DataFrame) -> Table:
    note = "The target's move so far, for a move of 1 in the source."
    sizes = {"size": Heading("So far", _SIZE), **_RANGE, "added": Heading("Added", _SIZE)}
    return _table("Response", note, response, step=Heading("Step", _COUNT), **sizes, timing=Heading("Timing"))


def size_tables(study: PairStudy) -> list[Table]:
    size = {"size": Heading("Size", _SIZE), **_RANGE}
    sides = {side: Heading(side.capitalize(), _SIZE) for side in ("rises", "falls")}
    split = {side: Heading(side.capitalize(), _SIZE) for side in ("before", "after")}
    event = {"event": Heading("Event"), "date": Heading("Date")}
    exploring = "For exploring: a date chosen by eye makes p too small."
    return [
        _table(
            "Sizes", _PARTS, study.sizes, **_PART, **size, steady_p=Heading("p of one size over time", _P)
        ),
        _table("Rises and falls", "", study.asymmetry, **_PART, **sides, **_DIFFERENCE),
        _table("Before and after", exploring, study.splits(), **event, **_PART, **split, **_DIFFERENCE),
    ]


def periods_table(study: PairStudy) -> Table:
    return _table(
        "Size by period",
        _PARTS,
        study.size_over_time,
        **_DATES,
        **_PART,
        size=Heading("Size", _SIZE),
        **_RANGE,
    )


def speeds_table(tie: Tie) -> Table:
    speeds = pd.DataFrame([{"series": name, **speed.columns()} for name, speed in tie.speeds.items()])
    shares = {"size": "Closes in one step", "low": "95% from", "high": "to"}
    headings = {column: Heading(label, ".1%") for column, label in shares.items()}
    return _table(
        "Who closes the gap", "As a share of the gap.", speeds, series=Heading("Series"), **headings
    )


def ties_table(ties: Ties) -> Table:
    note = (
        f"Second = intercept + slope × first, in logs for prices tested as returns. The critical value "
        f"and p allow for {counted(ties.tested, 'pair')}."
    )
    return _table(
        "Long-run ties",
        note,
        ties.table.assign(critical_value=ties.critical_values).sort_values("statistic", kind="stable"),
        first=Heading("First"),
        second=Heading("Second"),
        verdict=Heading("Verdict"),
        statistic=Heading("Engle-Granger", _TWO),
        p=Heading("p", _P),
        slope=Heading("Slope", ".3g"),
        half_life=Heading("Half-life", ",.1f"),
        gap_now=Heading("Latest gap", ".3g"),
        adjuster=Heading("Who adjusts"),
        critical_value=Heading("5% critical value", _TWO),
    )


def recursive_tables(test: RecursiveTest) -> list[Table]:
    sequence, largest = Heading("Test"), Heading("Largest", _TWO)
    return [
        _table(
            "Recursive tests",
            f"Wald statistics of {test.source} in the equation of {test.target}. All dates at once give "
            f"{spell_number(test.whole_sample, _TWO)}, on {counted(test.options.lag, 'degree')} of freedom.",
            test.summary,
            sequence=sequence,
            largest=largest,
            at=Heading("At"),
            critical_value=Heading("5% critical value", _TWO),
            p=Heading("p", _P),
        ),
        _table(
            "Recursive episodes",
            "The end dates of the stretches whose statistic is above the critical value.",
            test.episodes,
            sequence=sequence,
            **_DATES,
            values=Heading("Values", _COUNT),
            largest=largest,
        ),
    ]


def sequences_table(test: RecursiveTest) -> Table:
    headings = {name: Heading(name.capitalize(), _TWO) for name in test.statistics.columns}
    statistics = test.statistics.rename_axis("date")
    return _table(
        "Wald sequences", "By each stretch's last date.", statistics, date=Heading("Date"), **headings
    )


def referee_tables(study: PairStudy) -> list[Table]:
    tables, test, p = study.tables, study.recursive, Heading("p", _P)
    some = f" These are the first {MOST_LISTED} series." if len(test.names) > MOST_LISTED else ""
    moments = {"mean": "Mean", "deviation": "Std. dev.", "lowest": "Min.", "highest": "Max."}
    deviations = tables["descriptive"]["deviation"]
    finest = np.min(deviations[deviations > 0].to_numpy(), initial=1)
    decimals = min(int(2 - np.floor(np.log10(finest))), 8)
    criteria = tables["lag choice"]
    chosen = ", ".join(
        f"{name.upper()} {criteria[name].fillna(np.inf).idxmin()}" for name in criteria.columns
    )
    return [
        _table(
            "Descriptive statistics",
            _MOVES + some,
            tables["descriptive"],
            **_SERIES,
            values=Heading("N", _COUNT),
            **{column: Heading(label, f",.{decimals}f") for column, label in moments.items()},
            skewness=Heading("Skewness", _TWO),
            excess_kurtosis=Heading("Excess kurtosis", _TWO),
        ),
        _table(
            "Unit-root tests",
            "ADF's null is a unit root, and KPSS's is stationarity. Both have a constant"
            f"{', and for levels a trend' if test.options.trend else ''}.{some}",
            tables["unit roots"],
            **_SERIES,
            adf=Heading("ADF", _TWO),
            adf_p=p,
            adf_lags=Heading("Lags", ".0f"),
            kpss=Heading("KPSS", _THREE),
            kpss_critical=Heading("Its 5% value", _THREE),
        ),
        _table(
            "Lag choice",
            f"All orders are fitted on one sample. The lowest value picks: {chosen}.",
            criteria,
            lag=Heading("Lags", _COUNT),
            **{name: Heading(name.upper(), _THREE) for name in criteria.columns},
        ),
        _table(
            "Residual tests",
            f"Of the whole-sample VAR. The nulls are no autocorrelation, no ARCH, and normality.{some}",
            tables["residuals"],
            equation=Heading("Equation"),
            ljung_box=Heading("Ljung-Box", ",.2f"),
            ljung_box_p=p,
            arch=Heading("ARCH-LM", ",.2f"),
            arch_p=p,
            jarque_bera=Heading("Jarque-Bera", ",.0f"),
            jarque_bera_p=p,
        ),
        _table(
            "Robustness grid",
            f"Robust F tests of all dates, and of {GRID_WINDOWS} evenly spaced windows. For exploring: "
            "nothing here allows for the number of tests.",
            tables["grid"],
            sampling=Heading("Sampling"),
            lag=Heading("Lags", _COUNT),
            window=Heading("Window", _COUNT),
            all_dates_p=Heading("p, all dates", _P),
            windows_on=Heading("Windows with p < 0.05", ".0%"),
        ),
    ]
