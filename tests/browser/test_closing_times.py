def test_picking_markets_turns_the_question_into_the_clock(app):
    assert "may be only the clock" in app.checked().findings()
    app.page.locator("#findings").get_by_role("button", name="Set closing times").click()
    app.choose("Closing time of Gold", "US gold futures (13:30 New York)")
    app.choose("Closing time of Dollar index", "ECB reference rates (14:15 Berlin)")
    app.page.get_by_role("button", name="Done").click()
    app.page.get_by_role("dialog").wait_for(state="hidden")
    assert "which the closing gap explains" in app.checked().findings()
    assert "Europe%2FBerlin" in app.page.url
