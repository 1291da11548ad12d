import itertools
import json
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import causaldash as cd
from causaldash.evidence.chance import chance_seconds, rerun_counts, surrogate_result
from causaldash.evidence.surrogates import Surrogates
from causaldash.evidence.verdicts import judge_figures
from causaldash.methods import available_methods
from causaldash.network.hurst import hurst_exponents
from causaldash.pipeline.chance_options import ChanceOptions
from causaldash.runtime.locations import shipped
from tests.support.panels import garch_returns, with_lead

DRAWS = 39


def analyze(returns, method=None, window=40, **options):
    return cd.analyze(returns, method, window, transform="none", **options)


def run_lengths(result):
    columns = result.measurement.links.T.tolist()
    return [len(list(run)) for column in columns for on, run in itertools.groupby(column) if on]


@pytest.fixture(
    scope="module",
    params=[{}, {"step": 3, "focus": cd.Focus(on="into", series="S1")}],
    ids=["plain", "step and focus"],
)
def checked(request):
    """A result, its check, and each draw's whole result, from which the check is redone by hand."""
    returns = with_lead(garch_returns(3, 900, 3), "S0", "S1", 0.7, slice(200, 500))
    # Under Granger the leads, not these reruns, would judge the links.
    options = {"method": cd.TransferEntropy(), "window": 100, **request.param}
    result = analyze(returns, **options)
    check = cd.chance(result, draws=DRAWS, seed=2)
    surrogates = [surrogate_result(result, check.options, draw).returns for draw in range(DRAWS)]
    return result, check, [analyze(surrogate, **options) for surrogate in surrogates]


@pytest.fixture(scope="module")
def constant(checked):
    """The whole result of each rerun with constant links."""
    result, check, _ = checked
    surrogates, real = Surrogates.with_constant_links(result.returns, check.options.seed), result.returns
    return [
        cd.run(pd.DataFrame(surrogates.draw(draw).T, real.index, real.columns), result.settings)
        for draw in range(rerun_counts(result, check.options)[1])
    ]


@pytest.fixture(scope="module")
def planted():
    result = cd.analyze(cd.example("planted"), window=60)
    return result, cd.chance(result, draws=199, null="no-lead", seed=0)


def p_value(value, draws):
    return (1 + sum(draw >= value for draw in draws)) / (1 + len(draws))


def test_shares_face_each_draws_largest_share(checked):
    result, check, draws = checked
    largest = [draw.links["share"].max() for draw in draws]
    assert check.pairs["share"].equals(result.links["share"])
    assert check.pairs["p"].tolist() == [p_value(share, largest) for share in result.links["share"]]
    by_a_run = check.episodes.groupby(["source", "target"])["significant"].any().reindex(check.pairs.index)
    by_share = check.pairs["share"] > check.pairs["high"]
    assert check.pairs["significant"].tolist() == (by_share | by_a_run).tolist()


def test_episodes_face_each_draws_longest_run(checked):
    result, check, draws = checked
    longest = [max(run_lengths(draw)) for draw in draws]
    assert check.episodes["windows"].tolist() == sorted(run_lengths(result), reverse=True)
    for episode in check.episodes.itertuples():
        symbols = result.symbols[episode.source, episode.target][episode.start : episode.end]
        assert symbols.tolist() == ["link"] * episode.windows
        assert episode.p == p_value(episode.windows, longest)


def test_network_figures_face_the_draws_figures(checked, constant):
    (result, check, _), draws = checked, constant
    figures = pd.DataFrame([draw.summary() for draw in draws])
    for name, row in check.metrics.iterrows():
        observed, chance = result.summary()[name], figures[name]
        assert (row["observed"], row["low"], row["high"]) == (observed, chance.min(), chance.max())
        assert row["p"] == min(1, 2 * p_value(observed, chance), 2 * p_value(-observed, -chance))


def test_motifs_face_the_same_pattern_in_the_draws(checked, constant):
    (result, check, _), draws = checked, constant
    assert check.motifs["windows"].tolist() == result.nodes["windows"].nlargest(12).tolist()
    for node, row in check.motifs.iterrows():
        visits = [(draw.timeline["state"] == result.states[node]).sum() for draw in draws]
        assert (row["low"], row["high"]) == (min(visits), max(visits))
    hub = check.motifs.index[0]
    hurst = [hurst_exponents(draw.network, [draw.states.index(result.states[hub])])[0] for draw in draws]
    assert check.motifs.loc[hub, ["hurst_low", "hurst_high"]].tolist() == pytest.approx(
        [min(hurst), max(hurst)]
    )


def test_bands_pool_all_draws(checked, constant):
    _, check, draws = checked
    self_loop = [draw.smoothed_self_loop for draw in constant]
    counts = [draw.measurement.links.sum(axis=1) for draw in draws]
    smallest = [draw.p_values.min() for draw in draws]
    assert check.self_loop_band == pytest.approx(np.nanquantile(self_loop, [0.025, 0.975]), abs=0.002)
    assert check.link_count_band == tuple(np.quantile(counts, [0.025, 0.975], method="inverted_cdf"))
    assert check.link_p_floor == pytest.approx(np.quantile(smallest, 0.05, method="inverted_cdf"), rel=0.05)


def test_every_verdict_rests_on_the_family_test(checked):
    _, check, _ = checked
    rows = pd.concat([check.pairs, check.episodes, check.metrics, check.motifs], ignore_index=True)
    assert rows["significant"].equals(rows["family_p"] <= 0.05)
    assert rows["family_p"].min() == check.overall_p


@pytest.mark.parametrize(
    ("method", "days", "window", "step"),
    [
        (cd.Granger(), 500, 120, 1),
        (cd.TransferEntropy(), 750, 250, 1),
        (cd.TransferEntropy(), 270, 250, 1),
        (cd.Predictability(), 300, 120, 20),
    ],
    ids=["granger", "entropy", "entropy, few windows", "predictability"],
)
def test_a_strong_permanent_lead_passes_and_is_not_dated(method, days, window, step):
    dated = 0
    for seed in range(5):
        returns = with_lead(garch_returns(2, days, seed, correlation=0), "S0", "S1", 0.9)
        check = cd.chance(analyze(returns, method, window, step=step), DRAWS)
        assert check.pairs["significant"]["S0", "S1"]
        longest = check.episodes.iloc[0]
        dated += (longest["from_date"], longest["to_date"]) != tuple(returns.index[[0, -1]])
    assert dated <= 1


def test_entropy_dates_a_link_that_comes_and_goes():
    returns = with_lead(garch_returns(2, 1500, 0, correlation=0), "S0", "S1", 0.9, slice(500, 1000))
    check = cd.chance(analyze(returns, cd.TransferEntropy(), 120), DRAWS)
    assert check.pairs["changed"].tolist() == [True, False]
    ends = returns.index.get_indexer(check.episodes.iloc[0][["from_date", "to_date"]])
    assert ends == pytest.approx([500, 1000], abs=60)


def test_constant_links_do_not_turn_the_graph_green():
    green = 0
    for seed in range(8):
        returns = with_lead(with_lead(garch_returns(4, 800, seed), "S0", "S1", 0.4), "S2", "S3", 0.4)
        check = cd.chance(analyze(returns, window=60), DRAWS)
        assert check.beats_chance
        green += check.metrics["significant"].any() or check.motifs["significant"].any()
    assert green <= 1


@pytest.mark.parametrize(
    ("link_p", "link", "expected"),
    [
        (0.01, "lead", ["above constant links", "below constant links", "unusual"]),
        (0.2, "no evidence", ["unusual, but no link"] * 3),
        (0.01, "clock", ["unusual, but no link"] * 3),
    ],
)
def test_a_figure_is_green_only_beside_a_link(link_p, link, expected):
    figures = pd.DataFrame(
        {"observed": [9, 1, 9, 5, 9], "low": 3, "high": 7, "family_p": [0.02, 0.02, 0.2, 0.9, np.nan]}
    )
    judged = judge_figures(figures, "observed", pd.DataFrame({"family_p": [link_p], "verdict": link}))
    assert judged["verdict"].tolist() == [*expected, "ordinary", "no verdict"]
    assert judged["significant"].tolist() == ["constant" in verdict for verdict in judged["verdict"]]


def test_a_surrogate_result_is_the_analysis_of_its_returns(checked):
    result, check, draws = checked
    assert surrogate_result(result, check.options, 5).summary() == draws[5].summary() != result.summary()


def test_planted_links_are_found_and_dated(planted):
    _, check = planted
    truth = pd.read_csv(shipped("data") / "planted-links.csv", index_col=[0, 1], parse_dates=["start", "end"])
    assert set(check.pairs.query("significant").index) == set(truth.index)
    for episode in check.episodes.query("significant").itertuples():
        start, end = truth.loc[episode.source, episode.target]
        assert abs(episode.from_date - start).days < 45
        assert abs(episode.to_date - end).days < 45


def test_links_that_take_turns_turn_the_graph_green():
    returns = with_lead(garch_returns(4, 4000, 0, correlation=0), "S0", "S1", 0.8, slice(2000))
    result = analyze(with_lead(returns, "S2", "S3", 0.8, slice(2000, None)), window=120)
    check = cd.chance(result, 99)
    assert check.metrics["significant"].any() or check.motifs["significant"].any()


def test_choosing_the_busiest_links_does_not_make_motifs():
    results = [
        analyze(garch_returns(6, 400, seed), focus=cd.Focus(on="active", count=3)) for seed in range(12)
    ]
    motifs = [cd.chance(result, draws=19).motifs for result in results]
    assert sum(table["p"].min() <= 0.05 for table in motifs) <= 2
    assert np.mean(pd.concat(motifs).eval("low <= windows <= high")) > 0.8


def test_the_answer_is_the_same_for_any_thread_count(planted):
    result, check = planted
    for threads in (1, 3):
        with cd.running(threads=threads):
            assert cd.chance(result).summary() == check.summary()
    assert cd.chance(result, draws=19, seed=1).link_p_floor != cd.chance(result, draws=19).link_p_floor


def test_memory_grows_by_under_two_kilobytes_a_draw():
    result = analyze(garch_returns(3, 1000, 0))

    def peak(draws):
        tracemalloc.start()
        with cd.running(threads=1):
            cd.chance(result, draws)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(19)
    assert peak(299) - peak(99) < 200 * 2000


@pytest.mark.parametrize("null", ["no-lead", "joint-shuffle", "shuffle"])
@pytest.mark.parametrize("name", available_methods())
def test_every_method_runs_under_every_null(name, null):
    method = available_methods()[name]()
    result = analyze(garch_returns(2, 300, 0), method, 120)
    check = pickle.loads(pickle.dumps(cd.chance(result, 19, null)))
    assert check.options.null == null
    assert (check.link_p_floor is None) == (result.p_values is None)
    assert json.loads(json.dumps(check.summary(), allow_nan=False))["overall_p"] >= 1 / 20


@pytest.mark.parametrize(
    ("returns", "window"),
    [
        (garch_returns(2, 100, 0) * 0, 30),
        (garch_returns(3, 200, 0).assign(S2=1.0), 30),
        (garch_returns(2, 30, 0), 30),
        (garch_returns(2, 12, 0), 11),
        (garch_returns(2, 100, 0).assign(S1=lambda returns: returns["S0"]), 30),
    ],
    ids=["all constant", "one constant", "one window", "two windows", "twins"],
)
@pytest.mark.filterwarnings("error")
def test_data_with_nothing_to_test_pass_nothing(returns, window):
    check = cd.chance(analyze(returns, window=window), 39)
    assert check.overall_p > 0.05
    json.dumps(check.summary(), allow_nan=False)


def test_the_check_of_a_wide_panel_is_small():
    check = cd.chance(analyze(garch_returns(12, 600, 0)), 19)
    assert len(pickle.dumps(check)) < 60_000


@pytest.mark.parametrize("options", [{"draws": 5}, {"null": "bootstrap"}, {"seed": -1}, {"draws": 19.5}])
def test_bad_options_are_named(planted, options):
    with pytest.raises(cd.InputError, match=f"(?i){next(iter(options))}"):
        cd.chance(planted[0], **options)


def test_an_absurd_run_is_refused_with_a_way_out():
    result = analyze(garch_returns(30, 3000, 0), cd.Granger(lag=4), window=250)
    with cd.running(threads=1):
        assert chance_seconds(result, ChanceOptions(draws=99_999)) > 6 * 3600
        with pytest.raises(cd.InputError, match="fewer reruns") as refusal:
            cd.chance(result, 99_999)
    assert result.settings.changed(refusal.value.remedies[0].changes).chance.draws == 39


@pytest.mark.parametrize("null", ["joint-shuffle", "shuffle"])
def test_unrelated_series_with_rhythms_of_their_own_do_not_beat_a_shuffle(null):
    checks = []
    for seed in range(8):
        apart = {name: garch_returns(1, 1000, [seed, name], autocorrelation=0.5)["S0"] for name in range(2)}
        checks.append(cd.chance(analyze(pd.DataFrame(apart), cd.PatternCausality(), 200), 39, null))
    assert not any(check.metrics["calibrated"].any() for check in checks)
    assert sum(check.overall_p <= 0.05 for check in checks) <= 1
