"""One fault never jams the page."""

from dataclasses import replace

import pytest

from causaldash.dashboard import changes, respond
from causaldash.dashboard.panels import PANELS
from causaldash.pipeline.analysis import Analysis
from tests.support.panels import as_prices, garch_returns

PRICES = as_prices(garch_returns(3, 200, seed=0))


def fail(*_):
    raise RuntimeError("a secret of the server")


def break_panel(patch, name, **parts):
    patch.setattr(respond, "PANELS", [replace(each, **parts) if each.id == name else each for each in PANELS])


@pytest.mark.parametrize(
    "parts",
    [
        {"when": fail},
        {"key": fail},
        {"key": None, "render": fail},
        {"key": None, "render": lambda _: object()},
    ],
    ids=["when", "key", "render", "not JSON"],
)
@pytest.mark.parametrize(
    ("name", "told_in"),
    [("findings", "findings"), ("dialog", "dialog"), ("timeline", "faults"), ("graph", "faults")],
)
def test_a_panel_that_raises_says_so_and_recovers(visitor, monkeypatch, parts, name, told_in):
    with monkeypatch.context() as patch:
        break_panel(patch, name, **parts)
        visitor.send({"window": 61}, faults=1)
    assert "Something went wrong" in visitor.text(told_in)
    assert "secret" not in visitor.text(told_in)
    assert visitor.reply["hidden"] == ([name] if told_in == "faults" else [])
    assert visitor.reply["values"]["window"] == 61
    assert "headlines" in visitor.updated
    assert name in visitor.send().updated
    assert "Something went wrong" not in visitor.text(told_in)


def test_the_graph_s_colours_wait_for_the_graph(visitor, monkeypatch):
    with monkeypatch.context() as patch:
        break_panel(patch, "graph", render=fail)
        assert not visitor.send({"window": 61}, faults=1).updated.keys() & {"paint", "highlight"}
    assert visitor.send().updated.keys() >= {"graph", "paint", "highlight"}


def test_a_fault_in_the_analysis_leaves_the_controls_working(visitor, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Analysis, "seconds_left", fail)
        assert visitor.send({"window": 61}, faults=2).reply["values"]["window"] == 61
    assert "in the analysis" in visitor.text("status")
    assert not visitor.send({"window": 62}).reply["outdated"]


def test_a_fault_in_one_change_leaves_the_others_made(visitor, monkeypatch):
    monkeypatch.setitem(changes._COMMANDS, "pin", fail)
    assert visitor.send({"pin": True}, {"window": 61}, faults=1).reply["values"]["window"] == 61
    assert "during that change" in visitor.text("refusal")


def test_symbols_can_be_added_to_the_upload_on_screen(visitor):
    assert "Add to the data on screen" not in visitor.send(dialog="symbols").text("dialog")
    assert "Add to the data on screen" in visitor.upload(PRICES).send(dialog="symbols").text("dialog")


def test_a_refused_chance_check_offers_its_remedy(visitor):
    stop = {
        "error": "Too long.",
        "remedies": [{"label": "Fewer draws", "changes": {"chance": {"draws": 19}}}],
    }
    jobs = visitor.send({"chance": {"seed": 987}}).reply["jobs"]
    (key,) = (key for key, job in jobs.items() if job["lane"] == "chance")
    assert "Fewer draws" in visitor.send(stopped={key: stop}).text("findings")
