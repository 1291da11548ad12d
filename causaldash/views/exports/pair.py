"""One pair in depth, in the report and the workbook."""

from collections.abc import Iterator

import pandas as pd

from causaldash.views.exports.bundle import Bundle
from causaldash.views.exports.plots import Plot
from causaldash.views.pair.parts import TITLES
from causaldash.views.pair.tables import Table
from causaldash.views.tables import Heading
from causaldash.views.words.recursive import cited
from causaldash.views.words.terms import link_name


def pair_plots(bundle: Bundle) -> dict[str, Plot]:
    return {
        f"pair-{name}": Plot(TITLES[name], part.guide, part.figure, part.height + 30)
        for name, part in bundle.pair_parts.items()
        if part.figure
    }


def pair_sheets(bundle: Bundle, most_cells: int) -> Iterator[Table]:
    link, paper = link_name((bundle.study.source, bundle.study.target)), bundle.paper
    parts = {**bundle.pair_parts, "tables": paper}
    said = [(TITLES[name], part.answer) for name, part in parts.items()]
    if paper.tables:
        said += [("Methods", paper.guide), *(("Source", source) for source in cited(paper.guide))]
    yield Table("One pair", f"{link} in depth.", pd.DataFrame(said), [Heading("Question"), Heading("Answer")])
    for part in parts.values():
        for table in (*part.tables, *part.long_tables):
            rows = most_cells // len(table.headings)
            cut = f" These are the first {rows:,} rows." if len(table.frame) > rows else ""
            yield table._replace(note=f"{link}. {table.note}{cut}".strip(), frame=table.frame.head(rows))
