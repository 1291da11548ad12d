"""Summaries that any JSON reader takes."""

import json
from typing import Any


def json_ready(summary: dict[str, Any]) -> dict[str, Any]:
    """With None for NaN and infinity, and lists for tuples."""
    return json.loads(json.dumps(summary), parse_constant=lambda _: None)
