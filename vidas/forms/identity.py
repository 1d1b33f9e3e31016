"""Knowing a form again: on another page, or after it has changed."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from vidas.forms.form import SENDERS, Field, Form, title

#: A word that a program made up, as for a honeypot's name or a session in a path.
_TOKEN = re.compile(
    r"""[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}
    | (?<![a-z\d]) ( [\da-f]{8,} | [a-z\d]{24,} | (?=[a-z\d]*\d[a-z])[a-z\d]{6,} ) (?![a-z\d])""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_NUMBER = re.compile(r"\d+")
_MAX_DIFFERENCES = 20


def _steady(text: str) -> str:
    return _NUMBER.sub("#", _TOKEN.sub("#", text))


def _name(field: Field) -> str:
    return _steady(field.name)


def _values(field: Field) -> list[str]:
    """A list's options are words that people read, but a lone box's value may be a token."""
    return list(map(_steady, field.values) if len(field.values) == 1 else field.values)


def _label(label: str | None) -> str:
    """The sum that a form asks for, or the count in "Basket (3)", is new each time."""
    return _NUMBER.sub("#", label or "")


def _buttons(form: Form) -> list[str]:
    labels = (control.label for control in form.controls if control.kind in SENDERS)
    return list(dict.fromkeys(_label(label) for label in labels if label))


def essence(form: Form) -> object:
    """What is equal for one form on any page of its site, on any visit.

    Hidden fields, what is typed in, the text around it and the address that it is sent to are no part of it.
    """
    return (
        form.method,
        [(f.kind, _name(f), _label(f.label), _values(f)) for f in form.fields],
        _buttons(form),
    )


def target(form: Form) -> str:
    """Where it is sent, without whatever may differ between two visits to one page."""
    try:
        parts = urlsplit(form.action)
    except ValueError:
        return ""
    return (parts.hostname or "") + _steady(parts.path.partition(";")[0])


def pair(old: Sequence[Field], new: Sequence[Field]) -> dict[int, int]:
    """By the index of each old field that is still there, its new index. It has kept its name, its label or both."""
    ways: tuple[Callable[[Field], Hashable], ...] = (
        lambda field: (field.kind, field.name, field.label),
        lambda field: (field.kind, _name(field), _label(field.label)),
        lambda field: field.label,
        lambda field: _name(field).strip("#"),
    )
    paired: dict[int, int] = {}
    for way in ways:
        free: dict[Hashable, list[int]] = {}
        for index in sorted(set(range(len(new))) - set(paired.values()), reverse=True):
            free.setdefault(way(new[index]), []).append(index)
        for index, field in enumerate(old):
            if index not in paired and (key := way(field)) and free.get(key):
                paired[index] = free[key].pop()
    return paired


def kinship(old: Form, new: Form) -> float:
    """How surely `new` is what `old` has become on the same page. From 0.5 up, it is taken to be."""
    fewer, more = sorted((len(old.fields), len(new.fields)))
    shared = 2 * len(pair(old.fields, new.fields)) / (fewer + more) if fewer > more / 10 else 0
    named = bool(old.id and old.id == new.id) or bool(old.name and old.name == new.name)
    return shared + 0.5 * named + 0.3 * (bool(old.action) and target(old) == target(new))


def differences(old: Form, new: Form) -> list[str]:
    """What has changed, in phrases."""
    paired = pair(old.fields, new.fields)
    kept = set(paired.values())
    found = [
        f"{title(field)!r} was added" for index, field in enumerate(new.fields) if index not in kept
    ]
    found += [
        f"{title(field)!r} was removed"
        for index, field in enumerate(old.fields)
        if index not in paired
    ]
    for before, after in (
        (old.fields[index], new.fields[paired[index]]) for index in sorted(paired)
    ):
        if _label(before.label) != _label(after.label):
            found.append(f"{title(before)!r} is now labelled {after.label or ''!r}")
        if _name(before) != _name(after):
            found.append(f"{title(after)!r} is now named {after.name!r}")
        if before.kind != after.kind:
            found.append(f"{title(after)!r} is now of the kind {after.kind}")
        if _values(before) != _values(after):
            found.append(f"{title(after)!r} has other options")
    if [paired[index] for index in sorted(paired)] != sorted(kept):
        found.append("the fields are in another order")
    if old.method != new.method:
        found.append(f"it is now sent by {new.method.upper() or 'a script'}")
    if _buttons(old) != _buttons(new):
        found.append("it has other buttons")
    return found[:_MAX_DIFFERENCES]


@dataclass(frozen=True, slots=True)
class FieldCorrection:
    #: Enough of the field to know it again.
    field: Field
    type: str
    #: Its index among the form's fields. None while the form lacks it.
    index: int | None


@dataclass(frozen=True, slots=True)
class Corrections:
    """The types that the user has given to a form and its fields."""

    form_type: str | None = None
    fields: tuple[FieldCorrection, ...] = ()

    @property
    def field_types(self) -> dict[int, str]:
        return {each.index: each.type for each in self.fields if each.index is not None}

    def with_field(self, form: Form, index: int, type: str | None) -> Corrections:
        others = tuple(each for each in self.fields if each.index != index)
        return replace(
            self,
            fields=(*others, FieldCorrection(_bare(form.fields[index]), type, index))
            if type
            else others,
        )

    def moved(self, old: Form, new: Form) -> Corrections:
        """The same, for what the form has become. That of a field which is gone waits for it to come back."""
        lost = [each for each in self.fields if each.index is None]
        paired = pair([*old.fields, *(each.field for each in lost)], new.fields)
        places = [
            (e, len(old.fields) + lost.index(e) if e.index is None else e.index)
            for e in self.fields
        ]
        fields = tuple(
            FieldCorrection(_bare(new.fields[paired[place]]), each.type, paired[place])
            if place in paired
            else replace(each, index=None)
            for each, place in places
        )
        return replace(self, fields=fields)

    def over(self, other: Corrections) -> Corrections:
        """These, and what `other` adds about the same form."""
        added = (
            each
            for each in other.fields
            if each not in self.fields and each.index not in self.field_types
        )
        return Corrections(self.form_type or other.form_type, (*self.fields, *added))


def _bare(field: Field) -> Field:
    return Field(kind=field.kind, name=field.name, label=field.label)
