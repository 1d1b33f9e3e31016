"""Forms and fields as sparse vectors, whose dot product says how alike they are."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping

from vidas.forms.inference.answers import Chances
from vidas.forms.inference.form_hints import Reading, path
from vidas.forms.inference.parts import shape
from vidas.forms.inference.phrases import words

Vector = dict[str, float]

_MAX_WORDS, _MAX_VALUES = 12, 8
FW = dict(
    meaning=3.0,
    label=2.0,
    name=2.0,
    markup=0.5,
    values=0.7,
    kind=0.7,
    auto=0.5,
    before=0.5,
    after=0.5,
    form=0.7,
    company=0.3,
)
GW = dict(type=2.0, signs=1.5, fields=2.0, buttons=1.0, names=1.0, text=0.7)


def form_vector(reading: Reading) -> Vector:
    form = reading.form
    fields = [part for part in reading.parts if shape(part) != "button"]
    buttons = [part for part in reading.parts if shape(part) == "button"]
    return _join(
        type=(GW["type"], _roots(reading.form_types)),
        signs=(GW["signs"], reading.signs),
        fields=(GW["fields"], _grams(text for part in fields[:40] for text in (part.label, part.name))),
        buttons=(GW["buttons"], _grams(text for part in buttons[:5] for text in (part.label, part.name))),
        names=(GW["names"], _grams((path(form.action), form.name, form.id, form.classes))),
        text=(GW["text"], dict.fromkeys(words(form.heading) + words(form.text), 1.0)),
    )


def field_vector(reading: Reading, number: int) -> Vector:
    part, meanings = reading.parts[number], reading.meanings
    control = part.controls[0]
    return _join(
        meaning=(FW["meaning"], _roots(meanings[number])),
        label=(FW["label"], _grams((part.label, control.placeholder))),
        name=(FW["name"], _grams((part.name, control.id))),
        markup=(FW["markup"], dict.fromkeys(words(control.classes), 1.0)),
        values=(
            FW["values"],
            dict.fromkeys((word for value in part.values[:_MAX_VALUES] for word in words(value)[:3]), 1.0),
        ),
        kind=(FW["kind"], {part.kind: 1.0, f"a {shape(part)}": 1.0}),
        autocomplete=(FW["auto"], dict.fromkeys(set(control.autocomplete.split()[-1:]) - {"on", "off"}, 1.0)),
        before=(FW["before"], _roots(meanings[number - 1]) if number else {"nothing": 1.0}),
        after=(FW["after"], _roots(meanings[number + 1]) if number + 1 < len(meanings) else {"nothing": 1.0}),
        form=(FW["form"], _roots(reading.form_types)),
        company=(FW["company"], reading.signs),
    )


def _roots(chances: Chances) -> Vector:
    return {name: math.sqrt(chance) for name, chance in chances.items() if chance > 0.02}


def _grams(texts: Iterable[str | None]) -> Vector:
    """Words, and pieces of them for the sake of compounds, inflections and misspellings."""
    grams: Vector = {}
    for text in texts:
        for word in words(text)[:_MAX_WORDS]:
            padded, size = f" {word[:30]} ", 2 if word >= "\u2e80" else 3
            grams.update((padded[start : start + size], 1.0) for start in range(len(padded) - size + 1))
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
