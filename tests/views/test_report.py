import pytest
from playwright.sync_api import expect

import causaldash as cd
from causaldash.views.exports import EXPORTS
from causaldash.views.findings import findings
from causaldash.views.words import account
from tests.views.bundles import EVENT, SHAPES, awkward, bundle_of, prices


@pytest.fixture
def open_report(browser, tmp_path):
    """Opens a report offline, and fails on any error or request."""
    page, faults = browser.new_page(offline=True, viewport={"width": 1280, "height": 900}), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith("http") and faults.append(request.url))

    def open_it(bundle):
        (tmp_path / "report.html").write_bytes(EXPORTS["report.html"].write(bundle))
        page.goto((tmp_path / "report.html").as_uri())
        expect(page.locator("#graph.js-plotly-plot")).to_be_attached()
        expect(page.locator(".plot:not(.js-plotly-plot)")).to_have_count(0)
        return page

    yield open_it
    page.close()
    assert not faults


def test_a_manager_reads_the_findings_on_the_first_screen(open_report):
    bundle = awkward()
    page = open_report(bundle)
    for finding in findings(bundle.result, bundle.check):
        expect(page.get_by_text(finding.text)).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("sets of artificial data")).to_be_in_viewport()
    expect(page.locator(".modebar-btn--logo, [data-title*=Cloud]")).to_have_count(0)


def test_names_stay_plain_text(open_report):
    page = open_report(awkward())
    expect(page.locator("h1")).to_have_text("=SUM(1) <u>title</u>")
    labels = page.locator("#links-by-date text").all_text_contents()
    assert {"=1+2 → <b>x</b>", "$x$ → 原油", EVENT} <= set(labels)
    expect(page.locator("pre")).to_contain_text("<mine>.csv")
    expect(page.locator("u, em, b:text-is('x')")).to_have_count(0)


def test_pointing_at_a_dot_zooming_and_switching_the_colouring(open_report):
    page = open_report(awkward())
    dot = page.locator("#graph .point").first
    dot.scroll_into_view_if_needed()
    dot.hover(force=True)
    expect(page.locator("#graph .hovertext")).to_contain_text("Pattern")

    span = "document.getElementById('graph')._fullLayout.xaxis.range.reduce((low, high) => high - low)"
    whole, box = page.evaluate(span), page.locator("#graph").bounding_box()
    page.mouse.move(box["x"] + 300, box["y"] + 150)
    page.mouse.down()
    page.mouse.move(box["x"] + 500, box["y"] + 250, steps=4)
    page.mouse.up()
    page.get_by_role("button", name="Regime").click()
    expect(page.locator("#timeline")).to_contain_text("Which regime was in force")
    expect(page.locator("#graph .legend")).to_contain_text("In none")
    assert page.evaluate(span) < whole / 2


def test_printing_keeps_every_plot_within_the_page(open_report):
    page = open_report(awkward())
    page.emulate_media(media="print")
    expect(page.get_by_role("button")).to_have_count(0)
    a4_between_margins = (210 - 26) / 25.4 * 96
    widths = page.locator(".main-svg").evaluate_all(
        "all => all.map(one => one.getBoundingClientRect().width)"
    )
    assert 0.9 * a4_between_margins < min(widths) <= max(widths) <= a4_between_margins


def test_an_unchecked_report_claims_nothing(open_report):
    page = open_report(bundle_of(prices(), cd.TransferEntropy(), window=120, checked=False))
    expect(page.get_by_text("have not been checked against chance")).to_be_visible()
    expect(page.locator(".beats-chance")).to_have_count(0)


@pytest.mark.parametrize("shape", ["no dates", "one window", "pattern causality"])
def test_unusual_results_are_drawn(open_report, shape):
    expect(open_report(SHAPES[shape]()).locator("#graph .point").first).to_be_attached()


def test_the_handling_of_the_data_is_told():
    table = prices(["A", "B", "C"])
    table.iloc[[5, 9], 0] = None
    result = cd.analyze(table, shifts={"B": 1}, transforms={"C": "difference"}, sampling="weekly")
    assert account.data_handling(result) == [
        "Of 400 dates, the 398 on which every series has a value were kept. Nothing was filled in.",
        "B was counted 1 date later.",
        "The series were reduced to weekly values.",
        "A and B: tested on log returns.",
        "C: tested on differences.",
        "Closing times were not given, so a lead of one step may be only the clock.",
    ]
