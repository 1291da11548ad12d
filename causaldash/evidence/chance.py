"""The chance check: every result beside what the same analysis finds in data with nothing to find."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from causaldash.core.errors import Remedy
from causaldash.core.json_ready import json_ready
from causaldash.evidence.graph_tables import graph_tables
from causaldash.evidence.link_tables import changed_links, dated_only_if_changed, link_tables
from causaldash.evidence.reruns import Histogram, Rerun, Tally, Watched, record_of, run_seconds, tally_draws
from causaldash.evidence.verdicts import judge_figures, judge_links
from causaldash.models.verdict import LEVEL, Verdict
from causaldash.network.structure import Structure
from causaldash.pipeline.analysis import focused_network
from causaldash.pipeline.chance_options import ChanceOptions, Null
from causaldash.pipeline.result import Result
from causaldash.prices.tables import spell_date
from causaldash.runtime.execution import worker_count
from causaldash.runtime.limits import refuse_hours

# The fewest that give a central 95%, and a two-sided p of 0.05.
_FEW_DRAWS = 39


@dataclass(frozen=True, eq=False)
class ChanceCheck:
    """In every table ``p`` allows for the other results of its kind, and ``family_p`` for the other kinds.

    ``significant`` means that ``family_p`` is 0.05 or less. Links have one 5%, against the null. The
    graph's figures and motifs have another, against constant links, and pass only if some link does.
    """

    options: ChanceOptions
    pairs: pd.DataFrame
    """By (source, target): the ``share`` of windows with the link on, and the ``high`` that chance reaches.

    A link is significant by its share or by any one run. ``changed`` says that it also varies over time
    more than a constant link would.
    """
    episodes: pd.DataFrame
    """Runs of a link, longest first: all that are significant, and the next 200.

    ``start`` and ``end`` date the first and last window. Windows lag, so ``from_date`` and ``to_date``
    estimate when the link itself began and ended, looking past brief gaps to the runs beside it.
    Unless the link has ``changed``, they are the ends of the whole sample.
    """
    metrics: pd.DataFrame
    """By summary key: ``observed``, and the reruns' central 95%. Only a ``calibrated`` one gets a verdict."""
    motifs: pd.DataFrame
    """The commonest patterns, by node: ``windows`` and ``hurst``, each with chance's central 95%.

    A pattern with no link on has a ``p`` of 1.
    """
    self_loop_band: tuple[float, float]
    """Chance's central 95% for ``Result.smoothed_self_loop`` on any one date; NaN if that is undefined."""
    link_count_band: tuple[float, float]
    """The same for the number of links on in a window, among all pairs."""
    link_p_floor: float | None
    """Under chance, one pair in twenty has a window with a smaller p-value. None without p-values."""
    overall_p: float
    """The smallest ``family_p``."""

    def verdict(self, pair: tuple[str, str]) -> Verdict:
        return Verdict(self.pairs["verdict"][pair])

    def links_with(self, *verdicts: Verdict) -> list[tuple[str, str]]:
        """The surest first, then the most frequent."""
        ranked = self.pairs.sort_values(["family_p", "share"], ascending=[True, False], kind="stable")
        return ranked.index[ranked["verdict"].isin(verdicts)].tolist()

    @property
    def beats_chance(self) -> bool:
        """What only the clock explains does not count, nor does the graph that it shapes."""
        return any(Verdict(verdict).beats_chance for verdict in self.pairs["verdict"].unique())

    def summary(self) -> dict[str, Any]:
        """JSON-ready, with None for what is undefined. Of the episodes, only the significant."""
        episodes = self.episodes[self.episodes["significant"]]
        dates = {name: episodes[name].map(spell_date) for name in ("start", "end", "from_date", "to_date")}
        summary = {
            **self.options.model_dump(),
            "overall_p": self.overall_p,
            "beats_chance": self.beats_chance,
            "pairs": self.pairs.reset_index().to_dict("records"),
            "episodes": episodes.assign(**dates).to_dict("records"),
            "metrics": self.metrics.to_dict("index"),
            "motifs": self.motifs.reset_index().to_dict("records"),
            "self_loop_band": self.self_loop_band,
            "link_count_band": self.link_count_band,
            "link_p_floor": self.link_p_floor,
        }
        return json_ready(summary)


def chance(
    result: Result, draws: int | None = None, null: Null | None = None, seed: int | None = None
) -> ChanceCheck:
    """Rerun the analysis on ``draws`` surrogates of the data, and say which results beat them.

    Args:
        result: The analysis to check.
        draws: How many surrogates. More give finer p-values.
        null: What the surrogates lack: "no-lead", "joint-shuffle" or "shuffle".
        seed: The same seed gives the same answer.

    What is left out comes from the result's settings: 199 draws, "no-lead" and seed 0, unless a preset or
    a settings file says otherwise. Under Granger the verdict on links is that of ``leads(result)``.

    Returns:
        Tables of the links, their runs, the graph's figures and its motifs, each with its verdict.
    """
    given = {"draws": draws, "null": null, "seed": seed}
    options = result.settings.chance.changed(
        {name: value for name, value in given.items() if value is not None}
    )
    return judged(result, options, *run_reruns(result, options))


def run_reruns(result: Result, options: ChanceOptions, keep_networks: bool = False) -> tuple[Tally, Tally]:
    """The slow part: the tallies under the null and with constant links.

    With ``keep_networks`` they hold for any thresholds and smoothing, at a cost in memory.
    """
    check_cost(result, options)
    null_draws, constant_draws = rerun_counts(result, options)
    # Under a shuffle the graph is shown beside the shuffle's graphs, as in the gold and dollar paper.
    shuffled, rerun = options.null != "no-lead", Rerun.of(result, options)
    by_chance = tally_draws(
        result,
        rerun,
        null_draws,
        Watched.of(result, graph=shuffled, timing=False, keeps_networks=keep_networks),
        "Rerunning on chance data",
    )
    constant = tally_draws(
        result,
        rerun.with_constant_links(result),
        constant_draws,
        Watched.of(result, graph=not shuffled, timing=True, keeps_networks=keep_networks),
        "Rerunning with constant links",
    )
    return by_chance, constant


def judged(result: Result, options: ChanceOptions, by_chance: Tally, constant: Tally) -> ChanceCheck:
    """The check, from what ``run_reruns`` gave."""
    shuffled = options.null != "no-lead"
    pairs, episodes = link_tables(result, by_chance.records)
    pairs, episodes = judge_links(result, options, pairs.assign(changed=changed_links(constant)), episodes)
    graphs = (by_chance if shuffled else constant).under(result.settings)
    metrics, motifs = graph_tables(result, record_of(result), graphs.records, calibrated=not shuffled)
    floor = by_chance.smallest_p.quantile(LEVEL)
    return ChanceCheck(
        options,
        pairs=pairs,
        episodes=dated_only_if_changed(result, pairs, episodes),
        metrics=judge_figures(metrics, "observed", pairs),
        motifs=judge_figures(motifs, "windows", pairs),
        self_loop_band=_central(graphs.self_loop),
        link_count_band=_central(by_chance.link_count),
        link_p_floor=None if np.isnan(floor) else floor,
        overall_p=float(pairs["family_p"].min()),
    )


def rerun_counts(result: Result, options: ChanceOptions) -> tuple[int, int]:
    """How many reruns are made under the null, and how many with constant links."""
    few = min(options.draws, _FEW_DRAWS)
    if options.null != "no-lead":
        return options.draws, few
    # Where the leads judge the links, the null is needed only for bands.
    return few if result.settings.judged_by_leads else options.draws, max(few, options.draws // 2)


def chance_seconds(result: Result, options: ChanceOptions) -> float:
    """Roughly how long ``chance`` will take."""
    return sum(rerun_counts(result, options)) * run_seconds(result) / _working_cores()


def _working_cores() -> float:
    """Cores are shared with the page and with other programs, so all but the first count for half."""
    return (1 + worker_count()) / 2


def surrogate_result(result: Result, options: ChanceOptions, draw: int = 0) -> Result:
    """The whole result of one of the check's draws. Its ``returns`` are the surrogate's; prices stay real."""
    rerun, settings, real = Rerun.of(result, options), result.settings, result.returns
    returns = pd.DataFrame(rerun.surrogates.draw(draw).T, real.index, real.columns)
    measurement = replace(result.measurement, block=rerun.measure(draw))
    chosen, network = focused_network(measurement.codes, measurement.pairs, settings)
    prepared = replace(result.prepared, returns=returns)
    return Result(settings, prepared, measurement, chosen, Structure(network, settings.thresholds))


def check_cost(result: Result, options: ChanceOptions) -> None:
    """Refuse a check of many hours, with what would shorten it."""
    step = result.settings.step * 10
    remedies = [Remedy(f"Use a step of {step}", {"step": step})]
    if options.draws > 39:
        remedies.insert(0, Remedy("Use 39 reruns", {"chance": {"draws": 39}}))
    refuse_hours(
        chance_seconds(result, options),
        f"{options.draws:,} reruns",
        "Choose fewer reruns, series or dates, or a larger step.",
        tuple(remedies),
    )


def _central(histogram: Histogram) -> tuple[float, float]:
    return histogram.quantile(LEVEL / 2), histogram.quantile(1 - LEVEL / 2)
