"""Compile every kernel, or load it from disk, before a user waits for it."""

import numpy as np
import pandas as pd

from causaldash.evidence.chance import chance
from causaldash.evidence.forecast import forecast_skill
from causaldash.evidence.pair import pair, recursive_granger
from causaldash.methods import available_methods
from causaldash.methods.embedding import suggest_embedding
from causaldash.methods.granger import Granger
from causaldash.pipeline.analysis import analyze
from causaldash.pipeline.spillover import spillover
from causaldash.prices.examples import example
from causaldash.prices.stationarity import stationarity_table
from causaldash.runtime.execution import running
from causaldash.views.graph.placement import place_nodes


def warm_up() -> None:
    returns = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 2)), columns=["a", "b"])
    # One thread: a process that is about to fork must not own a thread pool.
    with running(threads=1):
        for method in available_methods().values():
            window = max(100, method().shortest_window(2))
            _ = analyze(returns, method(), window, "none", step=50).whole_sample
        analyze(returns, Granger(test="f"), transform="none", step=50)
        result = analyze(returns, Granger(steady=True), transform="none")
        _ = result.clusters, result.structure.communities, place_nodes(result.network)
        chance(result, draws=19)
        forecast_skill(result)
        stationarity_table(result.prepared)  # It imports statsmodels.
        spillover(returns, transform="none").completed()
        _ = pair(result, "a", "b").sizes, recursive_granger(returns[:60], "a", "b", draws=19).summary
        suggest_embedding(example("rossler")["X"].iloc[:500])
