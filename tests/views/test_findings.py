"""The findings of the methods that go by their windows. Granger's are in test_lead_words.py."""

from functools import cache

import numpy as np
import pytest

import causaldash as cd
from causaldash.evidence.forecast import forecast_skill
from causaldash.views.findings import findings
from causaldash.views.words.stories import skill_in_words
from tests.support.panels import garch_returns, with_lead


def analyze(returns, method=None, window=120, closes="together"):
    return cd.analyze(returns, method or cd.TransferEntropy(), window, transform="none", closes=closes)


def sentences(result, null="no-lead", draws=39):
    found = findings(result, cd.chance(result, draws, null))
    assert 2 <= len(found) <= 5
    assert all(len(finding.text) <= 200 and finding.text.endswith(".") for finding in found)
    return [finding.text for finding in found]


@cache
def led(days=(300, 600)):
    return with_lead(garch_returns(2, 900, 0, correlation=0.2), "S0", "S1", 0.9, slice(*days))


def test_the_words_claim_something_exactly_when_the_family_test_does():
    verdicts = []
    for seed in range(30):
        result = analyze(with_lead(garch_returns(3, 300, seed, correlation=0), "S0", "S1", 0.02 * seed))
        check = cd.chance(result, 39)
        found = findings(result, check)
        verdicts.append(check.overall_p <= 0.05)
        assert any(finding.tone == "beats-chance" for finding in found) == verdicts[-1]
        assert found[0].text.startswith("Nothing here beats chance") != verdicts[-1]
    assert 5 < sum(verdicts) < 25


def test_a_lasting_link_is_given_as_a_share():
    first, second = sentences(analyze(led((0, 900))))[:2]
    assert first.startswith("S0 helped predict S1 in ")
    assert "of 120-day periods (chance rarely tops" in first
    assert first.endswith("with no sign that this changed.")
    assert "no evidence beyond chance for S1 → S0" in second


def test_a_link_that_is_still_on_has_no_end():
    assert " 2002 on; chance" in sentences(analyze(led((600, 900))))[0]


def test_links_past_the_third_are_counted():
    returns = garch_returns(6, 500, 0, correlation=0)
    for target in returns.columns[1:]:
        returns = with_lead(returns, "S0", target, 0.7)
    assert sentences(analyze(returns))[3].startswith("2 more links beat chance, such as S0 → ")


@pytest.mark.parametrize(("null", "shown"), [("shuffle", "are related"), ("joint-shuffle", "order of dates")])
def test_a_shuffle_never_shows_a_lead(null, shown):
    said = " ".join(sentences(analyze(led()), null))
    assert said.startswith("S0 was linked to S1")
    assert shown in said
    assert "predict" not in said


@pytest.mark.parametrize("null", ["no-lead", "joint-shuffle", "shuffle"])
@pytest.mark.parametrize(("sign", "verb"), [(1, "moved with S"), (-1, "moved against S")])
def test_pattern_causality_is_worded_as_moving_together(null, sign, verb):
    result = analyze(garch_returns(2, 2000, 0, correlation=0.7) * [1, sign], cd.PatternCausality(), 200)
    for said in (sentences(result, null), [finding.text for finding in findings(result, None)]):
        text = " ".join(said)
        assert verb in text
        assert "mostly reflects same-day correlation" in text
        assert "predict" not in text
        assert "lead" not in text


def test_before_the_check_there_is_no_verdict():
    found = findings(analyze(led()), None)
    assert [finding.tone for finding in found] == ["description"] * 3
    assert found[0].text.startswith("The most frequent link, S0 → S1, showed in")
    assert not any(word in finding.text for finding in found for word in ("chance", "predict"))


@pytest.mark.parametrize("method", [cd.TransferEntropy(), cd.PatternCausality()])
def test_series_that_never_move_are_called_untestable(method):
    assert sentences(analyze(led() * 0, method))[1].startswith("No pair could be tested")


@pytest.mark.parametrize(
    ("pattern", "total", "forecasts", "expected"),
    [
        (0.07, 0.08, 500, "by 7%, but knowing just the total did at least as well (8%)"),
        (0.2, 0.05, 500, "by 20%; knowing just the total cut it by 5%"),
        (-0.1, 0.05, 500, "did not help"),
        (np.nan, np.nan, 0, "too few"),
    ],
)
def test_skill_in_words(pattern, total, forecasts, expected):
    skill = forecast_skill(analyze(led())).assign(skill=[pattern, total, 0], forecasts=forecasts)
    assert expected in skill_in_words(skill)


def test_without_closing_times_a_link_is_a_lead_or_the_clock():
    result = analyze(led(), closes=None)
    check = cd.chance(result, 39)
    assert check.verdict(("S0", "S1")) == "lead or clock"
    assert findings(result, check)[0].tone == "undecided"
    assert "beats-chance" not in [finding.tone for finding in findings(result, check)]
