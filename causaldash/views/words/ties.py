"""Long-run ties in sentences."""

import math

from causaldash.core.phrases import counted, listed
from causaldash.evidence.pair import unled_followers
from causaldash.models.pair.ties import FEWEST_VALUES, Tie, Ties, half_life
from causaldash.models.verdict import LEVEL
from causaldash.pipeline.result import Result
from causaldash.prices.tables import spell_date
from causaldash.views.words.finding import Finding
from causaldash.views.words.pair import p_is
from causaldash.views.words.terms import spell_number
from causaldash.views.words.units import SizeUnits, step_name

_MOST_NAMED = 3


def tie_findings(result: Result) -> list[Finding]:
    """One finding, or none, on the pairs in which one side adjusts though the other shows no lead."""
    followers = unled_followers(result)
    if not followers:
        return []
    (follower, tie), others = followers[0], followers[1:]
    anchor = tie.other_than(follower)
    text = (
        f"{anchor}’s returns show no lead over {follower}’s, but the two prices are tied, and "
        f"{follower} does the adjusting: a gap between them halves in "
        f"{_about(tie.half_life[0], step_name(tie.gap.index))}."
    )
    if others:
        pairs = (f"{name} to {each.other_than(name)}" for name, each in others)
        text += f" Also adjusting: {listed(pairs, _MOST_NAMED)}."
    return [Finding(text, "beats-chance")]


def gap_scale(tie: Tie) -> tuple[float, str]:
    """What turns the gap into the unit that is named."""
    return (100, "%") if tie.series.scales[tie.second] == "percent" else (1, " points")


def tie_words(tie: Tie, ties: Ties) -> str:
    both = f"{tie.first} and {tie.second}"
    among = f", allowing for {counted(ties.tested, 'pair')}" if ties.tested > 1 else ""
    match tie.verdict:
        case "untestable":
            return f"A tie takes two series of prices that move, on {FEWEST_VALUES} dates or more."
        case "identical":
            return f"{both} are one price in different units, so they have no gap."
        case "steady":
            return " ".join(
                f"{name} returns to a mean of its own, so it needs no tie. "
                + _halving(tie, name, "A gap from that mean")
                for name in tie.steady
            )
        case "no evidence" if tie.p_alone <= LEVEL:
            return (
                f"Taken alone, {both} pass as tied in the long run ({p_is(tie.p_alone)}), but not as one of "
                f"{counted(ties.tested, 'pair')} ({p_is(tie.p)}). That counts only if you chose this pair "
                f"before looking. {_halving(tie, opening='If they are tied, a gap')}"
            )
        case "no evidence":
            return f"There is no evidence that {both} are tied in the long run ({p_is(tie.p)}{among})."
    said = f"{both} are tied in the long run ({p_is(tie.p)}{among})."
    return " ".join([said, _halving(tie), _adjusting(tie), _today(tie)])


def tie_equation(tie: Tie) -> str:
    first, second = (
        f"log {name}" if tie.series.scales[name] == "percent" else name for name in (tie.first, tie.second)
    )
    sign = "−" if tie.intercept < 0 else "+"
    return f"{second} = {spell_number(tie.slope, '.3g')} × {first} {sign} {abs(tie.intercept):.3g}"


def _halving(tie: Tie, steady: str | None = None, opening: str = "A gap") -> str:
    size, low, high = half_life(tie.series.level(steady)) if steady else tie.half_life
    said = f"{opening} halves in {_about(size, step_name(tie.gap.index))}"
    if not 1 <= size < math.inf:
        return f"{said}."
    return f"{said} ({_steps(low)} {f'to {_steps(high)}' if high < math.inf else 'or more'})."


def _steps(count: float) -> str:
    return f"{count:,.0f}" if count >= 9.95 else f"{count:.1f}"


def _about(steps: float, step: str) -> str:
    if steps == math.inf:
        return "a time too long to measure"
    return f"less than one {step}" if steps < 1 else f"about {_steps(steps)} {step}s"


def _adjusting(tie: Tie) -> str:
    if follower := tie.follower:
        return f"{follower} does the adjusting, with no evidence that {tie.other_than(follower)} does."
    return "Both sides close it." if tie.adjusters else "The data cannot tell which side closes it."


def _today(tie: Tie) -> str:
    (scale, suffix), now = gap_scale(tie), tie.gap.iloc[-1]
    amount = SizeUnits("", scale, suffix).amount(abs(now))
    return (
        f"On {spell_date(tie.gap.index[-1])}, {tie.second} stood {amount} {'above' if now > 0 else 'below'} "
        f"the tie; the gap has been wider on {(tie.gap.abs() > abs(now)).mean():.0%} of dates."
    )
