"""Scores what a field means: by its own markup and words, then by its form and its neighbours.

A meaning is a table of fields.toml. It is a field's type, or a finer kind of one.
"""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from vidas.forms.classification.vocabulary import PhraseMatcher, vocabulary, words
from vidas.forms.form import BUTTON_KINDS, SUBMIT_KINDS, Field

#: By meaning or type, on the scale of log odds.
Scores = defaultdict[str, float]
#: By meaning or type. What is missing from 1 is the probability of something else.
Probabilities = Mapping[str, float]

_SHAPES = {
    "password": "secret",
    "textarea": "area",
    "number": "number",
    "select": "list",
    "checkbox": "tick",
    "radio": "radio",
    **dict.fromkeys(("date", "datetime-local", "month", "week"), "date"),
    **dict.fromkeys(BUTTON_KINDS, "button"),
    **dict.fromkeys(("file", "color", "range", "time"), "other"),
}
#: The shapes that a visitor types into.
TEXT_SHAPES = frozenset(("line", "secret", "area", "number", "date"))

_REFINEMENT = "search category / refinement"
#: What a meaning scores from the shape of the control alone.
_PRIORS = {
    "line": {"other": 2.0},
    "number": {"other": 1.0, "other number": 2.0, "product quantity": 1.0},
    "secret": {"password": 5.0},
    "area": {"other": 1.5, "comment text": 2.5},
    "list": {"other": 2.0, _REFINEMENT: -1.0},
    "tick": {"other": 2.0, _REFINEMENT: -1.0},
    "radio": {"other": 2.2, _REFINEMENT: -1.0},
    "date": {"full date": 4.0},
    "button": {"other": 2.0, "submit button": 1.0},
}
#: The weight of each source of evidence.
_KIND, _AUTOCOMPLETE, _OPTIONS = 4.0, 6.0, 6.0
_LABEL, _NAME, _SHOWN, _ID, _CLASSES, _NAME_PREFIX = 6.5, 5.5, 5.0, 4.0, 2.5, 2.5
#: A name, an id and a class tend to repeat one another, so each further source counts for less.
_DISCOUNT = 0.45
#: The score of all the meanings that are not known.
_UNKNOWN = 2.0
#: How far a trap leads whatever its name suggests. No type of form adds as much to a meaning.
_TRAP_LEAD = 6.0
_MAX_OPTIONS = 40

#: A part of `user[email]`, `form.email` or `main$email`. The last says more than the rest.
_NAME_PART = re.compile(r"[^\[\].$:]*[^\W\d_][^\[\].$:]*")
_DIALLING_CODE = re.compile(r"\+\d{1,3}\b(?![.,%])")
_CONFIRMATIONS = {"password": "password confirmation", "email": "email confirmation"}
_OTHER_HALF = {"first name": "last name", "last name": "first name"}
_CUE_WORDS = PhraseMatcher(
    {
        "again": "confirm, conf, again, repeat, retype, re enter, re, verify, verification, "
        "répéter, retapez, bestätig, wiederhol, repetir, repita, repite, conferma, ripeti, "
        "herhaal, bevestig, powtórz, potwierdź, znovu, upprepa, tekrar, повтор, подтвер, еще раз, "
        "確認, 再入力, 确认, 확인, تأكيد",
        "new": "new, nouveau, neues, nueva, nova, nuova, nieuw, nowe, новый, 新しい, 新密码",
        "or": "or, ou, oder, o, of, lub, nebo, eller, veya, или, або, または, 或, 또는, أو",
    }
)


def shape(field: Field) -> str:
    """Return how a field is filled in. Text, email, tel and the like are all a "line"."""
    return _SHAPES.get(field.kind, "line")


def usual_kind(label: str) -> str:
    """Return the kind of control that a label is usually on, for a form that is written by hand.

    >>> [usual_kind(label) for label in ("Password", "Remember me", "Town")]
    ['password', 'checkbox', 'text']
    """
    known = vocabulary()
    said = {name: p for name, p in known.field_phrases.match(label).items() if p > 0.55}
    for kind in "text", "password", "checkbox":
        if said.keys() & set(known.meanings_by_shape[_SHAPES.get(kind, "line")]) - {_REFINEMENT}:
            return kind
    return "text"


def score_field(field: Field) -> Scores:
    """Return the evidence for each meaning in the field itself."""
    known = vocabulary()
    evidence: defaultdict[str, list[float]] = defaultdict(list)
    for text, weight in weighted_texts(field):
        for meaning, strength in known.field_phrases.match(text).items():
            evidence[meaning].append(weight * strength)
    scores = Scores(float, _PRIORS.get(shape(field), {}))
    for meaning, weights in evidence.items():
        scores[meaning] += discounted_sum(weights, _DISCOUNT)
    for meaning in known.meanings_by_kind.get(field.kind, ()):
        scores[meaning] += _KIND
    for token in dict.fromkeys(field.controls[0].autocomplete.lower().split()):
        for meaning in known.meanings_by_autocomplete.get(token, ()):
            scores[meaning] += _AUTOCOMPLETE
    if shape(field) in ("list", "radio"):
        for meaning, strength in _option_evidence(field.values).items():
            scores[meaning] += _OPTIONS * strength
    if shape(field) in TEXT_SHAPES:
        _score_text_box(field, scores)
    if _is_trap(field):
        scores["honeypot"] = max(scores.values()) + _TRAP_LEAD
    possible = known.meanings_by_shape[shape(field)]
    return Scores(float, {meaning: scores[meaning] for meaning in possible if scores.get(meaning)})


def _is_trap(field: Field) -> bool:
    """Return whether a field is a text box that a person can neither see nor know the use of."""
    control = field.controls[0]
    is_labelled = field.label or control.placeholder
    return control.concealed and not is_labelled and shape(field) in ("line", "area", "number")


def weighted_texts(field: Field) -> Iterator[tuple[str | None, float]]:
    """Yield each text of a field that may say what it is for, with the weight of its evidence."""
    control = field.controls[0]
    yield field.label, _LABEL
    first_value = (field.values or control.values)[:1]
    shown = dict.fromkeys((control.placeholder, control.title, control.label, *first_value))
    yield from ((text, _SHOWN) for text in shown if text and text != field.label)
    if name_parts := _NAME_PART.findall(field.name[-200:]):
        yield name_parts[-1], _NAME
        yield field.name.rpartition(name_parts[-1])[0], _NAME_PREFIX
    if control.id != field.name:
        yield control.id, _ID
    yield control.classes, _CLASSES


def _option_evidence(options: Sequence[str]) -> Mapping[str, float]:
    """Return how strongly a list's options suggest each meaning, mostly up to 1."""
    found = Scores(float)
    for option in options[:_MAX_OPTIONS]:
        for meaning, strength in vocabulary().option_phrases.match(option).items():
            found[meaning] = min(1.0, found[meaning] + strength**2 / 2)
    found[_REFINEMENT] /= 2
    codes = [option for option in options[:_MAX_OPTIONS] if _DIALLING_CODE.search(option)]
    if len(codes) > 1 and "time zone" not in found:
        found["dialling code"], found["country"] = 1.5, 0.0
    numbers = [int(option) for option in options if option.isdecimal() and len(option) < 5]
    if len(numbers) > 2 and len(numbers) >= len(options) - 2:
        if all(1890 < number < 2100 for number in numbers):
            found["year"] = 0.8
        elif len(numbers) == max(numbers) == 31:
            found["day"] = 0.9
        elif len(numbers) == max(numbers) == 12:
            found["month"] = 0.6
        elif min(numbers) <= 1:
            found["product quantity"] = 0.2
    return found


def _score_text_box(field: Field, scores: Scores) -> None:
    """Add the evidence that only a field which is typed into can give."""
    control = field.controls[0]
    texts = [field.label or "", control.placeholder, *control.values]
    if any("@" in text for text in (control.placeholder, *control.values)):
        scores["email"] += 4
    if any(map(_DIALLING_CODE.fullmatch, texts)):
        scores["dialling code"] += 4
    if control.values == ("1",):
        scores["product quantity"] += 3
    if control.concealed:
        scores["honeypot"] += 3
    if control.readonly:
        scores["other read-only"] += 4
    for text in texts[:3]:
        names_both = {"email", "username"} <= vocabulary().field_phrases.match(text).keys()
        if names_both and ("or" in _CUE_WORDS.match(text) or "/" in text):
            scores["username or email"] = max(scores["email"], scores["username"]) + 4


def score_in_form(
    fields: Sequence[Field], own_scores: Sequence[Scores], form_types: Probabilities
) -> list[Scores]:
    """Return each field's scores again, now that its form's type and its neighbours are known."""
    known = vocabulary()
    alone = [softmax(scores) for scores in own_scores]
    result = [scores.copy() for scores in own_scores]
    fields_by_meaning: defaultdict[str, list[int]] = defaultdict(list)
    for index, field in enumerate(fields):
        for meaning in known.meanings_by_shape[shape(field)]:
            fields_by_meaning[meaning].append(index)
    for form_type, probability in form_types.items():
        for meaning, weight in known.expects[form_type].items():
            for index in fields_by_meaning[meaning]:
                result[index][meaning] += probability * weight
        for meaning, weight in known.needs[form_type].items():
            if able := fields_by_meaning[meaning]:
                best = max(able, key=lambda index: _suitability(alone[index], meaning))
                result[best][meaning] += probability * weight
    if not any(field.kind in SUBMIT_KINDS for field in fields):
        for field, scores in zip(fields, result, strict=True):
            if field.kind == "button":
                scores["submit button"] += 2
    _score_confirmations(fields, result, form_types)
    _score_name_halves(result)
    return result


def _suitability(meanings: Probabilities, needed: str) -> float:
    """Return how well a field suits a meaning that its form needs: by having it, or no other."""
    return meanings.get(needed, 0) + (1 - sum(meanings.values())) / 2


def _score_confirmations(
    fields: Sequence[Field], all_scores: Sequence[Scores], form_types: Probabilities
) -> None:
    """Score a second password or email field as the confirmation of the first."""
    last_seen: dict[str, int] = {}
    for index, (field, scores) in enumerate(zip(fields, all_scores, strict=True)):
        meaning = likeliest(scores)
        if meaning in _CONFIRMATIONS and meaning in last_seen:
            texts = (field.label, field.name, field.controls[0].placeholder)
            cues = {cue for text in texts for cue in _CUE_WORDS.match(text)}
            may_repeat = meaning == "password" or words(field.name)[-1:] == ("2",)
            if "again" in cues:
                lead = 3.0
            elif may_repeat and index - last_seen[meaning] <= 2:
                lead = -1.0 if "new" in cues else 1.5 - 4 * form_types.get("login", 0)
            else:
                lead = -2.0
            scores[_CONFIRMATIONS[meaning]] = scores[meaning] + lead
        last_seen[meaning] = index


def _score_name_halves(all_scores: Sequence[Scores]) -> None:
    """Take a plain "name" for the half that its neighbour lacks, and doubt a half that is alone."""
    best = [likeliest(scores) for scores in all_scores]
    for index, (scores, meaning) in enumerate(zip(all_scores, best, strict=True)):
        nearby = {*best[max(index - 2, 0) : index], *best[index + 1 : index + 3]}
        if meaning == "full name" and len(halves := nearby & _OTHER_HALF.keys()) == 1:
            scores[_OTHER_HALF[halves.pop()]] = scores[meaning] + 2
        elif meaning in _OTHER_HALF and not nearby & {_OTHER_HALF[meaning], "full name"}:
            scores[meaning] -= 1.5


def likeliest(scores: Mapping[str, float]) -> str:
    """Return the meaning with the highest score, or "other" if there is none."""
    return max(scores, key=scores.__getitem__, default="other")


def discounted_sum(weights: Iterable[float], discount: float) -> float:
    """Return the sum of related evidence, in which each weaker weight is discounted once more."""
    return sum(weight * discount**rank for rank, weight in enumerate(sorted(weights, reverse=True)))


def softmax(scores: Mapping[str, float]) -> Probabilities:
    """Turn scores into probabilities. The weaker the scores, the further these fall short of 1."""
    odds = {name: math.exp(score) for name, score in scores.items()}
    total = sum(odds.values()) + math.exp(_UNKNOWN)
    return {name: value / total for name, value in odds.items()}
