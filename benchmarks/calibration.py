"""How often the chance check finds what is not there, and how often it finds what is."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

import causaldash as cd
from benchmarks.timing import print_table
from causaldash.evidence.reruns import FIGURES
from causaldash.methods.base import Method
from causaldash.models.verdict import LEVEL
from causaldash.pipeline.chance_options import Null
from causaldash.runtime.execution import run_tasks
from tests.support.panels import garch_returns, with_lead

_FIRST_SEED = 5000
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


def constant(seed: int, strength: float, series: int = 4) -> pd.DataFrame:
    """S0 leads S1 on every day, and S2 leads S3."""
    returns = with_lead(correlated(seed, series), "S0", "S1", strength)
    return with_lead(returns, "S2", "S3", strength) if series > 2 else returns


def taking_turns(seed: int) -> pd.DataFrame:
    returns = with_lead(correlated(seed), "S0", "S1", 0.6, slice(_DAYS // 2))
    return with_lead(returns, "S2", "S3", 0.6, slice(_DAYS // 2, None))


def permanent(seed: int) -> pd.DataFrame:
    """Short, so that the link is on in every window and some reruns come close."""
    return with_lead(garch_returns(2, 750, seed, correlation=0), "S0", "S1", 0.9)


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
    return {
        "any link": check.beats_chance,
        "S0 → S1": check.pairs["significant"]["S0", "S1"],
        "dated": check.pairs["changed"]["S0", "S1"],
        "green figure": check.metrics["significant"].any() or check.motifs["significant"].any(),
        "motifs": check.motifs["p"].min() <= LEVEL,
        **{name: p <= LEVEL for name, p in check.metrics["p"].items()},
    }


def _rates(case: Case) -> pd.Series:
    seeds = range(_FIRST_SEED, _FIRST_SEED + case.panels)
    return pd.DataFrame(run_tasks(partial(_verdicts, case), seeds, case.data)).mean()


def _report(title: str, cases: list[Case], columns: list[str]) -> pd.DataFrame:
    rates = []

    def row(case: Case) -> list[object]:
        rates.append(_rates(case))
        steady = ", steady" if getattr(case.method, "steady", False) else ""
        setup = [f"{case.method.title}, {case.window}{steady}", case.null, case.data, case.panels]
        return [*setup, *(f"{100 * rates[-1][column]:.0f}" for column in columns)]

    print_table(f"{title}, %", ["method, window", "null", "data", "panels", *columns], map(row, cases))
    return pd.DataFrame(rates)


GRANGER, STEADY, PATTERN = cd.Granger(), cd.Granger(steady=True), cd.PatternCausality()
ENTROPY = cd.TransferEntropy()
# Predictability is slow, so it gets short windows far apart.
sparse = partial(Case, method=cd.Predictability(), window=60, step=30)


def without_a_lead() -> None:
    two = partial(correlated, series=2)
    nothing = [
        Case("correlated", correlated, STEADY, 60),
        Case("correlated", correlated, ENTROPY, 250),
        Case("stale prices", stale, ENTROPY, 250),
        Case("unrelated", unrelated, ENTROPY, 250, "shuffle"),
        sparse("correlated", two),
        Case("correlated", two, PATTERN, 300),
        Case("unrelated", unrelated, PATTERN, 300, "shuffle"),
    ]
    _report("No lead", nothing, ["any link", "green figure"])


def with_constant_links() -> None:
    unchanging = [
        Case("two of 0.3", partial(constant, strength=0.3), GRANGER, 60),
        Case("two of 0.8", partial(constant, strength=0.8), GRANGER, 30),
        Case("two of 0.3", partial(constant, strength=0.3), STEADY, 60),
        Case("two of 0.4", partial(constant, strength=0.4), ENTROPY, 250),
        Case("one of 0.9, 750 days", permanent, ENTROPY, 250),
        sparse("one of 0.5", partial(constant, strength=0.5, series=2)),
    ]
    alone = _report("Constant links", unchanging, ["S0 → S1", "dated", "green figure"]).mean()
    print_table(
        "Constant links: each figure's own p at 0.05 or less, %",
        ["figure", "mean of the rows above"],
        ([name, f"{100 * alone[name]:.1f}"] for name in (*FIGURES, "motifs")),
    )


def power() -> None:
    planted_in_two = partial(planted, series=2)
    links = [
        Case("0.6 for 300 days", planted, STEADY, 60, panels=40),
        Case("two of 0.6 in turn", taking_turns, STEADY, 60, panels=40),
        Case("0.6 for 300 days", planted, ENTROPY, 250, panels=40),
        Case("by size, throughout", planted_size, ENTROPY, 250, panels=40),
        sparse("0.6 for 300 days", planted_in_two, panels=40),
        Case("0.6 for 300 days", planted_in_two, PATTERN, 300, panels=40),
    ]
    _report("Power", links, ["S0 → S1", "dated", "green figure"])


def main() -> None:
    without_a_lead()
    with_constant_links()
    power()


if __name__ == "__main__":
    main()
