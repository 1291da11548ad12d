"""One Excel workbook: the findings, every table, the chance check and the settings."""

import io
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from causaldash.core.printable import printable
from causaldash.views.exports.bundle import Bundle
from causaldash.views.exports.pair import pair_sheets
from causaldash.views.exports.sheets import SHEETS, heading, links_by_window
from causaldash.views.exports.spillover import spillover_sentences, spillover_sheets
from causaldash.views.figures.style import ACCENT, INK
from causaldash.views.findings import findings
from causaldash.views.tables import Heading
from causaldash.views.words import account
from causaldash.views.words.notices import notices
from causaldash.views.words.settings import settings_in_words
from causaldash.views.words.terms import HEADLINES
from causaldash.views.words.verdicts import TONE_LABELS

# A second or two to write, and well inside Excel's 1,048,576 rows.
_MOST_CELLS = 250_000
_MOST_COLUMNS = 16_384
_ROWS_OF_A_SAMPLE = 1000
_HEADING_ROW = 2
_DAY_ZERO = np.datetime64("1899-12-30")
_EXCEL_FORMATS = {
    ",d": "#,##0",
    "+d": "+0;-0;0",
    ".0%": "0%",
    ".1%": "0.0%",
    ".2f": "0.00",
    ",.2f": "#,##0.00",
    "+.2f": "+0.00;-0.00;0.00",
    ".3f": "0.000",
    ".4f": "0.0000",
}
_GROUPS = ("noise_cluster", "regime")


class _Page(NamedTuple):
    title: str
    about: str
    table: pd.DataFrame
    headings: list[Heading]


def workbook_file(bundle: Bundle) -> bytes:
    import xlsxwriter

    file, pages = io.BytesIO(), [*_tables(bundle), *_evidence(bundle)]
    pages += [_Page(*sheet) for sheet in pair_sheets(bundle, _MOST_CELLS)]
    pages += [_Page(*sheet) for sheet in spillover_sheets(bundle, _MOST_CELLS)]
    settings = pd.DataFrame(settings_in_words(bundle.result, bundle.check))
    pages.append(
        _page("Settings", "What decided this result.", settings.rename(columns={"label": "setting"}))
    )
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"title": printable(bundle.title)})
        style = cache(lambda **look: book.add_format(look))
        _write_findings(book.add_worksheet("Findings"), style, bundle, pages)
        for page in pages:
            _write_table(book.add_worksheet(page.title), style, page)
    return file.getvalue()


def _page(title: str, about: str, table: pd.DataFrame) -> _Page:
    return _Page(title, about, table, [heading(name) for name in table.columns])


def _tables(bundle: Bundle) -> Iterator[_Page]:
    result = bundle.result
    for name, sheet in SHEETS.items():
        about = sheet.about
        table = links_by_window(result, _MOST_CELLS) if name == "links.csv" else sheet.table(bundle)
        if name == "links.csv" and table.shape[1] <= len(result.measurement.pairs):
            about += (
                f" Only {table.shape[1] - 1:,} of {len(result.measurement.pairs):,} links fit: see {name}."
            )
        if len(table) > _ROWS_OF_A_SAMPLE and table.iloc[:, 1:].size > _MOST_CELLS:
            about += (
                f" Too large for a sheet: these are the first {_ROWS_OF_A_SAMPLE:,} of {len(table):,} rows. "
                f"Export {name} for all of them."
            )
            table = table.head(_ROWS_OF_A_SAMPLE)
        if table.shape[1] > _MOST_COLUMNS:
            about += f" Excel holds only {_MOST_COLUMNS:,} columns: see {name}."
            table = table.iloc[:, :_MOST_COLUMNS]
        if name in ("links.csv", "prices.csv"):  # Their headings are users' names.
            form = ".4f" if name == "links.csv" else ""
            headings = [Heading(column, form) for column in table.columns]
            if name == "links.csv" or table.dtypes.iloc[0].kind == "M":
                headings[0] = heading(table.columns[0])
            yield _Page(sheet.title, about, table, headings)
        else:
            in_none = {group: table[group].where(table[group] >= 0) for group in _GROUPS if group in table}
            yield _page(sheet.title, about, table.assign(**in_none))


def _evidence(bundle: Bundle) -> Iterator[_Page]:
    if check := bundle.check:
        labels = {name: headline.label for name, headline in HEADLINES.items()}
        metrics = check.metrics.rename(index=labels).drop(columns="calibrated").reset_index()
        yield _page("Chance check", account.figure_guide(check), metrics)
        yield _page("Episodes", "The longest unbroken runs of a link, against chance.", check.episodes)
        yield _page(
            "Common patterns",
            "Windows spent in each, against the same reruns as the figures.",
            check.motifs.reset_index(),
        )
    if isinstance(bundle.whole_sample, str):
        yield _page("Whole sample", bundle.whole_sample, pd.DataFrame())
    else:
        table = bundle.whole_sample.rename(columns={"total": "hit_rate"}).reset_index()
        yield _page("Whole sample", "One answer for each link, from all the dates at once.", table)


def _write_findings(sheet: Any, style: Any, bundle: Bundle, pages: list[_Page]) -> None:
    result, check = bundle.result, bundle.check
    blocks = [
        [(TONE_LABELS[finding.tone], finding.text) for finding in findings(result, check)],
        [("How sure", account.how_sure(result, check))],
        [("Take care", account.notice_text(notice)) for notice in notices(result)],
        [("Spillover", finding.text) for finding in spillover_sentences(bundle)],
        [("Data", text) for text in (bundle.sources, *account.data_handling(result)) if text],
    ]
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, 18)
    sheet.set_column(1, 1, 110)
    sheet.fit_to_pages(1, 0)
    sheet.write_string(0, 0, bundle.title, style(bold=True, font_size=16))
    sheet.write_string(1, 0, account.scope(result), style(font_color=INK))
    row = 3
    for block in filter(None, blocks):
        for label, text in block:
            sheet.write_string(row, 0, label, style(bold=True, valign="top"))
            sheet.write_string(row, 1, text, style(text_wrap=True, valign="top"))
            row += 1
        row += 1
    for place, page in enumerate(pages, start=row):
        sheet.write_url(place, 0, f"internal:'{page.title}'!A1", string=page.title)
        sheet.write_string(place, 1, page.about, style(text_wrap=True, font_color=INK))


def _write_table(sheet: Any, style: Any, page: _Page) -> None:
    """Every cell is written by its type, so that no text becomes a formula, a number or a link."""
    table = page.table
    sheet.write_string(0, 0, page.about, style(italic=True, font_color=INK))
    sheet.freeze_panes(_HEADING_ROW + 1, 0)
    if table.empty:
        sheet.write_string(_HEADING_ROW + 1, 0, "None.")
    else:
        sheet.autofilter(_HEADING_ROW, 0, _HEADING_ROW + len(table), table.shape[1] - 1)
    for place, ((_, column), (label, form)) in enumerate(zip(table.items(), page.headings, strict=True)):
        values, number_format, width = _cells(column, form)
        look = style(num_format=number_format) if number_format else None
        sheet.set_column(place, place, min(max(width, len(label) + 3) + 2, 90), look)
        sheet.write_string(_HEADING_ROW, place, label, style(bold=True, font_color="white", bg_color=ACCENT))
        write = sheet.write_number if values.dtype.kind in "fiu" else sheet.write_string
        present = values.notna().to_numpy()
        rows = np.flatnonzero(present) + _HEADING_ROW + 1
        for row, value in zip(rows.tolist(), values[present].tolist(), strict=True):
            write(row, place, value, look)


def _cells(column: pd.Series, form: str) -> tuple[pd.Series, str, int]:
    """Numbers or text, their Excel format and their width."""
    if column.dtype.kind == "M":
        with_time = not column.equals(column.dt.normalize())
        # Excel has no date before 1900, and counts a 29 February in that year.
        if not (column < pd.Timestamp("1900-03-01")).any():
            days = pd.Series((column.to_numpy("datetime64[ms]") - _DAY_ZERO) / np.timedelta64(1, "D"))
            return days, "yyyy-mm-dd" + " hh:mm:ss" * with_time, 19 if with_time else 10
    elif column.dtype.kind == "b":
        column = column.map({True: "Yes", False: "No"})
    elif column.dtype.kind in "fiu":
        return column.replace([np.inf, -np.inf], np.nan), _EXCEL_FORMATS.get(form, ""), 10
    text = column.astype(str)
    return text, "", max(map(len, text.dropna()), default=0)
