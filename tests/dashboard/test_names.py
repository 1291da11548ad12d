from causaldash.views.words.labels import LEFT_TO_RIGHT_MARK as MARK
from tests.views.bundles import prices

LONG = "Europe Brent Spot Price FOB (Dollars per Barrel)"


def test_the_page_shows_names_for_people_and_sends_them_whole(visitor):
    visitor.upload(prices(["זהב", "נפט", LONG]))
    visitor.send({"view": {"tab": "tables", "table": "links"}})
    assert f'"source": "{MARK}זהב{MARK}"' in visitor.text("view")
    assert '"source": "Europe Brent Spot Price…"' in visitor.text("view")
    assert f'"pair": ["זהב", "{LONG}"]' in visitor.text("view")
    assert f'"label": "{LONG}"' in visitor.text("series-controls")
