import io
import re

import openpyxl
import pytest

import causaldash as cd
from causaldash.views.exports import EXPORTS, Bundle
from causaldash.views.exports.latex import escaped
from causaldash.views.findings import findings
from causaldash.views.pair.parts import all_parts, tables_part
from causaldash.views.words.ties import tie_words
from tests.support.pairs import random_walks, tied_prices
from tests.support.panels import as_prices, garch_returns, with_lead

SOURCE, TARGET = r"\input{/etc/x} 50% & $_#^~", "[=1+1] <b>--"


def analysed(prices, closes="together", **settings):
    return cd.run(prices, cd.Settings(preparation={"closes": closes}, window=20, step=50, **settings))


def answers(prices, closes="together"):
    parts = all_parts(cd.pair(analysed(prices, closes), "S0", "S1"), None)
    return {name: part.answer for name, part in parts.items()}


@pytest.fixture(scope="module")
def bundle():
    prices = tied_prices(500, 5, 0).set_axis([SOURCE, TARGET], axis=1)
    result = analysed(prices, recursive={"draws": 19}, events=[{"date": "2001-01-02", "label": "=Event"}])
    tests = cd.pair(result, SOURCE, TARGET).recursive
    return Bundle(result, None, "Title", "", pair=(SOURCE, TARGET), with_spillover=False, recursive=tests)


def test_latex_has_every_table_and_prints_names_as_text(bundle):
    text = EXPORTS["pair.tex"].write(bundle).decode()
    titles = ["Descriptive statistics", "Unit-root tests", "Lag choice", "Residual tests", "Recursive tests"]
    assert {*titles, "Robustness grid"} <= set(re.findall(r"\\caption\{([^.]+)", text))
    assert r"\textbackslash{}input\{/etc/x\} 50\% \& \$\_\#\textasciicircum{}\textasciitilde{}" in text
    assert "\\input" not in text
    assert "19 samples (seed 0)" in text
    assert "Toda" not in text
    assert text.count(r"\begin{tabular}") == text.count(r"\caption")
    assert escaped(f"{TARGET}\n\nx") == r"{[}=1+1{]} \textless{}b\textgreater{}-{}- x"


def test_the_workbook_and_the_report_have_pythons_figures(bundle):
    book = openpyxl.load_workbook(io.BytesIO(EXPORTS["workbook.xlsx"].write(bundle)))
    study = cd.pair(bundle.result, SOURCE, TARGET)

    def column(sheet, letter):
        return [cell.value for cell in book[sheet][letter][3:]]

    assert column("Response", "B") == pytest.approx(study.response()["size"].tolist())
    assert column("Before and after", "E") == pytest.approx(study.splits()["after"].tolist())
    assert column("Wald sequences", "D") == pytest.approx(study.recursive.statistics["recursive"].tolist())
    assert column("Long-run ties", "G") == pytest.approx([study.tie.half_life[0]])
    assert {"Methods", "Source"} <= set(column("One pair", "A"))
    assert book["Before and after"]["A4"].data_type == "s"
    report = EXPORTS["report.html"].write(bundle).decode()
    assert f"halves in about {study.tie.half_life[0]:.1f} days" in report
    assert all(f'id="pair-{name}"' in report for name in ("response", "size", "tie", "forecast", "recursive"))
    assert TARGET not in report


def test_the_findings_name_the_side_that_adjusts_only_where_no_lead_says_it():
    def said(prices):
        return " ".join(finding.text for finding in findings(analysed(prices), None))

    assert "S0’s returns show no lead over S1’s, but the two prices are tied, and S1 does" in said(
        tied_prices(2500, 30, 0)
    )
    assert "adjusting" not in said(tied_prices(2000, 0.7, 2))
    assert "adjusting" not in said(tied_prices(4000, 15, 1, share=0.5))
    assert "adjusting" not in said(random_walks(3, 1000, 0))


def test_the_next_days_step_is_worded_by_what_is_known_of_the_clock():
    prices = as_prices(with_lead(garch_returns(2, 1500, 0), "S0", "S1", 0.4))
    later, together, unknown = (
        answers(prices, closes) for closes in ({"S0": "20:00 UTC", "S1": "08:00 UTC"}, "together", None)
    )
    assert "which closing times explain" in later["response"]
    assert later["forecast"].startswith("There is no evidence")
    assert re.search(r"The next day it added 0\.[34]\d%\. ", together["response"])
    assert "may be only the clock" in unknown["response"]
    assert "only if S0 is priced no later" in unknown["forecast"]


@pytest.mark.parametrize(
    "prices",
    [
        random_walks(2, 30, 0),
        random_walks(2, 64, 0),
        random_walks(2, 200, 0).assign(S0=5.0),
        random_walks(2, 200, 0).assign(S1=5.0),
        random_walks(2, 200, 0).assign(S1=lambda prices: prices["S0"]),
        random_walks(2, 400, 0).round(-1),
        garch_returns(2, 300, 0).reset_index(drop=True),
    ],
)
def test_awkward_data_get_a_sentence_for_every_part(prices):
    bundle = Bundle(analysed(prices), None, "", "", pair=("S0", "S1"))
    for part in (*bundle.pair_parts.values(), bundle.paper):
        assert part.answer.endswith(".")
        assert not re.search(r"\b(nan|inf)\b", part.answer)
        assert all(table.rows is not None for table in part.tables)


def test_a_tie_that_passes_only_alone_is_not_called_no_evidence(reference):
    prices = cd.read_prices(reference / "eia_energy_spot_daily.csv")
    with pytest.warns(UserWarning, match="dates are common"):
        result = cd.analyze(prices, skip_non_positive=True, step=2000)
    said = tie_words(cd.pair(result, "wti", "diesel_ny").tie, cd.ties(result))
    assert re.match(
        r"Taken alone, wti and diesel_ny pass .* but not as one of 45 pairs .* a gap halves", said
    )


def test_descriptive_statistics_share_their_decimals(bundle):
    cells = [cell for row in bundle.paper.tables[0].rows for cell in row[3:7]]
    assert len({len(cell.partition(".")[2]) for cell in cells}) == 1


def test_the_methods_name_a_move_that_did_not_count_in_full():
    prices = as_prices(garch_returns(2, 300, 0))
    prices.iloc[150:, 1] *= 12.3
    guide = tables_part(cd.pair(analysed(prices), "S0", "S1")).guide
    assert f"usual size: S1 on {prices.index[150]:%Y-%m-%d}" in guide
