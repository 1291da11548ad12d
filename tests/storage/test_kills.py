import json
import os
import subprocess
import sys
from itertools import groupby
from pathlib import Path

import pytest


@pytest.mark.skipif(not hasattr(os, "fork"), reason="It forks.")
def test_a_kill_at_any_step_leaves_the_old_study_or_the_new_one_whole():
    command = [sys.executable, "-m", "tests.storage.killing"]
    left = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[2]))
    old = [[[40, None]], []]
    for change, new in {"save": [[[40, 20]], []], "refresh": [[[60, None]], []]}.items():
        assert [outcome for outcome, _ in groupby(left[change])] == [old, new]
        assert len(left[change]) > 8
