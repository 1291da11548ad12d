"""Who sends and who receives, in the browser."""

SIZES = "causaldash.spilloverGraph.nodes('[!heading]').map((dot) => dot.data('size'))"


def test_playing_through_the_dates_and_grouping_the_series(app):
    page = app.page
    app.view("Spillover")
    assert "spillover is" in app.text("#spillover-answer")
    assert not page.get_by_role("slider", name="Window", exact=True).is_visible()

    latest, sizes = app.text("#spillover-date"), page.evaluate(SIZES)
    page.get_by_role("slider", name="Date").press("Home")
    first = app.text("#spillover-date")
    assert first < latest
    assert page.evaluate(SIZES) != sizes
    page.get_by_role("button", name="Play", exact=True).click()
    page.wait_for_function(f"document.getElementById('spillover-date').textContent > '{first}'")
    page.get_by_role("button", name="Pause").click()

    app.nudge("Horizon")
    assert "spillover.horizon=11" in page.url
    app.type("New group", "Metals")
    page.get_by_label("Metals", exact=True).first.click()
    app.click(page.get_by_role("option", name="Gold", exact=True))
    app.open(f"?{page.url.partition('?')[2]}")
    assert page.evaluate(
        "causaldash.spilloverGraph.nodes('[?heading]').map((row) => row.data('label')).slice(0, 2)"
    ) == ["Metals", "Other"]
    assert "Within and between groups" in app.text("#spillover-details")


def test_a_shared_link_opens_on_the_same_date(app, new_visitor):
    app.view("Spillover")
    app.page.get_by_role("slider", name="Date").press("PageDown")
    app.page.get_by_role("button", name="Share").click()
    link = app.page.evaluate("navigator.clipboard.readText()")
    assert new_visitor().open(link.removeprefix(app.url)).text("#spillover-date") == app.text(
        "#spillover-date"
    )
