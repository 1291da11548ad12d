"""The workbook and the CSV files as LibreOffice Calc opens them."""

import shutil
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest

from causaldash.views.exports import EXPORTS
from tests.views.bundles import NAMES, awkward

SOFFICE = shutil.which("soffice")
CSV_FILES = [name for name in EXPORTS if name.endswith(".csv")]

pytestmark = pytest.mark.skipif(not SOFFICE, reason="LibreOffice is not installed")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Each export, and in ``opened`` the workbook that Calc saves of it."""
    folder, names = tmp_path_factory.mktemp("calc"), ["workbook.xlsx", *CSV_FILES]
    for name in names:
        (folder / name).write_bytes(EXPORTS[name].write(awkward()))
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [SOFFICE, profile, "--headless", "--convert-to", "xlsx", "--outdir", "opened"]
    # The answers to Calc's import dialog: commas, double quotes and UTF-8.
    for files in (["workbook.xlsx"], ["--infilter=CSV:44,34,76", *CSV_FILES]):
        subprocess.run([*command, *files], cwd=folder, check=True, capture_output=True, timeout=600)
    return folder


def test_no_cell_becomes_a_formula_or_an_error(folder):
    opened = list((folder / "opened").iterdir())
    assert len(opened) == len(CSV_FILES) + 1
    for path in opened:
        kinds = {cell.data_type for sheet in openpyxl.load_workbook(path) for row in sheet for cell in row}
        assert not kinds & {"f", "e"}, path.name


def test_the_workbook_keeps_every_sheet_and_value(folder):
    written, opened = (
        pd.read_excel(each / "workbook.xlsx", sheet_name=None, header=None, engine="calamine")
        for each in (folder, folder / "opened")
    )
    assert list(opened) == list(written)
    for title, sheet in written.items():
        pd.testing.assert_frame_equal(opened[title], sheet, check_exact=False, obj=title)


def test_a_csv_file_opens_with_its_names_dates_and_numbers(folder):
    opened = pd.read_excel(folder / "opened" / "prices.xlsx", index_col=0, engine="calamine")
    prices = awkward().result.prepared.prices
    assert [name.removeprefix("'") for name in opened.columns] == NAMES
    assert opened.index.tolist() == prices.index.tolist()
    np.testing.assert_allclose(opened, prices)
