import io
import json
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pytest

import causaldash as cd
from causaldash.cli import main
from causaldash.views.exports import EXPORTS
from causaldash.views.words.python_code import python_code
from tests.views.bundles import prices

NAMES = ["Oil, Brent", "[bold]Gold[/]", "原油"]


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Two files, of which the second cannot be read without being told the order of its dates."""
    monkeypatch.chdir(tmp_path)
    prices(NAMES).to_csv("panel.csv", index_label="date")
    days = [f"{day:02}/{month:02}/2000" for month in range(1, 4) for day in range(1, 4)]
    pd.DataFrame({"date": days, "Tin": range(1, 10)}).to_csv("tin.csv", index=False)


@pytest.fixture
def run(capsys):
    def run_it(line):
        with pytest.raises(SystemExit) as exit_:
            main(shlex.split(line))
        return Outcome(exit_.value.code, *capsys.readouterr())

    return run_it


@pytest.fixture
def summary(run):
    def summary_of(line):
        outcome = run(f"analyze {line} --json --no-chance")
        assert outcome.code == 0, outcome.err
        return {
            name: value
            for name, value in json.loads(outcome.out).items()
            if name not in ("findings", "leads", "whole_sample")
        }

    return summary_of


@pytest.fixture
def few_exports(monkeypatch):
    for name in set(EXPORTS) - {"summary.json", "settings.json", "network.graphml", "prices.csv"}:
        monkeypatch.delitem(EXPORTS, name)


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "causaldash", *arguments]
    log = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_help_imports_nothing_slow_and_analyze_no_dash():
    modules = imported_by("--help")
    assert "typer" in modules
    assert not modules & {"pandas", "numpy", "numba", "pydantic", "dash"}
    assert not imported_by("analyze", "panel.csv", "--no-chance") & {"dash", "flask", "matplotlib"}


def test_version_and_generated_help(run):
    assert run("--version").out.startswith("causaldash 0.")
    for option in ("--lag own|bic|N", "--noise-max-alpha", "--date-order", "--draws", "--dimension"):
        assert option in run("analyze --help").out


def test_no_command_opens_the_dashboard(run, monkeypatch):
    calls = []
    monkeypatch.setattr("causaldash.dashboard.start.serve", lambda *arguments: calls.append(arguments))
    run("")
    run("serve --port 9001 --no-browser")
    assert calls == [("127.0.0.1", 8050, True), ("127.0.0.1", 9001, False)]


def test_read_prints_clean_csv(run):
    outcome = run("read panel.csv tin.csv --date-order day-first --names Tin=Sn")
    table = pd.read_csv(io.StringIO(outcome.out), index_col="date")
    assert table.columns.tolist() == [*NAMES, "Sn"]
    assert table["Sn"]["2000-03-01"] == 7


def test_flags_give_what_python_gives(summary):
    expected = cd.analyze(
        cd.read_prices("panel.csv"),
        cd.Granger(lag=2, conditional=True, steady=True),
        window=50,
        step=2,
        transform="difference",
        shifts={"原油": 1},
        start="2000-02-01",
        thresholds=cd.Thresholds(noise_max_alpha=1),
        focus=cd.Focus(on="picked", links=[NAMES[:2], NAMES[1:]]),
    )
    flags = (
        "--lag 2 --conditional --window 50 --step 2 --transform difference --shifts 原油=1 "
        "--start 2000-02-01 --noise-max-alpha 1 --focus picked --focus-links 'Oil, Brent->[bold]Gold[/]' "
        "--focus-links '[bold]Gold[/] → 原油' --threads 1"
    )
    assert summary(f"panel.csv {flags}") == expected.summary()


@pytest.mark.parametrize("flags", ["--series 'Oil, Brent,原油'", "--series 'Oil, Brent' --series 原油"])
def test_series_may_have_commas_in_their_names(summary, flags):
    assert summary(f"panel.csv {flags}")["series"] == ["Oil, Brent", "原油"]


@pytest.mark.parametrize(
    ("flags", "window"),
    [
        ("", 60),
        ("--method granger", 60),
        ("--method pattern", 600),
        ("--preset usic", 30),
        ("--window 45", 45),
    ],
)
def test_an_example_starts_from_its_own_settings(summary, flags, window):
    assert summary(f"gold-dollar --step 50 {flags}")["window"] == window


def test_findings_are_printed_with_names_as_they_are(run):
    outcome = run("analyze panel.csv --no-steady --window 60 --draws 39")
    assert "move in Oil, Brent was followed the next day by" in " ".join(outcome.out.split())
    assert "Is Oil, Brent priced later than [bold]Gold[/]?" in " ".join(outcome.out.split())
    assert "If constant" in outcome.out


def test_a_slow_chance_check_waits_to_be_asked_for(run, monkeypatch):
    monkeypatch.setattr("causaldash.cli.analyze.chance_seconds", lambda *_: 300)
    outcome = run("analyze panel.csv --json")
    assert "about 5 minutes. Add --chance" in outcome.err
    assert "chance" not in json.loads(outcome.out)
    assert json.loads(run("analyze panel.csv --json --chance").out)["chance"]["draws"] == 199


def test_slow_recursive_tests_wait_to_be_asked_for(run, monkeypatch):
    monkeypatch.setattr("causaldash.models.recursive.RecursiveTest.seconds", lambda *_: 300)
    line = f"analyze panel.csv --no-chance --pair {shlex.join(NAMES[:2])}"
    waiting, asked = run(line), run(f"{line} --with-recursive")
    assert "about 5 minutes. Add --with-recursive" in waiting.err
    assert "--with-recursive" not in asked.err
    assert asked.out.startswith(waiting.out)
    assert "recursive" in asked.out.removeprefix(waiting.out)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("analyze", "one of the examples: energy"),
        ("analyze market", 'no file or example "market"'),
        ("analyze markets panel.csv", "cannot be mixed"),
        ("analyze gone.csv", "gone.csv: No such file"),
        ("read gone.csv", "gone.csv: No such file"),
        ("analyze panel.csv --dimension 4", "--dimension is an option of pattern, not of granger"),
        ("analyze panel.csv --method magic", 'no method "magic"'),
        ("analyze panel.csv --lag soon", "(lag) cannot be 'soon'"),
        ("analyze panel.csv --window 5000", "Use a window of 133: --window 133"),
        ("analyze panel.csv --series Tin,原油", 'no series "Tin"'),
        ("analyze panel.csv --shifts 原油", "takes NAME=VALUE"),
        ("analyze panel.csv --focus-count 2", "Add --focus active"),
        ("analyze panel.csv --coupling 1", "only to the example"),
        ("analyze markets --decimal ,", "applies to files"),
        ("analyze panel.csv --threads 0", "number of threads"),
        ("analyze --settings gone.json", "gone.json: No such file"),
        ("analyze --settings panel.csv", "not valid JSON"),
        ("analyze panel.csv --out tin.csv/results", "Cannot write in tin.csv/results"),
    ],
)
def test_bad_input_gets_a_message_and_no_traceback(run, line, message):
    outcome = run(line)
    assert (outcome.code, outcome.out) == (1, "")
    assert message in outcome.err


def test_out_writes_every_export_and_its_settings_rerun_anywhere(run, monkeypatch):
    first = run("analyze panel.csv --window 50 --names 原油=Crude --lag 2 --draws 19 --out runs/one --json")
    assert {path.name for path in Path("runs/one").iterdir()} == {*EXPORTS, "study.causaldash"}
    assert Path("runs/one/summary.json").read_text("utf-8") == first.out
    monkeypatch.chdir("runs")
    assert run("analyze --settings one/settings.json --json").out == first.out


def test_named_files_take_their_saved_reading_options_and_flags_win(summary):
    files = [{"path": "elsewhere/panel.csv", "reading": {"names": {"原油": "Crude"}}}]
    Path("saved.json").write_text(cd.Settings(source={"files": files}, window=50, step=3).to_json(), "utf-8")
    found = summary("panel.csv --settings saved.json --window 40")
    assert (found["series"][-1], found["window"], found["windows"]) == ("Crude", 40, 120)


@pytest.mark.usefixtures("few_exports")
@pytest.mark.parametrize(
    "line",
    [
        "panel.csv --names 原油=Crude --skip-dates 2000-03-01 --end 2001-05-01 --focus into --path-min-len 2",
        "panel.csv --method pattern --window 100 --series 'Oil, Brent,原油'",
        "gold-dollar --preset usic --step 20",
    ],
)
def test_the_python_that_is_shown_gives_the_same_summary(summary, monkeypatch, line):
    expected, names = summary(f"{line} --draws 19 --out out"), {}
    monkeypatch.chdir("out")
    exec(python_code(cd.Settings.from_json(Path("settings.json").read_bytes())), names)
    assert names["result"].summary() == expected


def snapshot():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.usefixtures("few_exports")
def test_out_overwrites_earlier_output_but_no_input_and_no_file_of_the_users(run):
    Path("prices.csv").write_text("mine")
    assert run("analyze panel.csv --no-chance --out out").code == 0
    assert run("analyze --settings out/settings.json --no-chance --out out").code == 0
    before = snapshot()
    assert "is an input" in run("analyze out/prices.csv --out out").err
    assert "is an input" in run("analyze --settings out/settings.json --window 99 --out out").err
    assert "not from an earlier run" in run("analyze panel.csv --out .").err
    assert snapshot() == before


@pytest.mark.usefixtures("few_exports")
def test_a_failure_while_writing_changes_nothing(run, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    run("analyze panel.csv --no-chance --out out")
    before = snapshot()
    monkeypatch.setitem(EXPORTS, "last.csv", replace(EXPORTS["prices.csv"], write=full_disk))
    for out in ("out", "new/deep"):
        assert "No space left" in run(f"analyze panel.csv --no-chance --window 70 --out {out}").err
    assert snapshot() == before


def test_read_files_takes_options_for_each_file():
    table = cd.read_files(("panel.csv", {}), (Path("tin.csv"), {"date_order": "month-first"}))
    assert table["Tin"]["2000-03-01"] == 3
    with pytest.raises(cd.InputError, match="path with its options"):
        cd.read_files("panel.csv")
