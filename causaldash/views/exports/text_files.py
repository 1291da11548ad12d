"""The CSV and JSON exports."""

import codecs
import io
import json

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from causaldash.core.spreadsheet import as_text
from causaldash.models.spillover.result import Spillover
from causaldash.views.exports.bundle import Bundle
from causaldash.views.exports.sheets import Sheet
from causaldash.views.findings import findings
from causaldash.views.words.spillover import spillover_summary

MOST_SUMMARISED_PAIRS = 12


def settings_file(bundle: Bundle) -> bytes:
    return bundle.settings.to_json().encode()


def summary_file(bundle: Bundle) -> bytes:
    summary = bundle.result.summary()
    summary["findings"] = [
        {"text": found.text, "tone": found.tone} for found in findings(bundle.result, bundle.check)
    ]
    if bundle.leads:
        summary["leads"] = bundle.leads.summary()
    if len(bundle.result.measurement.pairs) <= MOST_SUMMARISED_PAIRS and not isinstance(
        bundle.whole_sample, str
    ):
        answers = bundle.whole_sample.reset_index().astype(object)
        summary["whole_sample"] = answers.where(answers.notna(), None).to_dict("records")
    if bundle.with_spillover and isinstance(bundle.spillover, Spillover):
        summary["spillover"] = spillover_summary(bundle.spillover)
    if bundle.check:
        summary["chance"] = bundle.check.summary()
    return (json.dumps(summary, indent=2, ensure_ascii=False, allow_nan=False) + "\n").encode()


def csv_file(sheet: Sheet, bundle: Bundle) -> bytes:
    """Arrow writes floats ten times as fast as pandas, and as exactly."""
    table, file = sheet.table(bundle), io.BytesIO()
    columns = [_for_spreadsheets(column) for _, column in table.items()]
    csv.write_csv(pa.table(columns, names=[as_text(name) for name in table.columns]), file)
    text = file.getvalue()
    # Excel reads UTF-8 only after a byte order mark, which some scripts trip over; ASCII needs none.
    return text if text.isascii() else codecs.BOM_UTF8 + text


def _for_spreadsheets(column: pd.Series) -> pa.Array:
    if column.dtype.kind == "O":
        return pa.array(column.astype("category").map(as_text, na_action="ignore")).cast(pa.string())
    values = pa.array(column)
    if column.dtype.kind != "M":
        return values
    if column.equals(column.dt.normalize()):
        return values.cast(pa.date32())
    return values.cast(pa.timestamp("s")) if column.equals(column.dt.floor("s")) else values
