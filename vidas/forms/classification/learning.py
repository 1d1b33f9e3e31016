"""Corrects the built-in rules' answers by the typed examples that are most like a form or field.

This is the default method once there are examples. Nothing is trained or saved: each answer is
worked out from its nearest examples.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Container, Sequence
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from vidas.forms.classification.features import COLUMNS, HashedVector, combine, stack, text_features
from vidas.forms.classification.field_rules import Probabilities, likeliest, shape
from vidas.forms.classification.form_rules import FormAnalysis, Prediction
from vidas.forms.classification.subject_learning import SubjectExample, SubjectModel
from vidas.forms.classification.topic_rules import Hints
from vidas.forms.classification.vocabulary import after_host, vocabulary, words
from vidas.forms.form import Field, Form
from vidas.forms.similarity import Vector

if TYPE_CHECKING:
    from vidas.forms.classification import Example

_NEAREST = 80
#: How far one example is doubted. More makes a correction weaker.
_NOISE = 0.1
#: The share of an example's weight that reaches cases which are only somewhat like it.
_BROAD_SHARE = 0.4
_MAX_FIELDS, _MAX_VALUES = 30, 8
#: Fields this near to one another can share out a name, a postal address or a date.
_NEARBY = 4


class _Case(HashedVector):
    """A form or a field as hashed features, with what the built-in rules make of it."""

    def __init__(
        self, vector: Vector, prior: Probabilities, context: Sequence[float] = (1.0,)
    ) -> None:
        super().__init__(vector)
        self.prior = {name: p for name, p in prior.items() if p > 0.002}
        roots = np.sqrt(np.add(context, 1e-9))
        #: The types of a field's form, as a vector of length 1. A correction says little about the
        #: same field in another type of form.
        self.context = roots / np.linalg.norm(roots)


#: Cases, each with its true type.
_TypedCases = list[tuple[_Case, str]]


class _Lesson(NamedTuple):
    """What one example gives to each model."""

    forms: _TypedCases
    fields: _TypedCases
    subject: SubjectExample | None


#: Kept so that one more example means one more analysis.
_LESSONS: WeakKeyDictionary[Example, _Lesson] = WeakKeyDictionary()


class LearnedModel:
    """The built-in rules, corrected by examples."""

    def __init__(self, examples: Sequence[Example], hints: Hints | None = None) -> None:
        self._hints = hints
        lessons = [_lesson(example, hints) for example in examples]
        forms = [case for lesson in lessons for case in lesson.forms]
        fields = [case for lesson in lessons for case in lesson.fields]
        field_types = set(vocabulary().type_of_meaning.values())
        self._forms = _GaussianProcess(forms, vocabulary().features) if forms else None
        self._fields = _GaussianProcess(fields, field_types) if fields else None
        self._subjects = SubjectModel([lesson.subject for lesson in lessons if lesson.subject])

    def predict(self, form: Form) -> Prediction:
        """Return what the rules and the examples make of a form and of its fields."""
        analysis = FormAnalysis(form, self._hints)
        form_types, field_types = analysis.form_types, analysis.field_types()
        if self._forms and form_types:
            form_types = self._forms.correct(_form_case(analysis))
            field_types = analysis.field_types(form_types)
        if self._fields:
            field_types = [
                self._fields.correct(_field_case(analysis, index, prior))
                for index, prior in enumerate(field_types)
            ]
        form_types = self._subjects.correct_form(analysis, form_types)
        best = likeliest(form_types)
        subject = analysis.subject if best in vocabulary().features else best
        field_types = self._subjects.correct_fields(analysis, subject, field_types)
        return Prediction(form_types, field_types, subject, analysis.field_meanings(field_types))


class _GaussianProcess:
    """A Gaussian process whose mean is the rules' answer, solved among a case's nearest examples.

    One example moves the cases that are much like it. It takes several to move those that are only
    somewhat like them. `built_in` holds the types that the rules can give.
    """

    def __init__(self, examples: _TypedCases, built_in: Container[str]) -> None:
        self._examples = examples
        self._types = {type for _, type in examples}
        self._is_new_type = np.array([type not in built_in for _, type in examples])
        # People mostly correct what the rules got wrong. If those exceptions reached far, they
        # would undo the rule.
        agrees = [c.prior.get(type) == max(c.prior.values(), default=1) for c, type in examples]
        self._reaches_far = self._is_new_type | agrees
        cases = [case for case, _ in examples]
        self._contexts = np.array([case.context for case in cases])
        self._rows = stack(cases)

    def correct(self, case: _Case) -> Probabilities:
        """Return the probabilities of a case's types, moved by the errors on its neighbours."""
        similarity = case.similarities(self._rows)
        nearest = np.argpartition(similarity, max(len(similarity) - _NEAREST, 0))[-_NEAREST:]
        rows = _without_empty_columns(self._rows[nearest])
        contexts, reaches_far = self._contexts[nearest], self._reaches_far[nearest]
        among = _kernel(rows @ rows.T, contexts @ contexts.T, np.outer(reaches_far, reaches_far))
        towards = _kernel(similarity[nearest], contexts @ case.context, reaches_far)
        weights = np.linalg.solve(among + _NOISE * np.eye(len(nearest)), towards)

        scores = defaultdict(float, case.prior)
        for index, weight in zip(nearest.tolist(), weights.tolist(), strict=True):
            example, true_type = self._examples[index]
            scores[true_type] += weight
            for type, probability in example.prior.items():
                scores[type] -= weight * probability
        # Where many examples of new types explain a case, a built-in type that none has gives way.
        unexplained = max(0.0, 1 - float(weights @ towards))
        for type in scores.keys() - self._types:
            scores[type] *= unexplained ** (4 * int(self._is_new_type[nearest].sum()) / _NEAREST)
        total = max(1.0, sum(score for score in scores.values() if score > 0))
        return {type: score / total for type, score in scores.items() if score > 0}


def _without_empty_columns(rows: csr_array) -> NDArray[np.float32]:
    # This is three times as fast as indexing the columns, and runs for every field.
    used = np.zeros(COLUMNS, bool)
    used[rows.indices] = True
    width = np.count_nonzero(used)
    columns = np.empty(COLUMNS, np.int32)
    columns[used] = np.arange(width)
    narrow = csr_array((rows.data, columns[rows.indices], rows.indptr), (rows.shape[0], width))
    return np.asarray(narrow.toarray())


def _kernel(
    similarity: NDArray[np.float32], same_context: NDArray[np.float64], far: NDArray[np.bool_]
) -> NDArray[np.float64]:
    return _BROAD_SHARE * far * similarity + (1 - _BROAD_SHARE) * same_context * similarity**3


def _lesson(example: Example, hints: Hints | None) -> _Lesson:
    """Return an example's cases. A search form's own names go to the model of subjects alone."""
    if example not in _LESSONS:
        analysis, form_type = FormAnalysis(example.form, hints), example.form_type
        subject = SubjectExample.of(analysis, form_type, example.field_types)
        priors = analysis.field_types({form_type: 1.0} if form_type else None)
        fields = [
            (_field_case(analysis, index, priors[index]), type)
            for index, type in example.field_types.items()
            if not subject or type in vocabulary().type_of_meaning
        ]
        is_subject = subject and form_type not in vocabulary().features
        forms = [(_form_case(analysis), form_type)] if form_type and not is_subject else []
        _LESSONS[example] = _Lesson(forms, fields, subject)
    return _LESSONS[example]


def _form_case(analysis: FormAnalysis) -> _Case:
    form = analysis.form
    fields = [field for field in analysis.fields if shape(field) != "button"][:_MAX_FIELDS]
    buttons = [field for field in analysis.fields if shape(field) == "button"][:_MAX_FIELDS]
    vector = combine(
        type=(1.5, _roots(analysis.form_types)),
        signs=(1.2, analysis.features),
        labels=(2.5, text_features(field.label or field.name for field in fields)),
        names=(1.0, text_features(field.name for field in fields)),
        buttons=(1.0, text_features(button.label or button.name for button in buttons)),
        markup=(0.7, text_features((after_host(form.action), form.name, form.id, form.classes))),
        text=(0.7, dict.fromkeys(words(form.heading) + words(form.text), 1.0)),
    )
    return _Case(vector, analysis.form_types)


def _field_case(analysis: FormAnalysis, index: int, prior: Probabilities) -> _Case:
    field, meanings = analysis.fields[index], analysis.meanings
    control = field.controls[0]
    values = (field.values or control.values)[:_MAX_VALUES]
    autocomplete = control.autocomplete.lower().split()[-1:]
    # That two fields are both unknown does not make them alike: their labels have to.
    known = {meaning: p for meaning, p in meanings[index].items() if meaning != "other"}
    known_share = sum(known.values())
    vector = combine(
        meaning=(3.0 * known_share, _roots(known)),
        said=(0.7, _label_and_name_meanings(field)),
        kin=(0.8, _nearby_of_same_type(meanings, index)),
        label=(2.5 + 4.0 * (1 - known_share), text_features((field.label, control.placeholder))),
        name=(1.5, text_features((field.name, control.id))),
        values=(0.5, {word: 1.0 for value in values for word in words(value)[:3]}),
        kind=(0.6, {field.kind: 1.0, f"a {shape(field)}": 1.0}),
        autocomplete=(0.6, {token: 1.0 for token in autocomplete if token not in ("on", "off")}),
        before=(0.6, _roots(meanings[index - 1]) if index else {"nothing": 1.0}),
        after=(0.8, _roots(meanings[index + 1]) if index + 1 < len(meanings) else {"nothing": 1.0}),
        company=(0.5, analysis.features),
    )
    return _Case(vector, prior, list(analysis.form_types.values()))


def _label_and_name_meanings(field: Field) -> Vector:
    """Return what the label means and what the name means, as "Flat" and `address2` differ."""
    control = field.controls[0]
    texts = {"label": field.label or control.placeholder, "name": field.name or control.id}
    return {
        f"{source} {meaning}": strength
        for source, text in texts.items()
        for meaning, strength in vocabulary().field_phrases.match(text).items()
    }


def _nearby_of_same_type(meanings: Sequence[Probabilities], index: int) -> Vector:
    """Return a field's meaning paired with each of its type nearby: a street, a house number."""
    types, start = vocabulary().type_of_meaning, max(index - _NEARBY, 0)
    nearby = [likeliest(each) for each in meanings[start : index + _NEARBY + 1]]
    own = nearby.pop(index - start)
    related = [meaning for meaning in nearby if types[meaning] == types[own]] or ["nothing"]
    return {f"{own} {meaning}": 1.0 for meaning in related if types[own] != "other"}


def _roots(probabilities: Probabilities) -> Vector:
    return {name: math.sqrt(p) for name, p in probabilities.items() if p > 0.02}
