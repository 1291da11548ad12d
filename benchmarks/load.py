"""Eight users send a thousand jobs to one server on loopback. None may hang, be lost or go astray."""

import statistics
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.timing import print_table
from tests.support.load import run_load
from tests.support.servers import serving
from tests.support.toy import TOY, TOY_UNDER_GUNICORN


def _row(label: str, command: str) -> list[object]:
    with tempfile.TemporaryDirectory() as home, serving(Path(home), command) as server:
        run_load(server.url, users=8, jobs=24)  # Every worker loads its supervisor.
        alone, crowd = run_load(server.url, users=1, jobs=20), run_load(server.url, users=8, jobs=1000)
    verdicts = Counter(trial.verdict for trial in crowd)
    waits = [statistics.median(trial.seconds for trial in trials) for trials in (alone, crowd)]
    waits.append(max(trial.seconds for trial in crowd))
    counts = [verdicts[verdict] for verdict in ("right", "hung", "lost", "mixed up")]
    return [label, *counts, *(f"{1000 * wait:,.0f} ms" for wait in waits)]


def main() -> None:
    print_table(
        "8 users and 1,000 empty jobs, from request to outcome",
        ["server", "right", "hung", "lost", "mixed up", "median alone", "median of 8", "slowest of 8"],
        (_row(*server) for server in (("waitress", TOY), ("gunicorn, 3 workers", TOY_UNDER_GUNICORN))),
    )


if __name__ == "__main__":
    main()
