"""Forms and fields as sparse vectors, whose dot product says how alike they are."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping

from vidas.forms.form import Field
from vidas.forms.inference.answers import Chances
from vidas.forms.inference.field_hints import likeliest
from vidas.forms.inference.form_hints import Reading, path
from vidas.forms.inference.knowledge import knowledge
from vidas.forms.inference.parts import shape
from vidas.forms.inference.phrases import words

Vector = dict[str, float]

_MAX_FIELDS, _MAX_VALUES, _MAX_WORDS, _MAX_LETTERS = 30, 8, 12, 30
#: Fields this near to one another can share out a name, an address or a date.
_REACH = 4


def form_vector(reading: Reading) -> Vector:
    form = reading.form
    fields = [part for part in reading.parts if shape(part) != "button"][:_MAX_FIELDS]
    buttons = [part for part in reading.parts if shape(part) == "button"][:_MAX_FIELDS]
    return _join(
        type=(1.5, _roots(reading.form_types)),
        signs=(1.2, reading.signs),
        labels=(2.5, _grams(part.label or part.name for part in fields)),
        names=(1.0, _grams(part.name for part in fields)),
        buttons=(1.0, _grams(part.label or part.name for part in buttons)),
        markup=(0.7, _grams((path(form.action), form.name, form.id, form.classes))),
        text=(0.7, dict.fromkeys(words(form.heading) + words(form.text), 1.0)),
    )


def field_vector(reading: Reading, number: int) -> Vector:
    part, meanings = reading.parts[number], reading.meanings
    control = part.controls[0]
    values = (part.values or control.values)[:_MAX_VALUES]
    filled_as = control.autocomplete.lower().split()[-1:]
    # That two fields are both unknown does not make them alike: their labels have to.
    meant = {meaning: chance for meaning, chance in meanings[number].items() if meaning != "other"}
    known = sum(meant.values())
    return _join(
        meaning=(3.0 * known, _roots(meant)),
        said=(0.7, _said(part)),
        kin=(0.8, _kin(reading, number)),
        label=(2.5 + 4.0 * (1 - known), _grams((part.label, control.placeholder))),
        name=(1.5, _grams((part.name, control.id))),
        values=(0.5, {word: 1.0 for value in values for word in words(value)[:3]}),
        kind=(0.6, {part.kind: 1.0, f"a {shape(part)}": 1.0}),
        autocomplete=(0.6, {token: 1.0 for token in filled_as if token not in ("on", "off")}),
        before=(0.6, _roots(meanings[number - 1]) if number else {"nothing": 1.0}),
        after=(
            0.8,
            _roots(meanings[number + 1]) if number + 1 < len(meanings) else {"nothing": 1.0},
        ),
        company=(0.5, reading.signs),
    )


def _said(part: Field) -> Vector:
    """What the label means and what the name means, which may differ: "Flat" and `address2`."""
    texts = {
        "label": part.label or part.controls[0].placeholder,
        "name": part.name or part.controls[0].id,
    }
    phrases = knowledge().field_phrases
    return {
        f"{by} {meaning}": share
        for by, text in texts.items()
        for meaning, share in phrases.read(text).items()
    }


def _kin(reading: Reading, number: int) -> Vector:
    """The fields nearby with the same type: an address beside a house number is only a street."""
    types, start = knowledge().types, max(number - _REACH, 0)
    near = [likeliest(one) for one in reading.meanings[start : number + _REACH + 1]]
    own = near.pop(number - start)
    kin = [meaning for meaning in near if types[meaning] == types[own]] or ["nothing"]
    return {f"{own} {meaning}": 1.0 for meaning in kin if types[own] != "other"}


def _roots(chances: Chances) -> Vector:
    return {name: math.sqrt(chance) for name, chance in chances.items() if chance > 0.02}


def _grams(texts: Iterable[str | None]) -> Vector:
    """Words, and pieces of them for the sake of compounds, inflections and misspellings."""
    grams: Vector = {}
    for text in texts:
        for word in words(text)[:_MAX_WORDS]:
            if word.isdigit() and len(word) > 2:  # An id, which no other site shares.
                continue
            padded, size = (
                f" {word[:_MAX_LETTERS]} ",
                2 if word >= "\u2e80" else 3,
            )  # East Asian words are short.
            grams.update(
                (padded[start : start + size], 1.0) for start in range(len(padded) - size + 1)
            )
            grams[f"={word}"] = 1.5
    return grams


def _join(**groups: tuple[float, Mapping[str, float]]) -> Vector:
    """One vector of length 1, in which each group that is not empty has its share."""
    total = sum(share for share, group in groups.values() if group)
    vector: Vector = {}
    for prefix, (share, group) in groups.items():
        if group:
            scale = math.sqrt(share / total) / math.hypot(*group.values())
            vector.update((f"{prefix} {name}", value * scale) for name, value in group.items())
    return vector
