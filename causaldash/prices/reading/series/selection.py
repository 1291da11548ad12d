"""Which columns are the prices: the adjusted close of each instrument, else its close."""

from collections import defaultdict

from causaldash.core.errors import InputError, Remedy
from causaldash.prices.reading.cells.moments import Moments
from causaldash.prices.reading.cells.vocabulary import Role, split_field, ticker_rank, words
from causaldash.prices.reading.layout.headings import Column, Kind
from causaldash.prices.reading.layout.outline import NO_PRICES, Outline
from causaldash.prices.reading.options import ReadOptions, quoted
from causaldash.prices.reading.series.by_values import close_of_bars, volumes_among


def candidates(columns: list[Column]) -> list[Column]:
    """Columns that could be read as series. A close is one even if it holds only text."""
    return [
        column
        for column in columns
        if column.kind in (Kind.NUMBER, Kind.EMPTY)
        or (column.kind is Kind.TEXT and column.is_price and not column.instrument)
    ]


def choose_columns(
    outline: Outline, columns: list[Column], moments: Moments | None, options: ReadOptions, notes: list[str]
) -> tuple[dict[Column, str], list[str]]:
    """The columns to read with their names, and those of ``options.columns`` that can only be tickers."""
    wanted = options.columns or ()
    usable = {column.label: column for column in candidates(columns)}
    if not usable:
        raise InputError(NO_PRICES)
    try:
        usual = _prices(outline, columns, bool(moments and moments.are_newest_first), options.former_names)
    except InputError:
        if usable.keys().isdisjoint(wanted):
            raise
        usual = {}
    known = {name: column for column, name in usual.items()} | usable
    tickers = [name for name in wanted if name not in known]
    if picked := [known[name] for name in wanted if name in known]:
        return {column: usual.get(column, column.label) for column in picked}, tickers
    volumes = [] if options.former_names else volumes_among(outline, columns, list(usual))
    if volumes:
        notes.append(
            f"Left out {quoted(column.label for column in volumes)}: the values are like a volume's, not "
            "a price's. Choose the columns to read them anyway."
        )
    return {column: name for column, name in usual.items() if column not in volumes}, tickers


def _prices(outline: Outline, columns: list[Column], newest_first: bool, former: bool) -> dict[Column, str]:
    """The price columns, each with the name of its instrument, or "" if the headings give none."""
    usable = candidates(columns)
    numeric = [column for column in usable if column.kind is Kind.NUMBER]
    close = close_of_bars(outline, columns, numeric, newest_first, former)
    if not any(column.is_price and not column.instrument for column in usable):
        if close is not None:
            return {close: close.instrument if close.role is not None else ""}
        _check_close_exists(numeric)
    instruments = defaultdict(list)
    for column in usable:
        instruments[column.instrument if column.role is not None else column.label].append(column)
    unnamed = instruments.get("", [])
    if any(column.is_price for column in unnamed):
        # Beside a close with its open or its ticker, other numbers are about the same instrument.
        tickers = any(column.kind is Kind.TEXT and ticker_rank(column.heading) for column in columns)
        if close or tickers or any(column.role is Role.OTHER for column in unnamed):
            return _best(unnamed, "")
    chosen: dict[Column, str] = {}
    beside_series = any(column.role is None for column in numeric)
    for instrument, members in instruments.items():
        # Among other series, "Real Price" and "Real Dividend" are two more, not fields of one.
        apart = not former and len(members) > 1 and all(map(_is_vague_field, members)) and beside_series
        fields = len(members) > 1 or members[0].label != members[0].heading
        if any(column.is_price for column in members) and fields and not apart:
            chosen |= _best(members, instrument)
        else:
            chosen |= {column: column.label for column in members}
    filled = [column for column in chosen if column.kind is not Kind.EMPTY] or list(chosen)
    if len(filled) == 1 and (not filled[0].heading or (filled[0].is_price and not filled[0].instrument)):
        chosen[filled[0]] = ""
    return dict(sorted(chosen.items(), key=lambda item: item[0].position))


def price_rows(names: list[str]) -> list[str]:
    """Where a long table stacks fields ("X open", "X close"), the names of its prices. Otherwise none."""
    fields = {name: split_field(name) for name in names}
    roles = {role for role, _ in fields.values()}
    if None in roles or len(roles) < 2:
        return []
    best: dict[str, str] = {}
    for name in sorted(names, key=lambda name: fields[name][0] or 0):
        best.setdefault(fields[name][1], name)
    # Beside a plain "price", a "market cap" is about the same instrument.
    return [best[""]] if "" in best and fields[best[""]][0] is not Role.OTHER else list(best.values())


def _is_vague_field(column: Column) -> bool:
    return column.role is Role.PRICE or "dividend" in words(column.heading)


def _best(members: list[Column], instrument: str) -> dict[Column, str]:
    """The most wanted kind of price that is filled in. "Close (A)" and "Close (B)" are both kept."""

    def field(column: Column) -> list[str]:
        return [word for word in words(column.heading) if not word[0].isdigit()]

    prices = [column for column in members if column.is_price]
    best = min(prices, key=lambda column: (column.kind is Kind.EMPTY, column.role))
    equals = [c for c in prices if (c.role, c.kind, field(c)) == (best.role, best.kind, field(best))]
    return {column: column.label if len(equals) > 1 else instrument for column in equals}


def _check_close_exists(numeric: list[Column]) -> None:
    fields = [column for column in numeric if column.role is Role.OTHER and not column.instrument]
    if len(fields) >= 3 and 2 * len(fields) > len(numeric):
        likely = sorted(numeric, key=lambda column: column in fields)
        raise InputError(
            f"None of the columns {quoted([column.label for column in numeric], 8)} is a closing price. "
            "Choose the column to read.",
            [Remedy(f'Read "{column.label}"', {"columns": (column.label,)}) for column in likely[:6]],
        )
