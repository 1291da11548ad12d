import os
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("CAUSALDASH_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(scope="session")
def reference():
    """The folder of third-party data that may not be committed."""
    folder = os.environ.get("CAUSALDASH_REFERENCE_DATA")
    if not folder:
        pytest.skip("CAUSALDASH_REFERENCE_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def crude(reference):
    return pd.read_csv(reference / "crude4_2001_2011.csv", index_col="date", parse_dates=True)


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect

    from tests.support.browser import chromium

    expect.set_options(timeout=30_000)  # Every core is busy with other tests.
    with chromium() as launched:
        yield launched
