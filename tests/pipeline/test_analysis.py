import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import causaldash as cd
from causaldash.methods import available_methods
from causaldash.pipeline.analysis import Analysis
from causaldash.presets import PRESETS, with_preset
from causaldash.prices.examples import EXAMPLES
from causaldash.runtime.cache import Cache
from tests.support.panels import as_prices, garch_returns

PRICES = as_prices(garch_returns(4, 700, seed=0))


def test_the_engine_does_not_import_dash():
    script = "import sys, causaldash as cd; cd.analyze(cd.example()).summary(); print('dash' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


@pytest.mark.parametrize("method", available_methods().values())
def test_every_method_gives_consistent_tables(method):
    result = cd.analyze(PRICES, method())
    summary = json.loads(json.dumps(result.summary(), allow_nan=False))
    assert (
        summary["windows"]
        == len(result.timeline)
        == 700 - method.default_window
        == result.nodes["windows"].sum()
    )
    assert (summary["nodes"], summary["edges"]) == (len(result.nodes), len(result.edges))
    assert result.edges["f"].sum() == summary["windows"] - 1
    assert result.clusters["patterns"].tolist() == summary["noise_cluster_sizes"]
    assert result.whole_sample.index.equals(result.links.index)
    last = result.timeline.iloc[-1]
    assert [symbol.name for symbol in result.pattern(last["node"]).values()] == result.symbols.iloc[
        -1
    ].tolist()
    assert last["state"] == "".join(symbol.code for symbol in result.pattern(last["node"]).values())


def test_a_single_window_has_undefined_means():
    summary = cd.analyze(PRICES.iloc[:31]).summary()
    assert (summary["nodes"], summary["edges"], summary["mean_self_loop"]) == (1, 0, None)


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_runs_with_its_own_settings(name):
    settings = cd.Settings().changed(EXAMPLES[name].settings)
    result = cd.run(cd.example(name).iloc[:1200], settings)
    assert len(result.dates) == len(result.returns) - settings.window_length + 1
    assert result.p_values.notna().all(axis=None)


def test_the_usic_preset_on_crude_oil(crude):
    summary = cd.run(crude, with_preset(cd.Settings(), "usic")).summary()
    assert [summary[key] for key in ("nodes", "edges", "rising_pathways", "falling_pathways")] == [
        163,
        458,
        25,
        53,
    ]


@pytest.mark.parametrize("name", PRESETS)
def test_settings_survive_their_json_form(name):
    settings = with_preset(cd.Settings(preparation={"start": "2001-01-01", "shifts": {"原油": 1}}), name)
    assert cd.Settings.from_json(settings.to_json()) == settings


def test_a_threshold_change_reruns_no_test():
    cache, tasks = Cache(None), []
    with cd.running(progress=lambda *task: tasks.append(task)):
        first = Analysis(PRICES, cd.Settings(), cache, "key").result
        before = len(tasks)
        second = Analysis(PRICES, cd.Settings(thresholds={"noise_max_alpha": 1}), cache, "key").result
    assert len(tasks) == before > 0
    assert second.network is first.network
    assert second.summary()["noise_cluster_sizes"] != first.summary()["noise_cluster_sizes"]


def test_two_series_default_to_a_noise_tolerance_of_one():
    assert cd.analyze(PRICES, series=["S0", "S1"]).structure.noise_tolerance == 1
    assert cd.analyze(PRICES).structure.noise_tolerance == 2


def test_a_focus_narrows_the_pattern_and_not_the_tests():
    def pairs(**focus):
        result = cd.analyze(PRICES, focus=cd.Focus(**focus))
        assert result.p_values.shape[1] == 12
        return result.pairs

    assert pairs(on="into", series="S1") == [("S0", "S1"), ("S2", "S1"), ("S3", "S1")]
    assert pairs(on="out-of") == [("S0", "S1"), ("S0", "S2"), ("S0", "S3")]
    assert pairs(on="picked", links=[("S3", "S0")]) == [("S3", "S0")]
    assert set(pairs(on="active", count=2)) == set(cd.analyze(PRICES).links["share"].nlargest(2).index)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cd.Granger(lag=0), r"\(lag\) cannot be 0"),
        (lambda: cd.Granger(lags=2), 'no option "lags"'),
        (lambda: cd.Thresholds(path_min_len=1), "Pathway length"),
        (lambda: cd.Settings(method={"name": "magic"}), 'no method "magic"'),
        (lambda: cd.Settings(method={"name": "granger", "significance": 2}), "Significance level"),
        (lambda: cd.Settings.from_json('{"version": 99}'), "Upgrade"),
        (lambda: cd.Settings.from_json("[1"), "not valid JSON"),
        (lambda: cd.analyze(PRICES, "granger"), "method"),
        (lambda: cd.analyze(PRICES, window=5000), "longer than the 699 values"),
        (lambda: cd.analyze(PRICES, transform="cube"), "transform"),
        (lambda: cd.analyze(PRICES, series=["S0", "oil"]), 'no series "oil"'),
        (lambda: cd.analyze(PRICES, start="2030-01-01"), "No prices lie in the chosen dates"),
        (lambda: cd.analyze(PRICES, focus=cd.Focus(on="into", series="oil")), '"oil"'),
        (lambda: cd.measure(PRICES.diff(), cd.Granger()), "no finite value"),
        (lambda: cd.example("nothing"), "Choose from: energy, markets"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(cd.InputError, match=message):
        call()


def test_a_run_that_cannot_fit_is_refused_before_it_starts():
    returns = pd.DataFrame(np.zeros((40_000, 500)))
    with pytest.raises(cd.InputError, match=r"GiB.*window step of"):
        cd.measure(returns, cd.Granger())
