"""Learns the user's own names for the subjects of search forms, and for their fields' roles.

An example votes for its type on whatever is like it. If the rules give both the same subject or
meaning, they are alike in any language, so one example can name a whole built-in subject.
Otherwise they are as alike as their topics, their controls and their words.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vidas.forms.classification.features import HashedVector, combine, stack, text_features
from vidas.forms.classification.field_rules import Probabilities, likeliest, shape
from vidas.forms.classification.form_rules import FormAnalysis
from vidas.forms.classification.topic_rules import look
from vidas.forms.classification.vocabulary import after_host, vocabulary, words
from vidas.forms.form import Field

#: The similarity of two things that the rules take for the same, before their words count.
_SAME = 0.75
#: The share of their similarity that two things lose if the rules take them for different.
_DIFFERENT = 0.75
#: The similarity at which an example's type is as likely as not, for a form and for a field.
_EVEN_FORM, _EVEN_FIELD = 0.3, 0.35
#: The higher, the more the nearest examples outvote the rest, and the sooner they are believed.
_SHARPNESS = 6
#: Sites choose freely between these controls.
_SAME_LOOK = {"date": "box", "radio": "list"}
_MAX_FIELDS, _MAX_VALUES = 30, 6
#: The types, meanings and topics whose words tell nothing of a subject.
_IN_ANY_SEARCH = {
    "search",
    "search query",
    "search category / refinement",
    "sorting option",
    "category",
}


class _Case(NamedTuple):
    """A form or a field, with its built-in subject or meaning."""

    vector: HashedVector
    known_as: str | None
    #: How far `known_as` is trusted, from 0 to 1.
    trust: float


@dataclass(frozen=True, slots=True)
class SubjectExample:
    """A search form and its fields, each with the type that the user has given to it."""

    forms: list[tuple[_Case, str]]
    fields: list[tuple[_Case, str]]

    @classmethod
    def of(
        cls, analysis: FormAnalysis, form_type: str | None, field_types: Mapping[int, str]
    ) -> SubjectExample | None:
        """Return the example, or None if the form is not of the kind that has a subject."""
        if not _may_have_subject(analysis):
            return None
        meanings = analysis.field_meanings(analysis.field_types())
        return cls(
            [(_form_case(analysis), form_type)] if form_type else [],
            [(_field_case(analysis.fields[i], meanings[i]), t) for i, t in field_types.items()],
        )


class SubjectModel:
    """Moves the probabilities of types towards the user's own names."""

    def __init__(self, examples: Sequence[SubjectExample]) -> None:
        forms = [case for example in examples for case in example.forms]
        fields = [case for example in examples for case in example.fields]
        self._form_types = {type for _, type in forms}
        known = vocabulary()
        has_own_forms = any(type not in known.features for _, type in forms)
        has_own_fields = any(type not in known.type_of_meaning for _, type in fields)
        self._forms = _Voters(forms, are_forms=True) if has_own_forms else None
        self._fields = _Voters(fields, are_forms=False) if has_own_fields else None

    def correct_form(self, analysis: FormAnalysis, types: Probabilities) -> Probabilities:
        """Return the probabilities of a form's types, given those without this model."""
        if not self._forms or not _may_have_subject(analysis):
            return types
        types = self._forms.correct(_form_case(analysis), types)
        if (
            analysis.subject
            and analysis.subject in self._form_types
            and likeliest(types) in vocabulary().features
        ):
            # No example is much like it, but the user calls forms by its subject.
            named = types.get(analysis.subject, 0) + 1
            return {type: p / 2 for type, p in {**types, analysis.subject: named}.items()}
        return types

    def correct_fields(
        self, analysis: FormAnalysis, subject: str | None, types: list[Probabilities]
    ) -> list[Probabilities]:
        """Return the probabilities of each field's types, given those without this model."""
        if not self._fields:
            return types
        corrected = []
        meanings = analysis.field_meanings(analysis.field_types())
        for field, meaning, own in zip(analysis.fields, meanings, types, strict=True):
            if meaning in vocabulary().type_of_meaning:
                applies = bool(subject)  # Elsewhere, a town or a search box is just that.
            else:
                applies = bool(meaning) or _may_have_subject(analysis)
            corrected.append(
                self._fields.correct(_field_case(field, meaning), own) if applies else own
            )
        return corrected


class _Voters:
    """Typed cases. Those with a built-in type vote for things to stay as they are."""

    def __init__(self, cases: Sequence[tuple[_Case, str]], *, are_forms: bool) -> None:
        self._rows = stack([case.vector for case, _ in cases])
        self._known_as = np.array([case.known_as or "" for case, _ in cases])
        self._trust = np.array([case.trust for case, _ in cases])
        self._types = np.array([type for _, type in cases])
        self._are_forms, self._even = are_forms, _EVEN_FORM if are_forms else _EVEN_FIELD
        self._built_in = vocabulary().features if are_forms else vocabulary().type_of_meaning

    def correct(self, case: _Case, prior: Probabilities) -> Probabilities:
        """Return a case's probabilities, with a share for each of the user's types near it."""
        similarity = case.vector.similarities(self._rows).astype(float)
        is_named = self._types == (case.known_as or "")
        is_same = is_named | (self._known_as == (case.known_as or ""))
        trust = case.trust * np.where(is_named, 1, self._trust)
        similarity = np.where(
            is_same,
            similarity + _SAME * trust * (1 - similarity),
            similarity * (1 - _DIFFERENT * self._doubt(case)),
        )
        votes = similarity**_SHARPNESS
        shares = votes / (votes.sum() + self._even**_SHARPNESS)
        own: defaultdict[str, float] = defaultdict(float)
        for index in np.flatnonzero(shares > 0.001):
            if (type := str(self._types[index])) not in self._built_in:
                own[type] += float(shares[index])
        rest = 1 - sum(own.values())
        return {type: rest * prior.get(type, 0) + own.get(type, 0) for type in (*prior, *own)}

    def _doubt(self, case: _Case) -> NDArray[np.float64]:
        """Return how surely a case differs from each voter that is known as something else."""
        # The lack of a subject is evidence, but a field without a meaning may have any.
        combined = np.maximum if self._are_forms else np.minimum
        return np.asarray(combined(case.trust, self._trust))


def _may_have_subject(analysis: FormAnalysis) -> bool:
    """Return whether a form is more than a plain search box, and is no login or the like."""
    is_search = sum(analysis.form_types.get(name, 0) for name in ("search", "other")) > 0.3
    is_search = is_search and not analysis.is_personal
    return bool(analysis.subject) or (is_search and len(analysis.form.fields) > 1)


def _form_case(analysis: FormAnalysis) -> _Case:
    form = analysis.form
    fields = form.fields[:_MAX_FIELDS]
    buttons = [field.label for field in analysis.fields if shape(field) == "button"][:_MAX_FIELDS]
    around = (form.heading, after_host(form.action), form.name, form.id, *buttons)
    texts = [
        text
        for field in fields
        for text in (field.label, field.name, *(c.placeholder for c in field.controls[:1]))
    ]
    values = [value for field in fields for value in field.values[:_MAX_VALUES]]
    topics = {topic for topic in analysis.topics if topic and topic not in _IN_ANY_SEARCH}
    topics |= {f"two {t}" for t in ("place", "date", "time") if analysis.topics.count(t) > 1}
    looks = Counter(_SAME_LOOK.get(each, each) for each in map(look, fields))
    vector = combine(
        topics=(1.0, dict.fromkeys(topics, 1.0)),
        looks=(0.5, {f"{name} {n}": 1.0 for name, count in looks.items() for n in range(count)}),
        words=(2.0, text_features(map(_telling, (*texts, *values, *around)))),
    )
    # A form of an unknown subject often has a little evidence for one that is known.
    return _Case(HashedVector(vector), analysis.subject, analysis.subject_strength**3)


def _telling(text: str | None) -> str:
    """Return a text without the words that any search form has, and names such as "f1"."""
    phrases = vocabulary().form_phrases, vocabulary().field_phrases
    worded = (w for w in words(text) if len(w) > 2 or not w.isascii())
    return " ".join(
        w for w in worded if not any(_IN_ANY_SEARCH & p.match(w).keys() for p in phrases)
    )


def _field_case(field: Field, meaning: str | None) -> _Case:
    control = field.controls[0]
    # The first option is often "Any".
    options = (w for value in field.values[1:_MAX_VALUES] for w in words(value) if not w.isdigit())
    vector = combine(
        label=(3.0, text_features((field.label or control.placeholder or field.name,))),
        name=(1.0, text_features((field.name, control.id))),
        values=(1.5, dict.fromkeys(options, 1.0)),
    )
    return _Case(HashedVector(vector), meaning, bool(meaning))
