"""How often "what changed" claims a change that there is not, and misses one: python -m benchmarks.changes"""

import numpy as np
import pandas as pd

from causaldash.evidence.changes import lead_changes
from causaldash.models.leads import find_leads
from causaldash.models.leads.search import LeadOptions
from causaldash.prices.preparation import Preparation, prepare
from tests.support.panels import as_prices, garch_returns

RUNS = 60
# Series, old days, new days, and the size of one lead in each of those.
CASES = [
    (3, 1500, 5, 0, 0),
    (3, 1500, 500, 0, 0),
    (6, 500, 100, 0, 0),
    (3, 1500, 5, 0.1, 0.1),
    (3, 1500, 5, 0.3, 0.3),
    (3, 1500, 500, 0.3, 0.3),
    (6, 500, 100, 0.3, 0.3),
    (3, 1500, 500, 0, 0.3),
    (3, 1500, 500, 0.3, 0),
    (3, 1500, 500, 0.3, 0.6),
    (3, 1500, 60, 0, 0.5),
]


def claims(series: int, old: int, new: int, then: float, now: float, seed: int) -> set[str]:
    returns = garch_returns(series, old + new, seed=seed)
    sizes = pd.Series(np.repeat([then, now], [old, new]), returns.index)
    returns["S1"] += sizes * returns["S0"].shift(fill_value=0)
    prices, options = as_prices(returns), Preparation(closes="together")
    before, after = (find_leads(prepare(part, options), LeadOptions()) for part in (prices[:old], prices))
    return {change.kind for change in lead_changes(before, after) if change.is_firm}


if __name__ == "__main__":
    for case in CASES:
        found = [claims(*case, seed) for seed in range(RUNS)]
        kinds = pd.Series([kind for kinds in found for kind in kinds], dtype=str).value_counts().to_dict()
        print(case, f"a change in {sum(map(bool, found))} of {RUNS}", kinds, flush=True)
