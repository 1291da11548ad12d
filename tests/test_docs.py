"""Each page's Python blocks run as one script and its shell blocks as another, in an empty folder."""

import re
import shutil
import sys
from pathlib import Path

import pytest

import causaldash
from tests.support.manual import PAGES, ROOT, RUNNERS, blocks, run, run_script, script


@pytest.mark.parametrize(
    ("page", "language"),
    [
        pytest.param(page, language, id=f"{page.name}-{language}")
        for page in PAGES
        for language in RUNNERS
        if blocks(page, language)
    ],
)
def test_the_examples_run(page, language, tmp_path):
    assert run_script(script(page, language), language, tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    for target, anchor in re.findall(r"(?<!\")\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.M) if anchor else []
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
        ]


def test_a_new_method_takes_one_module(tmp_path):
    shutil.copytree(Path(causaldash.__file__).parent, tmp_path / "causaldash")
    shutil.copytree(ROOT / "data", tmp_path / "data")
    (tmp_path / "causaldash/methods/lagged_correlation.py").write_text(
        blocks(ROOT / "docs/adding-a-method.md", "python")[0]
    )
    command = "-m causaldash analyze planted --method correlation --gap 1 --draws 59"
    assert "Alpha helped predict Beta" in run([sys.executable, *command.split()], tmp_path)
    page = (
        "import flask; from causaldash.dashboard.respond import respond\n"
        "with flask.Flask('').test_request_context():\n"
        "    print(respond({'link': 'v=1&source.example=planted&method.name=correlation'}))"
    )
    assert "Days apart" in run([sys.executable, "-c", page], tmp_path)
    shown = (
        "import causaldash as cd; from causaldash.views.words.python_code import python_code\n"
        "method = {'name': 'correlation', 'gap': 2}\n"
        "wanted = cd.Settings(source={'example': 'planted'}, method=method, step=50)\n"
        "exec(python_code(wanted)); print(repr(result.settings.method))"
    )
    assert re.search(r"LaggedCorrelation\(.*gap=2", run([sys.executable, "-c", shown], tmp_path))
