"""Eras: the stretches of dates between the changes in the leads."""

import itertools

import pandas as pd


def era_table(spells: pd.DataFrame, dates: pd.Index) -> pd.DataFrame:
    """``from_date``, ``to_date`` and ``links``. Changes whose ranges overlap count as one."""
    ends = [
        spells.loc[spells[claimed], [f"{side}_earliest", f"{side}_date", f"{side}_latest"]]
        for side, claimed in (("from", "began"), ("to", "ended"))
    ]
    changes = [
        (dates.get_indexer(pd.Index(row)) + past).tolist()
        for past, table in enumerate(ends)
        for row in table.to_numpy()
    ]
    groups: list[list[int]] = []
    latest = -1
    for earliest, likeliest, last in sorted(changes, key=lambda change: change[2]):
        if earliest > latest:
            groups.append([])
            latest = last
        groups[-1].append(likeliest)
    edges = sorted({0, *(sorted(group)[len(group) // 2] for group in groups), len(dates)})
    starts, stops = (
        dates.get_indexer(pd.Index(spells["from_date"])),
        dates.get_indexer(pd.Index(spells["to_date"])) + 1,
    )
    pairs = list(zip(spells["source"], spells["target"], strict=True))
    eras = []
    for start, stop in itertools.pairwise(edges):
        shared = stops.clip(start, stop) - starts.clip(start, stop)
        inside = 2 * shared > (stops - starts).clip(max=stop - start)
        eras.append((dates[start], dates[stop - 1], tuple(dict.fromkeys(itertools.compress(pairs, inside)))))
    return pd.DataFrame(eras, columns=["from_date", "to_date", "links"]).rename_axis("era")
