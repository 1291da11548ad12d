"""Examples and new data start with steady links; presets and what a release stored keep the papers' rule."""

import shutil
from pathlib import Path

import flask
import pytest

import causaldash as cd
from causaldash.cli import choices
from causaldash.cli.flags import given_values
from causaldash.dashboard import uploading
from causaldash.dashboard.changes import apply_change
from causaldash.dashboard.state import State
from causaldash.runtime.locations import private_folder

RELEASED = Path(__file__).parents[1] / "released/format-1"
ENTROPY, PATTERN = ({"method": {"name": name}} for name in ("entropy", "pattern"))
OFF, USIC = {"method": {"steady": False}}, {"preset": "usic"}


@pytest.mark.parametrize(
    ("changes", "steady"),
    [
        ([], True),
        ([ENTROPY], True),
        ([PATTERN, ENTROPY], True),
        ([OFF, ENTROPY], False),
        ([USIC], False),
        ([USIC, {"open": {"example": "planted"}}], True),
        ([OFF, "new"], True),
        ([USIC, "new"], False),
        ([{"open": {"upload": "1" * 32}}], False),
    ],
)
def test_in_the_page(changes, steady):
    shutil.copytree(RELEASED / "uploads", private_folder("uploads"), dirs_exist_ok=True)
    with flask.Flask(__name__).test_request_context():
        new = uploading.store([("one.csv", (RELEASED / "settings/one.csv").read_bytes())]).key
        state = State.from_link("")
        for change in changes:
            state = apply_change(state, {"open": {"upload": new}} if change == "new" else change)
    assert State.from_link(state.link).settings.method.steady is steady


@pytest.mark.parametrize(
    ("source", "saved", "method", "preset", "flag", "steady"),
    [
        ("markets", None, None, None, None, True),
        ("prices.csv", None, None, None, None, True),
        ("prices.csv", None, "entropy", None, None, True),
        ("prices.csv", None, "entropy", None, False, False),
        ("markets", None, None, "usic", None, False),
        ("markets", None, None, "usic", True, True),
        ("markets", "granger", None, None, None, False),
        ("markets", "pattern", "granger", None, None, False),
    ],
)
def test_on_the_command_line(source, saved, method, preset, flag, steady):
    given = given_values(
        choices.FLAGS, {one.keyword: None for one in choices.FLAGS} | {"method__steady": flag}
    )
    settings = choices.starting_settings([source], saved and RELEASED / f"settings/{saved}.json", given)
    assert choices.with_method(settings, method, preset, bool(saved), given).method.steady is steady


def test_python_keeps_the_papers_rule():
    assert not cd.Settings().method.steady
