import pytest

from causaldash.views.exports.plots import Plot
from causaldash.views.exports.renderer import Picture


@pytest.mark.parametrize(
    "kind",
    [
        {"type": "bar"},
        {"type": "scatter"},
        {"type": "scatter", "mode": "lines+markers"},
        {"type": "scatterpolar", "mode": "lines"},
    ],
)
def test_an_unknown_trace_is_not_drawn_as_another_kind(kind):
    trace = {**kind, "x": [0, 1], "y": [0, 1], "name": "a", "line": {"color": "red", "width": 1}}
    with pytest.raises(NotImplementedError, match=kind["type"]):
        Picture(Plot("", "", {"data": [trace], "layout": {"xaxis": {}, "yaxis": {}}}, 200), "")
