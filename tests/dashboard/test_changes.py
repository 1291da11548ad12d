import pytest

import causaldash as cd
from causaldash.dashboard.changes import apply_change
from causaldash.dashboard.state import State
from causaldash.views.figures.comparison import differing_settings, overlap
from tests.support.panels import as_prices, garch_returns

START = State.of_example("markets")


def after(*changes):
    state = START
    for change in changes:
        state = State.from_link(apply_change(state, change).link)
    return state


@pytest.mark.parametrize("part", ["chance", "sensitivity"])
def test_old_links_open_on_their_part_of_checks(part):
    view = State.from_link(f"v=1&source.example=markets&view.tab={part}").view
    assert (view.tab, view.check_part) == ("checks", part)


def test_a_preset_ends_with_its_method():
    assert after({"preset": "gold-dollar"}, {"method": {"name": "granger"}}).settings == START.settings
    assert after({"preset": "usic"}, {"method": {"name": "entropy"}}).settings.thresholds == cd.Thresholds()
    own = after({"chance": {"null": "shuffle"}}, {"method": {"name": "entropy"}})
    assert own.settings.chance.null == "shuffle"


def test_each_method_keeps_its_window():
    there = [{"window": 90}, {"method": {"name": "entropy"}}]
    assert after(*there).settings.window_length == 250
    back = [*there, {"window": 400}, {"method": {"name": "granger"}}]
    assert after(*back).settings.window == 90
    assert after(*back, {"method": {"name": "entropy"}}).settings.window == 400


def test_back_to_the_defaults_keeps_the_choice_of_data():
    dates = {"preparation": {"start": "2003"}}
    assert after(dates, {"preset": "usic"}, {"step": 3}, {"defaults": True}) == after(dates)


def test_an_event_is_removed_once_and_must_lie_within_the_data():
    first, second = ({"date": date, "label": "Crash"} for date in ("2001-09-11", "2008-09-15"))
    state = after({"add_event": first}, {"add_event": second}, *[{"remove_event": first}] * 2)
    assert [str(event.date) for event in state.settings.events] == ["2008-09-15"]
    with pytest.raises(cd.InputError, match="outside the data"):
        after({"add_event": {"date": "1980-01-01", "label": "Early"}})


def test_results_are_compared_though_their_windows_never_end_together():
    prices = as_prices(garch_returns(2, 400, seed=0))
    one, other = (cd.analyze(prices, window=window, step=5) for window in (60, 62))
    assert one.dates.intersection(other.dates).empty
    shared = overlap(one, other)
    assert len(shared.dates) > len(one.dates)
    for date, links in zip(shared.dates, shared.pinned, strict=True):
        assert (links == one.measurement.links[(one.dates <= date).sum() - 1]).all()
    shuffled = cd.run(prices, one.settings.changed({"chance": {"null": "shuffle"}}))
    assert list(differing_settings(one, shuffled)) == ["What chance means"]
