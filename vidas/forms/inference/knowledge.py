"""What vidas knows of forms before any is typed: fields.toml and forms.toml, read once."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from vidas.forms.inference.phrases import Phrasebook

Weights = dict[str, float]


@dataclass(frozen=True, slots=True)
class Knowledge:
    """The headers of the two files explain their keys."""

    #: Each meaning's type.
    types: dict[str, str]
    #: The meanings that each shape of control can have, and those of each input type and autocomplete token.
    takes: dict[str, list[str]]
    kinds: dict[str, list[str]]
    autocomplete: dict[str, list[str]]
    field_phrases: Phrasebook
    option_phrases: Phrasebook
    form_phrases: Phrasebook
    #: By form type.
    signs: dict[str, Weights]
    expects: dict[str, Weights]
    needs: dict[str, Weights]


@cache
def knowledge() -> Knowledge:
    fields, forms = _read("fields.toml"), _read("forms.toml")
    return Knowledge(
        types={meaning: entry.get("type", meaning) for meaning, entry in fields.items()},
        takes=_invert(
            {meaning: entry.get("takes", "line").split() for meaning, entry in fields.items()}
        ),
        kinds=_invert(_column(fields, "kinds", [])),
        autocomplete=_invert(_column(fields, "autocomplete", [])),
        field_phrases=Phrasebook(_column(fields, "says", "")),
        option_phrases=Phrasebook(_column(fields, "offers", "")),
        form_phrases=Phrasebook(_column(forms, "says", "")),
        signs=_column(forms, "signs", {}),
        expects=_column(forms, "expects", {}),
        needs=_column(forms, "needs", {}),
    )


def _read(name: str) -> dict[str, dict[str, Any]]:
    return tomllib.loads(files("vidas.forms.inference").joinpath(name).read_text(encoding="utf-8"))


def _column(tables: dict[str, dict[str, Any]], key: str, default: object) -> dict[str, Any]:
    return {name: table.get(key, default) for name, table in tables.items()}


def _invert(lists: dict[str, list[str]]) -> dict[str, list[str]]:
    inverse: dict[str, list[str]] = {}
    for name, members in lists.items():
        for member in members:
            inverse.setdefault(member, []).append(name)
    return inverse
