"""The opening example on the screens that it is shown on."""

import json

import pytest
from playwright.sync_api import expect

from causaldash.dashboard.state import OPENING_EXAMPLE, State
from tests.support.legibility import illegible

EVENTS = {
    "2008-09-15": "Lehman Brothers fails",
    "2008-12-17": "OPEC cuts output",
    "2009-03-01": "Bottom",
    "2025-10-01": "A late and rather long label",
}
LINK = (
    f"?{State.of_example(OPENING_EXAMPLE).link}"
    f"&events={json.dumps([{'date': date, 'label': label} for date, label in EVENTS.items()])}"
)
THRESHOLDS = ("Noise tolerance", "Regime repeats", "Pathway repeats", "Pathway length")
PHONE = (390, 844)


def on_screen(app, size, more=""):
    app.page.set_viewport_size({"width": size[0], "height": size[1]})
    app.open(LINK + more).checked()
    expect(app.page.locator("#timeline")).to_contain_text("If constant")
    return app.settle().page


@pytest.mark.parametrize(
    ("size", "presenting"), [((1280, 720), False), ((1280, 800), False), ((1024, 768), True), (PHONE, False)]
)
def test_no_text_is_cut_or_overprinted(app, size, presenting):
    page = on_screen(app, size, "&view.presenting=true" if presenting else "")
    assert illegible(page) == []
    if size != PHONE:
        for part in ("#findings li >> nth=0", "#graph", "#legend", "#timeline"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
        assert page.locator("#graph").bounding_box()["height"] >= 220
        assert page.locator("header").bounding_box()["height"] < 50
        for label in EVENTS.values():
            expect(page.locator("#timeline").get_by_text(label[:10])).to_be_visible()
    for name in () if presenting or size == PHONE else THRESHOLDS:
        expect(page.get_by_label(f"{name} value")).to_be_in_viewport(ratio=1)

    page.get_by_role("button", name="How to read this").click()
    assert illegible(page, ".reading") == []
    page.keyboard.press("Escape")
    if not presenting:
        page.get_by_role("button", name="Export").click()
        expect(page.get_by_role("menu")).to_be_in_viewport(ratio=1)
        assert page.get_by_role("menuitem").count() <= 5


def test_cut_and_overprinted_text_would_be_noticed(app):
    app.page.add_style_tag(content=".toolbar h2 { margin-left: -60px } .headlines td { position: absolute }")
    assert {fault.partition(":")[0] for fault in illegible(app.page)} == {"cut", "overprinted"}


def test_each_view_shows_only_what_bears_on_it_and_folds_the_rest(app):
    page = on_screen(app, (1280, 720))
    folded = [page.locator("#findings li").nth(1), page.get_by_text("Values in each test")]
    for part, opener in zip(folded, ("More findings", "Help"), strict=True):
        expect(part).to_be_hidden()
        page.get_by_role("button", name=opener, exact=True).click()
        expect(part).to_be_visible()
    faults = {}
    for view in ("Spillover", "Checks", "Tables", "Data", "Links"):
        app.view(view)
        expect(page.locator("#headlines")).to_be_hidden()
        faults[view] = illegible(app.checked().page)
    expect(page.locator("#threshold-controls")).to_be_hidden()
    assert not any(faults.values()), faults
