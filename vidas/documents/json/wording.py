"""How a page words a JSON value, as ``$1,250.00`` does the number 1250."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from vidas.documents.json.conversions import Conversion
from vidas.documents.json.paths import is_blank

#: Each way to write a number, by its example: what stands between thousands, and before decimals.
_STYLES = {
    "": ("", "."),
    "1000,0": ("", ","),
    "1,000.0": (",", "."),
    "1.000,0": (".", ","),
    "1 000,0": (" ", ","),
}
_PLACE = re.compile(rf"\{{({'|'.join(map(re.escape, _STYLES))})\}}")
_NUMBER = re.compile(r"(-?\d+)(?:\.(\d+))?")
_THOUSANDS = re.compile(r"(?<=\d)(?=(?:\d{3})+$)")
_CONVERSIONS = (None, Conversion("text", 0, 2), Conversion("text", -2, 2), Conversion("text", 0, 1))


@dataclass(frozen=True, slots=True)
class Wording:
    """A pattern with a place for the value, such as ``${}``, and the value's conversion.

    >>> Wording("{1.000,0} €", Conversion.parse("text(2) / 100")).apply(125000)
    '1.250,00 €'
    """

    pattern: str = "{}"
    conversion: Conversion | None = None

    def apply(self, value: Any) -> str | None:
        """Return the text for a plain value, and None for anything else."""
        value = self.conversion.apply(value) if self.conversion else value
        if is_blank(value) or isinstance(value, dict | list | bool):
            return None
        return _PLACE.sub(lambda place: _styled(str(value), place[1]), self.pattern, count=1)


def _styled(text: str, style: str) -> str:
    if not (style and len(text) < 50 and (number := _NUMBER.fullmatch(text))):
        return text
    between, point = _STYLES[style]
    return _THOUSANDS.sub(between, number[1]) + (point + number[2] if number[2] else "")


def wordings_between(value: Any, text: str) -> Iterator[Wording]:
    """Yield each wording that makes `text` of `value`, the simplest first."""
    is_number = _NUMBER.fullmatch(str(value))
    for conversion in _CONVERSIONS if is_number else (None,):
        for style in _STYLES if is_number else ("",):
            place = f"{{{style}}}"
            written = " ".join((Wording(place, conversion).apply(value) or "").split())
            if written and (found := re.search(rf"(?<!\d){re.escape(written)}(?!\d)", text)):
                yield Wording(text[: found.start()] + place + text[found.end() :], conversion)
