"""The plots as PNG and SVG files."""

from causaldash.views.exports.bundle import Bundle
from causaldash.views.exports.plots import PLOTS
from causaldash.views.words.account import scope

PICTURES = {"graph": "Graph", "timeline": "Timeline", "links-by-date": "Links by date", "pair": "One pair"}
FORMS = ("png", "svg")


def picture(name: str, form: str, bundle: Bundle) -> bytes:
    from causaldash.views.exports.renderer import render  # matplotlib is slow to import.

    return render(PLOTS[name](bundle), f"{bundle.title} · {scope(bundle.result)}", form)
