"""What the user has typed, chosen or reached is not lost."""

import re

from playwright.sync_api import expect

from tests.support.servers import until


def test_a_link_shared_while_playing_has_its_date_and_theme(app, new_visitor):
    app.click("Light or dark")
    app.page.get_by_role("button", name="Play", exact=True).click()
    app.nudge("Regime repeats")
    expect(app.page.get_by_role("button", name="Pause")).to_be_visible()
    app.page.get_by_role("button", name="Share").click()
    link = app.page.evaluate("navigator.clipboard.readText()")
    app.click(app.page.locator("#legend button").first)
    expect(app.page.get_by_role("button", name="Play", exact=True)).to_be_visible()

    reader = new_visitor().open(link.removeprefix(app.url)).page
    expect(reader.locator("html")).to_have_attribute("data-theme", "dark")
    expect(reader.locator("#story-heading h2")).to_contain_text(reader.locator("#player-date").inner_text())
    expect(reader.locator("#cursor")).to_be_visible()
    cursor, plot = (
        reader.locator(part).bounding_box() for part in ("#cursor", "#timeline .nsewdrag >> nth=0")
    )
    assert plot["x"] - 2 <= cursor["x"] <= plot["x"] + plot["width"]


def test_quick_key_presses_on_the_date_all_count(app):
    slider = app.page.get_by_role("slider", name="Date", exact=True)
    app.nudge("Date", "Home")
    for _ in range(12):
        app.page.keyboard.press("ArrowRight", delay=15)
    assert app.settle().page.evaluate("document.body.dataset.walking") == "false"
    expect(slider).to_have_value("12")


def test_a_refused_event_stays_in_its_form_and_a_double_click_removes_one(app):
    app.page.get_by_role("button", name="Events").click()
    dialog = app.page.get_by_role("dialog")
    for date, label in (("31/01/2007", "First"), ("2008-09-15", "Second"), ("2009-02-30", "Third")):
        dialog.get_by_label("Date").fill(date)
        dialog.get_by_role("textbox", name="Label").fill(label)
        app.click(dialog.get_by_role("button", name="Add"))
    expect(dialog).to_contain_text("is not in the calendar")
    expect(dialog).to_contain_text("2007-01-31")
    expect(dialog.get_by_role("textbox", name="Label")).to_have_value("Third")
    app.close_dialog()
    app.page.get_by_role("button", name="Events").click()
    dialog.get_by_role("button", name="Remove First").hover()
    for count in (1, 2):
        app.page.mouse.down(click_count=count)
        app.page.mouse.up(click_count=count)
        app.settle()
    expect(dialog.get_by_role("button", name="Remove")).to_have_count(1)


def test_from_and_to_are_read_as_typed(app):
    app.type("From", "31/01/2007")
    app.type("To", "2008")
    app.type("From", "2009-02-30")
    assert "not in the calendar" in app.text("#refusal")
    for label, date in (("From", "2007-01-31"), ("To", "2008-12-31")):
        expect(app.page.get_by_label(label, exact=True)).to_have_value(date)


def test_tables_filter_by_what_they_show_and_keep_their_order(app):
    page = app.checked().page
    app.view("Tables")
    grid, rows = "dash_ag_grid.getApi({ grid: 'patterns' })", page.locator("#view .ag-row")
    expect(rows.first).to_be_visible(timeout=30_000)

    def found(column, **condition):
        def drawn():
            return page.evaluate(f"{grid}.getRenderedNodes().map((row) => row.data.{column})")

        before = drawn()
        page.evaluate(f"(model) => {grid}.setFilterModel(model)", {column: condition})
        # The grid filters and draws in its own time.
        until(lambda: drawn() != before and len(drawn()) <= page.evaluate(f"{grid}.getDisplayedRowCount()"))
        app.settle()
        return drawn()

    assert min(found("share", filterType="number", type="greaterThan", filter=5)) > 0.05
    links = found("links", filterType="text", type="contains", filter="oil -> dollar")
    assert all(re.search("WTI oil → [^;]*Dollar index", each) for each in links)
    assert any("WTI oil → Dollar index" not in each for each in links)

    page.get_by_role("columnheader", name="Windows").click()
    expect(page.get_by_role("columnheader", name="Windows")).to_have_attribute("aria-sort", "ascending")
    for _ in range(2):
        app.click(page.locator('#view .ag-row[row-index="0"] [col-id="windows"]'))
        assert "selection" in page.url
        with app.answered():
            page.keyboard.press("Escape")
    app.view("Links")
    app.view("Tables")
    expect(page.get_by_role("columnheader", name="Windows")).to_have_attribute("aria-sort", "ascending")
    assert list(page.evaluate(f"{grid}.getFilterModel()")) == ["links"]


def test_going_there_and_quickly_back_stays_back(app):
    app.page.evaluate("""async () => {
        for (const [size, on] of [[90, "active"], [60, "all"]]) {
            causaldash.send({ window: size, focus: { on } });
            while (document.body.dataset.busy === "true") await new Promise((done) => setTimeout(done));
        }
    }""")
    app.page.wait_for_timeout(1500)
    assert app.checked().page.evaluate("causaldash.changes") == 2
    expect(app.page.get_by_label("Window value", exact=True)).to_have_value("60")
