"""Patterns, links and figures in plain words."""

import math
from typing import Any, NamedTuple

import numpy as np

from causaldash.pipeline.result import Result

Pair = tuple[str, str]
MOST_SENTENCES = 8


class Headline(NamedTuple):
    label: str
    meaning: str
    form: str = ",.0f"


HEADLINES = {
    "nodes": Headline("Patterns", "Distinct sets of links that were seen."),
    "edges": Headline("Transitions", "Distinct steps from one pattern to the next, staying included."),
    "mean_self_loop": Headline(
        "Mean self-loop",
        "How likely a pattern is to last one more window, averaged over patterns, rare ones "
        "included (Ω loop).",
        ".0%",
    ),
    "mean_direction": Headline(
        "Direction", "Whether links tend to be gained (+) or lost (−) next, on average (Ω directed).", "+.2f"
    ),
    "noise_clusters": Headline("Noise clusters", "Families of patterns that differ by small steps."),
    "modularity": Headline("Cluster distinctness", "How cleanly the clusters part (modularity).", ".2f"),
    "regimes": Headline("Regimes", "Groups of patterns that swap links and keep their total."),
    "rising_pathways": Headline("Rising pathways", "Repeated routes along which links keep being gained."),
    "falling_pathways": Headline("Falling pathways", "Repeated routes along which links keep being lost."),
}


def spell_number(value: Any, form: str = ",.0f") -> str:
    """A dash for what is undefined, and powers of ten for astronomical counts."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "–"
    return f"{value:.1e}" if abs(value) >= 1e9 else format(value, form).replace("-", "−")


def spell_range(low: float, high: float, form: str = ",.0f") -> str:
    return " to ".join(dict.fromkeys(spell_number(end, form) for end in (low, high)))


def spell_p(p: float) -> str:
    return "below 0.001" if p < 0.001 else spell_number(p, ".3f")


def link_name(pair: Pair) -> str:
    return " → ".join(pair)


def short_pair(result: Result, pair: Pair) -> Pair:
    """For wording that must know its length. Elsewhere ``Labels`` shortens names."""
    short = result.short_names
    return short.get(pair[0], pair[0]), short.get(pair[1], pair[1])


def has_short_states(result: Result) -> bool:
    """Whether patterns go by the paper's four letters, such as NbNb."""
    return len(result.settings.method.alphabet[0].code) > 1 and len(result.focus) <= 2


def pattern_name(result: Result, node: int) -> str:
    return result.states[node] if result.states and has_short_states(result) else f"Pattern {node}"


def pattern_sentences(result: Result, node: int, most: int = MOST_SENTENCES) -> list[str]:
    """One sentence for each link that is on or untestable; four-letter states are spelled out whole."""
    said = result.stated(node, everything=has_short_states(result))
    sentences = [f"{source} {symbol.words} {target}" for (source, target), symbol in said[:most]]
    if len(said) > most:
        sentences.append(f"and {len(said) - most:,} more")
    in_focus = " in focus" * (len(result.focus) < len(result.measurement.pairs))
    return sentences or [f"No link{in_focus} is on"]


def pattern_label(result: Result, node: int, most: int = 2, between: str = "; ") -> str:
    """The links that are on, in a few words."""
    count = np.count_nonzero(result.network.links_of(np.array([node])))
    if count > most + 2:  # Counted without listing them, since a wide panel has hundreds.
        return f"{count:,} links"
    targets: dict[str, list[str]] = {}
    for (source, target), symbol in result.stated(node):
        if symbol.level:
            targets.setdefault(source, []).append(target)
    if not count:
        return "untestable" if result.stated(node) else "no links"
    if len(targets) > most:
        return f"{count:,} links"
    return between.join(link_name((source, ", ".join(names))) for source, names in targets.items())


def is_bare_count(label: str) -> bool:
    """Whether ``pattern_label`` had too many links to name."""
    return label[0].isdigit() and "→" not in label


def pattern_brief(result: Result, node: int) -> str:
    """A pattern in a list."""
    if has_short_states(result):
        return pattern_name(result, node)
    label = pattern_label(result, node, 4)
    return f"{pattern_name(result, node)}, {label}" if is_bare_count(label) else label


def switches(result: Result, earlier: int, later: int) -> list[str]:
    """What changes from one pattern to another."""
    before, after = result.pattern(earlier), result.pattern(later)
    return [
        f"{link_name(pair)}: from {before[pair].name} to {symbol.name}"
        for pair, symbol in after.items()
        if symbol != before[pair]
    ]
