"""Finding what a known form, and each of its fields, has become."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from vidas.monitor.forms.known import FormOutline, KnownField

#: A form that has kept this share of its visible fields is the same form.
_SAME_FORM = 0.6
#: Two lists that share this much of their options are the same list.
_SAME_OPTIONS = 0.8
_FREE_TEXT = frozenset({"text", "search", "textarea", "email", "tel", "url", "number"})
_CHOICES = frozenset({"select", "radio", "checkbox"})
_UNSEEN = frozenset({"hidden", "submit", "image", "reset", "button"})


@dataclass(frozen=True, slots=True)
class Successor:
    """The field that has taken the place of an old one."""

    field: KnownField
    evidence: str
    #: Why that falls short of proof, if it does.
    doubt: str = ""


def visible(form: FormOutline) -> list[KnownField]:
    """Return the fields that a person fills in."""
    return [field for field in form.fields.values() if field.kind not in _UNSEEN]


def resemblance(old: FormOutline, new: FormOutline) -> float:
    """Return the share of the old form's visible fields whose name or label the new one has."""
    labels = {_label(field) for field in visible(new)} - {""}
    kept = [field.name in new.fields or _label(field) in labels for field in visible(old)]
    return sum(kept) / len(kept) if kept else float(old.fields.keys() <= new.fields.keys())


def moved_form(old: FormOutline, forms: Sequence[FormOutline]) -> FormOutline | None:
    """Return the form that is the old one with another action, if there is one."""
    best = max(forms, key=lambda new: resemblance(old, new), default=None)
    return best if best and resemblance(old, best) >= _SAME_FORM else None


def successor(name: str, old: FormOutline, new: FormOutline) -> Successor | None:
    """Return the field of the `new` form that the `old` one had under this name."""
    field = old.fields[name]
    lost = [one for one in _of_sort(field, old) if one.name not in new.fields]
    gained = [one for one in _of_sort(field, new) if one.name not in old.fields]
    if not gained:
        return None
    for are_alike, evidence in _tests(old, new):
        matches = [one for one in gained if are_alike(field, one)]
        if len(matches) == 1 and [one for one in lost if are_alike(one, matches[0])] == [field]:
            return Successor(matches[0], evidence, _change_of_kind(field, matches[0]))
    meaning, meanings = _meanings(old).get(name), _meanings(new)
    if synonyms := [one for one in gained if meaning and meanings.get(one.name) == meaning]:
        return Successor(synonyms[0], "it means the same", "it has another label and another place")
    if len(lost) == len(gained):
        doubt = "only its place in the form shows that it is the same field"
        return Successor(gained[lost.index(field)], "it stands where the old field stood", doubt)
    return None


def _of_sort(field: KnownField, form: FormOutline) -> list[KnownField]:
    """Return the form's hidden inputs if `field` is one, and else its visible fields."""
    hidden = [one for one in form.fields.values() if one.kind == "hidden"]
    return hidden if field.kind == "hidden" else visible(form)


def _tests(
    old: FormOutline, new: FormOutline
) -> Iterator[tuple[Callable[[KnownField, KnownField], bool], str]]:
    """Yield the signs that two fields are the same, the surest first, each with its words."""
    yield lambda one, other: "" != _label(one) == _label(other), "it has the same label"
    before, after = _meanings(old), _meanings(new)

    def have_same_options(one: KnownField, other: KnownField) -> bool:
        # The lists for "from" and "to" are the same, and those for yes and no are everywhere.
        meanings = {before.get(one.name), after.get(other.name)} - {None}
        shared = len(one.options.keys() & other.options.keys())
        most = max(len(one.options), len(other.options))
        return len(meanings) < 2 and shared > 2 and shared >= _SAME_OPTIONS * most

    def mean_the_same(one: KnownField, other: KnownField) -> bool:
        # Fields of one meaning may still ask for different things, such as "Topic" and "Shelf".
        is_synonym = one.name in before and before[one.name] == after.get(other.name)
        is_only = is_synonym and list(after.values()).count(after[other.name]) == 1
        return is_only and visible(old).index(one) == visible(new).index(other)

    yield have_same_options, "it has the same options"
    yield mean_the_same, "it means the same, and stands in the same place"


def _label(field: KnownField) -> str:
    from vidas.forms.similarity import normalize

    return normalize(field.label)


def _meanings(outline: FormOutline) -> dict[str, str]:
    """Return what form search takes each field to mean, by name, where it knows."""
    from vidas.forms import Control, Field, Form, FormIndex

    controls = tuple(
        Control(kind=field.kind, name=field.name, label=field.label or None, position=position)
        for position, field in enumerate(visible(outline))
    )
    fields = tuple(Field(kind=c.kind, name=c.name, label=c.label, controls=(c,)) for c in controls)
    meanings = FormIndex().classify(Form(controls=controls, fields=fields)).field_meanings
    return {controls[position].name: meaning for position, meaning in meanings.items()}


def _change_of_kind(old: KnownField, new: KnownField) -> str:
    """Return why the new field may not take the old one's values, if it may not."""
    kinds: Collection[str] = {old.kind, new.kind}
    # Whether a list has the spider's value is checked for each request.
    is_same = len(kinds) == 1 or new.kind in _CHOICES or _FREE_TEXT.issuperset(kinds)
    return "" if is_same else f"the old field was of the kind {old.kind}, and this is {new.kind}"
