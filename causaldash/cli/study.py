"""The study file in ``causaldash analyze``: what ``--out`` writes, and what a refresh changed."""

import shutil
import textwrap
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from causaldash.cli.output import is_earlier_run
from causaldash.cli.terminal import remedy_lines, tell
from causaldash.core.errors import InputError
from causaldash.evidence.changes import what_changed
from causaldash.pipeline.analysis import Analysis
from causaldash.pipeline.formats import Stored
from causaldash.pipeline.settings import Settings
from causaldash.pipeline.source_options import Source, SourceFile
from causaldash.pipeline.sources import Loaded, price_files
from causaldash.pipeline.study import PriceFile, Study, latest_refresh
from causaldash.pipeline.study_file import FILE_NAME, open_study, pack_study
from causaldash.views.words import changes as words
from causaldash.views.words.labels import Labels

_MOST_REVISIONS = 10


def study_for(out: Path, loaded: Loaded, settings: Settings) -> bytes | None:
    """The content of the folder's study file. Refuses if that would cost the user one that is there."""
    try:
        study = _study(loaded, settings)
        content = pack_study(study)
    except InputError as error:
        tell(f"{FILE_NAME} is not written. {error.message}")
        return None
    path = out / FILE_NAME
    if path.exists() and (loss := _loss(path, study, settings.source)):
        raise InputError(f"{path} would be overwritten, and {loss}. Move it, or choose another --out folder.")
    return content


def naming_the_study(settings: Settings) -> Settings:
    """For a folder made from a study: its own study file has the newer files too."""
    return settings.model_copy(update={"source": Source(files=(SourceFile(path=FILE_NAME),))})


def _study(loaded: Loaded, settings: Settings) -> Study:
    source = settings.source
    if loaded.study:
        same = not loaded.refresh and _alike(settings, loaded.study.settings)
        view: Stored = loaded.study.view | ({} if same else {"selection": None, "opened": []})
        return replace(loaded.study, settings=settings, view=view)
    if source.example:
        files = (PriceFile.of_prices(source.example, loaded.prices, id=0),)
        return Study(loaded.title, files, settings, credit=loaded.origin)
    if not all(Path(file.path).expanduser().is_file() for file in source.files):
        raise InputError("A pipe can be read only once.")
    return Study(loaded.title, price_files(source.files), settings)


def _alike(one: Settings, other: Settings) -> bool:
    return len({each.model_copy(update={"source": Source()}).to_json() for each in (one, other)}) == 1


def _loss(path: Path, new: Study, source: Source) -> str | None:
    old = None
    with suppress(InputError):
        old = open_study(path)
    opened = Path(source.files[0].path).expanduser() if source.files else None
    if old and opened and opened.exists() and path.samefile(opened):
        return None if _alike(old.settings, new.settings) else "has other settings"
    if not old or not is_earlier_run(path.parent):
        return "is not from an earlier run"
    firsts = [{file.digest for file in one.files if not file.refresh} for one in (old, new)]
    # Over the weeks, a study may have become the only place that has some of its prices.
    kept = {file.digest for file in old.files if file.refresh < latest_refresh(old.files)}
    if latest_refresh(old.files) and (firsts[0] != firsts[1] or kept - {file.digest for file in new.files}):
        return "holds newer prices that this run lacks"
    return None


def refresh_overview(loaded: Loaded, analysis: Analysis) -> list[str]:
    """Lines that say what the newer files brought and changed."""
    if not (loaded.study and (refresh := loaded.refresh)):
        return []
    found = words.cautions(refresh, analysis.settings.preparation, loaded.prices.columns.tolist())
    earlier = tuple(file for file in loaded.study.files if file.refresh < refresh.number)
    try:
        changes = what_changed(
            Analysis(replace(loaded.study, files=earlier).prices, analysis.settings), analysis
        )
        title, found = (
            words.title_of_changes(changes),
            [*found, *words.change_findings(changes, analysis.result)],
        )
    except InputError as error:
        title = f"There is no earlier result to compare with. {error.message}"
    width, labels = min(shutil.get_terminal_size().columns, 100), Labels(analysis.prepared.returns.columns)
    lines = [textwrap.fill(words.what_came(refresh), width)]
    lines += ["  {} {}: {} is now {}".format(*row) for row in words.revision_rows(refresh, _MOST_REVISIONS)]
    lines += ["", title]
    for finding in found:
        lines.append(
            textwrap.fill(labels.text(finding.text), width, initial_indent="* ", subsequent_indent="  ")
        )
        lines += remedy_lines(finding.remedies)
    return [*lines, ""]
