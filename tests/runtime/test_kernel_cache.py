import importlib
import shutil
import sys
import tempfile

import pytest

from causaldash.runtime.kernel_cache import _file_digest
from tests.server.faults import full_disk

HEADER = "from causaldash.runtime.compiled import inlined, kernel\n"
SOURCES = {
    "toy_constants": "import numpy as np\nSCALE = 100\nTABLE = np.array([1000])\nUNUSED = 1\n",
    "toy_intrinsics": (
        "from numba import extending, types\n"
        "@extending.intrinsic\n"
        "def seven(typing):\n"
        "    return types.int64(), lambda context, *_: context.get_constant(types.int64, 7)\n"
    ),
    "toy_inner": HEADER
    + "from toy_intrinsics import seven\n@inlined\ndef inner():\n    return seven() + 10\n",
    "toy_middle": HEADER + "from toy_inner import inner\n@kernel\ndef middle():\n    return inner()\n",
    "toy_view": "def words():\n    return 'old'\n",
    "toy_outer": HEADER
    + (
        "import toy_constants\n"
        "from toy_constants import SCALE\n"
        "from toy_middle import middle\n"
        "from toy_view import words\n"
        "@kernel\n"
        "def outer():\n"
        "    return later() + SCALE + toy_constants.TABLE[0]\n"
        "@inlined\n"
        "def later():\n"
        "    return middle()\n"
    ),
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("numba.core.config.CACHE_DIR", "")
    (tmp_path / "toys").mkdir()
    for name, source in SOURCES.items():
        (tmp_path / "toys" / f"{name}.py").write_text(source)
    return tmp_path / "toys"


def start(folder):
    """The outer kernel, as a new process would import it."""
    _file_digest.cache_clear()
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        outer = importlib.import_module("toy_outer").outer
    for name in SOURCES:
        del sys.modules[name]
    return outer


def run(folder):
    outer = start(folder)
    return outer(), "loaded" if outer.stats.cache_hits else "compiled"


def edit(folder, name, old, new):
    (folder / f"{name}.py").write_text(SOURCES[name].replace(old, new))


@pytest.mark.parametrize(
    ("name", "old", "new", "expected"),
    [
        ("toy_inner", "+ 10", "+ 20", (1127, "compiled")),
        ("toy_intrinsics", ", 7)", ", 8)", (1118, "compiled")),
        ("toy_constants", "SCALE = 100", "SCALE = 200", (1217, "compiled")),
        ("toy_constants", "[1000]", "[2000]", (2117, "compiled")),
        ("toy_constants", "UNUSED = 1", "UNUSED = 2", (1117, "loaded")),
        ("toy_view", "old", "new", (1117, "loaded")),
    ],
)
def test_a_kernel_is_compiled_again_only_when_a_source_of_it_changes(folder, name, old, new, expected):
    assert run(folder) == (1117, "compiled")
    edit(folder, name, old, new)
    assert run(folder) == expected
    assert len(list(folder.glob("__pycache__/toy_outer.*.nbc"))) == 1


def test_a_copied_folder_keeps_its_kernels(folder, tmp_path):
    run(folder)
    assert run(shutil.copytree(folder, tmp_path / "copy", copy_function=shutil.copy)) == (1117, "loaded")


def test_an_update_under_a_running_process_does_not_file_old_code_as_new(folder):
    running = start(folder)
    edit(folder, "toy_intrinsics", ", 7)", ", 8)")
    assert running() == 1117
    assert run(folder) == (1118, "compiled")


def test_kernels_run_where_no_folder_is_writable(folder, monkeypatch):
    def refuse(*arguments, **keywords):
        raise PermissionError

    monkeypatch.setattr(tempfile, "TemporaryFile", refuse)  # numba's probe; root could write anywhere.
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
    assert [run(folder), run(folder)] == [(1117, "compiled")] * 2


def test_kernels_run_on_a_full_disk(folder):
    with full_disk():
        outcome = run(folder)
    assert outcome == (1117, "compiled")


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_damaged_files_are_replaced(folder, ending):
    run(folder)
    for file in folder.glob(f"__pycache__/*.{ending}"):
        file.write_bytes(b"damaged")
    assert [run(folder), run(folder)] == [(1117, "compiled"), (1117, "loaded")]
