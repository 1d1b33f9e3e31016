"""Turning a value back into the type and format that it used to have."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

from vidas.documents.json.paths import is_blank, type_of
from vidas.documents.json.text import ExactNumber
from vidas.errors import VidasError

_NUMBER = re.compile(r"-?\d{1,40}(?:\.\d{1,40})?(?:e[-+]?\d{1,2})?", re.IGNORECASE)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_UNITS = {"seconds": timedelta(seconds=1), "milliseconds": timedelta(milliseconds=1)}
_DATE_FORMATS = (
    *_UNITS,
    *("%Y-%m-%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y-%m-%d %H:%M:%S"),
    *(f"%Y-%m-%dT%H:%M:%S{end}" for end in ("", "Z", ".000Z", "+00:00")),
)
_SYNTAX = re.compile(
    r"(?P<to>number|boolean|text(?:\((?P<decimals>\d)\))?)(?: (?P<sign>[*/]) 1(?P<zeros>0{1,6}))?"
    r"|date\((?P<given>[^,]+), (?P<wanted>[^,]+)\)"
)


@dataclass(frozen=True, slots=True)
class Conversion:
    """A change of type, perhaps with a power of ten, or a change of a date's format."""

    #: "number", "text", "boolean" or "date".
    to: str
    #: The power of ten that a number is multiplied by.
    power: int = 0
    #: How many decimals a number gets as text, if that is fixed.
    decimals: int | None = None
    #: For a date, the format that it comes in and the one that it gets.
    formats: tuple[str, str] = ("", "")

    @classmethod
    def parse(cls, text: str) -> Conversion:
        """Return the conversion that is written as `text`."""
        found = _SYNTAX.fullmatch(text)
        if found and found["to"]:
            power = len(found["zeros"] or "") * (-1 if found["sign"] == "/" else 1)
            decimals = int(found["decimals"]) if found["decimals"] else None
            return cls(found["to"].partition("(")[0], power, decimals)
        if found and {found["given"], found["wanted"]} <= set(_DATE_FORMATS):
            return cls("date", formats=(found["given"], found["wanted"]))
        raise VidasError(
            f"{text!r} is not a conversion. Write number, boolean, text, text(2), number / 100 "
            "or date(seconds, %Y-%m-%d)."
        )

    def __str__(self) -> str:
        if self.to == "date":
            return f"date({', '.join(self.formats)})"
        scale = f" {'*' if self.power > 0 else '/'} {10 ** abs(self.power)}" if self.power else ""
        return f"{self.to}{'' if self.decimals is None else f'({self.decimals})'}{scale}"

    def apply(self, value: Any) -> Any:
        """Return the converted value, or None if it is not one that can be converted.

        >>> Conversion.parse("text(2) / 100").apply(1250)
        '12.50'
        """
        if is_blank(value):
            return value if self.to == "text" else None
        with suppress(ValueError, ArithmeticError):
            return self._date(value) if self.to == "date" else self._number(_decimal(value))
        return None

    def _number(self, number: Decimal) -> Any:
        if self.to == "boolean":
            return bool(number) if number in (0, 1) else None
        sign, digits, exponent = number.as_tuple()
        number = Decimal((sign, digits, int(exponent) + self.power))  # `scaleb` would round.
        text = f"{number:f}"
        if self.decimals is not None:
            fixed = f"{number:.{self.decimals}f}"
            text = fixed if Decimal(fixed) == number else text
        elif self.power > 0 and number == int(number):
            text = str(int(number))
        if self.to == "text":
            return text
        return ExactNumber(text) if "." in text else int(text)

    def _date(self, value: Any) -> Any:
        given, wanted = self.formats
        if given in _UNITS:
            moment = _EPOCH + float(_decimal(value)) * _UNITS[given]
        else:
            moment = datetime.strptime(str(value), given).replace(tzinfo=UTC)
        return (moment - _EPOCH) // _UNITS[wanted] if wanted in _UNITS else moment.strftime(wanted)


def _decimal(value: Any) -> Decimal:
    text = value.text if isinstance(value, ExactNumber) else str(value)
    text = {"True": "1", "true": "1", "False": "0", "false": "0"}.get(text, text)
    if not _NUMBER.fullmatch(text):
        raise ValueError(text)
    return Decimal(text)


def conversions_between(new: Any, old: Any) -> Iterator[Conversion]:
    """Yield each conversion that makes the `old` value of the `new` one, the simplest first."""
    to, options = type_of(old), []
    with suppress(ValueError):
        before, now = _decimal(old), _decimal(new)
        power = before.adjusted() - now.adjusted() if before and now else 0
        decimals = len(old.partition(".")[2]) if isinstance(old, str) else 0
        if abs(power) <= 6 and (power or to != type_of(new)):
            options.append(Conversion(to, power))
            options += [Conversion(to, power, decimals)] if 0 < decimals < 10 else []
    if _may_be_date(old) and _may_be_date(new) and old != new:
        given = [f for f in _DATE_FORMATS if Conversion("date", formats=(f, f)).apply(new)]
        options += [Conversion("date", formats=(f, g)) for f in given for g in _DATE_FORMATS]
    return (option for option in options if option.apply(new) == old)


def _may_be_date(value: Any) -> bool:
    return bool(re.fullmatch(r"\d[\d/.:TZ +-]{7,28}", str(value))) and not isinstance(value, float)
