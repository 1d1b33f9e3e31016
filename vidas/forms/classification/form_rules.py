"""Infers the types of a form and of its fields from the built-in vocabulary alone.

The fields suggest the form's type, which in turn settles the fields that are unclear.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from vidas.forms.classification.field_rules import (
    TEXT_SHAPES,
    Probabilities,
    Scores,
    discounted_sum,
    likeliest,
    score_field,
    score_in_form,
    shape,
    softmax,
)
from vidas.forms.classification.subject_rules import personal_meanings, range_role, read_subject
from vidas.forms.classification.topic_rules import Hints
from vidas.forms.classification.vocabulary import after_host, vocabulary
from vidas.forms.form import SUBMIT_KINDS, Field, Form, fields_and_buttons


class Prediction(NamedTuple):
    """What a method makes of a form. The lists are in the order of its `fields_and_buttons`."""

    form_types: Probabilities
    field_types: list[Probabilities]
    subject: str | None
    field_meanings: list[str | None]


#: The meanings that say too little for two fields to be alike by them.
VAGUE = frozenset(
    {
        *("other", "other number", "other read-only", "search category / refinement", "category"),
        *("journey", "product option", "preference", "submit button"),
    }
)
#: Under these types, the finer meanings are different things: a card's code is no tax number.
_BROAD_TYPES = ("other", "full date", "month", "year")
#: The meanings that a role says more exactly, as "origin" does "city".
_REFINED_BY_ROLES = VAGUE | {"city", "full date", "day", "month", "year", "product quantity"}
#: The meanings that no role replaces, even in a form that has a subject.
_PERSONAL = frozenset({"email", "phone", "first name", "last name", "honeypot"})
_MIN_MEANING = 0.4
#: The weight of each source of evidence.
_BUTTON, _ACTION, _NAMES, _HEADING, _FIELD_NAMES, _TEXT, _PAGE = 4.0, 3.0, 3.0, 2.5, 1.5, 1.5, 1.0
#: Each further source of the same evidence counts for less.
_DISCOUNT = 0.7


class FormAnalysis:
    """What the built-in rules make of one form."""

    def __init__(self, form: Form, hints: Hints | None = None) -> None:
        self.form = form
        self.fields = fields_and_buttons(form)
        self._own_scores = [score_field(field) for field in self.fields]
        #: How surely the form has each of the features that forms.toml weighs.
        self.features = _features(form, self.fields, [softmax(s) for s in self._own_scores])
        scores = _phrase_scores(form, self.fields)
        for form_type, weights in vocabulary().features.items():
            scores[form_type] += sum(w * self.features.get(name, 0) for name, w in weights.items())
        #: Every built-in type, always in the same order. Empty if the form is.
        self.form_types = softmax(scores) if self.fields or form.controls else {}
        #: What each field means in this form.
        self.meanings = self._meanings(self.form_types)
        #: Whether it asks about a person or a payment, as no search does.
        self.is_personal = bool(personal_meanings(self._own_scores))
        reading = read_subject(form, self.fields, self._own_scores, self.form_types, hints)
        self.subject, self.subject_strength, self.topics, self.roles = reading

    def field_types(self, form_types: Probabilities | None = None) -> list[Probabilities]:
        """Return the probabilities of each field's types, given better `form_types` if any."""
        if not form_types:
            return [_as_types(meanings) for meanings in self.meanings]
        # The rules know no other names than their own, so the rest is shared out among these.
        rest = 1 - sum(form_types.get(name, 0) for name in self.form_types)
        built_in = {name: form_types.get(name, 0) + rest * p for name, p in self.form_types.items()}
        return [_as_types(meanings) for meanings in self._meanings(built_in)]

    def field_meanings(self, field_types: Sequence[Probabilities]) -> list[str | None]:
        """Return the most exact thing that is known of each field: its type or else its role."""
        return [self._field_meaning(index, types) for index, types in enumerate(field_types)]

    def _field_meaning(self, index: int, types: Probabilities) -> str | None:
        meaning, role = likeliest(types), self.roles[index]
        # A search form's query is put in some box, even if none of several says that it is one.
        is_guess = meaning == "search query" and not self._own_scores[index].get(meaning)
        if types.get(meaning, 0) < _MIN_MEANING or (is_guess and "one box" not in self.features):
            meaning = "other"
        elif meaning not in vocabulary().type_of_meaning:
            return meaning  # A type of the user's own.
        elif meaning in _BROAD_TYPES:
            finer = likeliest(self.meanings[index])
            meaning = finer if vocabulary().type_of_meaning[finer] == meaning else meaning
        role_wins = meaning not in _PERSONAL if self.subject else meaning in _REFINED_BY_ROLES
        if role and role not in VAGUE and role_wins:
            return role
        return range_role(self.fields[index]) if meaning in VAGUE else meaning

    def _meanings(self, form_types: Probabilities) -> list[Probabilities]:
        return list(map(softmax, score_in_form(self.fields, self._own_scores, form_types)))


def predict(form: Form, hints: Hints | None = None) -> Prediction:
    """Return what the built-in rules make of a form and of its fields."""
    analysis = FormAnalysis(form, hints)
    field_types = analysis.field_types()
    meanings = analysis.field_meanings(field_types)
    return Prediction(analysis.form_types, field_types, analysis.subject, meanings)


def _as_types(meanings: Probabilities) -> Probabilities:
    types: defaultdict[str, float] = defaultdict(float)
    for meaning, probability in meanings.items():
        types[vocabulary().type_of_meaning[meaning]] += probability
    return types


def _features(
    form: Form, fields: Sequence[Field], all_meanings: Sequence[Probabilities]
) -> Probabilities:
    """Return how surely a form has a field of each meaning and type, and each other feature."""
    has: defaultdict[str, float] = defaultdict(float)
    for meanings in all_meanings:
        for name, probability in (*meanings.items(), *_as_types(meanings).items()):
            has[name] = max(has[name], probability)
    shapes = Counter(map(shape, fields))
    boxes = sum(shapes[name] for name in TEXT_SHAPES)
    others = {
        "a form": True,
        "get": form.method == "get",
        "no box": boxes == 0,
        "one box": boxes == 1,
        "three boxes": boxes >= 3,
        "many boxes": boxes >= 5,
        "several lists": shapes["list"] > max(1, boxes),
        "a password": shapes["secret"] or has["password"],
        "several passwords": shapes["secret"] > 1,
        "a name": max(has["full name"], has["first name"], has["last name"]),
    }
    for link in form.links:
        for form_type, strength in vocabulary().form_phrases.match(link).items():
            others[f"link to {form_type}"] = strength
    return {name: min(float(value), 1.0) for name, value in (has | others).items() if value > 0.01}


def _phrase_scores(form: Form, fields: Sequence[Field]) -> dict[str, float]:
    """Return the score that each built-in type gets from the form's words."""
    evidence: dict[str, list[float]] = {form_type: [] for form_type in vocabulary().features}
    for texts, weight in _weighted_texts(form, fields):
        strongest = Scores(float)
        for text in texts:
            for form_type, strength in vocabulary().form_phrases.match(text).items():
                strongest[form_type] = max(strongest[form_type], strength)
        for form_type, strength in strongest.items():
            evidence[form_type].append(weight * strength)
    return {name: discounted_sum(weights, _DISCOUNT) for name, weights in evidence.items()}


def _weighted_texts(
    form: Form, fields: Sequence[Field]
) -> list[tuple[Sequence[str | None], float]]:
    """Return each source of evidence: its texts, of which the strongest counts, and its weight."""
    buttons = [control for control in form.controls if control.kind in SUBMIT_KINDS]
    boxes = [field for field in fields if shape(field) in TEXT_SHAPES]
    own_text = form.text
    for link in filter(None, form.links):  # Links lead to other forms.
        own_text = own_text.replace(link, " ", 1)
    return [
        ([button.label for button in buttons[:1]], _BUTTON),
        ([button.label for button in buttons[1:]], _TEXT),
        ([text for b in buttons[:1] for text in (b.name, b.id, b.classes, *b.values)], _TEXT),
        ([after_host(form.action)], _PAGE if form.action == form.url else _ACTION),
        ([form.name, form.id, form.classes], _NAMES),
        ([form.heading], _HEADING),
        ([text for box in boxes for text in (box.name, box.controls[0].id)], _FIELD_NAMES),
        ([control.name for control in form.controls if control.kind == "hidden"], _PAGE),
        ([own_text], _TEXT),
        ([after_host(form.url)], _PAGE),
    ]
