"""The names of months and weekdays in many languages, from Babel."""

from collections import defaultdict
from functools import cache

from causaldash.prices.reading.cells.vocabulary import fold

# Not Croatian, whose October is the Polish and Czech November.
_LANGUAGES = """en de fr es pt it nl pl ru uk tr sv da nb fi cs ro hu id el
    sk sl bg sr et lv lt ms ar he hi th zh"""
# Shorter words are too often something else, as in "S&P 500".
SHORTEST_NAME = 3


def month_number(word: str) -> int | None:
    """The month that a folded word names or abbreviates. English comes first: the rest are slow to load."""
    word = _bare(word)
    if len(word) < (SHORTEST_NAME if word.isascii() else 2) or any(map(str.isdigit, word)):
        return None
    return _months("en").get(word) or _months(_LANGUAGES).get(word)


def is_weekday(word: str) -> bool:
    """A single letter is more likely an era, or the E of an exponent."""
    return len(word) > 1 and (word in _weekdays("en") or word in _weekdays(_LANGUAGES))


def _bare(name: str) -> str:
    return name.replace(".", "").strip()


@cache
def _months(languages: str) -> dict[str, int]:
    """By name, and by any beginning of one that fits a single month."""
    from babel.dates import get_month_names

    names = {"mrz": 3}
    for language in reversed(languages.split()):
        for width in ("wide", "abbreviated"):
            for context in ("format", "stand-alone"):
                spelled = get_month_names(width, context, language)
                names |= {_bare(fold(name)): month for month, name in spelled.items()}
    fits = defaultdict(set)
    for name, month in names.items():
        for length in range(SHORTEST_NAME, len(name)):
            fits[name[:length]].add(month)
    known = {start: min(months) for start, months in fits.items() if len(months) == 1} | names
    known.pop("avg", None)  # August in Slovenia, but an average far more often.
    return known


@cache
def _weekdays(languages: str) -> set[str]:
    from babel.dates import get_day_names

    return {
        _bare(fold(name))
        for language in languages.split()
        for width in ("wide", "abbreviated")
        for name in get_day_names(width, locale=language).values()
    }
