import json
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from causaldash.core.errors import InputError
from causaldash.prices.reading.limits import MAX_BYTES
from causaldash.runtime.cache import shared_cache
from causaldash.runtime.locations import private_folder
from causaldash.storage.uploads import UploadStore
from tests.server.faults import full_disk

FILES = [("brent.csv", b"date,price\n"), ("wti.xlsx", b"\x00\xff")]


@pytest.fixture
def store():
    return UploadStore()


@pytest.fixture
def key(store):
    return store.create("ann", FILES, "Oil").key


def contents(upload):
    return [(file.name, file.read()) for file in upload.files]


def everything_stored():
    return {path: path.is_file() and path.read_bytes() for path in private_folder("uploads").rglob("*")}


def test_an_upload_outlasts_the_store_and_the_cache(key):
    shared_cache().clear()
    upload = UploadStore().get(key)
    assert (upload.title, contents(upload)) == ("Oil", FILES)
    assert [(file.size, file.options) for file in upload.files] == [(11, {}), (2, {})]
    assert stat.S_IMODE(private_folder("uploads").stat().st_mode) == 0o700


def test_each_owner_lists_only_their_own_newest_first(store, key):
    later, other = store.create("ann", FILES, "Later"), store.create("bob", FILES, "Other")
    assert [upload.key for upload in store.owned_by("ann")] == [later.key, key]
    assert store.owned_by("bob") == [other]
    assert (store.is_owner("ann", key), store.is_owner("bob", key)) == (True, False)


def test_the_owner_edits(store, key):
    store.set_options("ann", key, 1, {"sheet": "Data 1"})
    store.add_files("ann", key, [("copy.xlsx", FILES[1][1])])
    store.remove_file("ann", key, 0)
    upload = store.remove_file("ann", key, 1)
    assert (contents(upload), upload.files[0].options) == ([FILES[1]], {"sheet": "Data 1"})
    assert store.rename("ann", key, " Crude\noil ").title == "Crude oil"
    assert len(list((private_folder("uploads") / key).iterdir())) == 2
    with pytest.raises(InputError, match="only file"):
        store.remove_file("ann", key, 0)


@pytest.mark.parametrize(
    ("change", "arguments"),
    [
        ("set_options", (0, {})),
        ("add_files", (FILES,)),
        ("remove_file", (0,)),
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
def test_a_wrong_file_index_is_refused(store, key, index):
    with pytest.raises(InputError, match="no longer part"):
        store.remove_file("ann", key, index)


def test_a_file_name_is_only_text(store):
    upload = store.create("ann", [("../../upload.json", b"x")], "")
    assert (upload.title, contents(upload)) == ("Untitled", [("../../upload.json", b"x")])


@pytest.mark.parametrize("room", [0, 1000])
def test_a_full_disk_gives_a_message_and_changes_nothing(store, key, room):
    before, files = everything_stored(), [("small.csv", b"1"), ("large.csv", bytes(5000))]
    for change in (lambda: store.create("ann", files, "x"), lambda: store.add_files("ann", key, files)):
        with pytest.raises(InputError, match="disk is probably full"), full_disk(room):
            change()
    assert everything_stored() == before


def test_an_upload_cannot_grow_past_the_limit(store, key):
    before = everything_stored()
    with pytest.raises(InputError, match="come to 201 MB, and one upload holds at most 200 MB"):
        store.add_files("ann", key, [("large.csv", bytes(MAX_BYTES))])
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
        list(pool.map(lambda n: UploadStore().add_files("ann", key, [(str(n), bytes(n))]), range(8)))
    assert sorted(contents(UploadStore().get(key))[2:]) == [(str(n), bytes(n)) for n in range(8)]
