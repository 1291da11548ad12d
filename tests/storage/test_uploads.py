import json
import stat
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from causaldash.core.errors import InputError
from causaldash.pipeline.study import PriceFile
from causaldash.prices.reading.limits import MAX_BYTES
from causaldash.runtime.cache import shared_cache
from causaldash.runtime.locations import private_folder
from causaldash.storage.uploads import UploadStore
from tests.server.faults import full_disk

FILES = [("brent.csv", b"date,price\n"), ("wti.xlsx", b"\x00\xff")]


def held(files):
    return [PriceFile.holding(*file) for file in files]


@pytest.fixture
def store():
    return UploadStore()


@pytest.fixture
def key(store):
    return store.create("ann", held(FILES), "Oil").key


def contents(upload):
    return [(file.name, file.read()) for file in upload.files]


def everything_stored():
    paths = (path for path in private_folder("uploads").rglob("*") if not path.name.startswith("lock-"))
    return {path: path.is_file() and path.read_bytes() for path in paths}


def test_an_upload_outlasts_the_store_and_the_cache(key):
    shared_cache().clear()
    upload = UploadStore().get(key)
    assert (upload.title, contents(upload)) == ("Oil", FILES)
    assert [(file.size, file.options) for file in upload.files] == [(11, {}), (2, {})]
    assert stat.S_IMODE(private_folder("uploads").stat().st_mode) == 0o700


def test_each_owner_lists_only_their_own_newest_first(store, key):
    later, other = store.create("ann", held(FILES), "Later"), store.create("bob", held(FILES), "Other")
    assert [upload.key for upload in store.owned_by("ann")] == [later.key, key]
    assert store.owned_by("bob") == [other]
    assert (store.get(key).belongs_to("ann"), store.get(key).belongs_to("bob")) == (True, False)


def test_the_owner_edits_and_no_identity_is_used_twice(store, key):
    store.edit_files("ann", key, lambda upload: [replace(upload.files[0], options={"sheet": "Data 1"})])
    upload = store.add_files("ann", key, held([("copy.csv", FILES[0][1])]))
    assert [(file.id, file.options) for file in upload.files] == [(0, {"sheet": "Data 1"}), (2, {})]
    assert store.rename("ann", key, " Crude\noil ").title == "Crude oil"
    assert len(list((private_folder("uploads") / key).iterdir())) == 2
    with pytest.raises(InputError, match="only file"):
        store.edit_files("ann", key, lambda _: [])


def test_wrong_reading_options_and_stale_edits_are_not_stored(store, key):
    seen = store.get(key)
    with pytest.raises(InputError, match="Names"):
        store.replace_files("ann", seen, [replace(seen.files[0], options={"names": ["A"]})])
    store.replace_files("ann", seen, seen.files[:1])
    with pytest.raises(InputError, match="another tab"):
        store.replace_files("ann", seen, seen.files[1:])
    assert contents(store.get(key)) == FILES[:1]


def rewrite(key, edit):
    path = private_folder("uploads") / key / "upload.json"
    record = json.loads(path.read_text())
    edit(record)
    path.write_text(json.dumps(record))


def test_a_wrong_option_that_format_1_stored_is_dropped_alone(store, key):
    def as_format_1(record):
        record["version"], record["files"][0]["options"] = 1, {"names": ["A"], "decimal": ","}

    rewrite(key, as_format_1)
    assert store.get(key).files[0].options == {"decimal": ",", "former_names": True}


@pytest.mark.parametrize("field", ["owner", "title", "created", "files", "version"])
@pytest.mark.parametrize("edit", [dict.pop, lambda record, field: record.update({field: [3]})])
def test_one_damaged_record_costs_no_other_and_is_left_alone(store, key, field, edit):
    other = store.create("ann", held(FILES), "Other")
    rewrite(key, lambda record: edit(record, field))
    before = everything_stored()
    store.sweep()
    assert (store.owned_by("ann"), everything_stored()) == ([other], before)


def test_a_draft_is_not_listed_and_goes_after_a_day(store, key):
    drafts = [store.create("ann", held(FILES), "Draft", draft=True).key for _ in range(2)]
    for old in (key, drafts[0]):
        rewrite(old, lambda record: record.update(created="2020-01-01T00:00:00Z"))
    store.sweep()
    assert [upload.key for upload in store.owned_by("ann")] == [key]
    assert {folder.name for folder in private_folder("uploads").glob("*/")} == {key, drafts[1]}


@pytest.mark.parametrize(
    ("change", "arguments"),
    [
        ("edit_files", (lambda upload: upload.files[:1],)),
        ("add_files", (held(FILES),)),
        ("update", ()),
        ("rename", ("x",)),
        ("delete", ()),
    ],
)
def test_a_key_alone_changes_nothing(store, key, change, arguments):
    before = everything_stored()
    with pytest.raises(InputError, match="Only the browser that made"):
        getattr(store, change)("bob", key, *arguments)
    assert everything_stored() == before


def test_a_link_to_a_deleted_upload_says_so(store, key):
    file = store.get(key).files[0]
    store.delete("ann", key)
    for use in (lambda: store.get(key), file.read, lambda: store.rename("ann", key, "x")):
        with pytest.raises(InputError, match="was deleted"):
            use()
    assert not (private_folder("uploads") / key).exists()


@pytest.mark.parametrize("wrong", ["", "..", "../cache", "lock", "0" * 32, None, 3])
def test_a_wrong_key_reaches_nothing(store, key, wrong):
    before = everything_stored()
    for use in (lambda: store.get(wrong), lambda: store.delete("ann", wrong)):
        with pytest.raises(InputError, match="link to it is wrong"):
            use()
    assert everything_stored() == before


@pytest.mark.parametrize("index", [-1, 2, "0", True])
def test_a_wrong_file_identity_is_refused(store, key, index):
    with pytest.raises(InputError, match="no longer part"):
        store.get(key).file(index)


def test_a_file_name_is_only_text(store):
    upload = store.create("ann", held([("../../upload.json", b"x")]), "")
    assert (upload.title, contents(upload)) == ("Untitled", [("../../upload.json", b"x")])


@pytest.mark.parametrize("room", [0, 1000])
def test_a_full_disk_gives_a_message_and_changes_nothing(store, key, room):
    before, files = everything_stored(), held([("small.csv", b"1"), ("large.csv", bytes(5000))])
    for change in (lambda: store.create("ann", files, "x"), lambda: store.add_files("ann", key, files)):
        with pytest.raises(InputError, match="disk is probably full"), full_disk(room):
            change()
    assert everything_stored() == before


def test_an_upload_cannot_grow_past_the_limit(store, key):
    before = everything_stored()
    with pytest.raises(InputError, match="come to 201 MB, and one study holds at most 200 MB"):
        store.add_files("ann", key, held([("large.csv", bytes(MAX_BYTES))]))
    assert everything_stored() == before


def test_an_upload_can_be_deleted_from_a_full_disk(store, key):
    with full_disk():
        store.delete("ann", key)
    assert store.owned_by("ann") == []


def test_a_damaged_file_is_not_served(store, key):
    file = store.get(key).files[0]
    (private_folder("uploads") / key / file.digest).write_bytes(b"date")
    with pytest.raises(InputError, match="damaged"):
        file.read()


def test_a_newer_format_is_refused_and_left_alone(store, key):
    record = private_folder("uploads") / key / "upload.json"
    record.write_text(json.dumps({"version": 99}))
    before = everything_stored()
    with pytest.raises(InputError, match="newer causaldash"):
        store.delete("ann", key)
    assert everything_stored() == before


def test_changes_at_the_same_time_all_count(key):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: UploadStore().add_files("ann", key, held([(str(n), bytes(n))])), range(8)))
    assert sorted(contents(UploadStore().get(key))[2:]) == [(str(n), bytes(n)) for n in range(8)]
