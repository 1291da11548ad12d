"""A program that follows the released manual keeps working."""

import pkgutil
from pathlib import Path

import pytest

import causaldash
from tests.support.manual import PAGES, RUNNERS, run_script, script

MANUAL = Path(__file__).parent / "format-1/manual"
NAMES = (MANUAL / "names.txt").read_text().split()


@pytest.mark.parametrize(
    ("page", "language"),
    [
        pytest.param(page, language, id=f"{page.name}-{language}")
        for page in sorted(MANUAL.glob("*.md"))
        for language in RUNNERS
        if script(page, language)
    ],
)
def test_the_released_examples_run_unchanged(page, language, tmp_path):
    released = script(page, language)
    if released in [script(today, language) for today in PAGES]:
        pytest.skip("today's manual has the same script, and test_docs.py runs it")
    assert run_script(released, language, tmp_path)


@pytest.mark.parametrize("name", NAMES)
def test_a_released_name_is_still_at_home(name):
    path, _, member = name.rpartition(".")
    if name.startswith("cd."):
        assert name.split(".")[1] in causaldash.__all__
        assert pkgutil.resolve_name(f"causaldash:{name.removeprefix('cd.')}")
        return
    found, module = pkgutil.resolve_name(name), pkgutil.resolve_name(path)
    if callable(found):
        # A package may offer what its own modules define; any other import would be a forwarding module.
        assert f"{found.__module__}.".startswith(f"{path}.")
    else:
        lines = Path(module.__file__).read_text("utf-8").splitlines()
        assert any(line.startswith((f"{member} =", f"{member}:")) for line in lines)
