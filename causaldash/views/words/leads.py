"""The leads in sentences. Nothing here depends on the window."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np

from causaldash.core.phrases import listed
from causaldash.models.leads import Leads
from causaldash.models.verdict import Verdict
from causaldash.prices.preparation import Prepared
from causaldash.views.words.finding import Finding, closing_time_question
from causaldash.views.words.terms import Pair, link_name, spell_number, spell_p
from causaldash.views.words.units import SizeUnits, how_soon, in_words, rough_date, step_name

MOVING_TOGETHER = 0.3
_MOST_TARGETS = 3
_AS_SURE = 0.85
_SURE = 0.01
_FRACTIONS = {10: "a tenth", 5: "a fifth", 4: "a quarter", 3: "a third", 2: "half"}


class LeadWords:
    def __init__(self, found: Leads, prepared: Prepared, conditional: bool) -> None:
        self.found, self.prepared, self.conditional = found, prepared, conditional
        self.step = step_name(found.dates)

    def findings(self) -> list[Finding]:
        """The most important first."""
        leads, undecided = (self._links(verdict) for verdict in (Verdict.LEAD, Verdict.LEAD_OR_CLOCK))
        firm = self._undoubted(leads)
        said = list(self._leads(firm))
        if undecided:
            said.append(self._undecided(undecided))
        if noisy := [pair for pair in leads if pair not in firm]:
            said.append(self._quote_noise(noisy))
        if not said:
            gist, limit = self._no_lead(), self._ruled_out()
            said.append(Finding(f"{gist} {limit}".strip(), "within-chance", gist=gist))
        # A plain closing gap matters more than a lead that only just passes.
        marginal = leads and self.found.links["p"].min() > _SURE
        said = [*self._clock(), *said] if marginal else [*said, *self._clock()]
        if firm and (eras := self._eras(firm)):
            said.append(Finding(eras, "description"))
        if not leads and (together := self._same_day()):
            said.append(Finding(together, "description"))
        return said

    def first_link(self) -> Pair | None:
        """The link that the findings open with, if any has a spell."""
        leads = self._links(Verdict.LEAD)
        if firm := self._undoubted(leads):
            return self._sources(firm, firm[0][1])[0], firm[0][1]
        return next(iter(self._links(Verdict.LEAD_OR_CLOCK) + leads), None)

    def _undoubted(self, links: list[Pair]) -> list[Pair]:
        return [pair for pair in links if not self.found.links["doubt"][pair]]

    def _sources(self, leads: list[Pair], target: str) -> list[str]:
        """The surest first. Among links that are about as sure, the user's own order decides."""
        sources = [source for source, led in leads if led == target]
        links = self.found.links.xs(target, level="target").loc[sources]
        links = links[links["p"] <= max(_SURE, links["p"].min())]
        surest = links.index[links["strength"] >= _AS_SURE * links["strength"].max()]
        first = next(name for name in self.prepared.returns.columns if name in surest)
        return [first, *(name for name in sources if name != first)]

    def _links(self, verdict: Verdict) -> list[Pair]:
        spells = self.found.spells
        return list(
            dict.fromkeys(
                spells.loc[spells["verdict"] == verdict, ["source", "target"]].itertuples(
                    index=False, name=None
                )
            )
        )

    def _leads(self, leads: list[Pair]) -> Iterator[Finding]:
        """One finding for each target, led by its surest link."""
        targets = list(dict.fromkeys(target for _, target in leads))
        named = targets if len(targets) <= _MOST_TARGETS else targets[: _MOST_TARGETS - 1]
        for target in named:
            first, *others = self._sources(leads, target)
            sentences = [
                *self._history((first, target)),
                self._if_marginal((first, target)),
                self._also(first, others, target),
            ]
            yield Finding(" ".join(filter(None, sentences)), "beats-chance", gist=sentences[0])
        if rest := [link_name(pair) for pair in leads if pair[1] not in named]:
            yield Finding(
                f"{in_words(len(rest)).capitalize()} more leads beat chance: {listed(rest, 3)}.",
                "beats-chance",
            )

    def _pieces_by_delay(self, pair: Pair) -> dict[Any, list[Any]]:
        pieces = self.found.pieces
        pieces = pieces[(pieces["source"] == pair[0]) & (pieces["target"] == pair[1])]
        return {delay: list(rows.itertuples()) for delay, rows in pieces.groupby("delay", sort=False)}

    def _history(self, pair: Pair) -> list[str]:
        """The link's clearest spell, what has become of it, and any further delay."""
        by_delay = list(self._pieces_by_delay(pair).values())
        units, main, latest = SizeUnits.of(self.prepared, *pair), _clearest(by_delay[0]), by_delay[0][-1]
        move = (
            units.move.replace("a ", "an unforeseen ", 1) if pair[0] in self.found.surprises else units.move
        )
        verb = "has been" if main.began and not main.ended else "was"
        soon = how_soon(main.delay, self.step)
        claim = f"{move} in {pair[0]} {verb} followed {soon} by {_amount(units, main)} in {pair[1]}"
        claim += f" ({_range(units, main)})"
        if len(by_delay[0]) == 1:
            sentences = [f"{claim[0].upper()}{claim[1:]}, with no sign that this changed."]
        elif main is latest:
            opening = "Before that" if len(by_delay[0]) == 2 else "Just before"
            sentences = [
                f"{self.when(main)}, {claim}.",
                f"{opening} {_beside(units, by_delay[0][-2], main, 'was')}.",
            ]
        else:
            sentences = [f"{self.when(main)}, {claim}.", *self._afterwards(units, by_delay[0], main)]
        if lasting := self._still_running(units, latest, by_delay):
            return [*sentences, *lasting]
        for further in map(_clearest, by_delay[1:2]):
            when = f"{self.when(further)}, another" if further.began or further.ended else "Another"
            sentences.append(
                f"{when} {_amount(units, further)} followed {how_soon(further.delay, self.step)}."
            )
        return sentences

    def _still_running(self, units: SizeUnits, latest: Any, by_delay: Iterable[list[Any]]) -> list[str]:
        """A link whose ``latest`` piece is quiet has not ended if it runs at another delay."""
        running = [pieces[-1] for pieces in by_delay if pieces[-1].active]
        if latest.active or not running:
            return []
        return [f"But {_amount(units, running[0])} still follows {how_soon(running[0].delay, self.step)}."]

    def _afterwards(self, units: SizeUnits, pieces: list[Any], main: Any) -> list[str]:
        """What has become of the ``main`` piece: a reversal or last spell on the way, and the latest."""
        later = [piece for piece in pieces if piece.from_date > main.from_date]
        if not later:
            return []
        *between, latest = later
        if between and not any(piece.active for piece in later):
            return ["Since then there has been no clear sign of it."]
        sentences = []
        if reversals := [piece for piece in between if piece.active and piece.size * main.size < 0]:
            turn = _clearest(reversals)
            amount = _amount(units, turn) + (" the same way" if turn.size > 0 else "")
            when = "Then" if turn is later[0] else f"{self.when(turn)},"
            sentences.append(f"{when} it reversed, to {amount} ({_range(units, turn)}).")
        elif not latest.active and (last := [piece for piece in between if piece.active][-1:]):
            # The date of the end would otherwise follow from nothing that was said.
            sentences.append(f"{self.when(last[0])} {_beside(units, last[0], main, 'was')}.")
            return [*sentences, f"Since then {_beside(units, latest, main, 'has been')}."]
        since = f"about {self._end(latest, 'from')}" if between else "then"
        return [*sentences, f"Since {since} {_beside(units, latest, main, 'has been')}."]

    def when(self, piece: Any) -> str:
        if not piece.ended:
            return f"Since about {self._end(piece, 'from')}" if piece.began else "Throughout"
        last = self._end(piece, "to")
        if not piece.began:
            return f"From {self._end(piece, 'from')} to about {last}"
        first = self._end(piece, "from")
        return f"Around {first}" if first == last else f"From about {first} to {last}"

    def _end(self, piece: Any, side: str) -> str:
        # Even a sharp change is not worth dating to a small part of its spell.
        ranges = piece.from_latest - piece.from_earliest, piece.to_latest - piece.to_earliest
        return rough_date(
            getattr(piece, f"{side}_date"), max(*ranges, (piece.to_date - piece.from_date) / 10)
        )

    def _also(self, first: str, others: list[str], target: str) -> str:
        echoes = [other for other in others if self._may_echo(other, first, target)]
        own = [other for other in others if other not in echoes]
        said = [f"{listed(own, 3)} led {target} too."] if own else []
        if echoes:
            also = f"So did {listed(echoes, 3)}" if own else f"{listed(echoes, 3)} led {target} too"
            said.append(f"{also}, perhaps only by moving with {first}.")
        return " ".join(said)

    def _may_echo(self, other: str, first: str, target: str) -> bool:
        """Whether it moves with ``first``, and led mostly during that one's clearest spell."""
        if self.conditional or abs(self.found.links["correlation"][first, other]) <= MOVING_TOGETHER:
            return False
        main = _clearest(next(iter(self._pieces_by_delay((first, target)).values())))
        dates = self.found.dates
        pieces = chain.from_iterable(self._pieces_by_delay((other, target)).values())
        led = dates[
            np.any([(dates >= one.from_date) & (dates <= one.to_date) for one in pieces if one.active], 0)
        ]
        return bool(np.mean((led >= main.from_date) & (led <= main.to_date)) >= 0.5)

    def _quote_noise(self, links: list[Pair]) -> Finding:
        history, others = self._history(links[0]), [link_name(pair) for pair in links[1:]]
        doubt = f"{links[0][1]} tends to undo its own moves, so this may be only noise in its quotes."
        also = [f"The same goes for {listed(others, 2)}."] if others else []
        return Finding(" ".join([*history, doubt, *also]), "undecided", gist=f"{history[0]} {doubt}")

    def _if_marginal(self, pair: Pair) -> str:
        p = self.found.links["p"][pair]
        return f"The link only just beats chance (p = {spell_p(p)})." if p > _SURE else ""

    def _undecided(self, links: list[Pair]) -> Finding:
        spell = _clearest(
            [row for row in self.found.spells.itertuples() if (row.source, row.target) == links[0]]
        )
        (source, target), units = links[0], SizeUnits.of(self.prepared, *links[0])
        when = f"{self.when(spell)}, {units.move}" if spell.began or spell.ended else units.move.capitalize()
        soon = how_soon(spell.delay, self.step)
        claim = f"{when} in {source} was followed {soon} by {_amount(units, spell)} in {target}."
        by_delay = self._pieces_by_delay(links[0])
        afterwards = [
            *self._afterwards(units, by_delay[spell.delay], spell),
            *self._still_running(units, by_delay[spell.delay][-1], by_delay.values()),
        ]
        return closing_time_question(" ".join([claim, *afterwards]), links, self.step)

    def _clock(self) -> Iterator[Finding]:
        doubts = self.found.links["doubt"]
        overlaps: list[Any] = list(self.found.overlaps.itertuples())
        copies = [row for row in overlaps if doubts[row.source, row.target] == "copy"]
        for copy in copies[:1]:
            text = (
                f"{copy.target} repeats {copy.source} {how_soon(copy.delay, self.step)}: a copy, not a lead."
            )
            yield Finding(f"{text} Check its dates, or leave it out.", "description")
        gaps: list[Any] = [row for row in overlaps if row not in copies]
        for gap in gaps[:1]:
            units = SizeUnits.of(self.prepared, gap.source, gap.target)
            averaged = self.prepared.clock.averaged[self.prepared.returns.columns.get_loc(gap.target)]
            cause = "averaging" if averaged else "the closing gap"
            widest = max(abs(gap.same_day), abs(gap.later))
            same_day, later = (
                units.number(size, widest) + units.suffix for size in (gap.same_day, gap.later)
            )
            text = (
                f"Of {units.move} in {gap.source}, {gap.target} took {same_day} the same {self.step} and "
                f"{later} {how_soon(gap.delay, self.step)}, which {cause} explains."
            )
            pairs = [(row.source, row.target) for row in gaps[1:]]
            others = [link_name(pair) for pair in pairs if self.found.verdict(pair) != Verdict.LEAD]
            yield Finding(f"{text} It also explains {listed(others, 3)}." if others else text, "description")

    def _eras(self, leads: list[Pair]) -> str:
        eras: list[Any] = list(self.found.eras.itertuples())
        if len(leads) == 1 or len(eras) == 1:  # The findings have said all there is.
            return ""
        span = (self.found.dates[-1] - self.found.dates[0]) / 4
        changes = list(dict.fromkeys(rough_date(era.from_date, span) for era in eras[1:]))
        now = [pair for pair in eras[-1].links if pair in leads]
        holding = f"Holding now: {listed(map(link_name, now), 3)}." if now else "None holds now."
        return f"The leads changed around {listed(changes, 7)}. {holding}"

    def _no_lead(self) -> str:
        links, found = self.found.links, self.found
        if links["p"].isna().all():
            return "No pair could be tested for a lead: there are too few values, or the series hardly move."
        beyond = "Beyond the clock, there" if len(found.overlaps) else "There"
        within = (
            f"one {self.step}"
            if found.longest_delay == 1
            else f"up to {in_words(found.longest_delay)} {self.step}s"
        )
        return f"{beyond} is no evidence that one series leads another, by {within}."

    def _ruled_out(self) -> str:
        links = self.found.links
        limits = links["ruled_out"].dropna()
        if limits.empty or (links["doubt"] == "copy").any():
            return ""
        units, spreads = (
            {SizeUnits.of(self.prepared, *pair) for pair in limits.index[:500]},
            self.prepared.returns.std(),
        )
        if len(units) == 1 and spreads.max() < 2.5 * spreads.min():
            (unit,) = units
            return f"A steady lead of over {unit.amount(limits.max())} for {unit.move} is ruled out."
        source, target = (spreads[limits.index.get_level_values(side)].to_numpy() for side in (0, 1))
        share = (limits * source / target).max()
        if share >= 1:
            return "The values are too few to rule one out."
        return f"A steady lead that passes on over {share:.0%} of a typical move is ruled out."

    def _same_day(self) -> str:
        correlations = self.found.links["correlation"].dropna()
        if correlations.empty:
            return ""
        pair: Any = correlations.abs().idxmax()
        closest, usual, many = (
            spell_number(correlations[pair], ".2f"),
            correlations.abs().median(),
            len(correlations) > 2,
        )
        if abs(correlations[pair]) < MOVING_TOGETHER:
            which = "largest correlation" if many else "correlation"
            return f"They are only loosely related the same {self.step}: the {which} is {closest}."
        way = "together" if correlations[pair] > 0 else "against each other"
        both = " and ".join(name for name in self.prepared.returns.columns if name in pair)
        said = f"{both} move {way} the same {self.step}, with a correlation of {closest}"
        return f"{said}; for the typical pair it is {usual:.2f}." if many else f"{said}."


def _clearest(pieces: list[Any]) -> Any:
    return max(pieces, key=lambda piece: abs(piece.size) / (piece.high - piece.low or 1e-300))


def _amount(units: SizeUnits, piece: Any) -> str:
    return units.amount(abs(piece.size)) + (" the other way" if piece.size < 0 else "")


def _beside(units: SizeUnits, piece: Any, main: Any, verb: str) -> str:
    """One piece's size, as a part of the main one's if its whole range allows that."""
    reach = max(abs(piece.low), abs(piece.high))
    for parts, words in _FRACTIONS.items():
        if reach * parts < abs(main.size):
            return f"it {verb} under {words} of that"
    if piece.active:
        return f"it {verb} {_amount(units, piece)} ({_range(units, piece)})"
    return f"there {verb} no clear sign of it"


def _range(units: SizeUnits, piece: Any) -> str:
    """In the direction of the size."""
    return units.range(*np.sign(piece.size) * np.array([piece.low, piece.high]))
