"""What a form is for, going by built-in knowledge alone."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from vidas.forms.form import SENDERS, Field, Form
from vidas.forms.inference.answers import Chances
from vidas.forms.inference.field_hints import Scores, in_context, own_scores, pool, softmax
from vidas.forms.inference.knowledge import knowledge
from vidas.forms.inference.parts import BOXES, parts, shape

_BUTTONS, _ACTION, _NAMES, _HEADING, _FIELD_NAMES, _TEXT, _PAGE = 4.0, 3.0, 3.0, 2.5, 1.5, 1.5, 1.0
#: Each further source of the same evidence counts for less.
_ECHO = 0.7


@dataclass(frozen=True, slots=True)
class Reading:
    """A form as built-in knowledge sees it."""

    form: Form
    parts: list[Field]
    #: How sure each of the signs in forms.toml is.
    signs: Chances
    #: Every built-in type, always in the same order. Empty if the form is.
    form_types: Chances
    #: For each part: the evidence in the part itself, and what it means in this form.
    own: list[Scores]
    meanings: list[Chances]

    def field_types(self, form_types: Chances | None = None) -> list[Chances]:
        """For each part, given better `form_types` if there are any. Names that are not built in change nothing."""
        if not form_types:
            return [_as_types(meanings) for meanings in self.meanings]
        rest = 1 - sum(form_types.get(name, 0) for name in self.form_types)
        known = {
            name: form_types.get(name, 0) + rest * chance
            for name, chance in self.form_types.items()
        }
        return [_as_types(softmax(scores)) for scores in in_context(self.parts, self.own, known)]


def read(form: Form) -> Reading:
    found = parts(form)
    own = [own_scores(part) for part in found]
    signs = _signs(form, found, [softmax(scores) for scores in own])
    said = _said(form, found)
    scores = {
        form_type: said[form_type]
        + sum(weight * signs.get(sign, 0) for sign, weight in weights.items())
        for form_type, weights in knowledge().signs.items()
    }
    form_types = softmax(scores) if found or form.controls else {}
    meanings: list[Chances] = [softmax(scores) for scores in in_context(found, own, form_types)]
    return Reading(form, found, signs, form_types, own, meanings)


def chances(form: Form) -> tuple[Chances, list[Chances]]:
    """Of the form's types, and of each part's."""
    reading = read(form)
    return reading.form_types, reading.field_types()


def _as_types(meanings: Chances) -> Chances:
    types: defaultdict[str, float] = defaultdict(float)
    for meaning, chance in meanings.items():
        types[knowledge().types[meaning]] += chance
    return types


def path(url: str) -> str:
    """What follows the host."""
    return url.partition("//")[2].partition("/")[2] if "//" in url else url


def _signs(form: Form, found: Sequence[Field], meanings: Sequence[Chances]) -> Chances:
    signs: defaultdict[str, float] = defaultdict(float)
    for meant in meanings:
        for name, chance in (*meant.items(), *_as_types(meant).items()):
            signs[name] = max(signs[name], chance)
    shapes = Counter(map(shape, found))
    boxes = sum(shapes[name] for name in BOXES)
    traits = {
        "a form": True,
        "get": form.method == "get",
        "no box": boxes == 0,
        "one box": boxes == 1,
        "three boxes": boxes >= 3,
        "many boxes": boxes >= 5,
        "several lists": shapes["list"] > max(1, boxes),
        "a password": shapes["secret"] or signs["password"],
        "several passwords": shapes["secret"] > 1,
        "a name": max(signs["full name"], signs["first name"], signs["last name"]),
    }
    for link in form.links:
        traits.update(
            {
                f"link to {name}": strength
                for name, strength in knowledge().form_phrases.read(link).items()
            }
        )
    return {
        name: min(float(value), 1.0) for name, value in (signs | traits).items() if value > 0.01
    }


def _said(form: Form, found: Sequence[Field]) -> Scores:
    """The score of each type from the form's words."""
    evidence: defaultdict[str, list[float]] = defaultdict(list)
    for texts, weight in _texts(form, found):
        best: dict[str, float] = {}
        for text in texts:
            for name, strength in knowledge().form_phrases.read(text).items():
                best[name] = max(best.get(name, 0), strength)
        for name, strength in best.items():
            evidence[name].append(weight * strength)
    return Scores(float, {name: pool(weights, _ECHO) for name, weights in evidence.items()})


def _texts(form: Form, found: Sequence[Field]) -> Iterator[tuple[Sequence[str | None], float]]:
    buttons = [control for control in form.controls if control.kind in SENDERS]
    yield [button.label for button in buttons[:1]], _BUTTONS
    yield [button.label for button in buttons[1:]], _TEXT
    yield (
        [
            text
            for button in buttons[:1]
            for text in (button.name, button.id, button.classes, *button.values)
        ],
        _TEXT,
    )
    yield [path(form.action)], _PAGE if form.action == form.url else _ACTION
    yield [form.name, form.id, form.classes], _NAMES
    yield [form.heading], _HEADING
    yield (
        [
            text
            for part in found
            if shape(part) in BOXES
            for text in (part.name, part.controls[0].id)
        ],
        _FIELD_NAMES,
    )
    yield [control.name for control in form.controls if control.kind == "hidden"], _PAGE
    text = form.text
    for link in filter(None, form.links):  # Links lead to other forms.
        text = text.replace(link, " ", 1)
    yield [text], _TEXT
    yield [path(form.url)], _PAGE
