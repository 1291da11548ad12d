"""Most of a small run is imports, so a command leaves out the large libraries that it does not use."""

import subprocess
import sys

import pytest

# A kernel that calls array methods such as sum or where loads scipy.linalg, through numba.np.arraymath.
ONLY_FOR_OTHER_WORK = {
    "dash", "jinja2", "matplotlib", "networkx", "plotly", "pyarrow.parquet", "rich", "scipy.linalg",
    "scipy.sparse", "scipy.special", "scipy.stats", "statsmodels", "xlsxwriter", "yfinance",
}  # fmt: skip


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "causaldash", *arguments]
    lines = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines if line.startswith("import time:")}


def loaded(modules, libraries):
    """A library that loads on first use is listed only through its parts."""
    return {name for name in libraries if any(f"{module}.".startswith(f"{name}.") for module in modules)}


@pytest.mark.parametrize(
    ("arguments", "needed", "spared"),
    [
        (["--help"], "typer", {"numpy", "pydantic", "psutil"}),
        (["read", "prices.csv"], "pandas", {"babel", "diskcache", "numba", "scipy"}),
        (["analyze", "markets"], "numba", {"babel"}),
    ],
    ids=["help", "read", "analyze"],
)
def test_a_command_imports_only_what_it_uses(arguments, needed, spared, tmp_path):
    prices = tmp_path / "prices.csv"
    prices.write_text("date,Gold,Oil\n2024-01-02,2060.5,70.4\n2024-01-03,2042.1,72.7\n")
    modules = imported_by(*(str(prices) if word == prices.name else word for word in arguments))
    assert loaded(modules, {needed, *spared, *ONLY_FOR_OTHER_WORK}) == {needed}
