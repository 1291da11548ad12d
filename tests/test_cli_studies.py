import json
import shlex
import shutil
from pathlib import Path

import pytest

import causaldash as cd
from causaldash.cli import main, output
from causaldash.runtime.locations import private_folder
from causaldash.views.exports import EXPORTS
from causaldash.views.words.python_code import python_code
from tests.support.panels import as_prices, garch_returns, with_lead

PRICES = as_prices(with_lead(garch_returns(3, 2000, seed=1), "S0", "S1", 0.3))
TUNED = "--window 80 --closes together --shifts S2=1 --names S0=Oil"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    few = {name: EXPORTS[name] for name in ("summary.json", "settings.json", "network.graphml")}
    monkeypatch.setattr(output, "EXPORTS", few)
    for name, rows in {"all": PRICES, "first": PRICES[:1500], "more": PRICES[1500:]}.items():
        rows.to_csv(f"{name}.csv")

    def run_it(line, code=0):
        with pytest.raises(SystemExit) as exit_:
            main(shlex.split(f"{line} --no-chance" if line.startswith("analyze") else line))
        out, err = capsys.readouterr()
        assert exit_.value.code == code, err
        return json.loads(out) if "--json" in line else out + err

    return run_it


def test_1500_days_and_500_more_equal_2000_and_need_only_the_file(run, monkeypatch):
    whole = run(f"analyze all.csv {TUNED} --json")
    run(f"analyze first.csv {TUNED} --out out")
    Path("first.csv").unlink()
    before = Path("out/study.causaldash").read_bytes()
    assert run("analyze out/study.causaldash more.csv --json") == whole
    assert Path("out/study.causaldash").read_bytes() == before
    said = run("analyze out/study.causaldash more.csv --out out")
    assert "more.csv added prices on 500 dates" in said
    assert "changed beyond flicker" in said
    assert "nothing new" in run("analyze out/study.causaldash more.csv --out out")
    Path("more.csv").unlink()
    monkeypatch.setenv("CAUSALDASH_HOME", str(Path("empty").absolute()))
    assert run("analyze out/study.causaldash --json") == whole
    assert run("analyze --settings out/settings.json --json") == whole
    monkeypatch.chdir("out")
    code = python_code(cd.Settings.from_json(Path("settings.json").read_text()))
    assert "prices = cd.open_study('study.causaldash').prices" in code
    study = cd.open_study("study.causaldash")
    assert cd.run(study.prices, study.settings).summary()["edges"] == whole["edges"]


def test_no_study_is_lost_to_an_out_folder(run):
    run("analyze first.csv --out out")
    run("analyze out/study.causaldash more.csv --out out")
    Path("mine").mkdir()
    kept = Path(shutil.copy("out/study.causaldash", "mine")).read_bytes()
    assert "newer prices that this run lacks" in run("analyze more.csv --out out", 1)
    assert "has other settings" in run("analyze out/study.causaldash --window 99 --out out", 1)
    assert "not from an earlier run" in run("analyze all.csv --out mine", 1)
    assert "one study, before" in run("analyze more.csv out/study.causaldash", 1)
    assert kept == Path("out/study.causaldash").read_bytes() == Path("mine/study.causaldash").read_bytes()


def test_an_example_s_study_gives_the_example_s_result(run):
    assert run("analyze planted --json --out out") == run("analyze out/study.causaldash --json")


def test_the_studies_of_every_browser_are_listed_and_exported(run):
    assert "no studies" in run("studies")
    released = Path(__file__).parent / "released/format-1/uploads"
    shutil.copytree(released, private_folder("uploads"), dirs_exist_ok=True)
    assert [line[:20].rstrip() for line in run("studies").splitlines()[1:]] == [
        "22222222  Two files,",
        "11111111  As it came",
    ]
    (path,) = run("studies 22222222 --out kept").splitlines()
    assert list(cd.open_study(path).prices) == ["Leader", "原油 & co", "Third"]
    assert len(run("studies --out kept").splitlines()) == len(list(Path("kept").iterdir())) == 2
    assert "no study" in run("studies other", 1)
