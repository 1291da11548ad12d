"""Awkward files give the same right answer in Python, on the command line and on the page."""

import io
import json
import shlex
import warnings
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
import pytest

import causaldash as cd
from causaldash.cli import main
from causaldash.dashboard import uploading
from causaldash.dashboard.state import State
from causaldash.dashboard.tasks import LEADS
from causaldash.dashboard.work import Work
from causaldash.prices.quality import inspect_prices
from causaldash.views.words.labels import LEFT_TO_RIGHT_MARK as MARK
from causaldash.views.words.notices import notices
from tests.dashboard.walker import components

FILES = {
    path.name: path
    for folder in ("layouts", "cases")
    for path in (Path(__file__).parents[1] / "prices" / folder).iterdir()
}


@dataclass
class Answer:
    words: str = ""
    prices: pd.DataFrame | None = None
    verdicts: dict = field(default_factory=dict)
    delays: set = field(default_factory=set)
    remedies: list = field(default_factory=list)
    """Each gives the answer after it was taken."""

    def with_leads(self, links, spells):
        found = links[links["verdict"].str.startswith("lead")]
        self.verdicts = {(link.source, link.target): link.verdict for link in found.itertuples()}
        self.delays = set(spells.get("delay", ()))
        return self


@pytest.fixture
def python():
    def ask(paths, analyze=False, **reading):
        try:
            prices = cd.read_prices(*paths, **reading)
        except cd.InputError as error:
            remedies = [lambda fix=fix: ask(paths, **fix.changes) for fix in error.remedies]
            return Answer(error.message, remedies=remedies)
        if not analyze:
            return Answer(prices=prices)
        with warnings.catch_warnings(action="ignore"):
            result = cd.analyze(prices)
        words = " ".join(each.message for each in (*notices(result), *inspect_prices(prices)))
        found = cd.leads(result)
        return Answer(words, prices).with_leads(found.links.reset_index(), found.spells)

    return ask


@pytest.fixture
def command_line(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as exit_:
            main(list(map(str, arguments)))
        return exit_.value.code, *capsys.readouterr()

    def ask(paths, analyze=False, **reading):
        flags = [word for name, value in reading.items() for word in (f"--{name.replace('_', '-')}", value)]
        failed, table, told = run("read", *paths, *flags)
        if failed:
            offered = [shlex.split(line.rpartition(": ")[2]) for line in told.splitlines() if ": --" in line]
            return Answer(told, remedies=[lambda more=more: ask([*paths, *more]) for more in offered])
        prices = pd.read_csv(io.StringIO(table), index_col="date", parse_dates=True)
        if not analyze:
            return Answer(told, prices)
        _, summary, told = run("analyze", *paths, "--json")
        found = json.loads(summary)["leads"]
        answer = Answer(told + run("analyze", *paths)[1], prices)
        return answer.with_leads(pd.DataFrame(found["links"]), pd.DataFrame(found["spells"]))

    return ask


@pytest.fixture
def page(visitor):
    def look(*changes, analyze=False):
        visitor.send(*changes, jobs=analyze)
        words = " ".join(
            map(visitor.text, visitor.panels.keys() & {"refusal", "notices", "findings", "view"})
        )
        work = Work(State.from_link(visitor.reply["link"]))
        if not work.state.settings.source.upload:  # It was refused, and the example stays.
            return Answer(words)
        if isinstance(work.dataset.table, cd.InputError):
            sent = [props.get("data-change", "") for props in components(visitor.panels["view"])]
            fixes = [json.loads(change) for change in sent if change.startswith('{"reading"')]
            return Answer(words, remedies=[lambda fix=fix: look(fix) for fix in fixes if fix["reading"]["0"]])
        answer = Answer(words, work.dataset.prices)
        if not analyze:
            return answer
        found = LEADS.run(work)
        return answer.with_leads(found.links.reset_index(), found.spells)

    def ask(paths, analyze=False, **reading):
        key = uploading.store([(path.name, path.read_bytes()) for path in paths]).key
        changes = [{"uploaded": {"key": key, "use": ""}}, *([{"reading": {"0": reading}}] if reading else [])]
        return look(*changes, {"view": {"tab": "network" if analyze else "data"}}, analyze=analyze)

    return ask


@pytest.fixture(params=["python", "command_line", "page"])
def door(request):
    ask = request.getfixturevalue(request.param)
    return lambda names, **more: ask([FILES.get(name) or Path(name) for name in names.split()], **more)


def assert_right(prices, name, names=None):
    expected = pd.read_csv(FILES[f"{name.partition('.')[0]}.expected.csv"], index_col=0, parse_dates=True)
    assert list(prices.index) == list(expected.index)
    assert list(prices) == (names or list(expected))
    assert prices.to_numpy() == pytest.approx(expected.to_numpy(), rel=1e-13, nan_ok=True)


@pytest.mark.parametrize(
    ("name", "names"),
    [
        ("bls_year_by_month.xlsx", None),
        ("months_across_yy_mon.csv", None),
        ("japan_era_dates.csv", None),
        ("one_series_in_parts.zip", None),
        ("french_several_tables.csv", None),
        ("csmar_long.csv", None),
        ("entsoe_autumn_hour.csv", None),
        ("bloomberg_time_interval.xlsx", ["bloomberg_time_interval"]),
        ("period_index.parquet", None),
        ("fredmd_transform_row.csv", None),
        ("shiller_stacked_headings.csv", None),
        ("western_accents.csv", None),
        ("cyrillic_close_and_volume.csv", ["cyrillic_close_and_volume"]),
        ("json_records.json", None),
    ],
)
def test_an_awkward_file_is_read_right(door, name, names):
    assert_right(door(name).prices, name, names)


def test_a_stray_far_cell_is_skipped(door):
    assert door("stray_far_cell.xlsx").prices.shape == (100, 2)


def test_each_of_several_tables_can_be_chosen(door):
    shapes = [door("french_several_tables.csv", table=number).prices.shape for number in (2, 3)]
    assert shapes == [(2, 3), (24, 3)]
    (remedy,) = door("french_several_tables.csv", table=4).remedies
    assert_right(remedy().prices, "french_several_tables")


def test_lost_decimals_are_called_damage_and_get_no_remedy(door):
    answer = door("bad_lost_decimals.csv")
    assert "The file is damaged" in answer.words
    assert "(line 2)" in answer.words
    assert answer.prices is None
    assert not answer.remedies


def test_the_remedy_for_an_autumn_hour_without_a_zone_keeps_every_hour(door, tmp_path):
    path = tmp_path / "power.csv"
    path.write_text(FILES["entsoe_autumn_hour.csv"].read_text().replace(" (CET/CEST)", ""))
    (remedy,) = door(str(path)).remedies
    assert_right(remedy().prices, "entsoe_autumn_hour")


@pytest.mark.parametrize(
    "names",
    [
        "monthly_beside_daily.csv monthly_beside_daily.daily.csv",
        "weekly_beside_daily.csv weekly_beside_daily.daily.csv",
        "coingecko_midnight.csv coingecko_midnight.closes.csv",
    ],
)
def test_the_way_that_prices_are_stamped_makes_no_lead(door, names):
    answer = door(names, analyze=True)
    assert_right(answer.prices.dropna(), names)
    assert not answer.verdicts


@pytest.mark.parametrize(
    ("name", "said", "delay"),
    [
        ("unadjusted_split.csv", "on 2024-02-27, a factor of 4, like a split", 1),
        ("overnight_gaps.csv", "Left out 9 overnight returns", 1),
        ("lead_at_lag_two.csv", "", 2),
    ],
)
def test_a_planted_lead_is_found_and_what_hid_it_is_named(door, name, said, delay):
    answer = door(name, analyze=True)
    assert said in answer.words
    assert ("Leader", "Follower") in answer.verdicts
    assert answer.delays == {delay}


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("french_monthly_rf.csv", "and RF are tested as given"),
        ("yields_near_zero.csv", "6 Mo is tested in differences"),
        ("lagged_copy.csv", "Copy repeats A"),
        ("flat_series_blame.csv", "Links of Peg cannot be tested"),
    ],
)
def test_what_the_values_are_is_said_and_makes_no_lead(door, name, said):
    answer = door(name, analyze=True)
    assert said in answer.words
    assert not answer.verdicts


def test_an_arrow_between_right_to_left_names_starts_at_the_leader(door):
    answer = door("right_to_left_names.csv", analyze=True)
    assert list(answer.verdicts) == [("זהב", "נפט")]
    # An arrow that touches such a name without the mark is drawn with the names swapped.
    assert not any(f"{name} →" in answer.words for name in ("זהב", "נפט"))
    assert not answer.words or f"{MARK}זהב{MARK}" in answer.words
