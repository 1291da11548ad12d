"""Secrets that every worker of a server agrees on, and that outlast a restart."""

import secrets
from contextlib import suppress

from causaldash.runtime.locations import private_folder


def stored_secret(name: str) -> str:
    path = private_folder("secrets") / name
    if not path.exists():
        draft = path.with_name(secrets.token_hex(8))
        try:
            draft.write_text(secrets.token_hex(24))
            with suppress(FileExistsError):  # Of workers that start together, the first wins.
                path.hardlink_to(draft)
        finally:
            draft.unlink(missing_ok=True)
    return path.read_text().strip()
