import numpy as np
from playwright.sync_api import expect

import causaldash as cd
from causaldash.views.figures.style import GREY
from causaldash.views.graph.palette import group_colours

RESULT = cd.analyze(cd.example("markets"), window=60, closes=None)
NODES = RESULT.nodes


def lit(app):
    return sorted(app.graph("node.lit", "node"))


def shaded_dates(app, plot="#timeline"):
    return app.page.locator(f"{plot} .js-plotly-plot").first.evaluate("(plot) => plot.data[0].x")


def arrows(app):
    return app.page.locator("#diagram .arrow").count()


def test_recolouring_the_graph(app):
    def colours():
        return dict(zip(app.graph("node", "node"), app.graph("node", "colour"), strict=True))

    assert colours() == NODES["noise_cluster"].map(group_colours(RESULT, "cluster").__getitem__).to_dict()
    app.choose("Colour by", "Regime")
    assert colours() == NODES["regime"].map(group_colours(RESULT, "regime").__getitem__).to_dict()
    expect(app.page.locator("#timeline")).to_contain_text("Which regime was in force")
    app.choose("Colour by", "Pathway")
    assert {node for node, colour in colours().items() if colour != GREY} == set(
        NODES.query("on_rising_pathway or on_falling_pathway").index
    )
    for colouring, entry in {
        "Community": "Gold → Dollar index",
        "Era": "In several eras",
        "Self-loop chance": "80% or more",
        "Direction": "gains links",
    }.items():
        app.choose("Colour by", colouring)
        assert entry in app.text("#legend")


def test_clicking_a_node_shows_its_pattern_and_shades_its_dates(app):
    assert "Now: Pattern 99" in app.text("#story-heading")
    app.click_graph("#11")
    assert "374 windows" in app.text("#story-heading")
    assert "Gold → Dollar index: lead or clock" in app.checked().text("#story")
    assert app.page.locator("#diagram .arrow.unsure").count() == 1
    assert arrows(app) == 1
    assert shaded_dates(app)[0] == f"{NODES['first_seen'][11]:%Y-%m-%d}"
    app.view("Links")
    assert shaded_dates(app, "#view")[0] == f"{NODES['first_seen'][11]:%Y-%m-%d}"
    app.view("Network")
    with app.answered():
        app.page.keyboard.press("Escape")
    assert (lit(app), shaded_dates(app)) == ([], [])


def test_clicking_an_edge_says_which_links_switched(app):
    app.page.get_by_role("button", name="Display").click()
    app.type("Hide rare patterns value", "300")
    app.page.get_by_role("button", name="Display").click()
    expect(app.page.get_by_text("Fold clusters")).to_be_hidden()
    app.click_graph('edge[source="0"][target="11"]')
    frequency = RESULT.edges.query("source == 0 and target == 11")["f"].item()
    story = " ".join(app.text("#story").split())
    assert f"Times it happened (f) {frequency} Links that switch (α) 1 Change in the total (β) +1" in story
    assert "Gold → Dollar index: from no link to link" in story


def test_selecting_a_cluster_in_the_legend_lights_it_in_graph_and_table(app):
    app.click(app.page.locator("#legend").get_by_title("Gold → Dollar index", exact=True))
    assert lit(app) == NODES.query("noise_cluster == 2").index.tolist()
    app.view("Tables")
    row = app.page.locator('.ag-row[row-id="11"]')
    colour = tuple(bytes.fromhex(group_colours(RESULT, "cluster")[2][1:]))
    assert f"rgb{colour}" in row.locator('[col-id="noise_cluster"]').get_attribute("style")
    expect(row).to_have_css("background-color", "rgb(236, 238, 252)")
    expect(app.page.locator('.ag-row[row-id="0"]')).not_to_have_css("background-color", "rgb(236, 238, 252)")


def test_sorting_filtering_and_choosing_in_the_tables(app):
    app.view("Tables")
    app.page.locator(".ag-header-cell-text", has_text="Windows").click()
    expect(app.page.locator('.ag-row[row-index="0"] [col-id="windows"]')).to_have_text("1")
    app.page.locator('.ag-header-cell[col-id="links"] .ag-header-cell-filter-button').click()
    app.page.get_by_label("Filter Value").first.fill("no links")
    expect(app.page.locator(".ag-row")).to_have_count(1)
    app.page.keyboard.press("Escape")
    for name in ("Transitions", "Clusters", "Communities", "Pathways", "Regimes"):
        app.click(app.page.locator("#view label", has_text=name))
        app.click(app.page.locator('.ag-row[row-index="1"] .ag-cell').first)
        assert shaded_dates(app, "#view-foot")
    app.click("Show in the graph")
    second_longest = RESULT.regimes["share"].sort_values(ascending=False, kind="stable").index[1]
    assert lit(app) == NODES.index[NODES["regime"] == second_longest].tolist()


def test_clicking_a_date_and_brushing_a_period(app):
    area = app.page.locator("#time-plots").bounding_box()
    x, y = area["x"] + area["width"] / 2, area["y"] + 40
    with app.answered():
        app.page.mouse.click(x, y)
    date = app.text("#player-date")
    assert app.text("#story-heading").startswith(f"{date}: Pattern {RESULT.timeline['node'][date]}")
    assert abs(app.page.locator("#cursor").bounding_box()["x"] - x) < 3
    with app.answered():
        app.page.mouse.down()
        app.page.mouse.move(x + 90, y, steps=3)
        app.page.mouse.up()
    start, _, end = app.text("#story-heading h2").split()
    assert start == date
    assert lit(app) == sorted(set(RESULT.timeline["node"][start:end]))


def test_playing_history_runs_in_the_browser(app):
    app.checked()
    requests = []
    app.page.on("request", lambda request: requests.append(request.url))
    app.page.get_by_role("button", name="Play", exact=True).click()
    app.page.wait_for_function("cy.$('node.trail').length > 2")
    seen = """[
        document.getElementById("player-date").textContent,
        cy.$(".current").data("node"),
        document.querySelectorAll("#diagram .arrow").length,
    ]"""
    date, node, drawn = app.page.evaluate(seen)
    assert (node, drawn) == (RESULT.timeline["node"][date], NODES["total"][node])
    assert [url for url in requests if "_dash" in url] == []
    app.click("Pause")
    assert app.text("#story-heading").startswith(app.text("#player-date"))


def test_filtering_folding_and_pictures(app):
    app.click_graph("#11")
    app.page.get_by_role("button", name="Display").click()
    neighbours = lit(app)
    app.click(app.page.get_by_role("switch", name="Only the selection"))
    assert sorted(app.graph("node", "node")) == neighbours
    app.click(app.page.get_by_role("switch", name="Only the selection"))
    app.click(app.page.get_by_role("switch", name="Show patterns as pictures"))
    assert len(set(app.graph("node", "picture"))) == len(NODES)
    app.click(app.page.get_by_role("switch", name="Fold clusters"))
    outside = (NODES["noise_cluster"] < 0).sum()
    assert len(app.graph("node")) == 9 + outside
    app.page.get_by_role("button", name="Display").click()
    expect(app.page.get_by_text("Fold clusters")).to_be_hidden()
    app.page.get_by_role("button", name="Display").click()
    expect(app.page.get_by_role("switch", name="Fold clusters")).to_be_checked()
    app.page.keyboard.press("Escape")
    app.click_graph("#cluster-2")
    assert len(app.graph("node")) == 8 + outside + RESULT.clusters["patterns"][2]
    app.click("Fold this cluster")
    assert len(app.graph("node")) == 9 + outside


def test_stepping_through_a_pathway(app):
    route = RESULT.pathways()["nodes"][0]
    app.choose("Colour by", "Pathway")
    app.click(app.page.locator(".choice").first)
    assert lit(app) == sorted(route)
    for step, node in enumerate(route):
        app.click(app.page.locator(".choice").nth(step))
        assert (app.graph(".current", "node"), arrows(app)) == ([node], NODES["total"][node])


def test_choosing_a_pair_in_the_links_view(app):
    app.view("Links")
    app.checked().page.get_by_text("What the windows show").click()
    matrix = app.page.locator(".card", has_text="How often each link was on").locator(".nsewdrag")
    size = matrix.bounding_box()
    app.click_plot(matrix, x=size["width"] * 3 / 8, y=size["height"] * 7 / 8)
    expect(app.page.locator(".answer")).to_contain_text("A 1% move in S&P 500")
    strip = app.page.locator(".drags-dates .nsewdrag").last
    strip.scroll_into_view_if_needed()
    frame = strip.bounding_box()
    with app.answered():
        app.page.mouse.move(frame["x"] + frame["width"] * 0.5, frame["y"] + 20)
        app.page.mouse.down()
        app.page.mouse.move(frame["x"] + frame["width"] * 0.8, frame["y"] + 20, steps=4)
        app.page.mouse.up()
    expect(app.page.locator(".pair-response [aria-pressed=true]")).to_contain_text(" to 2010-")
    app.click("Window by window")
    expect(app.page.locator("#view")).to_contain_text("Evidence for S&P 500 → Gold")
    app.choose("Target", "WTI oil")
    share = RESULT.links["share"]["S&P 500", "WTI oil"]
    assert (
        f"{share:.0%} of windows" in app.page.locator("#view tr", has_text="S&P 500 → WTI oil").inner_text()
    )


def test_a_wide_panel_offers_a_focus_when_patterns_stop_repeating(app):
    app.from_menu("Choose data", "17 currencies")
    assert len(app.graph("node")) < 256
    app.choose("Build patterns from", "All links")
    assert len(app.graph("node")) == 1000
    assert "Showing 1,000 of" in app.text("#graph-note")
    app.click("Links into")
    assert "Patterns of 16 of the 272 links" in app.text("#graph-note")
    app.choose("Build patterns from", "Hand-picked links")
    app.page.get_by_role("combobox", name="Links", exact=True).fill("GBP → CHF")
    app.click(app.page.get_by_role("option", name="GBP → CHF"))
    assert len(app.graph("node")) == 4


def test_hovering_spells_out_a_four_letter_state(app):
    app.from_menu("Choose data", "Gold and the dollar")
    app.from_menu("Presets", "gold and dollar paper")
    hub = app.graph("node", "label")[np.argmax(app.graph("node", "size"))]
    app.page.evaluate("(label) => void cy.$(`node[label='${label}']`).emit('mouseover')", hub)
    assert hub == "NcNc"
    assert "Gold moves moderately against Dollar index" in app.text("#tip")


def test_another_page_or_other_prices_open_at_the_top(app):
    main = app.page.locator("main")

    def after_scrolling(action):
        assert main.evaluate("(main) => { main.scrollTop = 300; return main.scrollTop; }") > 0
        action()
        return main.evaluate("(main) => main.scrollTop")

    app.view("Links")
    assert after_scrolling(lambda: app.from_menu("Choose data", "Oil and three fuels")) == 0
    assert after_scrolling(lambda: app.click("WTI oil → Propane")) == 0
    assert after_scrolling(lambda: app.click("Long-run tie")) > 0
