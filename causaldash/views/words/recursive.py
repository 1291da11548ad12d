"""The recursive tests in sentences, and the paragraph that a paper's methods section needs."""

from importlib.metadata import version

import pandas as pd

from causaldash.core.phrases import counted, listed
from causaldash.models.pair.series import Series
from causaldash.models.recursive import RecursiveTest
from causaldash.models.recursive.diagnostics import GRID_WINDOWS
from causaldash.prices.preparation import Preparation
from causaldash.prices.tables import spell_date
from causaldash.prices.transforms import TRANSFORM_LABELS
from causaldash.views.words.pair import p_is
from causaldash.views.words.terms import spell_p
from causaldash.views.words.units import rough_date
from causaldash.views.words.values import tamed_moves

_REFERENCES = (
    "Baum, C. F., S. Hurn and J. Otero (2022). Testing for time-varying Granger causality. Stata Journal 22.",
    "Dickey, D. A. and W. A. Fuller (1979). Distribution of the estimators for autoregressive time series "
    "with a unit root. Journal of the American Statistical Association 74.",
    "Kwiatkowski, D., P. C. B. Phillips, P. Schmidt and Y. Shin (1992). Testing the null hypothesis of "
    "stationarity against the alternative of a unit root. Journal of Econometrics 54.",
    "Shi, S., S. Hurn and P. C. B. Phillips (2020). Causal change detection in possibly integrated systems: "
    "revisiting the money-income relationship. Journal of Financial Econometrics 18.",
    "Shi, S., P. C. B. Phillips and S. Hurn (2018). Change detection and the causal impact of the yield "
    "curve. Journal of Time Series Analysis 39.",
    "Toda, H. Y. and T. Yamamoto (1995). Statistical inference in vector autoregressions with possibly "
    "integrated processes. Journal of Econometrics 66.",
    "White, H. (1980). A heteroskedasticity-consistent covariance matrix estimator and a direct test for "
    "heteroskedasticity. Econometrica 48.",
)


def recursive_words(test: RecursiveTest, series: Series) -> str:
    summary, options = test.summary, test.options
    claim = f"{test.source} helped predict {test.target}"
    if not summary["passes"].any():
        p = p_is(summary["p"]["recursive"])
        said = f"None of the three tests shows that {claim} (for the recursive one, {p})."
    else:
        passing = summary.index[summary["passes"]].tolist()
        # Its stretches end soonest after the link does, so it dates best.
        dated = "rolling" if "rolling" in passing else passing[-1]
        runs = test.episodes[test.episodes["sequence"] == dated]
        spans = [
            " to ".join(dict.fromkeys(rough_date(end, test.dates[-1] - test.dates[-2]) for end in ends))
            for ends in runs.nlargest(2, "values")
            .sort_index()[["from_date", "to_date"]]
            .itertuples(index=False)
        ]
        more = f", and in {counted(len(runs) - 2, 'shorter run')}" if len(runs) > 2 else ""
        said = (
            f"By the {listed(passing)} test{'s' if passing[1:] else ''}, {claim}. The {dated} statistic is "
            f"above its line in stretches that end {listed(spans)}{more}."
        )
        if test.var.drawn_rows < test.var.row_count:
            said += (
                f" The 5% holds for any {options.hold} periods; over all {len(test.statistics):,}, chance "
                "crosses the line more often."
            )
        if not series.timing(test.source, test.target)[0]:
            said += " Closing times are not set: a later close, or averaged values, would look the same."
    if _wandering(test, series) and not options.extra_lags:
        said += " Levels that wander need one extra lag."
    return said


def _wandering(test: RecursiveTest, series: Series) -> bool:
    as_levels = [
        series.prepared.transforms[name] in ("log", "none") or test.options.levels for name in test.names
    ]
    return any(
        level and series.scales[name] != "moves" for name, level in zip(test.names, as_levels, strict=True)
    )


def grid_words(grid: pd.DataFrame) -> str:
    grid = grid.dropna()
    if grid.empty:
        return "There are too few values to try other settings."
    p, on = grid["all_dates_p"], grid["windows_on"]
    p_range = " to ".join(dict.fromkeys(map(spell_p, (p.min(), p.max()))))
    on_range = " to ".join(dict.fromkeys(f"{share:.0%}" for share in (on.min(), on.max())))
    return (
        f"Over {counted(len(grid), 'choice')} of window, lag and sampling, the p-value of all dates is "
        f"{p_range}, and {on_range} of windows pass at 5%."
    )


def methods_paragraph(test: RecursiveTest, series: Series, preparation: Preparation) -> str:
    options, source, target = test.options, test.source, test.target
    augmented = (
        f", augmented by {counted(options.extra_lags, 'untested lag')} to allow for unit roots (Toda and "
        "Yamamoto 1995)"
        if options.extra_lags
        else ""
    )
    drawn = (
        f"by resampling its residuals, and hold the size at 5% over {options.hold} periods (Baum, Hurn and "
        "Otero 2022)"
        if options.hold
        else "by giving each date's residuals one random sign (a wild bootstrap), and hold the size at 5% "
        "over the whole sample"
    )
    covariance = "heteroskedasticity-consistent (HC0; White 1980)" if options.robust else "homoskedastic"
    clock = (
        "Other series enter only with prices struck at or before the start of the target's move."
        if series.timing(source, target)[0]
        else "Closing times were not given, so values of one date are treated as simultaneous."
    )
    tamed = "" if options.levels else tamed_moves(series.prepared, preparation, test.names)
    handling = f"{tamed} {clock}".strip()
    return (
        f"We test whether {source} Granger-causes {target} with the forward, rolling and recursive evolving "
        "Wald tests of Shi, Phillips and Hurn (2018) and Shi, Hurn and Phillips (2020). The sample has "
        f"{len(test.dates):,} observations, from {spell_date(test.dates[0])} to "
        f"{spell_date(test.dates[-1])}. The VAR holds {_forms(test, series)}, with a "
        f"constant{' and a linear trend' if options.trend else ''} and "
        f"{counted(options.lag, 'lag')}{augmented}. {handling} The shortest window has {test.window:,} "
        f"observations. The covariance is {covariance}. Critical values come from {options.draws:,} samples "
        f"(seed {options.seed}) drawn from the VAR fitted without {source} in the equation of {target}, "
        f"{drawn}. Unit roots are tested as in Dickey and Fuller (1979), with lags chosen by BIC, and "
        "Kwiatkowski et al. (1992). The robustness grid gives heteroskedasticity-consistent F tests of the "
        f"whole sample and of {GRID_WINDOWS} evenly spaced windows, with no allowance for multiple testing. "
        f"Computed with causaldash {version('causaldash')}."
    )


def cited(paragraph: str) -> list[str]:
    """The sources whose first author the methods paragraph names."""
    return [source for source in _REFERENCES if source.split(",")[0] in paragraph]


def _forms(test: RecursiveTest, series: Series) -> str:
    by_form: dict[str, list[str]] = {}
    for name in test.names:
        form = TRANSFORM_LABELS[series.prepared.transforms[name]].lower()
        if test.options.levels and series.scales[name] != "moves":
            form = "logs" if series.scales[name] == "percent" else "levels"
        by_form.setdefault(form, []).append(name)
    return " and ".join(f"{listed(names, 30)} ({form})" for form, names in by_form.items())
