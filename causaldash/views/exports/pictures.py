"""The plots as PNG and SVG files."""

from causaldash.core.phrases import cut
from causaldash.views.exports.bundle import Bundle
from causaldash.views.exports.plots import PLOTS
from causaldash.views.words.account import scope

PICTURES = {"graph": "Graph", "timeline": "Timeline", "links-by-date": "Links by date", "pair": "One pair"}
FORMS = ("png", "svg")
_LONGEST_HEADING = 70


def picture(name: str, form: str, bundle: Bundle) -> bytes:
    from causaldash.views.exports.renderer import Picture  # matplotlib is slow to import.

    if name not in bundle.pictures:
        subtitle = f"{cut(bundle.labels.text(bundle.heading), _LONGEST_HEADING)} · {scope(bundle.result)}"
        subtitle += " · the selection is marked" if bundle.lit else ""
        bundle.pictures[name] = Picture(PLOTS[name](bundle).for_people(bundle.labels), subtitle)
    return bundle.pictures[name].saved(form)
