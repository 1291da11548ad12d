"""How often the chance check finds what is not there, and how often it finds what is."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

import causaldash as cd
from benchmarks.timing import print_table
from causaldash.evidence.family import LEVEL
from causaldash.methods.base import Method
from causaldash.pipeline.chance_options import Null
from causaldash.runtime.execution import run_tasks
from causaldash.views.findings import findings
from tests.support.panels import as_prices, garch_returns, with_lead

_KINDS = ("pairs", "episodes", "metrics", "motifs")
_DAYS = 1500


def correlated(seed: int, series: int = 4, autocorrelation: float = 0.0) -> pd.DataFrame:
    return garch_returns(series, _DAYS, seed, autocorrelation=autocorrelation)


def unrelated(seed: int, series: int = 2, autocorrelation: float = 0.0) -> pd.DataFrame:
    columns = [correlated(series * seed + number, 1, autocorrelation)["S0"] for number in range(series)]
    return pd.concat(columns, axis=1, keys=[f"S{number}" for number in range(series)])


def stale(seed: int) -> pd.DataFrame:
    """A fifth of all returns are 0, and two series stand still for 400 days."""
    returns = correlated(seed) + 0.002
    returns.iloc[300:700, :2] = 0
    return returns.mask(np.random.default_rng(seed).random(returns.shape) < 0.2, 0.0)


def levels(seed: int) -> pd.DataFrame:
    return as_prices(correlated(seed, 3) + 0.0005)


def planted(seed: int, series: int = 4, strength: float = 0.6) -> pd.DataFrame:
    return with_lead(correlated(seed, series), "S0", "S1", strength, slice(600, 900))


def planted_size(seed: int) -> pd.DataFrame:
    """S1 follows the size of S0's last move, whatever its sign."""
    returns = correlated(seed, 2)
    return returns.assign(S1=returns["S1"] + 0.6 * returns["S0"].shift(fill_value=0).abs())


class Case(NamedTuple):
    data: str
    panel: Callable[[int], pd.DataFrame]
    method: Method
    window: int
    null: Null = "no-lead"
    panels: int = 100
    draws: int = 39
    step: int = 1


def _verdicts(case: Case, seed: int) -> dict[str, bool]:
    result = cd.analyze(case.panel(seed), case.method, case.window, transform="none", step=case.step)
    check = cd.chance(result, case.draws, case.null, seed)
    link = "source == 'S0' and target == 'S1' and significant"
    return {
        "findings": any(finding.tone == "beats-chance" for finding in findings(result, check)),
        **{kind: getattr(check, kind)["significant"].any() for kind in _KINDS},
        **{f"{kind} alone": getattr(check, kind)["p"].min() <= LEVEL for kind in _KINDS},
        **{name: p <= LEVEL for name, p in check.metrics["p"].items()},
        "as an episode": len(check.episodes.query(link)) > 0,
        "as a share": len(check.pairs.query(link)) > 0,
    }


def _rates(case: Case) -> pd.Series:
    return pd.DataFrame(run_tasks(partial(_verdicts, case), range(case.panels), case.data)).mean()


def _report(title: str, cases: list[Case], columns: list[str]) -> list[pd.Series]:
    rates = []

    def row(case: Case) -> list[object]:
        rates.append(_rates(case))
        setup = [f"{case.method.title}, {case.window}", case.null, case.data, f"{case.panels} × {case.draws}"]
        return [*setup, *(f"{rates[-1][column]:.1%}" for column in columns)]

    print_table(title, ["method, window", "null", "data", "panels × draws", *columns], map(row, cases))
    return rates


def main() -> None:
    granger, pattern = cd.Granger(), cd.PatternCausality()
    entropy, predictability = cd.TransferEntropy(), cd.Predictability()
    two, with_rhythm = partial(correlated, series=2), partial(correlated, autocorrelation=0.3)
    apart, planted_in_two = partial(unrelated, autocorrelation=0.3), partial(planted, series=2)

    defaults = [
        Case("correlated", correlated, granger, 30, panels=200, draws=199),
        Case("correlated, AR 0.3", with_rhythm, granger, 30, panels=200, draws=199),
    ]
    rates = _report("False alarms, default Granger", defaults, ["findings", *_KINDS])
    alone = [f"{kind} alone" for kind in _KINDS if kind != "metrics"]
    alone += rates[0]["nodes":"falling_pathways"].index.tolist()
    print_table(
        "Each kind's own p at 0.05 or less",
        ["kind", *(case.data for case in defaults)],
        ([name, *(f"{rate[name]:.1%}" for rate in rates)] for name in alone),
    )
    others = [
        Case("correlated, AR 0.3", with_rhythm, granger, 60),
        Case("stale prices", stale, granger, 60),
        Case("price levels, 1 extra step", levels, cd.Granger(extra_lags=1), 60),
        Case("correlated", correlated, granger, 60, "joint-shuffle"),
        Case("unrelated, AR 0.3", apart, granger, 60, "shuffle"),
        Case("correlated", two, pattern, 300),
        Case("correlated", two, pattern, 300, "joint-shuffle"),
        Case("unrelated", unrelated, pattern, 300, "shuffle"),
        Case("unrelated, AR 0.3", apart, pattern, 300, "shuffle"),
        Case("correlated", correlated, entropy, 250),
        Case("correlated", correlated, entropy, 250, "joint-shuffle"),
        Case("unrelated", unrelated, entropy, 250, "shuffle"),
        Case("correlated, AR 0.3", partial(with_rhythm, series=2), predictability, 120, panels=60, step=10),
        Case("correlated", two, predictability, 120, "joint-shuffle", panels=40, step=10),
        Case("unrelated", unrelated, predictability, 120, "shuffle", panels=40, step=10),
    ]
    _report("False alarms, other methods, nulls and data", others, ["findings", *_KINDS])
    links = [
        Case("lead of 0.6", planted, granger, 60, draws=199),
        Case("lead of 0.6", planted, granger, 60),
        Case("lead of 0.4", partial(planted, strength=0.4), granger, 60),
        Case("lead of 0.6", planted, entropy, 250, panels=40),
        Case("lead by size", planted_size, entropy, 250, panels=40),
        Case("lead of 0.6", planted_in_two, predictability, 120, panels=20, step=10),
        Case("lead by size", planted_size, predictability, 120, panels=20, step=10),
        Case("lead of 0.6", planted_in_two, pattern, 300, panels=40),
        Case("correlated", two, pattern, 300, "shuffle", panels=40),
    ]
    _report("Power: S0 → S1 found", links, ["as an episode", "as a share", "findings"])


if __name__ == "__main__":
    main()
