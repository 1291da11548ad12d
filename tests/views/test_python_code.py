import pytest

import causaldash as cd
from causaldash.methods import available_methods
from causaldash.views.words.python_code import python_code

NOTHING_AT_ITS_DEFAULT = cd.Settings(
    source={"example": "planted"},
    preparation={"series": ["Alpha", "Beta"], "end": "2001-06-01", "skip_dates": ["2000-03-01"]},
    method=cd.Granger(lag=2),
    window=120,
    step=20,
    focus={"on": "picked", "links": [["Alpha", "Beta"]]},
    thresholds={"path_min_len": 3},
    smoothing=7,
    chance={"draws": 19, "seed": 3},
    events=[{"date": "2000-09-15", "label": "'); raise SystemExit #\n\"原油"}],
)


def run(code):
    names = {}
    exec(code, names)
    return names


@pytest.mark.parametrize("method", [cd.Granger(lag=2), *(kind() for kind in available_methods().values())])
def test_the_script_runs_with_every_setting(method):
    settings = NOTHING_AT_ITS_DEFAULT.model_copy(update={"method": method})
    names = run(python_code(settings))
    assert names["result"].settings == settings.changed({"source": {"example": None}})
    assert names["check"].options == settings.chance


def test_a_field_added_later_is_shown():
    class Later(cd.Settings):
        note: str = ""

    assert "    note='new',\n" in python_code(Later(source={"example": "planted"}, note="new"))
