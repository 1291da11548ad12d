"""Small files that describe vast ones are read, or refused, within a cap on memory and time."""

import io
import json
import re
import struct
import subprocess
import sys
import tracemalloc
import zipfile

import pandas as pd
import pytest

from causaldash import InputError
from causaldash.prices.reading import unpack

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

# The limit is on processor time, which a busy machine does not stretch.
SCRIPT = """
import json, resource, sys
from pathlib import Path
from causaldash import InputError, read_prices

resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
for path in Path(sys.argv[1]).iterdir():
    try:
        answer = str(read_prices(path).shape)
    except InputError as error:
        answer = error.message
    # getrusage would start from the peak of the process that began this one.
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 2**10
    print(json.dumps([path.name, answer, peak]))
"""
PRICES = pd.DataFrame({"X": 1.5}, pd.date_range("2024", periods=100, name="Date"))


def workbook(rows, quote=b'"'):
    plain, changed = io.BytesIO(), io.BytesIO()
    PRICES.to_excel(plain)
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(changed, "w") as archive:
        for name in source.namelist():
            part = source.read(name).replace(b"</sheetData>", rows + b"</sheetData>")
            archive.writestr(name, re.sub(rb' r="(\w+)"', rb" r=%b\1%b" % (quote, quote), part))
    return changed.getvalue()


def cell(column, row):
    return b'<row r="%d"><c r="%b%d"><v>1</v></c></row>' % (row, column, row)


def understated_bzip2():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_BZIP2) as archive, archive.open("a.csv", "w") as file:
        for _ in range(30):
            file.write(b"0" * 2**20)
    packed = bytearray(content.getvalue())
    struct.pack_into("<I", packed, packed.rindex(b"PK\x01\x02") + 24, 1000)
    return packed


def test_reading_costs_what_the_content_costs(tmp_path):
    wide = b'<row r="200">' + b"<c><v>1</v></c>" * 16_000 + b"</row>"
    files = {
        "far": (workbook(cell(b"Y", 1_048_576)), "(100, 1)"),
        "corner": (workbook(cell(b"XFD", 1_048_576), b"'"), "(100, 1)"),
        "no addresses": (workbook(wide + b"<row><c><v>1</v></c></row>" * 50_000), "Delete stray cells"),
        "trailing spaces": (PRICES.to_csv().encode() + b" " * 10**8, "(100, 1)"),
        "spaces within": (PRICES.to_csv().encode() + b" " * 10**8 + b"\n2025-01-01,2", "far too long"),
    }
    for name, (content, _) in files.items():
        (tmp_path / name).write_bytes(content)
    run = subprocess.run([sys.executable, "-c", SCRIPT, tmp_path], capture_output=True, text=True, check=True)
    answers = [json.loads(line) for line in run.stdout.splitlines()]
    assert len(answers) == len(files)
    for name, answer, megabytes in answers:
        assert files[name][1] in answer, name
        assert megabytes < 700, name


def test_bzip2_is_inflated_no_further_than_it_declares():
    content = bytes(understated_bzip2())
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="damaged"):
            unpack("a.zip", content)
        assert tracemalloc.get_traced_memory()[1] < 10 * 2**20
    finally:
        tracemalloc.stop()
