"""What a field means, going by its own markup and words, and then by its form and its neighbours."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from vidas.forms.form import SENDERS, Field
from vidas.forms.inference.answers import Chances
from vidas.forms.inference.knowledge import knowledge
from vidas.forms.inference.parts import BOXES, shape
from vidas.forms.inference.phrases import Phrasebook, words

#: By meaning, on the scale of log odds.
Scores = defaultdict[str, float]

_REFINEMENT = "search category / refinement"
#: What a meaning scores from the shape of the control alone.
_USUAL = {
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
_KIND, _AUTOCOMPLETE, _OPTIONS = 4.0, 6.0, 6.0
_LABEL, _NAME, _SHOWN, _ID, _CLASSES, _STEM = 6.5, 5.5, 5.0, 4.0, 2.5, 2.5
#: A name, an id and a class tend to repeat one another, so each further source counts for less.
_ECHO = 0.45
#: The score of all that is unknown.
_UNKNOWN = 2.0
_MAX_OPTIONS = 40
#: The last part of `user[email]`, `form.email` or `main$email` says more than the rest.
_LEAF = re.compile(r"[^\[\].$:]*[^\W\d_][^\[\].$:]*")
_DIALLING = re.compile(r"\+\d{1,3}\b(?![.,%])")
_REPEATS = {"password": "password confirmation", "email": "email confirmation"}
_CUES = Phrasebook(
    {
        "again": "confirm, conf, again, repeat, retype, re enter, re, verify, verification, répéter, retapez, "
        "bestätig, wiederhol, repetir, repita, repite, conferma, ripeti, herhaal, bevestig, powtórz, potwierdź, znovu, "
        "upprepa, tekrar, повтор, подтвер, еще раз, 確認, 再入力, 确认, 확인, تأكيد",
        "new": "new, nouveau, neues, nueva, nova, nuova, nieuw, nowe, новый, 新しい, 新密码",
        "or": "or, ou, oder, o, of, lub, nebo, eller, veya, или, або, または, 或, 또는, أو",
    }
)


def own_scores(part: Field) -> Scores:
    """The evidence for each meaning in the field itself."""
    known, control = knowledge(), part.controls[0]
    evidence: defaultdict[str, list[float]] = defaultdict(list)
    for text, weight in _texts(part):
        for meaning, strength in known.field_phrases.read(text).items():
            evidence[meaning].append(weight * strength)
    scores = Scores(float, _USUAL.get(shape(part), {}))
    for meaning, weights in evidence.items():
        scores[meaning] += pool(weights, _ECHO)
    for meaning in known.kinds.get(part.kind, ()):
        scores[meaning] += _KIND
    for token in dict.fromkeys(control.autocomplete.lower().split()):
        for meaning in known.autocomplete.get(token, ()):
            scores[meaning] += _AUTOCOMPLETE
    if shape(part) in ("list", "radio"):
        for meaning, strength in _offered(part.values).items():
            scores[meaning] += _OPTIONS * strength
    if shape(part) in BOXES:
        _read_box(part, scores)
    return Scores(
        float,
        {meaning: scores[meaning] for meaning in known.takes[shape(part)] if scores.get(meaning)},
    )


def _texts(part: Field) -> Iterator[tuple[str | None, float]]:
    control = part.controls[0]
    yield part.label, _LABEL
    shown = (
        control.placeholder,
        control.title,
        control.label,
        *(part.values or control.values)[:1],
    )
    yield from ((text, _SHOWN) for text in dict.fromkeys(shown) if text and text != part.label)
    leaf = (_LEAF.findall(part.name[-200:]) or [""])[-1]
    yield leaf, _NAME
    yield part.name.rpartition(leaf)[0] if leaf else "", _STEM
    if control.id != part.name:
        yield control.id, _ID
    yield control.classes, _CLASSES


def _offered(options: Sequence[str]) -> Mapping[str, float]:
    """What the options suggest, up to 1."""
    found = Scores(float)
    for option in options[:_MAX_OPTIONS]:
        for meaning, strength in knowledge().option_phrases.read(option).items():
            found[meaning] = min(1.0, found[meaning] + strength**2 / 2)
    found[_REFINEMENT] /= 2
    if (
        sum(bool(_DIALLING.search(option)) for option in options[:_MAX_OPTIONS]) > 1
        and "time zone" not in found
    ):
        found["dialling code"], found["country"] = 1.5, 0.0
    numbers = [int(option) for option in options if option.isdecimal() and len(option) < 5]
    if len(numbers) > 2 and len(numbers) >= len(options) - 2:
        if all(1890 < number < 2100 for number in numbers):
            found["year"] = 0.8
        elif (len(numbers), max(numbers)) == (31, 31):
            found["day"] = 0.9
        elif (len(numbers), max(numbers)) == (12, 12):
            found["month"] = 0.6
        elif min(numbers) <= 1:
            found["product quantity"] = 0.2
    return found


def _read_box(part: Field, scores: Scores) -> None:
    control = part.controls[0]
    if "@" in control.placeholder or any("@" in value for value in control.values):
        scores["email"] += 4
    if any(
        _DIALLING.fullmatch(text or "")
        for text in (part.label, control.placeholder, *control.values)
    ):
        scores["dialling code"] += 4
    if control.values == ("1",):
        scores["product quantity"] += 3
    if control.concealed:
        scores["honeypot"] += 3
    if control.readonly:
        scores["other read-only"] += 4
    for text in (part.label, control.placeholder, *control.values[:1]):
        said = knowledge().field_phrases.read(text)
        if (
            "email" in said
            and "username" in said
            and ("or" in _CUES.read(text) or "/" in (text or ""))
        ):
            scores["username or email"] = max(scores["email"], scores["username"]) + 4


def in_context(parts: Sequence[Field], own: Sequence[Scores], form_types: Chances) -> list[Scores]:
    """The scores again, now that the form's type and the other fields are known."""
    known = knowledge()
    chances = [softmax(scores) for scores in own]
    result = [scores.copy() for scores in own]
    for form_type, chance in form_types.items():
        for meaning, weight in known.expects[form_type].items():
            for part, scores in zip(parts, result, strict=True):
                if meaning in known.takes[shape(part)]:
                    scores[meaning] += chance * weight
        for meaning, weight in known.needs[form_type].items():
            able = [
                number for number, part in enumerate(parts) if meaning in known.takes[shape(part)]
            ]
            if able:
                result[max(able, key=lambda number: _claim(chances[number], meaning))][meaning] += (
                    chance * weight
                )
    if not any(part.kind in SENDERS for part in parts):
        for part, scores in zip(parts, result, strict=True):
            if part.kind == "button":
                scores["submit button"] += 2
    _find_repeats(parts, result, form_types)
    _share_out_names(result)
    return result


def _claim(chances: Chances, meaning: str) -> float:
    """How well a field would fill a vacancy: it has that meaning, or none."""
    return chances.get(meaning, 0) + (1 - sum(chances.values())) / 2


def _find_repeats(parts: Sequence[Field], scores: Sequence[Scores], form_types: Chances) -> None:
    seen: dict[str, int] = {}
    for number, (part, own) in enumerate(zip(parts, scores, strict=True)):
        meaning = likeliest(own)
        if meaning not in _REPEATS:
            continue
        if meaning in seen:
            cues = {
                cue
                for text in (part.label, part.name, part.controls[0].placeholder)
                for cue in _CUES.read(text)
            }
            follows = meaning == "password" or words(part.name)[-1:] == ("2",)
            if "again" in cues:
                lead = 3.0
            elif follows and number - seen[meaning] <= 2:
                lead = -1.0 if "new" in cues else 1.5 - 4 * form_types.get("login", 0)
            else:
                lead = -2.0
            own[_REPEATS[meaning]] = own[meaning] + lead
        seen[meaning] = number


def _share_out_names(scores: Sequence[Scores]) -> None:
    """A plain "name" is the half that its neighbour lacks, and half a name with no other half may be the whole."""
    best = [likeliest(own) for own in scores]
    halves = {"first name": "last name", "last name": "first name"}
    for number, (own, meaning) in enumerate(zip(scores, best, strict=True)):
        beside = {*best[max(number - 2, 0) : number], *best[number + 1 : number + 3]}
        if meaning == "full name" and len(present := beside & halves.keys()) == 1:
            own[halves[present.pop()]] = own[meaning] + 2
        elif meaning in halves and not beside & {halves[meaning], "full name"}:
            own[meaning] -= 1.5


def likeliest(scores: Mapping[str, float]) -> str:
    return max(scores, key=scores.__getitem__, default="other")


def pool(weights: Sequence[float], echo: float) -> float:
    """The sum of evidence that is not independent: each piece counts `echo` times as much as the stronger before it."""
    return sum(weight * echo**rank for rank, weight in enumerate(sorted(weights, reverse=True)))


def softmax(scores: Mapping[str, float]) -> dict[str, float]:
    """Chances from scores. The weaker the scores, the further the chances fall short of 1."""
    odds = {name: math.exp(score) for name, score in scores.items()}
    total = sum(odds.values()) + math.exp(_UNKNOWN)
    return {name: value / total for name, value in odds.items()}
