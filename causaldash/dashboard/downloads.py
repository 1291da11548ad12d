"""Exports as tasks: a job writes the file into the cache, and a route hands it out."""

from dataclasses import replace
from typing import NamedTuple

from causaldash.core.errors import InputError
from causaldash.dashboard.pair_tasks import RECURSIVE, exported_tests, on_pair
from causaldash.dashboard.tasks import CHANCE, UNKNOWN_BUT_SHORT, Task
from causaldash.dashboard.work import Work
from causaldash.runtime.cache import shared_cache
from causaldash.runtime.limits import UNASKED_SECONDS
from causaldash.views.exports import EXPORTS, Bundle
from causaldash.views.exports.sheets import links_left_out
from causaldash.views.figures.links import busiest_pair


class Download(NamedTuple):
    name: str
    content: bytes
    upload: str | None
    note: str


def _pinned(work: Work) -> Bundle | None:
    """A pin that no longer works, which Compare explains, must not cost the report."""
    if not work.state.view.pinned:
        return None
    try:
        return Bundle(work.pinned.result, shared_cache().get(CHANCE.key(work.pinned)), "", "")
    except InputError:
        return None


def _export(name: str) -> Task[Download]:
    def has_check(work: Work) -> bool:
        return EXPORTS[name].needs_check and (
            CHANCE.key(work) in shared_cache() or CHANCE.seconds(work) < UNASKED_SECONDS
        )

    def write(work: Work) -> Download:
        dataset, view = work.dataset, work.state.view
        result = replace(work.result, settings=dataset.portable(work.result.settings))
        check = CHANCE.run(work) if has_check(work) else None
        leads = result.leads if result.settings.judged_by_leads else None
        pair = (
            view.pair if view.pair and view.pair in result.measurement.pairs else busiest_pair(result, leads)
        )
        tests = exported_tests(on_pair(work, pair), wanted=name == "pair.tex")
        sources = f"{dataset.description} {dataset.credit}".strip()
        bundle = Bundle(
            result, check, dataset.title, sources, view.colouring, pair, work.drawing, recursive=tests
        )
        bundle = replace(bundle, lit=work.lit, pinned=_pinned(work) if name == "report.html" else None)
        note = links_left_out(result) if name == "links.csv" else ""
        return Download(name, EXPORTS[name].write(bundle), work.state.settings.source.upload, note)

    return Task(
        f"Writing {name}",
        lambda work: (
            work.state.link,
            work.dataset.key,
            work.dataset.title,
            has_check(work),
            RECURSIVE.key(work) in shared_cache(),
        ),
        lambda _: UNKNOWN_BUT_SHORT,
        write,
        "export",
    )


DOWNLOADS = {name: _export(name) for name in EXPORTS}
