"""``study.causaldash``: a zip of one JSON document and the price files, each under the SHA-256 of its bytes.

Nothing in it is unpickled or used as a path.
"""

import io
import json
import zipfile
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import Field

from causaldash.core.errors import InputError
from causaldash.core.options import Options
from causaldash.pipeline.formats import Edit, steps_after, upgraded
from causaldash.pipeline.source_options import Source
from causaldash.pipeline.study import FileEntry, PriceFile, Study, one_line
from causaldash.prices.reading import ReadOptions, limits
from causaldash.prices.reading.archives import ZIP, naming, read_entry, reporting_damage

FILE_NAME = "study.causaldash"
STEPS: list[Edit] = []
"""Each takes the document to the next format. The settings and view in it have a version of their own."""

_DOCUMENT = "causaldash-study.json"
_LARGEST_DOCUMENT = 20 * 2**20
_DAMAGED = "This study file is damaged. Export it again."


class _Document(Options):
    title: str
    credit: str = Field("", max_length=2000)
    files: tuple[FileEntry, ...] = Field(min_length=1)
    settings: dict[str, Any]
    view: dict[str, Any]


def open_study(path: str | PathLike[str]) -> Study:
    """Open a ``study.causaldash`` file: ``run(study.prices, study.settings)`` gives its result.

    Args:
        path: As ``analyze --out`` or the dashboard's Export menu wrote it.
    """
    with naming(str(path)):
        try:
            with Path(path).expanduser().open("rb") as file:
                return unpack_study(file.read(limits.MAX_BYTES + _LARGEST_DOCUMENT))
        except OSError as error:
            raise InputError(f"{error.strerror}. Check the path of the file.") from None


def is_study(name: str, content: bytes = b"") -> bool:
    """By its name, or by its first entry: mail programs rename what they take for a zip file."""
    return name.lower().endswith(".causaldash") or (
        content.startswith(ZIP) and content.startswith(_DOCUMENT.encode(), 30)
    )


def check_size(files: tuple[PriceFile, ...]) -> None:
    """The limits on an upload."""
    size = sum({file.digest: file.size for file in files}.values())
    if size > limits.MAX_BYTES:
        raise InputError(
            f"These files come to {-(-size // 2**20):,} MB, and one study holds at most "
            f"{limits.MAX_BYTES // 2**20} MB. Leave out some files, series or dates."
        )
    if sum(not file.refresh for file in files) > limits.MAX_FILES or len(files) > 10 * limits.MAX_FILES:
        raise InputError(
            f"One study holds at most {limits.MAX_FILES:,} files, and {10 * limits.MAX_FILES:,} with "
            "the newer ones. Keep fewer."
        )


def pack_study(study: Study) -> bytes:
    """The same study gives the same bytes."""
    check_size(study.files)
    document = {
        "version": len(STEPS) + 1,
        "title": study.title,
        "credit": study.credit,
        "files": [file.entry.model_dump(mode="json") for file in study.files],
        "settings": json.loads(study.settings.model_copy(update={"source": Source()}).to_json()),
        "view": study.view,
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_DOCUMENT), json.dumps(document, indent=1), zipfile.ZIP_DEFLATED)
        for digest, file in {file.digest: file for file in study.files}.items():
            archive.writestr(zipfile.ZipInfo(digest), file.read(), zipfile.ZIP_DEFLATED, 1)
    return packed.getvalue()


def unpack_study(content: bytes) -> Study:
    from causaldash.pipeline.settings import Settings  # It imports numba, which reading prices does without.

    with reporting_damage():
        archive = zipfile.ZipFile(io.BytesIO(content))
        members = {member.filename: member for member in archive.infolist()}
        if _DOCUMENT not in members or members[_DOCUMENT].file_size > _LARGEST_DOCUMENT:
            raise InputError("This is not a study file. Use one that causaldash wrote.")
        document = _checked(json.loads(read_entry(archive, members[_DOCUMENT])))
        contents: dict[str, bytes] = {}
        files = tuple(PriceFile.from_entry(entry, bytes) for entry in document.files)
        check_size(files)
        for file in files:
            if file.digest not in members or members[file.digest].file_size != file.size:
                raise InputError(_DAMAGED)
            ReadOptions(**file.options)
            if file.digest not in contents:
                contents[file.digest] = read_entry(archive, members[file.digest])
    files = tuple(
        PriceFile.from_entry(entry, partial(bytes, contents[entry.digest])) for entry in document.files
    )
    for file in {file.digest: file for file in files}.values():
        file.read()
    stored = dict(document.settings)
    version = stored.pop("version", None)
    whole = upgraded(stored | {"view": document.view}, version)
    settings = Settings.from_document(whole).model_copy(update={"source": Source()})
    return Study(one_line(document.title), files, settings, whole["view"], document.credit)


def _checked(values: Any) -> _Document:
    if not isinstance(values, dict):
        raise InputError(_DAMAGED)
    for upgrade in steps_after(values.pop("version", None), STEPS, "this study"):
        upgrade(values)
    try:
        document = _Document(**values)
    except InputError:
        raise InputError(_DAMAGED) from None
    if len({file.id for file in document.files}) < len(document.files) or document.files[0].refresh:
        raise InputError(_DAMAGED)
    return document
