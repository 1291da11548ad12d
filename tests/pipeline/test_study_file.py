import io
import json
import zipfile
from dataclasses import replace

import pandas as pd
import pytest

import causaldash as cd
from causaldash.pipeline.study import PriceFile
from causaldash.pipeline.study_file import is_study, pack_study, unpack_study
from causaldash.prices.examples import EXAMPLES

FILE = PriceFile.holding("../a.csv", b"date,A,B\n2024-01-15,1,2\n2024-01-16,3,5\n", id=0)
STUDY = cd.Study("Oil", (FILE,), cd.Settings(window=40, note="=1+2"), {"tab": "links"})
DOCUMENT = "causaldash-study.json"


def rewritten(edit, members=()):
    with zipfile.ZipFile(io.BytesIO(pack_study(STUDY))) as archive:
        contents = {name: archive.read(name) for name in archive.namelist()} | dict(members)
    document = json.loads(contents[DOCUMENT])
    edit(document)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in (contents | {DOCUMENT: json.dumps(document)}).items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_a_study_opens_as_it_was_packed_under_any_name_and_without_a_key():
    keyed = replace(STUDY, settings=STUDY.settings.changed({"source": {"upload": "f" * 32}}))
    opened = unpack_study(content := pack_study(keyed))
    assert (opened.title, opened.files, opened.settings) == ("Oil", STUDY.files, STUDY.settings)
    assert (opened.view["tab"], opened.prices.B.tolist()) == ("links", [2, 5])
    assert content == pack_study(STUDY)
    assert is_study("attachment.zip", content)


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_keeps_every_digit_and_closing_time(name):
    prices = cd.example(name)
    kept = replace(STUDY, files=(PriceFile.of_prices(name, prices, id=0),)).prices
    pd.testing.assert_frame_equal(kept, prices, check_exact=True, check_freq=False, check_names=False)
    known = {name: close for name, close in prices.attrs["closes"].items() if close}
    assert kept.attrs.get("closes", {}) == known


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda study: study.update(version=99), "newer causaldash"),
        (lambda study: study["settings"].update(version=99), "newer causaldash"),
        (lambda study: study["settings"].update(window="x"), "Window"),
        (lambda study: study.update(files=[]), "damaged"),
        (lambda study: study.update(files=study["files"] * 2), "damaged"),
        (lambda study: study["files"][0].update(digest="../upload.json"), "damaged"),
        (lambda study: study["files"][0].update(size=1), "damaged"),
        (lambda study: study["files"][0].update(refresh=1), "damaged"),
        (lambda study: study["files"][0].update(size=2**30), "holds at most 200 MB"),
        (lambda study: study["files"][0].update(options={"names": ["A"]}), "Names"),
    ],
)
def test_a_wrong_document_is_refused(edit, message):
    with pytest.raises(cd.InputError, match=message):
        unpack_study(rewritten(edit))


def test_damage_is_noticed():
    changed = rewritten(lambda _: None, {FILE.digest: FILE.read().replace(b"5\n", b"6\n")})
    for content in (changed, pack_study(STUDY)[:-40], b"date,A\n"):
        with pytest.raises(cd.InputError, match="damaged"):
            unpack_study(content)


def test_paths_in_its_settings_are_dropped():
    content = rewritten(lambda study: study["settings"]["source"].update(files=[{"path": "other.csv"}]))
    assert unpack_study(content).settings.source.files == ()
