"""What a job's process runs."""

from typing import Any

from causaldash.core.errors import InputError
from causaldash.dashboard import downloads, panels  # noqa: F401  Importing them declares their jobs.
from causaldash.dashboard.datasets import forget_upload, load_dataset
from causaldash.dashboard.state import State
from causaldash.dashboard.tasks import DECLARED, Task
from causaldash.dashboard.work import Work


def run_job(request: dict[str, Any]) -> dict[str, str] | None:
    """Run the job named ``request["task"]`` on the state in ``request["link"]``. Both come from a browser.

    Values stay in the cache. Only an export returns something: where to fetch it.
    """
    name, link = request.get("task"), request.get("link")
    if not isinstance(link, str) or not isinstance(name, str) or name not in DECLARED:
        raise InputError("The page asked for work that does not exist. Reload it.")
    job, work = DECLARED[name], Work(State.from_link(link))
    try:
        if isinstance(job, Task) and job.lane == "export":
            return {"key": job.key(work), "note": job.run(work).note}
        job.run(work)
        return None
    finally:
        source = work.state.settings.source
        if source.upload and not load_dataset(source).upload:  # Deleted while the job ran.
            forget_upload(source.upload)
