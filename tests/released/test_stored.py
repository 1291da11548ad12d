"""What a release stored opens whole, and gives the results that the release gave."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import causaldash as cd
from causaldash.dashboard.datasets import load_dataset
from causaldash.dashboard.state import State, View
from causaldash.methods import available_methods
from causaldash.pipeline import formats
from causaldash.pipeline.sources import load_source
from causaldash.pipeline.study import PriceFile
from causaldash.prices.reading import ReadOptions
from causaldash.runtime.locations import private_folder
from causaldash.storage import uploads
from causaldash.views.graph.selection import light

RELEASED = Path(__file__).parent / "format-1"
RESULTS, LINKS, DEFAULTS = (
    json.loads((RELEASED / f"{name}.json").read_bytes()) for name in ("results", "links", "defaults")
)
RENAMED_UPLOAD = "2" * 32
RENAMED_TABS = {"chance": "checks", "sensitivity": "checks"}


@pytest.fixture(autouse=True)
def store(private_home):
    shutil.copytree(RELEASED / "uploads", private_folder("uploads"), dirs_exist_ok=True)
    return uploads.UploadStore()


def assert_holds(today, released, place=""):
    """Today may have more entries, but each released one is there and the same."""
    if isinstance(released, dict):
        for name in released.keys() - {"version"}:
            assert_holds(today[name], released[name], f"{place}.{name}")
    elif isinstance(released, list):
        for now, then in zip(today, released, strict=True):
            assert_holds(now, then, place)
    else:
        assert today == (pytest.approx(released, rel=1e-9) if isinstance(released, float) else released), (
            place
        )


@pytest.mark.parametrize("name", RESULTS)
def test_a_settings_file_gives_its_result(name, monkeypatch):
    monkeypatch.chdir(RELEASED / "settings")
    text = Path(f"{name}.json").read_bytes()
    settings = cd.Settings.from_json(text)
    assert_holds(json.loads(settings.to_json()), json.loads(text))
    assert_holds(cd.run(load_source(settings.source).prices, settings).summary(), RESULTS[name]["summary"])


@pytest.mark.parametrize("name", LINKS)
def test_a_link_opens_on_its_view_result_and_selection(name):
    released = LINKS[name]
    state = State.from_link(released["link"])
    assert State.from_link(state.link) == state
    assert_holds(json.loads(state.settings.to_json()), released["settings"])
    tab = released["view"]["tab"]
    assert_holds(state.view.model_dump(mode="json"), released["view"] | {"tab": RENAMED_TABS.get(tab, tab)})
    prices = load_dataset(state.settings.source).prices
    result = cd.run(prices, state.settings)
    assert_holds(result.summary(), released["summary"])
    if "selected" in released:
        lit = light(result, state.view.selection)
        assert released["selected"] == {
            "pattern": result.states[lit.node],
            "patterns": sorted(result.states[node] for node in np.flatnonzero(lit.nodes)),
            "windows": lit.windows.sum(),
        }
    if "pinned" in released:
        pinned = State.from_link(state.view.pinned).settings
        assert_holds(cd.run(prices, pinned).summary(), released["pinned"]["summary"])


def test_uploads_keep_their_owner_titles_and_reading_options(store):
    assert [upload.title for upload in store.owned_by("analyst")] == ["Two files, renamed", "As it came"]
    assert store.owned_by("guest") == []
    assert store.rename("analyst", RENAMED_UPLOAD, "New").files[1].options["names"] == {"Öl": "Third"}


def test_series_keep_the_names_that_stored_settings_and_links_use(store, tmp_path):
    content = b"Date,series,close\n2024-01-15,EQ,1.5\n2024-01-16,EQ,2.5\n"
    (tmp_path / "INFY.csv").write_bytes(content)
    stored = {"version": 1, "source": {"files": [{"path": str(tmp_path / "INFY.csv")}]}}
    assert list(load_source(cd.Settings.from_json(json.dumps(stored)).source).prices) == ["EQ"]
    key = store.create("analyst", [PriceFile.holding("INFY.csv", content)], "Shares").key
    source = State.from_link(f"v=1&source.upload={key}").settings.source
    assert load_dataset(source).names == ["INFY"]
    record = private_folder("uploads") / key / "upload.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"version": 1}))
    assert load_dataset(source).names == ["EQ"]


@pytest.mark.parametrize("method", DEFAULTS["settings"])
def test_the_first_formats_defaults_are_those_of_the_release(method):
    frozen = formats.defaults(1, method)
    assert frozen.pop("view") == DEFAULTS["view"]
    window = frozen.pop("default_window")
    assert frozen | {"window": window, "version": 1} == DEFAULTS["settings"][method]


@pytest.mark.parametrize("method", available_methods().values())
def test_no_default_changes_without_a_migration(method):
    today = cd.Settings(method=method()).model_dump(mode="json")
    today |= {"view": View().model_dump(mode="json"), "default_window": method.default_window}
    assert today == formats.defaults(formats.current_version(), method.name), "Add a Step to formats.STEPS."
    assert cd.Settings().method.name == cd.Settings.from_json("{}").method.name


def test_reading_options_that_were_left_out_mean_what_they_meant():
    """Uploads and settings files hold only the reading options that were set."""
    assert_holds(ReadOptions().model_dump(mode="json"), DEFAULTS["reading"])


@pytest.fixture
def later_format(monkeypatch):
    """A next format that renames a tab and changes three defaults."""

    def upgrade(document):
        document["view"]["tab"] = {"tables": "data"}.get(document["view"]["tab"], document["view"]["tab"])

    def new_defaults(document):
        document["thresholds"]["path_min_len"] = 9
        document["view"]["folded"] = True
        document["default_window"] = 77

    monkeypatch.setattr(formats, "STEPS", [*formats.STEPS, formats.Step(upgrade, new_defaults)])
    monkeypatch.setattr(cd.Granger, "default_window", 77)
    return formats.current_version()


def test_a_step_keeps_old_defaults_for_old_links_pins_and_files(later_format):
    window = DEFAULTS["settings"]["granger"]["window"]
    old, new = (State.from_link(f"v={version}&view.tab=tables") for version in (1, later_format))
    assert (old.view.tab, old.view.folded, old.settings.window_length) == ("data", False, window)
    assert (new.view.tab, new.view.folded, new.settings.window_length) == ("tables", True, 77)
    assert (old.settings.thresholds.path_min_len, new.settings.thresholds.path_min_len) == (4, 9)
    assert cd.Settings.from_json("{}") == old.settings
    shared_again = State(new.settings, View(pinned="v=1")).link
    assert shared_again.startswith(f"v={later_format}&")
    assert State.from_link(State.from_link(shared_again).view.pinned).settings == old.settings


@pytest.mark.parametrize("link", ["v=0", "v=99", "v=[1]", "v=1&view.tab=[]", "v=1&focus=3", "v=1&method=x"])
def test_a_damaged_link_is_refused_and_breaks_no_step(later_format, link):
    with pytest.raises(cd.InputError):
        State.from_link(link)


def test_an_upload_takes_each_step_once_and_reading_does_not_rewrite_it(store, monkeypatch):
    monkeypatch.setattr(
        uploads, "STEPS", [*uploads.STEPS, lambda record: record.update(title=record["title"] + "!")]
    )
    record = private_folder("uploads") / RENAMED_UPLOAD / "upload.json"
    before = record.read_bytes()
    assert store.get(RENAMED_UPLOAD).title == "Two files, renamed!"
    assert record.read_bytes() == before
    assert store.update("analyst", RENAMED_UPLOAD).title == "Two files, renamed!"
