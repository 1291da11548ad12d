from playwright.sync_api import expect

import causaldash as cd
from causaldash.views.graph.placement import MOST_NODES

MARKETS = cd.example("markets")
MARKETS.attrs.clear()  # As the fixture's link has it: closing times unknown.


def shows(app, result):
    summary = result.summary()
    names = ("nodes", "edges", "noise_clusters", "regimes", "rising_pathways", "falling_pathways")
    assert {name: app.headline(name) for name in names} == {name: f"{summary[name]:,}" for name in names}
    assert len(app.graph("node")) == min(summary["nodes"], MOST_NODES)


def test_opening_the_page_shows_a_finished_example_on_one_screen(app):
    shows(app.open(), cd.analyze(cd.example("energy"), cd.Granger(steady=True), window=250))
    for part in ("#graph", "#timeline"):
        expect(app.page.locator(part)).to_be_in_viewport(ratio=1)
    app.checked()
    assert "Propane" in app.text("#findings .beats-chance >> nth=0")
    assert " to " in app.text("#headline-nodes")
    expect(app.page.locator("#timeline")).to_contain_text("If constant")


def test_dragging_the_window_slider_redraws_while_the_button_is_down(app):
    thumb = app.page.get_by_role("slider", name="Window", exact=True).bounding_box()
    app.page.mouse.move(thumb["x"] + 5, thumb["y"] + 5)
    app.page.mouse.down()
    for distance in (20, 50):
        with app.answered():
            app.page.mouse.move(thumb["x"] + distance, thumb["y"] + 5, steps=5)
        window = int(app.page.get_by_label("Window value").input_value())
        shows(app, cd.analyze(MARKETS, window=window))
    app.page.mouse.up()
    assert window > 100


def test_moving_each_threshold_regroups_without_moving_a_dot(app):
    positions = "cy.nodes().map((dot) => dot.position())"
    before = app.page.evaluate(positions)
    for slider in ("Noise tolerance", "Pathway repeats", "Pathway length"):
        app.nudge(slider, "ArrowLeft")
    app.nudge("Regime repeats")
    thresholds = cd.Thresholds(noise_max_alpha=1, regime_min_freq=2, path_min_freq=1, path_min_len=3)
    shows(app, cd.analyze(MARKETS, window=60, thresholds=thresholds))
    assert app.page.evaluate(positions) == before


def test_changing_series_dates_and_options(app):
    app.click(app.page.locator(".mantine-Pill-root", has_text="S&P 500").locator("button"))
    app.type("From", "2003-01-01")
    app.type("To", "2010-06-30")
    for fold in ("Returns and sampling", "Method options"):
        app.page.get_by_text(fold, exact=True).click()
    app.choose("Test on", "Differences")
    app.choose("Steps looked back", "Always 2")
    app.choose("Test", "Classic F test")
    app.type("Significance level", "0.1")
    app.type("Window step", "2")
    app.click(app.page.get_by_role("switch", name="Allow for the other series"))
    method = cd.Granger(lag=2, test="f", significance=0.1, conditional=True)
    chosen = MARKETS.loc["2003":"2010-06", ["WTI oil", "Gold", "Dollar index"]]
    shows(app, cd.analyze(chosen, method, 60, "difference", step=2))


def test_switching_methods_brings_each_one_s_window_and_options(app):
    for method in (cd.PatternCausality(), cd.TransferEntropy(steady=True), cd.Predictability(steady=True)):
        app.choose("Method", method.title)
        assert app.page.get_by_label("Window value").input_value() == str(method.default_window)
        shows(app, cd.analyze(MARKETS, method))
    expect(app.page.locator("#option-controls")).to_contain_text("Days of history")


def test_a_bad_window_keeps_the_picture_and_offers_a_remedy(app):
    app.checked().type("Window value", "4")
    assert "The shortest that works is 11" in app.text("#status")
    assert len(app.graph("node")) == 117
    assert "chance" not in app.findings()
    expect(app.page.locator("body")).to_have_attribute("data-outdated", "true")
    ample = cd.Granger().ample_window(4)
    app.click(f"Use a window of {ample}")
    shows(app, cd.analyze(MARKETS, window=ample))


def test_an_impossible_value_is_explained_and_put_back(app):
    app.type("Pathway length value", "1")
    assert "Pathway length" in app.checked().text("#refusal")
    expect(app.page.get_by_label("Pathway length value")).to_have_value("4")


def test_cancelling_long_work_leaves_the_old_picture_marked(app):
    app.from_menu("Choose data", "17 currencies")
    patterns = len(app.graph("node"))
    app.page.get_by_role("combobox", name="Method", exact=True).click()
    app.page.get_by_role("option", name="Predictability improvement").click()
    app.page.wait_for_function("document.querySelector('.job[data-lane=result] progress')?.value > 0")
    app.page.locator(".job[data-lane=result]").get_by_role("button", name="Cancel").click()
    expect(app.page.locator("#status")).to_contain_text("Cancelled")
    expect(app.page.locator("body")).to_have_attribute("data-outdated", "true")
    assert len(app.graph("node")) == patterns


def test_back_undoes_a_change_and_a_reload_restores_the_view(app):
    app.type("Window value", "90")
    app.choose("Colour by", "Regime")
    app.page.reload()
    expect(app.page.locator("#timeline")).to_contain_text("Which regime", timeout=60_000)
    shows(app.settle(), cd.analyze(MARKETS, window=90))
    app.page.go_back()
    expect(app.page.locator("#timeline")).to_contain_text("Which cluster")
    app.page.go_back()
    expect(app.page.get_by_label("Window value")).to_have_value("60")
    shows(app.settle(), cd.analyze(MARKETS, window=60))


def test_pinning_a_result_and_comparing_another_window(app):
    app.view("Compare")
    app.click("Pin this result")
    app.type("Window value", "120")
    patterns = cd.analyze(MARKETS, window=120).summary()["nodes"]
    assert app.page.locator("#view tr", has_text="Patterns").inner_text().split() == [
        "Patterns",
        "117",
        str(patterns),
    ]
    expect(app.page.locator("#view")).to_contain_text("Pinned only")


def test_clicking_a_sensitivity_plot_adopts_the_setting(app):
    app.view("Checks")
    app.click("At other settings")
    for title, point, label, value in (
        ("Network size by window", 5, "Window value", "120"),
        ("What each threshold does", 1, "Noise tolerance value", "1"),
    ):
        dot = app.checked().page.locator(".card", has_text=title).locator(".point").nth(point)
        app.click_plot(dot)
        expect(app.page.get_by_label(label)).to_have_value(value)


def test_the_chance_view_names_the_planted_links_and_follows_its_options(app):
    app.from_menu("Choose data", "Planted links")
    app.view("Checks")
    app.checked()
    for link in ("move in Alpha", "move in Gamma", "move in Beta"):
        assert link in app.findings()
    expect(
        app.page.locator(".card", has_text="A network from chance data").locator(".point").first
    ).to_be_visible()
    app.page.get_by_text("Options of the check").click()
    app.choose("What chance means", "The series are unrelated")
    assert "No verdict" in app.checked().text("#view")


def test_changing_the_rossler_coupling(new_visitor):
    app = new_visitor().open(
        "?v=2&source.example=rossler&source.coupling=0.5&preparation.transform=none&method.name=predictability&method.search=smooth&step=50&view.tab=links&view.one_pair=true&view.pair_part=windows"
    )
    forward = app.page.locator("#view tr", has_text="X → Y")
    expect(forward).to_contain_text("p below 0.001")
    app.type("Coupling value", "0")
    expect(forward).not_to_contain_text("p below 0.001")
    app.view("Checks")
    app.click("At other settings")
    expect(app.page.locator("#view")).to_contain_text("With X's past too")
    app.from_menu("Choose data", "Gold and the dollar")
    assert "source.example=gold-dollar" in app.page.url
