"""Infers the types of forms and fields, from built-in rules and from typed examples."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from vidas.errors import VidasError
from vidas.forms.classification import form_rules
from vidas.forms.classification.names import TypeNames
from vidas.forms.classification.topic_rules import Hints
from vidas.forms.classification.vocabulary import vocabulary
from vidas.forms.classification.wfit import WfitModel
from vidas.forms.clustering import RADIUS
from vidas.forms.form import Form, fields_and_buttons
from vidas.forms.similarity import THRESHOLD, N

METHODS = ("default", "wfit")
#: Learning stops at either, which bounds its time and memory, and the time of each answer.
MAX_FORMS, MAX_FIELDS = 2000, 12_000
_MAX_GUESSES = 3
_MIN_CONFIDENCE = 0.02


@dataclass(frozen=True, eq=False)
class Example:
    """A form with the types that the user has given to it and to its fields."""

    form: Form
    form_type: str | None
    #: By index into `fields_and_buttons(form)`.
    field_types: dict[int, str]


class Guess(NamedTuple):
    """A type, and the confidence in it from 0 to 1."""

    type: str
    confidence: float


@dataclass(frozen=True, slots=True)
class Classification:
    """The likeliest types of a form and of its controls, the best first."""

    form_candidates: tuple[Guess, ...]
    #: By the control's position. A control with no guess is left out.
    field_candidates: Mapping[int, tuple[Guess, ...]]
    #: What a search form is about, such as "airfare", or the form's type if that is your own.
    subject: str | None
    #: What search and clusters go by: a field's role, such as "origin", or else its type. It is by
    #: the control's position, and a control of which too little is known is left out.
    field_meanings: Mapping[int, str]

    @property
    def form_type(self) -> str | None:
        """The form's likeliest type, or None if there is no guess."""
        return self.form_candidates[0].type if self.form_candidates else None

    @property
    def confidence(self) -> float:
        """The confidence in `form_type`."""
        return self.form_candidates[0].confidence if self.form_candidates else 0.0

    @property
    def field_types(self) -> dict[int, str]:
        """Each control's likeliest type, by its position."""
        return {at: guesses[0].type for at, guesses in self.field_candidates.items()}

    @property
    def field_confidences(self) -> dict[int, float]:
        """The confidence in each of `field_types`."""
        return {at: guesses[0].confidence for at, guesses in self.field_candidates.items()}

    def meanings_of(self, form: Form) -> list[str | None]:
        """Return the meaning of each field of the form that was classified."""
        firsts = (field.positions[0] if field.positions else -1 for field in form.fields)
        return [self.field_meanings.get(position) for position in firsts]


class FormIndex:
    """Classifies forms and their fields, from built-in rules and the examples that it is given.

    Types are any strings, whose letter case does not count. Everything is kept in memory.
    `method="wfit"` is the thesis's method instead, which knows only the examples. It alone uses
    `n`, the length of an n-gram, `threshold`, the similarity from which fields match, and the
    clusters' `radius`. `model` is the name or folder of a sentence embedding, with which the
    default method finds the subjects of forms whose words it does not know.

    >>> from vidas.forms import detect_forms
    >>> [form] = detect_forms('<form><input name="email"><input type="password"></form>')
    >>> answer = FormIndex().classify(form)
    >>> answer.form_type, answer.field_types
    ('login', {0: 'email', 1: 'password'})
    """

    def __init__(
        self,
        *,
        method: str = "default",
        n: int = N,
        threshold: float = THRESHOLD,
        radius: float = RADIUS,
        model: str | None = None,
    ) -> None:
        if method not in METHODS:
            raise VidasError(
                f"there is no method {method!r} of typing forms; use {' or '.join(METHODS)}"
            )
        if not isinstance(n, int) or not 2 <= n <= 6:
            raise VidasError(f"n is {n!r}; use a whole number from 2 to 6")
        for name, value in ("threshold", threshold), ("radius", radius):
            if not isinstance(value, int | float) or not 0 < value <= 1:
                raise VidasError(f"{name} is {value!r}; use a number above 0 and up to 1")
        self._method = method
        self._hints: Hints | None = None
        if model and method != "wfit":
            from vidas.forms.classification.topic_hints import load_hints  # It loads NumPy.

            self._hints = load_hints(str(model)).strengths
        self._wfit = partial(WfitModel, n=n, threshold=threshold, radius=radius)
        self._form_names, self._field_names = TypeNames.of_forms(), TypeNames.of_fields()
        self._examples: dict[Form, Example] = {}
        self._predict: Callable[[Form], form_rules.Prediction] | None = None

    def add(
        self, form: Form, form_type: str | None = None, field_types: Mapping[int, str] | None = None
    ) -> None:
        """Learn a form's type, the types of some of its controls by their positions, or both.

        A later call about the same form adds to this one, and wins. One member's type is that of
        its whole group. Positions that are not those of the form's fields or buttons are ignored.
        """
        by_position = field_types or {}
        _check_arguments(form, form_type, by_position)
        by_index = {
            index: self._field_names.spelling(by_position[position])
            for index, field in enumerate(fields_and_buttons(form))
            for position in field.positions
            if position in by_position
        }
        form_type = form_type and self._form_names.spelling(form_type)
        if not form_type and not by_index:
            return
        if earlier := self._examples.pop(form, None):
            form_type, by_index = form_type or earlier.form_type, earlier.field_types | by_index
        self._examples[form] = Example(form, form_type, by_index)
        self._predict = None

    def reuse(self, other: FormIndex) -> None:
        """Take over another index's work on the examples that both have. No answer changes."""
        for form, own in self._examples.items() if other._hints is self._hints else ():
            same = other._examples.get(form)
            if same and (same.form_type, same.field_types) == (own.form_type, own.field_types):
                self._examples[form] = same

    def classify(self, form: Form) -> Classification:
        """Return the likeliest types of a form and of its fields, each with a confidence.

        What `add` was told about this very form comes back with a confidence of 1.
        """
        _check_arguments(form, None, {})
        form_types, field_types, subject, meanings = self._predict_with_examples(form)
        candidates: dict[int, tuple[Guess, ...]] = {}
        by_position: dict[int, str] = {}
        for field, types, meaning in zip(
            fields_and_buttons(form), field_types, meanings, strict=True
        ):
            if guesses := best_guesses(types):
                candidates |= dict.fromkeys(field.positions, guesses)
            if meaning:
                by_position |= dict.fromkeys(field.positions, meaning)
        return Classification(best_guesses(form_types), candidates, subject, by_position)

    def _predict_with_examples(self, form: Form) -> form_rules.Prediction:
        self._predict = predict = self._predict or self._learn()
        found = predict(form)
        if not (example := self._examples.get(form)):
            return found
        for index, type in example.field_types.items():
            found.field_types[index] = {type: 1.0}
            if type not in form_rules.VAGUE and self._method != "wfit":
                found.field_meanings[index] = type
        if not example.form_type:
            return found
        is_own = self._method != "wfit" and example.form_type not in vocabulary().features
        subject = example.form_type if is_own else found.subject
        return found._replace(form_types={example.form_type: 1.0}, subject=subject)

    def _learn(self) -> Callable[[Form], form_rules.Prediction]:
        examples = select_examples(list(self._examples.values()))
        if self._method == "wfit":
            return self._wfit(examples).predict
        if not examples:
            return partial(form_rules.predict, hints=self._hints)
        from vidas.forms.classification.learning import LearnedModel  # SciPy is slow to load.

        return LearnedModel(examples, self._hints).predict


def best_guesses(probabilities: Mapping[str, float]) -> tuple[Guess, ...]:
    """Return the few likeliest types, the best first."""
    ranked = sorted(probabilities.items(), key=lambda pair: (-pair[1], pair[0]))[:_MAX_GUESSES]
    return tuple(Guess(type, round(p, 3)) for type, p in ranked if p >= _MIN_CONFIDENCE)


def select_examples(examples: Sequence[Example]) -> list[Example]:
    """Return as many of the examples as the limits allow, in their order.

    The newest of each type is chosen first, then the second newest, and so on.
    """
    seen: Counter[tuple[str, str]] = Counter()
    ranks: dict[Example, int] = {}
    for example in reversed(examples):
        types = {("field", type) for type in example.field_types.values()}
        if example.form_type:
            types.add(("form", example.form_type))
        seen.update(types)
        ranks[example] = min(seen[type] for type in types)
    chosen, field_count = set(), 0
    for example in sorted(ranks, key=ranks.__getitem__)[:MAX_FORMS]:
        if field_count < MAX_FIELDS:
            chosen.add(example)
            field_count += len(example.field_types)
    return [example for example in examples if example in chosen]


def _check_arguments(form: object, form_type: object, field_types: Mapping[int, str]) -> None:
    if not isinstance(form, Form):
        raise VidasError(
            f"expected one of the forms that detect_forms gives, not a {type(form).__name__}"
        )
    if not isinstance(field_types, Mapping) or not all(isinstance(at, int) for at in field_types):
        raise VidasError(
            "field_types must map each control's position, an integer, to its type: {0: 'email'}"
        )
    form_types = [] if form_type is None else [form_type]
    for name in (*field_types.values(), *form_types):
        if not isinstance(name, str) or not name.strip():
            raise VidasError(f"{name!r} cannot be a type; use a name such as 'login'")
