from typing import get_args

from pydantic import BaseModel

import causaldash as cd
from causaldash.dashboard.state import View
from causaldash.pipeline.series_names import IN_SETTINGS, IN_VIEW, named_series, with_renamed_series

NO_SERIES = {"source", "events", "title", "note", "pinned", "pair_dates", "spillover_date", "method_windows"}


def holds_text(kind):
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return any(holds_text(field.annotation) for field in kind.model_fields.values())
    return kind is str or any(map(holds_text, get_args(kind)))


def text_options(options):
    for name, field in options.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            yield from ((name, *path) for path in text_options(field.annotation))
        elif holds_text(field.annotation):
            yield (name,)


def test_every_option_that_holds_text_is_known_to_name_series_or_not():
    for options, places in ((cd.Settings, IN_SETTINGS), (View, IN_VIEW)):
        found = {path for path in text_options(options) if path[0] not in NO_SERIES}
        assert found == set(places), "List it in pipeline/series_names.py, or in NO_SERIES."


def settings_for(one, other):
    return cd.Settings(
        preparation={
            "series": [one, other, "Gap"],
            "transforms": {one: "difference", "Gap": "none"},
            "shifts": {other: 1},
            "closes": {one: "together"},
            "adjust_splits": [other],
            "derived": [{"name": "Gap", "weights": {one: 2}, "per": other}],
        },
        focus={"on": "picked", "series": one, "links": [[one, other]]},
        spillover={"groups": {"A": [one]}},
    )


def test_a_swap_moves_everything_with_its_series():
    assert named_series(settings_for("A", "B")) == {"A", "B"}
    assert with_renamed_series(settings_for("A", "B"), {"A": "B", "B": "A"}) == settings_for("B", "A")


def test_a_name_that_is_used_again_inherits_nothing():
    settings = with_renamed_series(settings_for("A", "B"), {"A": None, "B": "A"})
    expected = {"series": ["A"], "transforms": {}, "shifts": {"A": 1}, "closes": {}, "adjust_splits": ["A"]}
    assert settings == cd.Settings(preparation=expected, spillover={"groups": {"A": []}})
