import re

import pandas as pd
import pytest

import causaldash as cd
from causaldash.views.figures.links import busiest_pair
from causaldash.views.findings import findings, title_of_findings
from causaldash.views.words.changes import headline
from causaldash.views.words.spells import era_rows
from causaldash.views.words.values import value_notices
from tests.support import worlds
from tests.support.panels import as_prices, garch_returns, with_lead


def led(size=0.9, days=slice(None), delay=1, series=2):
    return with_lead(garch_returns(series, 900, 1, correlation=0.2), "S0", "S1", size, days, delay)


def said(returns, **options):
    result = cd.analyze(as_prices(returns), **{"closes": "together", "step": 20, **options})
    return [finding.text for finding in findings(result, None)]


def test_planted_reads_the_same_at_any_window_and_with_any_check():
    results = [cd.analyze(cd.example("planted"), window=window) for window in (30, 250)]
    found = findings(results[0], None)
    assert found == findings(results[1], cd.chance(results[1], 19, "shuffle"))
    assert [finding.tone for finding in found] == ["beats-chance"] * 3 + ["description"]
    assert re.fullmatch(
        r"From about October 2000 to \w+ 2002, a 1% move in Alpha was followed the next day by 0\.7\d% "
        r"in Beta \(0\.6\d to 0\.8\d\)\. Since then it has been under a \w+ of that\.",
        found[1].text,
    )
    assert found[3].text == "The leads changed around 2000, 2002, 2003, 2004, 2005 and 2006. None holds now."


@pytest.mark.parametrize(
    ("returns", "sentence"),
    [
        (
            led(),
            r"A 1% move in S0 was followed the next day by 0\.[89]\d% in S1 \(.*\), with no sign",
        ),
        (
            led(-0.5, delay=2),
            r"A 1% .* two days later by 0\.[45]\d% the other way in S1 \(0\.\d\d to 0\.\d\d\)",
        ),
        (
            led(days=slice(600, 900)),
            r"Since about \w+ 2002, a 1% .* has been followed .* Before that it was under",
        ),
        (with_lead(led(), "S0", "S1", 0.4, delay=3), r"A 1% .* Another 0\.\d\d% followed three days later"),
    ],
)
def test_how_much_how_soon_and_since_when(returns, sentence):
    assert re.match(sentence, said(returns)[0])


def test_a_reversal_on_the_way_is_told():
    returns = with_lead(led(1.2, slice(0, 300)), "S0", "S1", -0.6, slice(300, 600))
    assert re.search(r"Then it reversed, to 0\.[56]\d% the other way \(.*\)\. Since about", said(returns)[0])


def test_a_lead_that_came_back_before_it_ended_is_told():
    returns = with_lead(led(1.2, slice(0, 250)), "S0", "S1", 0.8, slice(500, 700))
    assert re.search(r"\)\. From about .* to .* it was 0\.\d\d% \(.*\)\. Since then ", said(returns)[0])


def test_a_lead_that_may_be_the_clock_is_not_said_to_end_when_it_only_shrank():
    returns = with_lead(led(0.6, slice(0, 450)), "S0", "S1", 0.3)
    assert re.search(r"Since then it has been .*\. Is S0 priced later", said(returns, closes=None)[0])


def test_sizes_are_in_each_series_own_units():
    assert re.match(
        r"A 1-point move in S0 .* by \d\.\d+ points in S1", said(led(), transform="difference")[0]
    )
    prices = as_prices(led()).assign(S1=200 * led()["S1"].cumsum())
    result = cd.analyze(prices, transforms={"S1": "difference"}, closes="together")
    assert re.match(r"A 1% move in S0 .* by 1\.[789]\d points in S1", findings(result, None)[0].text)


@pytest.mark.parametrize(
    ("index", "date", "step"),
    [
        (pd.RangeIndex(900), r"row \d+", "row"),
        (pd.date_range("2024-03-01", periods=900, freq="min"), r"1 Mar 2024 \d\d:\d\d", "minute"),
        (pd.date_range("2024-03-01", periods=900, freq="h"), r"\d+ March 2024", "hour"),
        (pd.date_range("2024-03-01", periods=900, freq="4h"), r"\d+ \w+ 2024", "step"),
        (pd.date_range("1950-01-31", periods=900, freq="ME"), r"(\w+ )?\d{4}", "month"),
    ],
)
def test_dates_and_delays_suit_the_data(index, date, step):
    text = said(led(days=slice(300, 600)).set_axis(index))[0]
    assert re.match(f"From about {date} to {date}, a 1% move in S0 was followed the next {step} by", text)


def test_links_into_one_target_are_grouped_and_the_rest_counted():
    returns = garch_returns(7, 900, 0, correlation=0.6)
    assert "led S1 too, perhaps only by moving with S0." in said(with_lead(returns, "S0", "S1", 0.9))[0]
    returns = garch_returns(6, 500, 1, correlation=0)
    for target in returns.columns[1:]:
        returns = with_lead(returns, "S0", target, 0.7)
    assert said(returns)[2].startswith("Three more leads beat chance: S0 → ")


def test_a_lead_on_other_dates_is_not_called_an_echo():
    returns = with_lead(garch_returns(3, 1800, seed=0, correlation=0.4), "S0", "S2", 0.9, slice(0, 600))
    first = said(with_lead(returns, "S1", "S2", 0.9, slice(1200, None)))[0]
    assert re.search(r"S\d led S2 too\.", first)


def test_the_desks_headline_is_the_surest_lead_and_not_the_first_series(reference):
    prices = cd.read_prices(reference / "eia_energy_spot_daily.csv")[
        ["wti", "brent", "gasoline_ny", "heating_oil_ny", "jet_fuel_gulf"]
    ]
    closes = dict.fromkeys(prices, "14:30 America/New_York") | {"brent": "16:30 Europe/London"}
    result = cd.analyze(prices, start="2010", closes=closes, skip_non_positive=True, step=50)
    (text,) = (one.text for one in findings(result, None) if "in heating_oil_ny" in one.text)
    assert text.index("jet_fuel_gulf") < text.index("brent")


def test_no_lead_says_what_is_ruled_out_and_how_they_move_together():
    result = cd.analyze(as_prices(garch_returns(2, 3000, 0, correlation=0.8)), closes="together")
    first, second = (finding.text for finding in findings(result, None))
    assert re.fullmatch(
        r"There is no evidence .* five days\. A steady lead of over 0\.[01]\d% for a 1% move is ruled out\.",
        first,
    )
    assert re.fullmatch(r"S0 and S1 move together the same day, with a correlation of 0\.(7|8)\d\.", second)
    assert title_of_findings(result, None).text == "They move together, with no sign that one leads"


def test_unknown_times_ask_a_question_that_one_click_answers():
    result = cd.analyze(as_prices(led()))
    question = findings(result, None)[0]
    assert (question.tone, title_of_findings(result, None).tone) == ("undecided", "undecided")
    assert "Is S0 priced later than S1?" in question.text
    answered = cd.run(as_prices(led()), result.settings.changed(question.remedies[0].changes))
    assert findings(answered, None)[0].tone == "beats-chance"


def test_a_closing_gap_is_reported_as_what_it_is():
    returns = worlds.quarter_days(0)[["S0", "S3"]]
    text = said(returns, closes={"S0": "03:00 UTC", "S3": "21:00 UTC"})[1]
    assert re.fullmatch(
        r"Of a 1% move in S3, S0 took 0\.[12]\d% the same day and 0\.[45]\d% the next day, "
        r"which the closing gap explains\.",
        text,
    )


def test_a_link_that_may_be_quote_noise_follows_the_others_undecided_and_makes_no_era():
    firm = with_lead(garch_returns(2, 1500, 1, 0), "S0", "S1", 0.4, slice(700)).add_prefix("Firm ")
    result = cd.analyze(worlds.noisy_quote(0).join(firm), transform="none", closes="together", step=20)
    found = findings(result, None)
    assert [finding.tone for finding in found] == ["beats-chance", "undecided"]
    assert "noise in its quotes" in found[1].gist
    assert result.leads.verdict(("S0", "S1")) == "lead"
    assert result.leads.eras["links"].tolist() == [(("Firm S0", "Firm S1"),), ()]
    assert headline(result, "The title") == "The title"


@pytest.mark.parametrize("closes", ["together", None])
def test_a_link_that_runs_at_another_delay_is_not_said_to_be_over(closes):
    returns = with_lead(garch_returns(2, 3000, 1, correlation=0.2), "S0", "S1", 0.9, slice(0, 1500))
    assert re.search(
        r"But 0\.\d\d% still follows three days later\.",
        said(with_lead(returns, "S0", "S1", 0.25, slice(None), 3), closes=closes)[0],
    )


def test_monthly_values_may_be_averages():
    months = pd.date_range("1950-01-31", periods=900, freq="ME")
    assert "or is S1 an average over each month?" in said(led().set_axis(months), closes=None)[0]


def test_the_pair_in_depth_is_the_one_that_the_findings_open_with():
    result = cd.analyze(cd.example("energy"), window=250, step=50)
    assert result.leads.spells["source"].iloc[0] == "Heating oil"
    assert "move in WTI oil was followed" in findings(result, None)[0].gist
    assert busiest_pair(result, result.leads) == ("WTI oil", "Propane")


def test_each_era_says_what_began_or_ended():
    leads = cd.leads(cd.analyze(as_prices(led(days=slice(300, 600))), closes="together"))
    assert [row[2] for row in era_rows(leads)] == ["–", "S0 → S1 began", "S0 → S1 ended"]


def test_a_list_of_studies_names_the_link_that_may_be_the_clock():
    assert headline(cd.analyze(as_prices(led())), "Title") == "Lead or clock: S0 → S1"


def test_a_series_that_is_offered_a_repair_has_its_jump_named(reference):
    result = cd.analyze(cd.read_prices(reference / "djs_29_stocks_daily.csv"), step=2000)
    (notice,) = value_notices(result.prepared, result.settings.preparation)
    assert notice.remedies[0].label == "Adjust the earlier prices of United.Technologies"
    assert re.search(r"United\.Technologies goes from .* on 2001-09-17", notice.message)


def test_the_clock_is_not_said_to_explain_a_link_that_is_a_lead():
    result = cd.analyze(cd.example("markets"), step=50)
    assert result.leads.verdict(("S&P 500", "Dollar index")) == "lead"
    (clock,) = (each.text for each in findings(result, None) if "closing gap" in each.text)
    assert "S&P 500 → Dollar index" not in clock
