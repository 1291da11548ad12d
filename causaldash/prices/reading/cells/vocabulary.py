"""What headings mean, in the major languages."""

import re
import unicodedata
from enum import IntEnum
from functools import lru_cache


class Role(IntEnum):
    """What a column says about an instrument. Prices come first, the most wanted first of all."""

    ADJUSTED = 0
    CLOSE = 1
    PRICE = 2
    OTHER = 3


def fold(text: str) -> str:
    """Lower case without accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ı", "i").replace("ł", "l"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _terms(text: str) -> list[str]:
    return fold(text).split()


_DATE = _terms("""
    date dates datetime timestamp day datum data fecha dia jour giorno tag dato tarih tanggal ngày päivä
    päivämäärä дата 日期 交易日期 日付 年月日 날짜 일자 تاريخ תאריך ημερομηνία วันที่ tradedate datadate caldt
    dlycaldt trddt dt period periode periodo time zeit heure hora ora czas время 时间 時間 時刻 시간
    unix epoch ts week month monat mois mes quarter year jahr année año ano anno rok год
    年 月 日 年月 ปี yyyymmdd yyyymm""")
# Columns that hold one part of a date.
UNITS = {
    "year": _terms("year yr jahr année año ano anno rok год 年"),
    "quarter": _terms("quarter qtr quartal trimestre kwartał квартал"),
    "month": _terms("month period mo monat mois mes mese miesiąc месяц 月"),
    "week": _terms("week wk woche kw semaine semana settimana неделя 周 週"),
    "day": _terms("day tag jour dia giorno dzień день 日"),
}
CLOCK = _terms("time hour hr stunde zeit uhrzeit heure hora ora czas время 时间 時間 時刻 시간")
# In order of how well they name a series.
_TICKER = _terms("""
    ticker tickers symbol symbols tic sym símbolo symbole тикер ric security instrument 股票代码 证券代码 代码
    銘柄コード コード 종목코드 asset stock coin pair commodity name nom nombre nome nazwa 名称 銘柄名 종목명
    variable series code código permno stkcd gvkey isin cusip secid key id""")
# What the rows between the headings and the prices are about.
_NOTE = _terms("""unit units einheit unité unidad unidade единица 単位 单位 currency währung devise moneda
    frequency freq source quelle fuente fonte transform transformation tcode factors multiplier scale type
    notes note adjustment""")
_TITLE = _terms("name title nom libellé nombre título nome nazwa название 名称 指标名称")
_ROW_NUMBER = _terms("index idx id no nr row rows rownames obs unnamed")
_ADJUSTED = _terms("""adj adjusted adjclose ajustado ajustada ajusté aggiustata bereinigt bereinigter
    angepasst 调整后收盘价 复权收盘价 調整後終値 수정종가""")
_CLOSE = _terms("""
    close closing settle settlement schluss schlusskurs clôture cierre fechamento fecho chiusura slot
    slotkoers zamknięcie stängning kapanış закрытие закрытия
    收盘 收盘价 收盤 收盤價 收市 終値 종가 prc prccd clsprc dlyprc""")
_PRICE = _terms("""
    last zuletzt letzter dernier último ultima laatste ostatnio senaste şimdi terakhir посл
    price prices value nav mid kurs preis wert prix cours valeur precio valor preço prezzo valore koers prijs
    cena pris fiyat harga цена курс значение 价格 价 単価 価格 基準価額 单位净值 가격""")
_OTHER = _terms("""
    opnprc hiprc loprc
    open opening high low volume volumes vol change chg pct ret return returns previous prev pre bid ask vwap
    turnover dividend dividends split splits factor cap caps marketcap interest count trades
    eröffn eröffnung erster hoch tief volumen umsatz vortag ouv ouverture haut bas variation apertura
    abertura máximo máxima mínimo mínima massimo var anterior otwarcie najwyższy najniższy wolumen zmiana
    откр макс мин объём изм 开盘 开盘价 高 低 最高价 最低价 交易量 成交量 前收盘 涨跌幅 始値 高値 安値 出来高
    açılış yüksek düşük pembukaan tertinggi terendah hoog laag högst lägst 시가 고가 저가 거래량""")
_ROLES = {
    **dict.fromkeys(_PRICE, Role.PRICE),
    **dict.fromkeys(_CLOSE, Role.CLOSE),
    **dict.fromkeys(_ADJUSTED, Role.ADJUSTED),
    **dict.fromkeys(_OTHER, Role.OTHER),
}
# Words that go with a field without naming an instrument: PX_LAST, OBS_VALUE, "4a. close".
_FILLER = re.compile(r"px|tr|obs|de|di|du|of|official|daily|total|usd|eur|\d[ab]?")
_UNIT = re.compile(r"\([^()]*\)|\[[^][]*\]")
# The vowel signs of Indian scripts and Thai are no letters to ``\w``.
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0e7f])+")


@lru_cache(maxsize=4096)
def words(heading: str) -> tuple[str, ...]:
    """The words of a heading, with adjClose and adj_close split alike and units left out."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", _UNIT.sub(" ", heading[:200]))
    return tuple(_WORD.findall(fold(spaced)))


@lru_cache(maxsize=4096)
def date_rank(heading: str) -> int:
    """3 for "Date", 2 for another word for it, 1 for a short heading with such a word, and otherwise 0."""
    found = words(heading)
    if len(found) == 1 and found[0] in _DATE:
        return 3 if found[0] == "date" else 2
    return int(len(found) <= 3 and any(word in _DATE for word in found))


def ticker_rank(heading: str) -> int:
    """Above 0 for the heading of a column that names instruments; the higher, the better the names."""
    found = words(heading)
    if len(found) > 3 or not found or found[-1] not in _TICKER:
        return 0
    return len(_TICKER) - min(_TICKER.index(word) for word in found if word in _TICKER)


def is_one_of(heading: str, terms: list[str]) -> bool:
    return " ".join(words(heading)) in terms


def heads_note(label: str) -> bool:
    """Whether a row with this label tells about the series, as "Units" and "Transform:" do."""
    named = date_rank(label) or ticker_rank(label)
    return not named and (label.endswith(":") or any(word in _NOTE for word in words(label)))


def heads_names(label: str) -> bool:
    """Whether a row with this label gives the series their names, as against codes."""
    return any(word in _TITLE for word in words(label))


def heads_row_numbers(heading: str) -> bool:
    return all(word in _ROW_NUMBER or word.isdigit() for word in words(heading)) and not heading.isdigit()


@lru_cache(maxsize=4096)
def split_field(heading: str) -> tuple[Role | None, str]:
    """The role of a column, and what else its heading says: "AAPL.Adj Close" is (ADJUSTED, "AAPL")."""
    roles = {_ROLES[word] for word in words(heading) if word in _ROLES}
    if not roles:
        return None, heading
    role = Role.OTHER if Role.OTHER in roles or "%" in _UNIT.sub("", heading) else min(roles)
    # Field words are taken off both ends only, so that BRK-B and ^GSPC keep their spelling.
    text = _UNIT.sub(" ", heading)
    parts = list(_WORD.finditer(text))
    if all(_FILLER.fullmatch(word) or word in _ROLES for word in words(heading)) and not _names_pair(text):
        return role, ""
    kept = [part for part in parts if not all(word in _ROLES or word == "px" for word in words(part[0]))]
    start = kept[0].start() - text[: kept[0].start()].endswith("^")
    return role, text[start : kept[-1].end()]


def _names_pair(text: str) -> bool:
    """In "USD close" the currency is the instrument; in "close USD" it is the unit."""
    return words(text)[0] in ("usd", "eur")
