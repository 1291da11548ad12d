"""Every file that a result can be saved as. The page's Export menu and ``analyze --out`` both write these."""

from functools import partial

from causaldash.views.exports.bundle import Bundle, Export
from causaldash.views.exports.latex import latex_file
from causaldash.views.exports.network_files import gexf, graphml
from causaldash.views.exports.pictures import FORMS, PICTURES, picture
from causaldash.views.exports.report import report_file
from causaldash.views.exports.sheets import SHEETS
from causaldash.views.exports.text_files import csv_file, settings_file, summary_file
from causaldash.views.exports.workbook import workbook_file

__all__ = ["EXPORTS", "Bundle", "Export"]

EXPORTS: dict[str, Export] = {
    "report.html": Export("Report (HTML)", "Report", report_file, needs_check=True),
    "workbook.xlsx": Export("All tables (Excel)", "Tables", workbook_file, needs_check=True),
    "pair.tex": Export("One pair, for a paper (LaTeX)", "Report", latex_file),
    **{
        name: Export(f"{sheet.title} (CSV)", "Tables", partial(csv_file, sheet), sheet.needs_check)
        for name, sheet in SHEETS.items()
    },
    **{
        f"{name}.{form}": Export(f"{label} ({form.upper()})", "Pictures", partial(picture, name, form), True)
        for name, label in PICTURES.items()
        for form in FORMS
    },
    "network.graphml": Export("Network (GraphML)", "Network", graphml),
    "network.gexf": Export("Network (GEXF, for Gephi)", "Network", gexf),
    "settings.json": Export("Settings (JSON)", "Settings", settings_file),
    "summary.json": Export("Summary (JSON)", "Settings", summary_file, needs_check=True),
}
