"""Taking in a visitor's files and symbols."""

import re
import secrets
from collections.abc import Sequence
from functools import partial
from pathlib import PurePath
from typing import Any

from causaldash.core.errors import InputError
from causaldash.core.phrases import listed
from causaldash.dashboard.saving import store_study
from causaldash.pipeline.study import Fetched, PriceFile
from causaldash.pipeline.study_file import is_study, unpack_study
from causaldash.prices.reading import unpack
from causaldash.prices.reading.archives import naming
from causaldash.prices.symbols import READY_LISTS, SERVICE_NAMES, fetch_prices
from causaldash.runtime.cache import fingerprint, shared_cache
from causaldash.server.access import visitor
from causaldash.server.waiting import remember_apart
from causaldash.storage.uploads import Upload, UploadStore

_FETCH_SECONDS = 3


def store(files: Sequence[tuple[str, bytes]]) -> Upload:
    """Keep the files as they came, archives unpacked, as a draft. Nothing is parsed yet."""
    if studies := [(name, content) for name, content in files if is_study(name, content)]:
        if len(files) > 1:
            raise InputError(f"Drop {studies[0][0]} alone, and any newer files once it is open.")
        with naming(studies[0][0]):
            return store_study(unpack_study(studies[0][1]), draft=True)
    members = [PriceFile.holding(*member) for name, content in files for member in unpack(name, content)]
    title = listed((PurePath(name).stem for name, _ in files), 3)
    return UploadStore().create(visitor(), members, title, draft=True)


def asked_for(form: dict[str, Any]) -> tuple[str, Fetched]:
    """The title and the symbols of a ready list, or of what was typed."""
    if form.get("list"):
        ready = READY_LISTS[form["list"]]
        return form["list"], Fetched(service=ready.service, symbols=ready.symbols)
    symbols = {symbol: symbol for symbol in re.split(r"[\s,;]+", form["symbols"].upper()) if symbol}
    if not symbols:
        raise InputError("There is nothing to fetch. Type one or more symbols, such as DCOILWTICO.")
    return " ".join(list(symbols)[:4]), Fetched(service=form["service"], symbols=symbols)


def fetch(title: str, wanted: Fetched) -> PriceFile:
    """Today's prices as a clean file. A job fetches them, so that the page can cancel it."""
    key, label = fingerprint(secrets.token_hex()), f"Fetching from {SERVICE_NAMES[wanted.service]}"
    try:
        fetched = remember_apart(key, partial(_fetched, title, wanted), label, _FETCH_SECONDS)
    finally:
        shared_cache().forget(key)
    if isinstance(fetched, InputError):
        raise fetched
    return fetched


def _fetched(title: str, wanted: Fetched) -> PriceFile | InputError:
    try:
        prices = fetch_prices(*wanted.symbols, service=wanted.service)
    except InputError as error:  # The service's answer, and no failure of the job.
        return error.with_traceback(None)
    closes = {wanted.symbols.get(one, one): close for one, close in prices.attrs.get("closes", {}).items()}
    prices = prices.rename(columns=wanted.symbols)
    prices.attrs = {"closes": closes}
    return PriceFile.of_prices(title, prices, fetched=wanted)
