import json
import shlex

import pytest

import causaldash as cd
from causaldash.cli import main
from causaldash.views.words.python_code import python_code

MARKETS = "analyze markets --no-chance --step 50"


@pytest.fixture
def run(capsys):
    def run_it(options):
        with pytest.raises(SystemExit) as exit_:
            main(shlex.split(f"{MARKETS} {options}"))
        return exit_.value.code, *capsys.readouterr()

    return run_it


def test_an_option_of_spillover_asks_for_it(run):
    _, out, _ = run("--json --spillover-lag 2 --transform volatility")
    found, summary = cd.spillover(cd.example("markets"), lag=2, transform="volatility"), json.loads(out)
    assert summary["spillover"]["overall"] == pytest.approx(found.overall)
    assert summary["spillover"]["latest"] == {
        "date": "2012-12-31",
        "total": pytest.approx(found.latest.total),
    }
    assert "spillover" not in json.loads(run("--json")[1])


def test_findings_groups_and_closing_times_are_printed(run):
    _, out, err = run("--spillover --spillover-groups 'Raw=WTI oil,Gold'")
    assert "These series move together" in out
    assert "Raw" in out
    assert "Closing times differ" in err


def test_refusals_name_the_flag_or_the_series(run):
    code, _, err = run("--spillover-window 12")
    assert code
    assert "--spillover-window 50" in err
    assert 'no series "Tin"' in run("--spillover-groups Raw=Tin")[2]


def test_the_shown_python_gives_the_same_spillover():
    settings = cd.Settings(
        source={"example": "markets"}, step=50, spillover={"lag": 2, "groups": {"A": ["Gold"]}}
    )
    names = {}
    exec(python_code(settings, spillover=True), names)
    assert names["spill"].group_table.equals(
        cd.spillover(names["prices"], 2, groups={"A": ["Gold"]}).group_table
    )
