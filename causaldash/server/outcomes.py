"""How a job can end without a value."""

from typing import Any

Json = dict[str, Any]


def fault(message: str) -> Json:
    """The outcome of a job that may well succeed next time."""
    return {"error": message, "remedies": []}


DISK_FULL = fault("The server could not save its work. Its disk is probably full: free some space.")
RESTARTED = fault("The server was restarted before this calculation finished.")
LOST = fault("This calculation was stopped because the server lost track of the page that asked for it.")
CROWDED = fault("Too many calculations are waiting on this server. Wait for some to finish.")
UNSTARTED = fault("The server could not start the calculation. It may be short of memory.")
OUT_OF_MEMORY = fault("The server ran out of memory. Use fewer series or dates, or a larger window step.")
KILLED = fault(
    "The calculation was stopped from outside, which usually means that the server ran out of memory. "
    "If it happens again, use fewer series or dates."
)
BUG = fault("The calculation failed unexpectedly. The server's log has the details.")


def over_its_cap(cap: float) -> Json:
    return fault(
        f"It needs more than the limit of {cap / 2**20:,.0f} MB of memory. Use fewer series or dates."
    )
