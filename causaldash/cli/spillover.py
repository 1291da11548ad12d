"""Spillover in the terminal, if it was asked for."""

import shutil
import textwrap

from causaldash.cli.terminal import remedy_lines, tell
from causaldash.models.spillover.result import Spillover
from causaldash.views.exports import Bundle
from causaldash.views.words.spillover import spillover_findings, spillover_notices, spillover_scope

_MOST_ROWS = 30


def tell_cautions(bundle: Bundle) -> None:
    if bundle.with_spillover and isinstance(found := bundle.spillover, Spillover):
        for notice in spillover_notices(found):
            tell(f"Take care: {notice.message}", *remedy_lines(notice.remedies))


def spillover_overview(bundle: Bundle) -> list[str]:
    if not (bundle.with_spillover and isinstance(found := bundle.spillover, Spillover)):
        return []
    width = min(shutil.get_terminal_size().columns, 100)
    said = [
        textwrap.fill(bundle.labels.text(finding.text), width, initial_indent="* ", subsequent_indent="  ")
        for finding in spillover_findings(found)
    ]
    ranking = found.ranking.rename(columns=str.capitalize).rename(index=bundle.labels.text).rename_axis(None)
    tables = [
        f"All dates, where the total is {found.overall:.1f}%:",
        ranking.round(1).to_string(max_rows=_MOST_ROWS),
    ]
    if found.is_grouped:
        tables += ["", found.group_table.round(1).to_string()]
    return ["", f"Spillover: {spillover_scope(found)}", "", *said, "", *tables]
