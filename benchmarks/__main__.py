"""``python -m benchmarks [NAME...]`` runs the named benchmarks, or all that measure speed."""

import importlib
import sys

SPEED = (
    "granger",
    "methods",
    "lanes",
    "chance",
    "lead_speed",
    "spillover",
    "pair",
    "reading",
    "commands",
    "first_run",
    "page",
    "size",
    "load",
    "cluster",
)

if __name__ == "__main__":
    names, sys.argv[1:] = sys.argv[1:] or SPEED, []
    for name in names:
        importlib.import_module(f"benchmarks.{name}").main()
