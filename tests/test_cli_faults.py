"""The command line on a machine that lets it down."""

import os
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from causaldash.cli import main
from causaldash.views.exports import EXPORTS
from tests.server.faults import full_disk
from tests.support.panels import as_prices, garch_returns


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    as_prices(garch_returns(2, 200, seed=0)).to_csv("prices.csv")


def status_of(*arguments):
    with pytest.raises(SystemExit) as exit_:
        main(["analyze", "prices.csv", *arguments])
    return exit_.value.code


@pytest.fixture
def export_with(monkeypatch):
    """Leaves one export, written by the given function."""

    def patch(write):
        only = {"summary.json": replace(EXPORTS["summary.json"], write=write)}
        monkeypatch.setattr("causaldash.cli.output.EXPORTS", only)

    return patch


def test_sigterm_while_writing_leaves_nothing_behind(export_with):
    export_with(lambda _: signal.raise_signal(signal.SIGTERM))
    assert status_of("--no-chance", "--out", "results") == 128 + signal.SIGTERM
    assert [path.name for path in Path().iterdir()] == ["prices.csv"]


def test_files_are_written_in_a_folder_with_the_usual_rights(export_with):
    """On Windows a file keeps the rights of the folder in which it was made."""
    Path("usual").mkdir()
    export_with(lambda _: str(next(Path().glob(".causaldash-*")).stat().st_mode).encode())
    assert status_of("--no-chance", "--out", "results") == 0
    assert int(Path("results/summary.json").read_text()) == Path("usual").stat().st_mode


def test_a_full_disk_under_the_out_folder(export_with, capsys):
    export_with(lambda _: bytes(2**26))
    with full_disk(after_bytes=2**25):
        assert status_of("--no-chance", "--out", "results") == 1
    assert "Free some space" in capsys.readouterr().err
    assert [path.name for path in Path().iterdir()] == ["prices.csv"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="Linux's always full device")
def test_a_full_disk_under_standard_output():
    with Path("/dev/full").open("w") as full:
        ended = subprocess.run(
            [sys.executable, "-m", "causaldash", "read", "prices.csv"],
            stdout=full,
            stderr=subprocess.PIPE,
            text=True,
            env={**os.environ, "PYTHONPATH": str(Path(__file__).parents[1])},
        )
    assert ended.returncode == 1
    assert ended.stderr.endswith("No space left on device. Free some space, or write it elsewhere.\n")
    assert "Traceback" not in ended.stderr


def test_running_out_of_memory(export_with, capsys):
    export_with(lambda _: bytes(2**62))
    assert status_of("--no-chance", "--out", "results") == 1
    assert "not enough memory" in capsys.readouterr().err


def test_a_check_that_would_be_refused_is_not_offered(monkeypatch, capsys):
    monkeypatch.setattr("causaldash.evidence.chance.run_seconds", lambda _: 3600)
    assert status_of() == 0
    said = capsys.readouterr().err
    assert "the limit is 6 hours" in said
    assert "Add --chance" not in said
