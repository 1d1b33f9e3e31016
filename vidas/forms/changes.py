"""A form's fingerprint, and what has changed between two versions of it."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from urllib.parse import urlsplit

from vidas.forms.form import Field, Form

_MAX_CHANGES = 20
#: A word that a program made up, as for a honeypot's name or a session in a path.
_TOKEN = re.compile(
    r"""[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}
    | (?<![a-z\d]) ( [\da-f]{8,} | [a-z\d]{24,} | (?=[a-z\d]*\d[a-z])[a-z\d]{6,} ) (?![a-z\d])""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_NUMBER = re.compile(r"\d+")


def fingerprint(form: Form) -> object:
    """Return plain data that is equal for one form on any page of its site, on any visit.

    It leaves out hidden inputs, what is typed in, the text around the form and its action. The
    store finds forms by its digest, so it can change only with a migration.
    """
    fields = [
        (field.kind, _mask_tokens(field.name), _mask_numbers(field.label), _stable_values(field))
        for field in form.fields
    ]
    return form.method, fields, _stable_buttons(form)


def stable_action(form: Form) -> str:
    """Return a form's action without whatever may differ between two visits to its page."""
    try:
        parts = urlsplit(form.action)
    except ValueError:
        return ""
    return (parts.hostname or "") + _mask_tokens(parts.path.partition(";")[0])


def surviving_fields(old: Sequence[Field], new: Sequence[Field]) -> dict[int, int]:
    """Map the index of each old field that has kept its name or its label to its new index."""
    strictest_first: tuple[Callable[[Field], Hashable], ...] = (
        lambda field: (field.kind, field.name, field.label),
        lambda field: (field.kind, _mask_tokens(field.name), _mask_numbers(field.label)),
        lambda field: field.label,
        lambda field: _mask_tokens(field.name).strip("#"),
    )
    paired: dict[int, int] = {}
    for key_of in strictest_first:
        unpaired: dict[Hashable, list[int]] = {}
        for index in sorted(set(range(len(new))) - set(paired.values()), reverse=True):
            unpaired.setdefault(key_of(new[index]), []).append(index)
        for index, field in enumerate(old):
            if index not in paired and (key := key_of(field)) and unpaired.get(key):
                paired[index] = unpaired[key].pop()
    return paired


def shared_fields(old: Form, new: Form) -> float:
    """Return the share of two forms' fields that both have, from 0 to 1."""
    fewer, more = sorted((len(old.fields), len(new.fields)))
    if fewer <= more / 10:
        return 0.0
    return 2 * len(surviving_fields(old.fields, new.fields)) / (fewer + more)


def describe_changes(old: Form, new: Form) -> list[str]:
    """Return a phrase for each thing that has changed in a form, other than its action."""
    paired = dict(sorted(surviving_fields(old.fields, new.fields).items()))
    kept = set(paired.values())
    found = [f"{f.title!r} was added" for i, f in enumerate(new.fields) if i not in kept]
    found += [f"{f.title!r} was removed" for i, f in enumerate(old.fields) if i not in paired]
    for old_index, new_index in paired.items():
        found += _describe_field(old.fields[old_index], new.fields[new_index])
    if list(paired.values()) != sorted(kept):
        found.append("the fields are in another order")
    if old.method != new.method:
        found.append(f"it is now sent by {new.method.upper() or 'a script'}")
    if _stable_buttons(old) != _stable_buttons(new):
        found.append("it has other buttons")
    return found[:_MAX_CHANGES]


def changed_fields(old: Form, new: Form) -> dict[int, str]:
    """Map the index of each of a form's fields that is new or other to "added" or "changed"."""
    before = {at: old.fields[was] for was, at in surviving_fields(old.fields, new.fields).items()}
    return {
        index: "changed" if index in before else "added"
        for index, field in enumerate(new.fields)
        if index not in before or any(_describe_field(before[index], field))
    }


def _describe_field(before: Field, after: Field) -> Iterator[str]:
    if _mask_numbers(before.label) != _mask_numbers(after.label):
        yield f"{before.title!r} is now labelled {after.label or ''!r}"
    if _mask_tokens(before.name) != _mask_tokens(after.name):
        yield f"{after.title!r} is now named {after.name!r}"
    if before.kind != after.kind:
        yield f"{after.title!r} is now of the kind {after.kind}"
    if _stable_values(before) != _stable_values(after):
        yield f"{after.title!r} has other options"


def _mask_numbers(label: str | None) -> str:
    # The sum that a form asks for, or the count in "Basket (3)", is new each time.
    return _NUMBER.sub("#", label or "")


def _mask_tokens(text: str) -> str:
    return _mask_numbers(_TOKEN.sub("#", text))


def _stable_values(field: Field) -> list[str]:
    # A list's options are words that people read, but a single value may be a token.
    return [_mask_tokens(field.values[0])] if len(field.values) == 1 else list(field.values)


def _stable_buttons(form: Form) -> list[str]:
    return list(dict.fromkeys(map(_mask_numbers, form.submit_labels)))
