"""``causaldash analyze``."""

import shutil
import textwrap
from pathlib import Path
from typing import Annotated, Any

import typer

from causaldash.cli import choices
from causaldash.cli.flags import given_values, with_flags
from causaldash.cli.output import check_folder, write_exports
from causaldash.cli.pair import pair_overview, recursive_tests
from causaldash.cli.spillover import spillover_overview, tell_cautions
from causaldash.cli.study import naming_the_study, refresh_overview, study_for
from causaldash.cli.terminal import emit, progress_bar, remedy_lines, show, tell
from causaldash.core.errors import InputError
from causaldash.core.phrases import listed, spell_duration
from causaldash.evidence.chance import ChanceCheck, chance, chance_seconds, check_cost
from causaldash.methods import available_methods
from causaldash.pipeline.analysis import Analysis
from causaldash.pipeline.result import Result
from causaldash.pipeline.settings import Settings
from causaldash.pipeline.sources import load_source
from causaldash.pipeline.study_file import is_study
from causaldash.presets import PRESETS
from causaldash.prices.examples import EXAMPLES
from causaldash.runtime.compile_notice import announcing_compilation
from causaldash.runtime.execution import running
from causaldash.runtime.limits import UNASKED_SECONDS
from causaldash.views.exports import EXPORTS, Bundle
from causaldash.views.exports.sheets import links_left_out
from causaldash.views.exports.text_files import MOST_SUMMARISED_PAIRS
from causaldash.views.findings import findings
from causaldash.views.words import account
from causaldash.views.words.notices import notices
from causaldash.views.words.terms import link_name
from causaldash.views.words.verdicts import whole_sample_words


@with_flags(choices.FLAGS)
def analyze(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SOURCE",
            help=f"Price files, a study and any newer files, or one example: {', '.join(EXAMPLES)}.",
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the report, tables and pictures to this folder.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print only the summary, as JSON.")] = False,
    saved: Annotated[
        Path | None, typer.Option("--settings", metavar="FILE", help="Start from saved settings.")
    ] = None,
    preset: Annotated[str | None, typer.Option(metavar="|".join(PRESETS), help="A paper's settings.")] = None,
    method: Annotated[
        str | None, typer.Option(metavar="|".join(available_methods()), help="How links are judged.")
    ] = None,
    checked: Annotated[
        bool | None,
        typer.Option("--chance/--no-chance", help="Check against chance. Default: if it takes only seconds."),
    ] = None,
    pair: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="SOURCE TARGET", help="Study this pair in depth, with its recursive tests."),
    ] = None,
    with_recursive: Annotated[
        bool, typer.Option("--with-recursive", help="Run the pair's recursive tests, however long they take.")
    ] = False,
    spillover: Annotated[
        bool | None,
        typer.Option(
            "--spillover/--no-spillover",
            help="Print who sends and who receives. Default: only in the report and the workbook.",
        ),
    ] = None,
    threads: Annotated[int | None, typer.Option(metavar="N", help="Default: one for each core.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on a Dask cluster, such as tcp://host:8786.")
    ] = None,
    **keywords: Any,
) -> None:
    """Find who leads whom in price files or an example, when that changed, and whether it beats chance."""
    given = given_values(choices.FLAGS, keywords)
    settings = choices.starting_settings(sources or [], saved, given)
    settings = choices.with_method(
        settings, method, preset, saved is not None or any(map(is_study, sources or [])), given
    )
    inputs = [Path(file.path).expanduser() for file in settings.source.files]
    loaded = load_source(settings.source)
    tell(*loaded.notes)
    settings = choices.with_series(settings, loaded.prices.columns.tolist(), given)
    study = study_for(out, loaded, settings) if out else None
    if out:
        settings = naming_the_study(settings) if loaded.study and study else choices.seen_from(out, settings)
        check_folder(out, inputs + ([saved] if saved and _would_change(saved, settings) else []))

    with (
        announcing_compilation(),
        progress_bar() as progress,
        running(threads=threads, scheduler=scheduler, progress=progress),
    ):
        analysis = Analysis(loaded.prices, settings)
        result = analysis.result
        changed = refresh_overview(loaded, analysis)
        for notice in notices(result):
            if notice.message not in loaded.notes:
                tell(f"Take care: {notice.message}", *remedy_lines(notice.remedies))
        tell(*(f"Take care: {doubt}" for doubt in account.doubts(result)))
        check = _check(result, True if checked is None and given["chance"] else checked)
        chosen = settings.preparation.series
        title = listed(chosen, 8) if chosen and not loaded.study else loaded.title
        wanted = True if spillover is None and given["spillover"] else spillover
        tests = recursive_tests(result, pair, with_recursive)
        bundle = Bundle(
            result, check, title, loaded.origin, pair=pair, with_spillover=wanted, recursive=tests
        )
        tell_cautions(bundle)
        if out:
            write_exports(out, bundle, study, progress)
        summary = EXPORTS["summary.json"].write(bundle)

    if as_json:
        tell(*changed)
        emit(summary)
    else:
        show("\n".join([*changed, _overview(bundle), *pair_overview(bundle), *spillover_overview(bundle)]))
    if out:
        _tell_of_files(out, result, len(EXPORTS) + bool(study))
    elif loaded.refresh:
        tell("", "The study file is as it was. Add --out DIR to keep the refreshed one.")


def _would_change(saved: Path, settings: Settings) -> bool:
    """Rerunning a folder's own settings into it loses nothing."""
    return not saved.is_file() or saved.read_bytes() != settings.to_json().encode()


def _check(result: Result, wanted: bool | None) -> ChanceCheck | None:
    options = result.settings.chance
    if wanted is False:
        return None
    try:
        check_cost(result, options)
        if wanted is None and (seconds := chance_seconds(result, options)) > UNASKED_SECONDS:
            duration = spell_duration(seconds)
            tell(f"Not checked against chance, which would take about {duration}. Add --chance.")
            return None
        return chance(result)
    except InputError as error:
        if wanted:
            raise
        tell(f"Not checked against chance. {error.message}", *remedy_lines(error.remedies))
        return None


def _overview(bundle: Bundle) -> str:
    result, check = bundle.result, bundle.check
    width = min(shutil.get_terminal_size().columns, 100)
    found = []
    for finding in findings(result, check):
        found.append(
            textwrap.fill(
                bundle.labels.text(finding.text), width, initial_indent="* ", subsequent_indent="  "
            )
        )
        found += remedy_lines(finding.remedies)
    rows = [("", "Found", account.range_heading(check), "")] if check else []
    rows += [
        (figure.label, figure.value, figure.by_chance, figure.badge.label if figure.badge else "")
        for figure in account.headline_figures(result, check).values()
    ]
    table = [f"{label:<22}{value:>9}   {band:<20}{verdict}".rstrip() for label, value, band, verdict in rows]
    sure = textwrap.fill(account.how_sure(result, check), width)
    return "\n".join(
        [
            bundle.labels.text(bundle.heading),
            account.scope(result),
            "",
            *found,
            "",
            sure,
            "",
            *table,
            *_whole_sample(bundle),
        ]
    )


def _whole_sample(bundle: Bundle) -> list[str]:
    if len(bundle.result.measurement.pairs) > MOST_SUMMARISED_PAIRS or isinstance(bundle.whole_sample, str):
        return []
    answers = zip(bundle.result.measurement.pairs, bundle.whole_sample.iterrows(), strict=True)
    lines = [
        f"  {link_name(pair)}: {whole_sample_words(bundle.result.settings.method, answer)}"
        for pair, (_, answer) in answers
    ]
    return ["", "All dates as one window:", *map(bundle.labels.text, lines)]


def _tell_of_files(out: Path, result: Result, count: int) -> None:
    tell("", f"Wrote {count} files. Start with {out / 'report.html'}")
    if note := links_left_out(result):
        tell(note)
