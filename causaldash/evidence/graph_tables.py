"""The graph's figures and motifs, beside those of the reruns. They have their own 5%."""

import numpy as np
import pandas as pd

from causaldash.core.arrays import Floats
from causaldash.evidence.family import FamilyTest, Statistic, band
from causaldash.evidence.motifs import commonest_nodes, surprises
from causaldash.evidence.reruns import FIGURES, Records
from causaldash.network.hurst import hurst_exponents
from causaldash.pipeline.result import Result

_NOT_COUNTS = ("mean_self_loop", "mean_direction", "modularity")
# Reordering blocks also breaks up long calm and wild spells, which moves these even if links are constant.
_NOT_CALIBRATED = ("mean_self_loop",)


def graph_tables(
    result: Result, data: np.void, draws: Records, calibrated: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """``ChanceCheck.metrics`` and ``motifs``, without verdicts. ``family_p`` is NaN unless ``calibrated``."""
    figures = {name: Statistic(data[name], draws[name], name not in _NOT_COUNTS, True) for name in FIGURES}
    judged = [name for name in FIGURES if calibrated and name not in _NOT_CALIBRATED]
    pooled = np.append(data, draws)
    # A pattern without a link shows no relation, however common it is.
    surprise = surprises(pooled["common_keys"], pooled["common_visits"]) * pooled["common_linked"]
    motif = Statistic(surprise[0].max(), surprise[1:].max(axis=1))
    family = FamilyTest([motif, *(figures[name] for name in judged)])

    rows = [
        (
            figure.observed,
            *band(figure.draws),
            float(figure.p(figure.observed)),
            float(family.p(figure, figure.observed)) if name in judged else np.nan,
            name in judged,
        )
        for name, figure in figures.items()
    ]
    columns = ["observed", "low", "high", "p", "family_p", "calibrated"]
    family_p = np.where(pooled["common_linked"][0] & calibrated, family.p(motif, surprise[0]), np.nan)
    return (
        pd.DataFrame(rows, pd.Index(figures, name="figure"), columns),
        _motifs(result, draws, motif.p(surprise[0]), family_p),
    )


def _motifs(result: Result, draws: Records, p: Floats, family_p: Floats) -> pd.DataFrame:
    nodes = commonest_nodes(result.network)
    visits, hurst = (
        np.array([band(values) for values in draws[name].T[: len(nodes)].astype(float)])
        for name in ("watched_visits", "watched_hurst")
    )
    columns = {
        "windows": result.network.visits[nodes],
        "low": visits[:, 0],
        "high": visits[:, 1],
        "p": p[: len(nodes)],
        "family_p": family_p[: len(nodes)],
        "hurst": hurst_exponents(result.network, nodes),
        "hurst_low": hurst[:, 0],
        "hurst_high": hurst[:, 1],
    }
    return pd.DataFrame(columns, pd.Index(nodes, name="node"))
