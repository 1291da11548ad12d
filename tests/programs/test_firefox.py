"""The page and the report in Firefox."""

import json

import pytest

import causaldash as cd
from causaldash.views.exports import EXPORTS
from tests.support.firefox import FIREFOX, firefox
from tests.support.servers import DASHBOARD, serving, until
from tests.views.bundles import NAMES, awkward, prices

pytestmark = pytest.mark.skipif(not FIREFOX, reason="Firefox is not installed")

SETTLED = "document.body.dataset.busy === 'false' && !document.querySelector('#jobs [data-active]')"
RIGHT_ARROW = "\ue014"


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("firefox")) as opened:
        yield opened


def labelled(selector, text):
    every = f"[...document.querySelectorAll({selector!r})]"
    return f"{every}.find((each) => each.textContent === {text!r} || each.ariaLabel === {text!r})"


def test_upload_tune_export_and_visit_every_view(tab, tmp_path):
    prices(["A", "B", "C"]).to_csv(file := tmp_path / "mine.csv")
    with serving(tmp_path, DASHBOARD) as server:
        tab.open(server.url)
        tab.wait_for("document.body.dataset.busy === 'false' && window.cy?.nodes().length > 1")
        tab.choose_file("document.getElementById('file-input')", file)
        tab.wait_for(f"document.title.startsWith('mine') && {SETTLED}")
        tab.press(labelled("[role=slider]", "Window"), RIGHT_ARROW)
        tab.wait_for(f"location.search.includes('window=') && {SETTLED}")

        tab.value("causaldash.actions.export('settings.json')")
        saved = tab.downloads / "settings.json"
        settings = cd.Settings.from_json(until(lambda: saved.exists() and saved.read_text()))
        shown = tab.value("document.querySelector('#headline-nodes td').textContent")
        assert int(shown) == cd.run(cd.read_prices(file), settings).network.node_count
        assert tab.value("document.querySelectorAll('#timeline .scatterlayer .trace').length") > 0

        views = "[...document.querySelectorAll('header [role=tab]')].map((each) => each.textContent)"
        for name in tab.value(views):
            tab.click(labelled("header [role=tab]", name))
            tab.wait_for(f"document.body.dataset.tab === {json.dumps(name.lower())} && {SETTLED}")
            assert tab.value("document.querySelector('main .message.error')?.textContent") is None
        assert tab.value("document.getElementById('trouble').textContent") == ""
        assert tab.errors == []
        tab.open("about:blank")


def test_the_report_opens_from_a_file(tab, tmp_path):
    (report := tmp_path / "report.html").write_bytes(EXPORTS["report.html"].write(awkward()))
    tab.errors.clear()
    tab.open(report.as_uri())
    text = tab.value("document.body.innerText")
    assert all(name in text for name in NAMES)
    pictures = "[...document.querySelectorAll('img, svg')]"
    widths = tab.value(f"{pictures}.map((each) => each.naturalWidth ?? each.width.baseVal.value)")
    assert widths
    assert min(widths) > 0
    fetched = tab.value("performance.getEntriesByType('resource').map((each) => each.name)")
    assert [name for name in fetched if not name.startswith(("data:", "blob:"))] == []
    assert tab.errors == []
