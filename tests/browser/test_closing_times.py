from playwright.sync_api import expect


def test_picking_markets_turns_the_question_into_the_clock(app):
    assert "may be only the clock" in app.checked().findings()
    app.page.locator("#findings").get_by_role("button", name="Set closing times").click()
    app.choose("Closing time of Gold", "US gold futures (13:30 New York)")
    app.choose("Closing time of Dollar index", "ECB reference rates (14:15 Berlin)")
    app.page.get_by_role("button", name="Done").click()
    app.page.get_by_role("dialog").wait_for(state="hidden")
    assert "which the closing gap explains" in app.checked().findings()
    assert "Europe%2FBerlin" in app.page.url


def test_a_job_that_ends_during_a_choice_does_not_erase_the_times(app):
    app.checked().page.locator("#findings").get_by_role("button", name="Set closing times").click()
    app.choose("Closing time of Gold", "US gold futures (13:30 New York)")
    app.page.evaluate("document.addEventListener('sending', () => setTimeout(causaldash.refresh))")
    before = app.page.evaluate("causaldash.changes")
    app.choose("Closing time of Dollar index", "ECB reference rates (14:15 Berlin)")
    assert app.checked().page.evaluate("causaldash.changes") == before + 1
    assert "New_York" in app.page.url
    assert "Berlin" in app.page.url


def test_one_choice_sets_every_series_and_an_exception_keeps_the_rest(app):
    app.checked().page.locator("#findings").get_by_role("button", name="Set closing times").click()
    app.choose("Closing time of all series", "US gold futures (13:30 New York)")
    app.choose("Closing time of Dollar index", "ECB reference rates (14:15 Berlin)")

    def menu(name):
        return app.page.get_by_role("combobox", name=f"Closing time of {name}", exact=True)

    expect(menu("all series")).to_have_value("")
    expect(menu("Gold")).to_have_value("US gold futures (13:30 New York)")
    app.choose("Closing time of all series", "Together with the others")
    expect(menu("Dollar index")).to_have_value("Together with the others")
