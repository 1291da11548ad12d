import io
import json
from dataclasses import replace

import pytest
from PIL import Image

from causaldash.core.short_names import LONGEST_NAME, short_names
from causaldash.views.exports import EXPORTS
from causaldash.views.exports.plots import PLOTS
from causaldash.views.graph.selection import Selection, light
from causaldash.views.words.labels import LEFT_TO_RIGHT_MARK as MARK
from causaldash.views.words.labels import Labels
from tests.views.bundles import bundle_of, prices

GOLD, OIL = "זהב", "نفط"
LINK = f"{MARK}{GOLD}{MARK} → {MARK}{OIL}{MARK}"


def written(name, bundle):
    return EXPORTS[name].write(bundle).decode()


def test_a_short_form_keeps_what_tells_a_name_apart():
    names = {
        "Cushing, OK WTI Spot Price FOB (Dollars per Barrel)": "Cushing, OK WTI",
        "Europe Brent Spot Price FOB (Dollars per Barrel)": "Europe Brent",
        "New York Harbor No. 2 Heating Oil Spot Price FOB (Dollars per Gallon)": "…No. 2 Heating Oil",
        "New York Harbor Regular Gasoline Spot Price FOB (Dollars per Gallon)": "…Regular Gasoline",
    }
    assert short_names((*names, "Gold")) == names


@pytest.mark.parametrize(
    "names",
    [
        ["x" * 3000 + end for end in "abc"],
        [f"Gold, London afternoon fixing ({unit})" for unit in ("USD", "EUR")],
        ["Gold", "Gold (dollars per troy ounce)", "Gold (dollars per troy ounce) adjusted", " " * 30],
    ],
)
def test_short_forms_are_short_and_differ(names):
    forms = [short_names(tuple(names)).get(name, name) for name in names]
    assert len(set(forms)) == len(names)
    assert all(0 < len(form) <= LONGEST_NAME for form in forms)


def test_right_to_left_links_are_marked_for_people_and_not_for_programs():
    bundle = bundle_of(prices([GOLD, OIL]), window=60)
    for name in ("report.html", "links-by-date.svg", "timeline.svg"):
        assert LINK in written(name, bundle), name
    for name in ("links.csv", "summary.json", "network.graphml", "settings.json"):
        assert MARK not in written(name, bundle), name
    assert f"{GOLD} → {OIL}" in written("links.csv", bundle)
    assert json.loads(written("summary.json", bundle))["series"] == [GOLD, OIL]


def test_identifiers_and_a_users_own_sentence_stay_as_they_are():
    event = f"<b>עליית {GOLD} חדה</b>"
    content = {"children": f"{GOLD} → {OIL}", "value": GOLD, "meta": {"name": GOLD}, "text": event}
    assert Labels([GOLD, OIL]).within(content) == content | {"children": LINK}


@pytest.mark.parametrize("name", ["graph", "timeline", "links-by-date", "pair"])
def test_very_long_names_leave_a_picture_its_size(name):
    bundle = bundle_of(prices(["lead <&> " * 350, "follow " * 430]), window=60, checked=False)
    assert Image.open(io.BytesIO(EXPORTS[f"{name}.png"].write(bundle))).width < 3600


def test_pictures_mark_the_selection():
    bundle = bundle_of(prices(["A", "B"]), window=60, checked=False)
    selected = replace(bundle, lit=light(bundle.result, Selection(kind="node", ids=[0])))
    for name in ("timeline", "links-by-date", "pair"):
        shading = [PLOTS[name](each).figure["data"][0]["x"] for each in (bundle, selected)]
        assert list(map(bool, shading)) == [False, True]
    dots = [trace["marker"] for trace in PLOTS["graph"](selected).figure["data"] if "marker" in trace]
    assert sum((marker["opacity"] > 0.2).sum() for marker in dots) == selected.lit.nodes.sum()
    assert not selected.lit.nodes.all()


def test_the_report_has_the_title_the_note_and_the_pinned_result():
    bundle, pinned = (bundle_of(prices(["A", "B"]), window=window, checked=False) for window in (60, 90))
    settings = bundle.result.settings.changed({"title": "For <the> board", "note": "See <b>2001"})
    report = written(
        "report.html", replace(bundle, result=replace(bundle.result, settings=settings), pinned=pinned)
    )
    for part in (
        "<h1>For &lt;the&gt; board",
        "See &lt;b&gt;2001",
        "<td>Window</td><td>90</td><td>60</td>",
        'id="agreement"',
    ):
        assert part in report


def test_a_file_named_like_a_series_keeps_its_name():
    name = "Europe Brent Spot Price FOB (Dollars per Barrel)"
    labels = Labels([name, "Gold"])
    short = labels.text(name)
    assert short != name
    assert labels.text(f"{name} (1).csv and {name}.xlsx hold {name}.") == (
        f"{name} (1).csv and {name}.xlsx hold {short}."
    )
