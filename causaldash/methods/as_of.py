"""Tests under the clock's rule: each target is tested on the other series as it may see them."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causaldash.methods.base import Block, Method, SignificanceTest, Tested, columns_into, pairs_into
from causaldash.prices.clock import Clock


def clock_cost(method: Method, clock: Clock) -> float:
    """Roughly how many times dearer the closing times make the tests."""
    cost = method.into_cost(len(clock.returns)) if isinstance(method, SignificanceTest) else 1
    return cost if cost > 1 and clock.quotes and clock.alters.any() else 1


def measure_as_seen(test: SignificanceTest, clock: Clock, window: int, step: int) -> Block:
    """``measure_block`` of the clock's returns, with every source and control as its target sees it."""
    count, answers, plain = len(clock.returns), dict[int, Tested](), []
    for target in range(count):
        seen = clock.seen_by(target)
        if seen is clock.returns:
            plain.append(target)
        else:
            answers[target] = test.test_into(seen, target, window, step)
    # A fresh copy has one array type whatever it came from, so each kernel compiles once.
    values = np.array(clock.returns, order="C")
    if not answers:
        return test.measure_block(values, window, step)
    if 2 * len(plain) > count:
        whole = test.test_block(values, window, step)
        answers |= {target: columns_into(whole, count, target) for target in plain}
    else:
        answers |= {target: test.test_into(values, target, window, step) for target in plain}
    columns = [pairs_into(count, target) for target in answers]

    def joined(parts: list[NDArray[Any]]) -> NDArray[Any]:
        whole = np.empty((len(parts[0]), count * (count - 1)), parts[0].dtype)
        for places, part in zip(columns, parts, strict=True):
            whole[:, places] = part
        return whole

    details = {name: joined([figures[name] for _, figures in answers.values()]) for name in answers[0][1]}
    return test.judged(joined([p_values for p_values, _ in answers.values()]), details)


def whole_sample_as_seen(method: Method, returns: pd.DataFrame, clock: Clock) -> pd.DataFrame:
    """``Method.whole_sample``, with every source and control as its target sees it."""
    answers = method.whole_sample(returns)
    if not isinstance(method, SignificanceTest):
        return answers
    redone = [
        method.whole_sample_into(
            pd.DataFrame(clock.seen_by(target).T, returns.index, returns.columns), target
        )
        for target in np.flatnonzero(clock.alters.any(axis=0)).tolist()
    ]
    both = pd.concat([answers, *redone])
    return both[~both.index.duplicated(keep="last")].reindex(answers.index)
