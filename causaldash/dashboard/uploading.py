"""Taking in a visitor's files and symbols, and correcting how a file is read."""

import re
from pathlib import PurePath
from typing import Any

import pandas as pd

from causaldash.core.errors import InputError
from causaldash.core.phrases import listed
from causaldash.prices.reading import ReadOptions, clean_csv, unpack
from causaldash.prices.stamps import closes_line
from causaldash.prices.symbols import READY_LISTS, fetch_prices
from causaldash.server.access import visitor
from causaldash.storage.uploads import Files, Upload, UploadStore


def store(files: Files, add_to: str | None = None) -> Upload:
    """Keep the files as they came, archives unpacked: as a new upload, or in the visitor's ``add_to``."""
    members = [member for name, content in files for member in unpack(name, content)]
    if add_to:
        return UploadStore().add_files(visitor(), add_to, members)
    return UploadStore().create(visitor(), members, listed((PurePath(name).stem for name, _ in files), 3))


def fetch(form: dict[str, Any]) -> tuple[str, bytes]:
    """A ready list, or typed symbols, as a clean file."""
    if form.get("list"):
        ready = READY_LISTS[form["list"]]
        prices = fetch_prices(*ready.symbols, service=ready.service)
        return f"{form['list']}.csv", _with_closes(prices, ready.symbols)
    symbols = [symbol for symbol in re.split(r"[\s,;]+", form["symbols"]) if symbol]
    if not symbols:
        raise InputError("There is nothing to fetch. Type one or more symbols, such as DCOILWTICO.")
    prices = fetch_prices(*symbols, service=form["service"])
    return f"{' '.join(prices.columns[:4])}.csv", _with_closes(prices, {})


def _with_closes(prices: pd.DataFrame, names: dict[str, str]) -> bytes:
    closes = {names.get(symbol, symbol): close for symbol, close in prices.attrs.get("closes", {}).items()}
    return (clean_csv(prices.rename(columns=names)) + closes_line(closes)).encode()


def change_reading(key: str, changes_by_file: dict[str, dict[str, Any] | None]) -> None:
    """None in place of a file's changes undoes all its corrections."""
    uploads = UploadStore()
    for place, changes in changes_by_file.items():
        options = ReadOptions(**uploads.get(key).files[int(place)].options)
        if changes is None or changes.keys() & {"sheet", "encoding"}:  # These bring other column names.
            options = ReadOptions(former_names=options.former_names)
        elif "table" in changes:
            options = ReadOptions(**options.model_dump(include={"sheet", "encoding", "former_names"}))
        uploads.set_options(
            visitor(),
            key,
            int(place),
            options.changed(changes or {}).model_dump(mode="json", exclude_defaults=True),
        )
