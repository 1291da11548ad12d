import pytest
from hypothesis import given
from hypothesis import strategies as st

import causaldash as cd
from causaldash.dashboard.state import State, View
from causaldash.methods import available_methods

names = st.text(min_size=1, max_size=8) | st.sampled_from(["1", "null", "a.b", "x&y=z", '"q"', "NaN", "[1]"])


@given(names, names, st.sampled_from(list(available_methods().values())))
def test_a_link_restores_the_state_whatever_the_series_are_called(one, other, method):
    settings = cd.Settings(
        source={"upload": "1" * 32},
        preparation={"series": [one, other], "shifts": {one: 1}, "start": "2001-02-03"},
        method=method(),
        focus={"on": "into", "series": one},
        events=[{"date": "2008-09-15", "label": other}],
    )
    state = State(
        settings, View(pair=(one, other), selection={"kind": "edge", "ids": [1, 2]}, pinned="v=1&window=9")
    )
    assert State.from_link(state.link) == state


def test_version_1_links_keep_their_meaning():
    state = State.from_link(
        "?v=1&source.example=markets&method.name=granger&method.lag=2&window=45&utm_source=mail"
    )
    assert (state.settings.method, state.settings.window) == (cd.Granger(lag=2), 45)


@pytest.mark.parametrize(
    "link", ["v=99", "v=1&window=-3", "v=1&method.name=x", "v=1&view.tab=x", "v=1&source=3"]
)
def test_a_bad_link_is_refused(link):
    with pytest.raises(cd.InputError):
        State.from_link(link)
