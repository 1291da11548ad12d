"""Where shipped files and a user's own files live."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parents[1]


def shipped(name: str) -> Path:
    """``assets`` or ``data``: inside the package in a wheel, beside it in a checkout."""
    inside = _PACKAGE / name
    return inside if inside.is_dir() else _PACKAGE.parent / name


def private_folder(name: str) -> Path:
    """A folder under ``CAUSALDASH_HOME`` that only this user can read; the cache holds pickles."""
    home = Path(os.environ.get("CAUSALDASH_HOME") or platformdirs.user_data_path("causaldash"))
    folder = home / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
