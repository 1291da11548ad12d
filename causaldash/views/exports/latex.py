"""One pair's tables and methods as a LaTeX document, from which a paper can take them one by one."""

import re

from causaldash.core.printable import printable
from causaldash.views.exports.bundle import Bundle
from causaldash.views.pair.tables import Table
from causaldash.views.words.recursive import cited

_ESCAPES = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "{}$&#_%"},
        **{mark: f"{{{mark}}}" for mark in "[]*"},  # After a row's end they would be read as its options.
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
        "`": r"\textasciigrave{}",
        "−": "$-$",
        "×": r"$\times$",
        "→": r"$\rightarrow$",
        "–": "--",
        "’": "'",
    }
)
_PREAMBLE = r"""% Names outside the Latin alphabet need LuaLaTeX or XeLaTeX, and a font that has them.
\documentclass{article}
\usepackage{iftex}
\ifPDFTeX\usepackage[T1]{fontenc}\else\usepackage{fontspec}\fi
\usepackage{booktabs,longtable}
\usepackage[margin=2cm]{geometry}
\setlength{\belowcaptionskip}{6pt}
\begin{document}"""
_ROWS_ON_A_PAGE = 40
_NOT_RUN = (
    "The recursive tests have not been run. Open them on the pair's page before exporting, or pass --pair on "
    "the command line."
)


def escaped(text: str) -> str:
    """As one line of text that LaTeX prints and does not obey."""
    unjoined = (
        part.translate(_ESCAPES)
        for part in re.split(r"(?<=([-,']))(?=\1)", " ".join(printable(text).split()))[::2]
    )
    return "{}".join(unjoined)


def latex_file(bundle: Bundle) -> bytes:
    study, paper, recursive = bundle.study, bundle.paper, bundle.pair_parts.get("recursive")
    blocks = [
        _PREAMBLE,
        rf"\section*{{{escaped(f'Does {study.source} help predict {study.target}?')}}}",
        r"\subsection*{Methods}",
        escaped(paper.guide),
        escaped(bundle.sources),
        r"\subsection*{Results}",
        escaped(recursive.answer if recursive else _NOT_RUN),
        escaped(paper.answer),
        *map(_table, [*paper.tables[:-1], *(recursive.tables if recursive else ()), *paper.tables[-1:]]),
        r"\clearpage\subsection*{References}",
        *(rf"\noindent {escaped(source)}" for source in cited(paper.guide)),
        r"\end{document}",
    ]
    return ("\n\n".join(filter(None, blocks)) + "\n").encode()


def _table(table: Table) -> str:
    def row(cells: list[str]) -> str:
        return " & ".join(map(escaped, cells)) + r" \\"

    columns = "".join("r" if heading.form else "l" for heading in table.headings)
    caption = rf"\caption{{{escaped(f'{table.title}. {table.note}')}}}"
    head, body = [r"\toprule", row(table.labels), r"\midrule"], [*map(row, table.rows), r"\bottomrule"]
    # A longtable's headings line up only when it is compiled twice.
    if len(table.frame) <= _ROWS_ON_A_PAGE:
        opening = [r"\begin{table}[!htbp]", r"\centering", caption, rf"\begin{{tabular}}{{{columns}}}"]
        return "\n".join([*opening, *head, *body, r"\end{tabular}", r"\end{table}"])
    opening = [rf"\begin{{longtable}}{{{columns}}}", rf"{caption} \\"]
    return "\n".join([*opening, *head, r"\endhead", *body, r"\end{longtable}"])
