"""The small arrow diagram of a pattern. The browser switches its arrows on and off as history plays."""

from typing import Any

import numpy as np

from causaldash.pipeline.result import Result

_WIDTH, _HEIGHT = 280, 164


def diagram_shapes(result: Result) -> dict[str, Any]:
    """A dot for each series, and an SVG path for the shaft and the head of each pair in focus."""
    in_focus = {name for pair in result.pairs for name in pair}
    names = [name for name in result.returns.columns if name in in_focus]
    angles = np.pi * (1.25 if len(names) == 4 else 1) + 2 * np.pi * np.arange(len(names)) / len(names)
    spots = (
        _WIDTH / 2 + 1j * _HEIGHT / 2 + (58 if len(names) > 4 else 82) * np.cos(angles) + 62j * np.sin(angles)
    )
    at = dict(zip(names, spots, strict=True))
    return {
        "size": [_WIDTH, _HEIGHT],
        "series": [
            _named_dot(name, at[name], angle, len(names)) for name, angle in zip(names, angles, strict=True)
        ],
        "arrows": [_arrow(at[source], at[target]) for source, target in result.pairs],
    }


def _named_dot(name: str, spot: complex, angle: float, count: int) -> dict[str, Any]:
    beside = count > 4 and abs(np.cos(angle)) > 0.15
    label = spot + (9 * np.sign(np.cos(angle)) + 4j if beside else -12j if np.sin(angle) < -0.1 else 21j)
    return {
        "name": name,
        "dot": [round(spot.real, 1), round(spot.imag, 1)],
        "label": [round(label.real, 1), round(label.imag, 1)],
        "anchor": "middle" if not beside else "start" if np.cos(angle) > 0 else "end",
    }


def _arrow(source: complex, target: complex) -> dict[str, str]:
    """Bent to one side, so that the two directions of a pair stay apart."""
    bend = (source + target) / 2 + 0.13j * (target - source)
    leaving, arriving = (bend - source) / abs(bend - source), (target - bend) / abs(target - bend)
    clearance = min(9, abs(target - source) / 5)
    start, tip = source + clearance * leaving, target - clearance * arriving
    neck = tip - 8 * arriving

    def point(spot: complex) -> str:
        return f"{spot.real:.1f} {spot.imag:.1f}"

    return {
        "shaft": f"M{point(start)}Q{point(bend)} {point(neck)}",
        "head": f"M{point(tip)}L{point(neck + 4j * arriving)}L{point(neck - 4j * arriving)}Z",
    }
