import causaldash as cd
from causaldash.dashboard.state import State
from causaldash.runtime.cache import shared_cache
from tests.support.pairs import tied_prices

PRICES = tied_prices(400, 4, 0)
FORM = {"name": "", "weight0": "2", "series0": "S1", "weight1": "−1", "series1": "S0", "per": ""}


def opened(visitor, **view):
    visitor.upload(PRICES).send({"chance": {"draws": 19}, "recursive": {"draws": 19}})
    return visitor.send({"view": {"tab": "links", "pair": ["S0", "S1"], **view}})


def test_choosing_a_link_opens_its_page_with_pythons_figures(visitor):
    study = cd.pair(cd.analyze(PRICES), "S0", "S1")
    assert f"came with {study.response()['size'][0]:.2f}%" in opened(visitor).text("view")
    assert "S1 does the adjusting" in visitor.text("view")
    visitor.send({"view": {"pair_dates": ["2000-06-01 13:20:11.5", "2001-01-01"]}})
    assert f"came with {study.response('2000-06-02', '2001-01-01')['size'][0]:.2f}%" in visitor.text("view")
    assert "not a range of these dates" in visitor.send({"view": {"pair_dates": ["x", "y"]}}).text("view")


def test_the_recursive_tests_are_a_job_whose_result_is_exported(visitor):
    jobs = opened(visitor, pair_part="recursive").reply["jobs"].values()
    assert "Running the recursive tests" in [job["task"] for job in jobs]
    largest = cd.recursive_granger(PRICES, "S0", "S1").statistics["recursive"].max()
    assert f"{largest:.2f}" in visitor.send(jobs=True).text("view")
    key = visitor.send(jobs=True, export="pair.tex").reply["download"]["key"]
    assert f"recursive & {largest:.2f}" in shared_cache().get(key).content.decode()
    assert "Use the usual stretch" in visitor.send({"recursive": {"window": 3}}).text("view")


def test_a_derived_series_is_made_kept_in_the_link_and_removed_with_those_built_on_it(visitor):
    def series():
        return visitor.reply["values"]["preparation"]["series"]

    opened(visitor).send({"derive": FORM})
    spread = "2 × S1 − S0"
    assert series() == ["S0", "S1", spread]
    assert State.from_link(visitor.reply["link"]).settings.preparation.derived[0].weights == {
        "S1": 2,
        "S0": -1,
    }
    visitor.send({"derive": {**FORM, "name": "Double", "series0": spread, "series1": ""}})
    assert series() == ["S0", "S1", "Double"]
    assert not visitor.reply["outdated"]
    for bad in (
        {"weight0": "6*7"},
        {"weight0": "nan"},
        {"name": "S0"},
        {"series0": "", "series1": ""},
        {"per": "X"},
    ):
        assert visitor.send({"derive": {**FORM, "name": "New", **bad}}).reply["refused"]
    visitor.send({"remove_derived": spread})
    assert series() == ["S0", "S1"]
