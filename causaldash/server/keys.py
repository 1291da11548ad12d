"""Secrets that every worker of a server agrees on, and that outlast a restart."""

import secrets
from contextlib import suppress
from pathlib import Path

import filelock

from causaldash.runtime.locations import private_folder


def stored_secret(name: str) -> str:
    """Never empty: a blank file, as a crash or ``touch`` leaves it, gets a new secret like a missing one."""
    path = private_folder("secrets") / name
    if secret := _read(path):
        return secret
    with filelock.FileLock(path.with_suffix(".lock")):
        if not (secret := _read(path)):  # Of workers that start together, the first wins.
            secret, draft = secrets.token_hex(24), path.with_suffix(".draft")
            draft.write_text(secret)
            draft.replace(path)
    return secret


def _read(path: Path) -> str:
    with suppress(FileNotFoundError):
        return path.read_text().strip("\0 \t\r\n")
    return ""
