"""Page, report, workbook, CSV, JSON and Python phrase one verdict; and a method's words are its own."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import causaldash as cd
from causaldash.dashboard.widgets import verdict
from causaldash.methods.base import Block, Method, Quantity, Symbol, ordered_pairs, pair_positions
from causaldash.views.exports import EXPORTS, Bundle
from causaldash.views.figures.chance import pair_shares
from causaldash.views.findings import findings
from causaldash.views.words.verdicts import BADGES
from tests.support.panels import as_prices, garch_returns, with_lead
from tests.support.worlds import noisy_quote

CASES = {
    "long windows": lambda: cd.analyze(cd.example("planted"), window=250),
    "a shift": lambda: cd.analyze(
        as_prices(garch_returns(2, 900, seed=0, correlation=0.7)),
        window=120,
        shifts={"S0": 1},
        closes="together",
    ),
    "noise": lambda: cd.analyze(as_prices(garch_returns(3, 400, seed=1)), window=60),
}


@pytest.mark.parametrize("case", CASES)
def test_every_output_gives_a_link_the_same_verdict(case):
    result = CASES[case]()
    check = cd.chance(result, 99)
    bundle, verdicts = Bundle(result, check, "Title", ""), check.pairs["verdict"].tolist()
    written = {
        name: EXPORTS[name].write(bundle)
        for name in ("pairs.csv", "summary.json", "workbook.xlsx", "report.html")
    }
    summary = json.loads(written["summary.json"])
    assert pd.read_csv(io.BytesIO(written["pairs.csv"]))["verdict"].tolist() == verdicts
    assert [pair["verdict"] for pair in summary["chance"]["pairs"]] == verdicts
    assert (
        pd.read_excel(io.BytesIO(written["workbook.xlsx"]), "Pairs", header=2, engine="calamine")[
            "Verdict"
        ].tolist()
        == verdicts
    )

    leads = [pair for pair in check.pairs.index if check.verdict(pair).is_finding]
    green = [finding.text for finding in findings(result, check) if finding.tone == "beats-chance"]
    assert len(leads) == {"long windows": 3}.get(case, 0)
    for source, target in leads:
        assert any(source in text and target in text for text in green)
        assert "beats-chance" in verdict(check.verdict((source, target))).className
    bars = {bar["name"]: len(bar["x"]) for bar in pair_shares(check)["data"]}
    assert bars.get(BADGES["lead"].label, 0) == len(leads)
    assert summary["chance"]["beats_chance"] == bool(green) == bool(leads)
    assert (b"There is more here than chance" in written["report.html"]) == bool(leads)


class Follows(Method):
    """Directed, and no test."""

    name, title, description, default_window = "follows", "Follows", "Share of matching signs.", 60
    alphabet = (
        Symbol("off", ".", "is not followed by", 0, "none"),
        Symbol("on", "x", "is followed by", 1, "link"),
    )
    verb = "was followed by"
    quantities = {"matches": Quantity("Signs that match", ".0%")}  # noqa: RUF012

    def shortest_window(self, series_count):
        return 10

    def seconds_per_link(self, series_count, window):
        return 1e-7

    def measure_block(self, values, window, step):
        sources, targets = pair_positions(len(values))
        same = values[sources, :-1] * values[targets, 1:] > 0
        matches = np.lib.stride_tricks.sliding_window_view(same, window - 1, 1)[:, ::step].mean(axis=2).T
        return Block((matches > 0.65).astype(np.uint8), None, {"matches": matches})

    def whole_sample(self, returns):
        block = self.measure_block(returns.to_numpy().T, len(returns), 1)
        return pd.DataFrame({"matches": block.details["matches"][0]}, ordered_pairs(returns.columns))


def test_a_directed_method_that_is_no_test_speaks_in_its_own_words(monkeypatch):
    monkeypatch.setitem(cd.methods.available_methods(), "follows", Follows)
    returns = with_lead(garch_returns(2, 900, 0, correlation=0), "S0", "S1", 1.5, slice(300, 600))
    result = cd.analyze(returns, Follows(), transform="none", closes="together")
    check = cd.chance(result, 39)
    assert findings(result, check)[0].text.startswith("S0 was followed by S1")
    report = EXPORTS["report.html"].write(Bundle(result, check, "Title", "")).decode().partition("<script")[0]
    assert "signs that match" in report
    for words in ("with or against", "reflects same-day", "helped predict", "ups and downs"):
        assert words not in report


def test_the_exported_spells_carry_their_doubt():
    bundle = Bundle(cd.analyze(as_prices(noisy_quote(0)), closes="together"), None, "Title", "")
    assert set(pd.read_csv(io.BytesIO(EXPORTS["spells.csv"].write(bundle)))["doubt"]) == {"quote noise"}
