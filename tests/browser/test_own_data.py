import json
import re
import zipfile
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import causaldash as cd
from causaldash.dashboard.datasets import load_dataset
from causaldash.dashboard.state import State
from causaldash.prices.tables import spell_date
from tests.support.panels import as_prices, garch_returns, with_lead

LAYOUTS = Path(__file__).parent.parent / "prices" / "layouts"


@pytest.fixture
def saved(tmp_path):
    def save(prices, name="prices.csv"):
        prices.rename_axis("date").to_csv(tmp_path / name)
        return tmp_path / name

    return save


def plotted_prices(app):
    traces = app.page.locator(".card", has_text="As read").locator(".js-plotly-plot")
    expect(traces.locator(".trace").first).to_be_attached()
    return traces.evaluate("(plot) => plot.data.map(({ x, y }) => [x, y])")


def test_uploading_the_crude_oil_file_under_the_paper_preset(app, reference):
    app.upload(reference / "crude4_2001_2011.csv")
    app.from_menu("Presets", "USIC")
    assert (app.headline("nodes"), app.headline("edges")) == ("163", "458")
    app.view("Data")
    for typo in ("2004-02-10", "2008-03-18"):
        app.click(f"Leave out {typo}")
    assert "2,443 dates are used" in app.text("#view")


def test_every_layout_reads_through_the_upload_box(app, dashboard_server, monkeypatch):
    files = sorted(path for path in LAYOUTS.iterdir() if path.with_suffix(".expected.csv").exists())
    files = [path for path in files if path.suffix != ".zip"]
    app.upload(*files)
    app.view("Data")
    summaries = iter(re.findall(r"[\d,]+ rows, [-\d: ]+ to [-\d: ]+\.", app.text("#view")))
    # What the page draws from, since it plots only the first few series.
    monkeypatch.setenv("CAUSALDASH_HOME", str(dashboard_server.home))
    dataset = load_dataset(State.from_link(urlsplit(app.page.url).query).settings.source)
    for file, reading in zip(files, dataset.readings, strict=True):
        table = pd.read_csv(file.with_suffix(".expected.csv"), index_col=0, parse_dates=True)
        span = f"{len(table)} rows, {spell_date(table.index[0])} to {spell_date(table.index[-1])}."
        assert span in summaries, file.name
        np.testing.assert_allclose(reading.prices, table, rtol=1e-13, err_msg=file.name)


def test_parts_in_an_archive_are_drawn_as_one_series(app):
    app.upload(LAYOUTS / "one_series_in_parts.zip")
    assert 'into one series, "ABCUSDT"' in app.text("#view")
    expected = pd.read_csv(LAYOUTS / "one_series_in_parts.expected.csv", index_col=0, parse_dates=True)
    ((dates, values),) = plotted_prices(app)
    assert list(pd.to_datetime(dates)) == list(expected.index)
    assert values == pytest.approx(expected["ABCUSDT"].tolist())


def test_choosing_another_table_and_seeing_the_encoding(app):
    app.upload(LAYOUTS / "french_several_tables.csv", LAYOUTS / "western_accents.csv")
    app.view("Data")
    expect(app.page.get_by_role("combobox", name="Encoding")).to_have_value("Automatic: Western")
    app.choose("Table", "Table 2: annual returns")
    assert "2 rows, 2010-01-01 to 2011-01-01" in app.text("#view")


def test_a_split_is_mended_and_put_back_with_one_click(app, saved):
    prices = as_prices(garch_returns(2, 200, seed=1))
    prices.iloc[:100, 0] *= 4
    app.upload(saved(prices))
    assert "a factor of 4" in app.text("#notices")
    app.click("Adjust the earlier prices of S0")
    assert "a factor of 4" not in app.text("#notices")
    app.view("Data")
    app.click(app.page.get_by_role("button", name="Undo", exact=True).last)
    assert "a factor of 4" in app.text("#notices")


@pytest.mark.parametrize(
    ("name", "remedy", "then"),
    [
        ("bad_ambiguous_dates.csv", "Day first", "2017-01-01 to 2023-12-01"),
        ("bad_conflicting_duplicates.csv", "Keep the last", "2024-01-02 to 2024-04-25"),
        ("bad_text_in_price.csv", "Treat text as missing", "2024-01-02 to 2024-04-25"),
    ],
)
def test_mending_a_doubtful_file_with_one_click(app, name, remedy, then):
    app.upload(LAYOUTS / name)
    assert "In Python" not in app.text("main")
    app.click(remedy)
    assert then in app.text("#view")


def test_a_notice_that_was_read_stays_away_while_the_window_moves(app, saved):
    prices = as_prices(garch_returns(2, 400, seed=0))
    prices.iloc[200:, 0] /= 10
    app.upload(saved(prices))
    notice = app.page.locator("#notices .message").first
    notice.get_by_role("button", name="Dismiss").click()
    app.nudge("Window")
    expect(notice).to_be_attached()
    expect(notice).to_be_hidden()


def test_no_label_is_cut_by_the_edge_of_the_graph(app, saved):
    app.upload(saved(as_prices(garch_returns(4, 2500, seed=1)).add_suffix(" futures")))
    overhangs = """cy.nodes("[?label][!crowded]").map((dot) => dot.renderedBoundingBox())
        .map((box) => Math.max(-box.x1, box.x2 - cy.width()))"""
    assert max(app.checked().page.evaluate(overhangs)) < 5


def test_a_second_file_joins_a_lone_series_and_can_be_renamed(app):
    app.upload(LAYOUTS / "nasdaq.csv")
    assert "Add another" in app.text("#status")
    app.upload(LAYOUTS / "investing_en.csv")
    app.type("Name for nasdaq", "Apple")
    assert "Apple" in app.text("#series-controls")
    app.view("Network")
    assert "Apple" in app.page.locator("#diagram").text_content()


def test_correcting_which_column_is_read(app):
    app.upload(LAYOUTS / "yahoo_null.csv")
    app.page.get_by_role("combobox", name="Columns").click()
    app.click(app.page.get_by_role("option", name="Open", exact=True))
    expect(app.page.locator(".card", has_text="As read").locator(".trace")).to_have_count(2)
    assert sorted(round(values[0], 2) for _, values in plotted_prices(app)) == [136.07, 139.57]


def test_a_negative_price_and_a_closing_time_lead_each_have_a_remedy(app, saved):
    prices = as_prices(with_lead(garch_returns(2, 600, seed=1, correlation=0), "S0", "S1", 1.5))
    prices.loc["2001-04-20", "S0"] = -36.98
    app.upload(saved(prices))
    assert '"S0" is -36.98 on 2001-04-20' in app.text("#status")
    app.click("Leave out 2001-04-20")
    assert "Is S0 priced later than S1?" in app.text("#findings")
    app.click("They close together")
    expect(app.page.locator("#findings li.beats-chance").first).to_contain_text(
        "a 1% move in S0", ignore_case=True
    )
    expected = cd.analyze(prices, cd.Granger(steady=True), skip_non_positive=True, closes="together")
    assert app.headline("edges") == str(expected.summary()["edges"])


def test_a_shared_link_opens_one_upload_until_it_is_deleted(app, new_visitor, saved):
    app.upload(saved(as_prices(garch_returns(3, 300, seed=2)), "secret.csv"))
    app.from_menu("Choose data", "Planted")
    app.from_menu("Choose data", "secret")
    app.page.get_by_role("button", name="Share").click()
    expect(app.page.locator("#toast")).to_contain_text("holds a key to this upload")
    query = app.page.evaluate("navigator.clipboard.readText()").removeprefix(app.url)

    guest = new_visitor().open(query)
    assert guest.headline("edges") == app.headline("edges")
    guest.page.get_by_role("button", name="Choose data").click()
    expect(guest.page.get_by_role("menuitem", name="Planted")).to_be_visible()
    expect(guest.page.get_by_role("menuitem", name="secret")).to_have_count(0)

    app.open().from_menu("Choose data", "secret")
    app.view("Data")
    app.page.on("dialog", lambda question: question.accept())
    app.click("Delete")
    assert "This upload was deleted" in guest.open(query).text("#status")
    guest.click("Open an example")
    assert "Propane" in guest.text("#findings")


def test_a_file_past_the_limit_is_refused_aloud(app, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(300 * 2**20)
    app.page.set_input_files("#file-input", tmp_path / "huge.csv")
    expect(app.page.locator("#trouble")).to_contain_text("the limit is")


def test_fetching_a_misspelled_symbol_says_so(app):
    app.page.get_by_role("button", name="Choose data").click()
    app.page.get_by_role("menuitem", name="Fetch by symbol").click()
    app.page.get_by_label("Symbols").fill("not/a/symbol")
    app.click(app.page.get_by_role("button", name="Fetch", exact=True))
    expect(app.page.get_by_role("dialog")).to_contain_text("is not spelled like a FRED symbol")


def test_symbols_can_be_asked_for_with_an_upload_on_screen(app, saved):
    app.upload(saved(as_prices(garch_returns(2, 200, seed=0))))
    app.page.get_by_role("button", name="Choose data").click()
    app.page.get_by_role("menuitem", name="Fetch by symbol").click()
    with app.page.expect_request(lambda request: '"add":"on"' in (request.post_data or "")):
        app.click("Add to the data on screen")
    expect(app.page.get_by_role("dialog")).to_contain_text("There is nothing to fetch")


def test_odd_series_names_stay_plain_text_in_every_view(app, saved):
    names = ["=1+2", "<b>x</b>", "原油"]
    app.upload(
        saved(as_prices(with_lead(garch_returns(3, 500, seed=3), "S1", "S0", 0.6)).set_axis(names, axis=1))
    )
    assert "Is <b>x</b> priced later than =1+2?" in app.checked().findings()
    assert all(name in app.page.locator("#diagram").text_content() for name in names)
    for view in ("Links", "Checks", "Tables", "Data"):
        app.view(view)
        expect(app.checked().page.locator("#view")).to_contain_text("<b>x</b>")
        assert app.page.locator("#view b").count() == 0
    assert json.loads(app.export("Summary (JSON)").read_bytes())["series"] == names
    with zipfile.ZipFile(app.export("All tables (Excel)")) as workbook:
        assert not any(b"<f>" in workbook.read(part) for part in workbook.namelist())
