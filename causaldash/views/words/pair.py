"""One pair's response and its worth, in sentences. They describe; only the leads say what beats chance."""

from typing import Any

import pandas as pd

from causaldash.evidence.pair import PairStudy
from causaldash.models.pair.response import DELAYS, HORIZON
from causaldash.views.words.terms import spell_number, spell_p
from causaldash.views.words.units import SizeUnits, how_soon, in_words, rough_date, step_name

# Each sentence picks the stronger of two tests, or one step of ten.
_OF_TWO, _OF_TEN = 0.025, 0.005


def p_is(p: float) -> str:
    return f"p {'' if p < 0.001 else '= '}{spell_p(p)}"


class PairWords:
    def __init__(self, study: PairStudy) -> None:
        self.study, self.source, self.target = study, study.source, study.target
        self.step = step_name(study.result.returns.index)
        # The study's moves are in percent already.
        self.units = SizeUnits.of(study.result.prepared, self.source, self.target)._replace(scale=1)
        self.times_known = study.series.timing(self.source, self.target)[0]
        at_once = "while their returns overlap" if study.pass_through.overlap else f"the same {self.step}"
        self.parts = {
            "at once": at_once,
            "delayed": f"over the next {in_words(DELAYS)} {self.step}s",
            "in all": "in all",
        }

    def _with_range(self, row: Any) -> str:
        widest = max(abs(row["low"]), abs(row["high"]))
        size = self.units.number(row["size"], widest) + self.units.suffix
        return f"{size} ({self.units.range(row['low'], row['high'])})"

    def response(self, response: pd.DataFrame) -> str:
        first, last, units = response.iloc[0], response.iloc[-1], self.units
        move = f"{units.move.capitalize()} in {self.source}"
        said = [
            f"{move} came with {self._with_range(first)} in {self.target} the same {self.step}."
            if first["low"] * first["high"] > 0
            else f"{move} came with no clear move in {self.target} the same {self.step} "
            f"({units.range(first['low'], first['high'])})."
        ]
        clear = response[(response.index > 0) & (response["added_p"] < _OF_TEN)]
        for step, row in clear.loc[sorted(clear["added_p"].nsmallest(2).index)].iterrows():
            doubt = {
                "clock": ", which closing times explain",
                "lead or clock": ", which may be only the clock: closing times are not set",
            }.get(row["timing"], "")
            verb = "added" if row["added"] > 0 else "lost"
            soon = how_soon(int(str(step)), self.step)
            said.append(f"{soon.capitalize()} it {verb} {units.amount(abs(row['added']))}{doubt}.")
        return " ".join([*said, f"After {HORIZON} {self.step}s the total was {self._with_range(last)}."])

    def size(self) -> str:
        sizes, periods = self.study.sizes, self.study.size_over_time
        said = [
            f"What {self.target} took {self.parts[part]} varied, between {self._span(rows)}."
            for part in ("at once", "delayed")
            if sizes["steady_p"][part] < _OF_TWO
            and len(rows := periods[periods["part"] == part].dropna(subset="size"))
        ]
        if sizes["steady_p"].isna().all():
            said = ["There are too few values to tell whether the size changed."]
        elif not said:
            said = ["The size differs between periods by no more than noise would make it."]
        return " ".join([*said, self._asymmetry()])

    def _span(self, periods: pd.DataFrame) -> str:
        ends = periods.sort_values("size").iloc[[0, -1]]
        widest = ends["size"].abs().max()
        return " and ".join(
            f"{self.units.number(row['size'], widest)}{self.units.suffix} in {_period(row)}"
            for _, row in ends.iterrows()
        )

    def _asymmetry(self) -> str:
        tests = self.study.asymmetry.loc[["at once", "in all"]].dropna()
        if tests.empty:
            return ""
        if tests["p"].min() >= _OF_TWO:
            return "There is no evidence that rises pass through differently from falls."
        row = tests.sort_values("p").iloc[0]
        rises, falls = (self.units.amount(row[side]) for side in ("rises", "falls"))
        return f"Rises passed on {rises} {self.parts[str(row.name)]}, and falls {falls} ({p_is(row['p'])})."

    def forecast(self) -> str:
        found, source, target = self.study.forecast, self.source, self.target
        gain, low, high = (spell_number(value, "z.1%") for value in (found.gain, found.low, found.high))
        forecasts = f"forecasts of {target}’s next {self.step}"
        if not found.helped:
            return (
                f"There is no evidence that {source}’s past would have improved {forecasts}: the gain over "
                f"{target}’s own past was {gain} of the squared error ({low} to {high})."
            )
        gain = "under 0.1%" if found.gain < 0.0005 else gain
        said = f"{source}’s past would have cut the squared error in {forecasts} by {gain} ({low} to {high})."
        if found.low <= 0:
            said += f" It does carry information ({p_is(found.p)}), but too little to be sure of a gain."
        if self.times_known:
            return said
        return f"{said} That holds only if {source} is priced no later than {target}."


def _period(row: Any) -> str:
    if isinstance(row["year"], str):
        return row["year"]
    return rough_span(row["from_date"], row["to_date"])


def rough_span(first: Any, last: Any) -> str:
    return "–".join(dict.fromkeys(rough_date(date, (last - first) / 2) for date in (first, last)))
