import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import causaldash as cd
from tests.support import worlds
from tests.support.panels import as_prices, garch_returns, with_lead

PAIR = ("S0", "S1")
NEW_YORK, LONDON = "14:30 America/New_York", "16:30 Europe/London"


def leads(returns, method=None, **options):
    options = {"transform": "none", "closes": returns.attrs.get("closes", "together"), "step": 50, **options}
    return cd.leads(cd.analyze(returns, method, **options))


def passing(found):
    return found.links.query("significant")["verdict"].to_dict()


def apart(days=900, series=2, seed=0):
    return garch_returns(series, days, seed, correlation=0)


@pytest.mark.parametrize("window", [30, 250])
def test_planted_gives_its_three_links_with_their_dates(window):
    found = cd.leads(cd.analyze(cd.example("planted"), window=window))
    truth = pd.read_csv(Path(__file__).parents[2] / "data/planted-links.csv", parse_dates=["start", "end"])
    spells = found.spells.merge(truth, on=["source", "target"])
    assert len(spells) == len(found.spells) == len(passing(found)) == 3
    assert (spells["delay"] == 1).all()
    assert ((spells["low"] < 0.7) & (spells["high"] > 0.7)).all()
    for claimed, true in (("from_date", "start"), ("to_date", "end")):
        assert (spells[claimed] - spells[true]).abs().max() < pd.Timedelta(days=45)
    assert [len(links) for links in found.eras["links"]] == [0, 1, 0, 1, 0, 1, 0]
    assert json.loads(json.dumps(found.summary(), allow_nan=False))["spells"][0]["delay"] == 1


@pytest.mark.parametrize(("size", "delay"), [(0.9, 1), (-0.4, 2), (0.4, 5)])
def test_a_constant_lead_has_its_delay_and_size_and_no_dates(size, delay):
    returns = with_lead(garch_returns(2, 900, 0), *PAIR, size, delay=delay)
    found = leads(returns)
    (spell,) = found.spells.itertuples()
    assert (spell.delay, spell.from_date, spell.to_date) == (delay, returns.index[0], returns.index[-1])
    assert spell.size == pytest.approx(size, abs=0.09)
    assert not found.links["changed"].any()


def test_one_link_can_have_spells_of_both_signs_and_a_second_delay():
    returns = with_lead(with_lead(apart(2000), *PAIR, 0.7, slice(200, 600)), *PAIR, -0.7, slice(1200, 1600))
    spells = leads(with_lead(returns, *PAIR, 0.3, delay=3)).spells.sort_values(["delay", "from_date"])
    assert spells[["delay", "size"]].to_numpy() == pytest.approx(
        np.array([[1, 0.7], [1, -0.7], [3, 0.3]]), abs=0.12
    )


def test_a_fixed_lag_past_five_is_searched():
    returns = with_lead(apart(), *PAIR, 0.5, delay=8)
    assert not passing(leads(returns))
    assert leads(returns, cd.Granger(lag=8), window=250).spells["delay"].tolist() == [8]


def test_allowing_for_the_others_hides_a_go_between():
    returns = with_lead(with_lead(apart(series=3), "S0", "S1", 0.7), "S1", "S2", 0.7)
    assert ("S0", "S2") in passing(leads(returns))
    assert set(passing(leads(returns, cd.Granger(conditional=True), window=60))) == {PAIR, ("S1", "S2")}


@pytest.mark.parametrize(
    "world",
    [
        worlds.crisis,
        worlds.mostly_still,
        worlds.skewed,
        worlds.quarter_days,
        worlds.seasonal,
        worlds.wandering,
    ],
)
def test_worlds_without_a_lead_seldom_show_one(world):
    assert sum(bool(passing(leads(world(seed)))) for seed in range(20)) <= 3


def test_a_closing_gap_is_the_clock_or_an_open_question():
    returns = worlds.quarter_days(0)
    known, unknown = leads(returns), leads(returns, closes=None)
    assert known.verdict(("S3", "S0")) == "clock"
    assert known.spells.empty
    assert known.overlaps.iloc[0][["source", "target", "delay"]].tolist() == ["S3", "S0", 1]
    assert unknown.verdict(("S3", "S0")) == "lead or clock"
    assert "lead" not in passing(unknown).values()


def test_a_later_market_can_lead_by_two_days_beside_the_clock():
    found = leads(with_lead(worlds.quarter_days(0), "S3", "S0", 0.5, delay=2))
    assert found.verdict(("S3", "S0")) == "lead"
    assert found.spells.iloc[0]["delay"] == 2
    assert ["S3", "S0", 1] in found.overlaps[["source", "target", "delay"]].to_numpy().tolist()


def test_without_times_only_a_slower_lead_is_a_lead():
    assert passing(leads(with_lead(apart(), *PAIR, 0.5), closes=None)) == {PAIR: "lead or clock"}
    assert leads(with_lead(apart(), *PAIR, 0.5, delay=2), closes=None).verdict(PAIR) == "lead"


@pytest.mark.parametrize("closes", [None, "together"])
@pytest.mark.parametrize("shift", [1, 3])
def test_a_shift_never_makes_a_lead(closes, shift):
    prices = as_prices(garch_returns(2, 900, 0, correlation=0.7))
    found = leads(prices, transform="auto", closes=closes, shifts={"S0": shift})
    assert found.verdict(("S1", "S0")) == ("clock" if closes else "lead or clock")


def test_a_late_copy_and_noise_in_a_quote_are_named():
    returns = apart(200)
    copied = leads(returns.assign(S1=returns["S0"].shift(2, fill_value=0.01))).links.loc[PAIR]
    assert copied[["verdict", "doubt"]].tolist() == ["clock", "copy"]
    assert leads(worlds.noisy_quote(0)).links["doubt"][PAIR] == "quote noise"
    assert leads(worlds.noisy_quote(0), closes=None).links["doubt"][PAIR] == ""


def test_scale_and_one_wild_value_change_no_verdict():
    returns = with_lead(apart(), *PAIR, 0.4)
    scaled, size = leads(returns * [1e8, 1e-8]), leads(returns).spells["size"].item()
    assert scaled.spells["size"].item() == pytest.approx(size * 1e-16, rel=1e-4)
    returns.iloc[[300, 600], :] += np.eye(2) * 50
    assert leads(returns).spells["size"].item() == pytest.approx(size, abs=0.03)


def test_levels_are_tested_on_their_surprises():
    found = leads(with_lead(apart(), *PAIR, 0.5).cumsum() + 10)
    assert found.surprises == PAIR
    assert passing(found) == {PAIR: "lead"}


@pytest.mark.parametrize("conditional", [False, True])
def test_still_series_twins_and_tiny_samples_have_no_verdict(conditional):
    method, returns = cd.Granger(conditional=conditional), apart(300)
    found = leads(returns.assign(Still=0.0, Twin=returns["S0"]), method, window=60)
    assert not passing(found)
    assert found.links["p"]["Still"].isna().all()
    assert leads(returns[:23], cd.Granger(lag=1, conditional=conditional), window=20).links["p"].isna().all()


def test_the_limit_on_a_steady_lead_holds_a_weak_one_and_narrows_with_length():
    limits = [leads(with_lead(apart(days), *PAIR, 0.02)).links["ruled_out"][PAIR] for days in (400, 6400)]
    assert 0.02 < limits[1] < limits[0] / 2 < 0.15


def test_threads_change_nothing_and_the_seed_little():
    result = cd.analyze(with_lead(apart(series=3), *PAIR, 0.15), transform="none")
    with cd.running(threads=1):
        alone = cd.leads(result, 99, 5)
    with cd.running(threads=3):
        pd.testing.assert_frame_equal(cd.leads(result, 99, 5).links, alone.links)
    assert alone.draws == 99
    with pytest.raises(cd.InputError, match="draws"):
        cd.leads(result, draws=3)


def test_oil_led_propane_until_the_2000s():
    found = cd.leads(cd.analyze(cd.example("energy"), step=50))
    # Propane's own drift makes oil seem to pull it back after 2003, but nothing followed oil's moves then.
    ((_, spell),) = found.spells.query("source == 'WTI oil' and target == 'Propane'").iterrows()
    assert (spell["delay"], spell["from_date"].year, spell["verdict"]) == (1, 1992, "lead")
    assert 2002 <= spell["to_date"].year <= 2006
    assert 0.1 < spell["size"] < 0.2


def test_us_prices_lead_brent_only_by_the_clock(reference):
    names = ["brent", "wti", "gasoline_gulf", "diesel_gulf", "jet_fuel_gulf"]
    prices = pd.read_csv(reference / "eia_energy_spot_daily.csv", index_col=0, parse_dates=True)
    for name in names[1:]:
        found = leads(
            prices[["brent", name]].dropna(),
            transform="auto",
            skip_non_positive=True,
            closes={"brent": LONDON, name: NEW_YORK},
        )
        assert found.verdict((name, "brent")) == "clock"
