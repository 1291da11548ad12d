"""The chance check: every result beside what the same analysis finds in data with nothing to find."""

import json
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from causaldash.core.arrays import Floats
from causaldash.core.errors import Remedy
from causaldash.core.ranking import largest
from causaldash.evidence.episodes import episode_table, runs
from causaldash.evidence.family import LEVEL, FamilyTest, Yardstick, band
from causaldash.evidence.motifs import commonest_nodes, surprises
from causaldash.evidence.reruns import FIGURES, Histogram, Records, Rerun, run_seconds, tally_with_draws
from causaldash.evidence.verdicts import figure_verdicts, link_verdicts
from causaldash.models.verdict import Verdict
from causaldash.network.hurst import hurst_exponents
from causaldash.network.structure import Structure
from causaldash.pipeline.analysis import focused_network
from causaldash.pipeline.chance_options import ChanceOptions, Null
from causaldash.pipeline.result import Result
from causaldash.prices.tables import spell_date
from causaldash.runtime.execution import worker_count
from causaldash.runtime.limits import refuse_hours

_NOT_COUNTS = ("mean_self_loop", "mean_direction", "modularity")
_FIGURE_HANDICAP = 1.0
_MOTIF_HANDICAP = 0.4
# Wide panels have tens of thousands of runs, nearly all a few windows long.
_MOST_ORDINARY_EPISODES = 200


@dataclass(frozen=True, eq=False)
class ChanceCheck:
    """In every table ``p`` allows for the other results of its kind, and ``family_p`` for all kinds.

    ``significant`` means that ``family_p`` is 0.05 or less: data with nothing to find show a significant
    row, in any of the tables, one time in twenty.
    """

    options: ChanceOptions
    pairs: pd.DataFrame
    """By (source, target): the ``share`` of windows with the link on, significant if above ``high``."""
    episodes: pd.DataFrame
    """Runs of a link, longest first: all that are significant, and the next 200.

    ``start`` and ``end`` date the first and last window. Windows lag, so ``from_date`` and ``to_date``
    estimate when the link itself began and ended, looking past brief gaps to the runs beside it.
    """
    metrics: pd.DataFrame
    """By summary key: ``observed``, and chance's central 95%. Only a ``calibrated`` one gets a verdict."""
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
        best_run = self.episodes.groupby(["source", "target"])["family_p"].min().reindex(self.pairs.index)
        ranked = self.pairs.assign(family_p=np.fmin(self.pairs["family_p"], best_run))
        ranked = ranked.sort_values(["family_p", "share"], ascending=[True, False], kind="stable")
        return ranked.index[ranked["verdict"].isin(verdicts)].tolist()

    @property
    def beats_chance(self) -> bool:
        """What only the clock explains does not count, nor does the graph that it shapes."""
        verdicts = set(map(Verdict, self.pairs["verdict"]))
        if Verdict.CLOCK in verdicts:
            return any(verdict.beats_chance for verdict in verdicts)
        return self.overall_p <= LEVEL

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
        return json.loads(json.dumps(summary), parse_constant=lambda _: None)


def chance(
    result: Result, draws: int | None = None, null: Null | None = None, seed: int | None = None
) -> ChanceCheck:
    """Rerun the analysis on ``draws`` surrogates of the data, and say which results beat them.

    ``null`` is "no-lead", "joint-shuffle" or "shuffle". What is left out comes from the result's settings:
    199 draws, "no-lead" and seed 0, unless a preset or a settings file says otherwise.
    """
    given = {"draws": draws, "null": null, "seed": seed}
    options = result.settings.chance.changed(
        {name: value for name, value in given.items() if value is not None}
    )
    _check_cost(result, options)
    data, tally = tally_with_draws(result, options)
    records = tally.records

    share, run = (Yardstick(data[name], records[name]) for name in ("most_windows_on", "longest_run"))
    figures = {
        name: Yardstick(data[name], records[name], name not in _NOT_COUNTS, True, _FIGURE_HANDICAP)
        for name in FIGURES
    }
    pooled = np.append(data, records)
    surprise = surprises(pooled["common_keys"], pooled["common_visits"])
    # A pattern without a link shows no relation, however common it is.
    surprise *= pooled["common_linked"]
    motif = Yardstick(surprise[0].max(), surprise[1:].max(axis=1), handicap=_MOTIF_HANDICAP)
    # Shuffles also erase each series' own rhythms, which shape the graph even of unrelated series.
    calibrated = options.null == "no-lead"
    family = FamilyTest([share, run, motif, *(figures.values() if calibrated else ())])

    floor = tally.smallest_p.quantile(LEVEL)
    pairs, episodes = _pairs(result, share, family), _episodes(result, run, family)
    verdicts = link_verdicts(result, options.null, pairs, episodes).rename("verdict")
    metrics, motifs = (
        _metrics(figures, family, calibrated),
        _motifs(result, records, surprise[0], motif, family),
    )
    episodes = episodes.join(verdicts, on=["source", "target"])
    return ChanceCheck(
        options,
        pairs=pairs.assign(verdict=verdicts),
        episodes=episodes.assign(
            verdict=episodes["verdict"].where(episodes["significant"], Verdict.NO_EVIDENCE.value)
        ),
        metrics=metrics.assign(verdict=figure_verdicts(metrics, "observed")),
        motifs=motifs.assign(verdict=figure_verdicts(motifs, "windows")),
        self_loop_band=_central(tally.self_loop),
        link_count_band=_central(tally.link_count),
        link_p_floor=None if np.isnan(floor) else floor,
        overall_p=family.overall_p,
    )


def chance_seconds(result: Result, options: ChanceOptions) -> float:
    """Roughly how long ``chance`` will take."""
    return options.draws * run_seconds(result) / worker_count()


def surrogate_result(result: Result, options: ChanceOptions, draw: int = 0) -> Result:
    """The whole result of one of the check's draws. Its ``returns`` are the surrogate's; prices stay real."""
    rerun, settings, real = Rerun.of(result, options), result.settings, result.returns
    returns = pd.DataFrame(rerun.surrogates.draw(draw).T, real.index, real.columns)
    measurement = replace(result.measurement, block=rerun.measure(draw))
    chosen, network = focused_network(measurement.codes, measurement.pairs, settings)
    prepared = replace(result.prepared, returns=returns)
    return Result(settings, prepared, measurement, chosen, Structure(network, settings.thresholds))


def _check_cost(result: Result, options: ChanceOptions) -> None:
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


def _verdicts(yardstick: Yardstick, family: FamilyTest, values: Any) -> dict[str, Any]:
    family_p = family.p(yardstick, values)
    return {"p": yardstick.p(values), "family_p": family_p, "significant": family_p <= LEVEL}


def _pairs(result: Result, share: Yardstick, family: FamilyTest) -> pd.DataFrame:
    windows, on = len(result.dates), result.measurement.windows_on
    # The allowance undoes rounding in the logarithm, when the ceiling is a draw's own whole count.
    high = min(np.floor(family.ceiling(share) + 1e-6), windows)
    columns = {"share": on / windows, "high": high / windows, **_verdicts(share, family, on)}
    return pd.DataFrame(columns, result.measurement.pairs)


def _episodes(result: Result, run: Yardstick, family: FamilyTest) -> pd.DataFrame:
    every_run = runs(result.measurement.links)
    lengths = every_run[:, 2]
    kept = int(np.count_nonzero(family.p(run, lengths) <= LEVEL)) + _MOST_ORDINARY_EPISODES
    chosen = largest(lengths, kept)
    return episode_table(result, every_run[chosen]).assign(**_verdicts(run, family, lengths[chosen]))


def _metrics(figures: dict[str, Yardstick], family: FamilyTest, calibrated: bool) -> pd.DataFrame:
    rows = []
    for figure in figures.values():
        family_p = float(family.p(figure, figure.observed)) if calibrated else np.nan
        p = float(figure.p(figure.observed))
        rows.append((figure.observed, *band(figure.draws), p, family_p, calibrated, family_p <= LEVEL))
    columns = ["observed", "low", "high", "p", "family_p", "calibrated", "significant"]
    return pd.DataFrame(rows, pd.Index(figures, name="figure"), columns)


def _motifs(
    result: Result, records: Records, surprise: Floats, motif: Yardstick, family: FamilyTest
) -> pd.DataFrame:
    nodes = commonest_nodes(result.network)
    visits, hurst = (
        np.array([band(draws) for draws in records[name].T[: len(nodes)].astype(float)])
        for name in ("watched_visits", "watched_hurst")
    )
    columns = {
        "windows": result.network.visits[nodes],
        "low": visits[:, 0],
        "high": visits[:, 1],
        **_verdicts(motif, family, surprise[: len(nodes)]),
        "hurst": hurst_exponents(result.network, nodes),
        "hurst_low": hurst[:, 0],
        "hurst_high": hurst[:, 1],
    }
    return pd.DataFrame(columns, pd.Index(nodes, name="node"))


def _central(histogram: Histogram) -> tuple[float, float]:
    return histogram.quantile(LEVEL / 2), histogram.quantile(1 - LEVEL / 2)
