"""Reads the number, the unit or the time out of a scraped value."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from statistics import median_low
from typing import NamedTuple

#: For each thing that is measured, its systems of units. A site mixes the units of one system.
_SYSTEMS = {
    "money": "$ us$ usd ¢, ca$ c$ cad, au$ a$ aud, nz$ nzd, hk$ hkd, r$ brl, € eur euro euros, "
    "£ gbp, ¥ ￥ 円 元 jpy cny rmb, ₹ rs inr, ₩ 원 krw, ₽ руб rub, ₺ tl, ₴ грн uah, ₪ ils, ₫ vnd, "
    "฿ thb, ₱ php, zł pln, kč czk, kr sek nok dkk isk, chf, huf, mxn, sgd, zar, aed",
    "mass": "mg g gram grams kg kgs kilo kilos, oz ounce ounces lb lbs pound pounds",
    "length": "mm cm m metres meters km kilometres kilometers, in inch inches ft feet mi miles",
    "area": "m² m2 sqm, ft² ft2 sqft",
    "volume": "ml l litre litres liter liters, gal gallon gallons",
    "speed": "km/h kmh kph, m/s, mph, kn kt knots",
    "temperature": "°c ℃ celsius, °f ℉ fahrenheit",
    "power": "kw, hp bhp",
    "energy": "kj, kcal",
    "pressure": "hpa mbar, inhg",
    "share": "%",
    "everything": "metric, imperial",
}
_PLAIN = re.compile(r"[-+]?\d+(?:\.\d+)?(?:e[-+]?\d+)?", re.IGNORECASE)
_AMOUNT = re.compile(
    r"(?P<before>\D{0,20}?)"
    r"(?P<whole>[1-9]\d{0,2}(?:[., ']\d{3})+|\d+)(?:[.,](?P<fraction>\d+))?"
    r"(?P<after>(?:\D|(?<=[mt])2){0,20})"
)
_WORD = re.compile(r"[^\s.,:()*+−-]+")
#: Seconds or milliseconds since 1970, from the year 2001 to 2033.
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3})?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_WRITTEN_TIME = re.compile(
    r"(?:[a-z]{3,9},? )??(\d\d?|[a-z]{3,9})[/. -](\d\d?|[a-z]{3,9})(?:[/-]|\.(?=\d{4})|,? )"
    r"(\d{4}|\d\d)(?:,? (?:at )?(\d\d?):(\d\d)(?::\d\d)? ?(?:([ap])m)? ?(?:[a-z]{3}|[-+]\d{4})?)?",
    re.IGNORECASE,
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


class Unit(NamedTuple):
    """A unit or a currency, as a value spells it."""

    word: str
    measure: str
    #: The same for all the spellings and multiples of a unit.
    system: str


UNITS = {
    word: Unit(word, measure, system)
    for measure, systems in _SYSTEMS.items()
    for system in systems.split(", ")
    for word in system.split()
}


@lru_cache(maxsize=4096)  # Each field is compared with every other.
def number_of(text: str) -> float | None:
    """Return the number that `text` is, with or without a unit; None for any other text.

    >>> number_of("-3.5"), number_of("$1,299.00"), number_of("1.299,50 €"), number_of("Room 12")
    (-3.5, 1299.0, 1299.5, None)
    """
    if _PLAIN.fullmatch(text):
        number = float(text)
    elif amount := _AMOUNT.fullmatch(text):
        if (amount["before"] + amount["after"]).strip("−-") and not unit_of(text):
            return None
        whole = "".join(filter(str.isdigit, amount["whole"]))
        sign = "-" if re.search("[−-]", amount["before"]) else ""
        number = float(f"{sign}{whole}.{amount['fraction'] or 0}")
    else:
        return None
    return number if math.isfinite(number) else None


def unit_of(text: str) -> Unit | None:
    """Return the unit or currency beside the one number in `text`, or that `text` is.

    >>> unit_of("Now $9.50").word, unit_of("12 LBS").word, unit_of("EUR").word
    ('$', 'lbs', 'eur')
    """
    if not (amount := _AMOUNT.fullmatch(text)):
        # Alone, a code of two letters is more likely a country or a size.
        return UNITS.get(text.lower()) if len(text) > 2 or not text.isalpha() else None
    before = _WORD.findall(amount["before"].lower())[-1:]
    after = _WORD.findall(amount["after"].lower().replace("sq ft", "sqft"))
    # In "5 in stock", the word after the number is no unit.
    if after[:1] == ["in"] and len(after) > 1:
        after = []
    # Only a currency comes before its number.
    if before and (unit := UNITS.get(before[0])) and unit.measure == "money":
        return unit
    return (UNITS.get(after[0]) or UNITS.get(after[0].partition("/")[0])) if after else None


def time_of(text: str) -> float | None:
    """Return the seconds since 1970 of a date, a time on one, or a Unix time; None for other text.

    A date that may begin with its month or its day is taken to begin with its month.

    >>> time_of("2001-09-10"), time_of("1000080000000"), time_of("9/10/01 12:00 AM")
    (1000080000.0, 1000080000.0, 1000080000.0)
    >>> time_of("Mon, 10 Sep 2001"), time_of("20010910")
    (1000080000.0, None)
    """
    if unix := _UNIX_TIME.fullmatch(text):
        return float(unix[1])
    with suppress(ValueError, OverflowError):
        if _DATE.match(text):
            time = datetime.fromisoformat(text)
            return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
        if written := _WRITTEN_TIME.fullmatch(text):
            return _written_time(*written.groups(""))
    return None


def _written_time(one: str, other: str, year: str, hour: str, minute: str, half: str) -> float:
    is_day_first = other.isalpha() or (one.isdigit() and int(one) > 12)
    day, month = (one, other) if is_day_first else (other, one)
    number = int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1
    hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour or 0)
    years = int(year) + (2000 if len(year) == 2 else 0)
    return datetime(years, number, int(day), hours, int(minute or 0), tzinfo=UTC).timestamp()


def numbers_in(texts: Iterable[str]) -> list[float]:
    """Return the numbers that `texts` are, or none unless at least four in five are numbers."""
    read = [number_of(text) for text in texts]
    numbers = [number for number in read if number is not None]
    return numbers if len(numbers) >= 0.8 * len(read) else []


def typical(numbers: Iterable[float]) -> float | None:
    """Return the median of the numbers that are not zero, which often stands for "none"."""
    others = [number for number in numbers if number]
    return median_low(others) if others else None
