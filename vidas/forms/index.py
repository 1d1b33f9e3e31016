"""Inferring the types of a form and of its fields."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from vidas.errors import VidasError
from vidas.forms.clustering import RADIUS
from vidas.forms.form import Form
from vidas.forms.inference import form_hints
from vidas.forms.inference.answers import Chances, Classification, best_guesses
from vidas.forms.inference.parts import parts, positions
from vidas.forms.inference.typed import Typed, sample
from vidas.forms.inference.wfit import Wfit
from vidas.forms.similarity import THRESHOLD, N

METHODS = ("default", "wfit")

#: Gives the chances of a form's types, and those of each of its parts.
_Model = Callable[[Form], tuple[Chances, list[Chances]]]


class FormIndex:
    """Types forms and their fields, in memory, from built-in knowledge and the typed forms that it is given.

    `method="wfit"` is the thesis's instead, which knows only what it is given. It alone uses `n`, the length of an
    n-gram, `threshold`, the similarity from which fields match, and the clusters' `radius`. Types are any strings.

    >>> from vidas.forms import detect_forms
    >>> [form] = detect_forms('<form><input name="email"><input type="password"></form>', "https://example.com/")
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
        self._wfit = partial(Wfit, n=n, threshold=threshold, radius=radius)
        self._typed: dict[Form, Typed] = {}
        self._model: _Model | None = None

    def add(
        self, form: Form, form_type: str | None = None, field_types: Mapping[int, str] | None = None
    ) -> None:
        """Learn a form's type, the types of some of its controls by their positions, or both.

        What is said of the same form later is added to this, and wins. One member's type is its whole group's.
        Positions that are not those of the form's fields or buttons are ignored.
        """
        given = field_types or {}
        _check(form, form_type, given)
        part_types = {
            n: given[at]
            for n, part in enumerate(parts(form))
            for at in positions(part)
            if at in given
        }
        if not form_type and not part_types:
            return
        if earlier := self._typed.pop(form, None):
            form_type, part_types = form_type or earlier.form_type, earlier.part_types | part_types
        self._typed[form] = Typed(form, form_type, part_types)
        self._model = None

    def classify(self, form: Form) -> Classification:
        """The likeliest types, each with a confidence. What `add` was told of this very form comes back with 1."""
        _check(form, None, {})
        self._model = model = self._model or self._learn()
        form_types, part_types = model(form)
        if told := self._typed.get(form):
            form_types = {told.form_type: 1.0} if told.form_type else form_types
            for number, name in told.part_types.items():
                part_types[number] = {name: 1.0}
        guesses = zip(parts(form), map(best_guesses, part_types), strict=True)
        by_position = {at: best for part, best in guesses if best for at in positions(part)}
        return Classification(best_guesses(form_types), by_position)

    def _learn(self) -> _Model:
        typed = sample(list(self._typed.values()))
        if self._method == "wfit":
            return self._wfit(typed).chances
        if not typed:
            return form_hints.chances
        from vidas.forms.inference.learned import Learned  # NumPy and SciPy are slow to load.

        return Learned(typed).chances


def _check(form: object, form_type: object, field_types: Mapping[int, str]) -> None:
    if not isinstance(form, Form):
        raise VidasError(
            f"expected one of the forms that detect_forms gives, not a {type(form).__name__}"
        )
    if not isinstance(field_types, Mapping) or not all(
        isinstance(position, int) for position in field_types
    ):
        raise VidasError(
            "field_types must map each control's position, an integer, to its type: {0: 'email'}"
        )
    for name in (*field_types.values(), *([] if form_type is None else [form_type])):
        if not isinstance(name, str) or not name.strip():
            raise VidasError(f"{name!r} cannot be a type; use a name such as 'login'")
