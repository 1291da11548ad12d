"""Each link's share of windows and its runs, against the null and against constant links."""

import numpy as np
import pandas as pd

from causaldash.core.arrays import Flags
from causaldash.core.ranking import largest
from causaldash.evidence.episodes import episode_table, run_scores, runs
from causaldash.evidence.family import FamilyTest, Statistic
from causaldash.evidence.reruns import Records, Tally
from causaldash.models.verdict import LEVEL
from causaldash.pipeline.result import Result

# Wide panels have tens of thousands of runs, nearly all a few windows long.
_MOST_ORDINARY_EPISODES = 200


def link_tables(result: Result, null: Records) -> tuple[pd.DataFrame, pd.DataFrame]:
    """``ChanceCheck.pairs`` and ``episodes``, as the windows alone judge them. They share one 5%."""
    measurement, windows = result.measurement, len(result.dates)
    every_run = runs(measurement.links)
    pair, scores = every_run[:, 0], run_scores(every_run, measurement.block)
    totals = np.bincount(pair, scores, len(measurement.pairs))
    share = Statistic(totals.max(), null["most_windows_on"])
    run = Statistic(scores.max(initial=0), null["longest_run"])
    family = FamilyTest([share, run])

    run_p, link_p = family.p(run, scores), family.p(share, totals)
    np.minimum.at(link_p, pair, run_p)
    high = np.count_nonzero(family.p(share, np.arange(1, windows + 1)) > LEVEL)
    pairs = pd.DataFrame(
        {
            "share": measurement.windows_on / windows,
            "high": high / windows,
            "p": share.p(totals),
            "family_p": link_p,
            "significant": link_p <= LEVEL,
        },
        measurement.pairs,
    )
    chosen = largest(scores, int(np.count_nonzero(run_p <= LEVEL)) + _MOST_ORDINARY_EPISODES)
    episodes = episode_table(result, every_run[chosen]).assign(
        p=run.p(scores[chosen]), family_p=run_p[chosen], significant=run_p[chosen] <= LEVEL
    )
    return pairs, episodes


def changed_links(constant: Tally) -> Flags:
    """For each pair: whether its evidence varies over time more than a constant link's does."""
    return (1 + constant.as_uneven) / (1 + len(constant.records)) <= LEVEL


def dated_only_if_changed(result: Result, pairs: pd.DataFrame, episodes: pd.DataFrame) -> pd.DataFrame:
    """Beating the null shows that a link exists, not that it began or ended."""
    changed = episodes.join(pairs["changed"], on=["source", "target"])["changed"]
    days = result.returns.index
    return episodes.assign(
        from_date=episodes["from_date"].where(changed, days[0]),
        to_date=episodes["to_date"].where(changed, days[-1]),
    )
