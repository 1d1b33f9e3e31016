"""Infers the subject of a search form, such as airfare, and the role that each field has in it.

A field's words give its topic, such as a date. The topics and the form's words give the subject.
The subject, and a field's place among its neighbours, then turn its topic into a role: the second
date of a hotel's form is the check-out date.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from vidas.forms.classification.field_rules import (
    Probabilities,
    Scores,
    discounted_sum,
    likeliest,
    score_field,
    shape,
    weighted_texts,
)
from vidas.forms.classification.vocabulary import Subject, after_host, subject_vocabulary, words
from vidas.forms.form import SUBMIT_KINDS, Field, Form

#: The types of form that have subjects. In any other, it takes much more evidence to find one.
_SUBJECT_TYPES = ("search", "other", "order/add to cart")
#: The scores from which a field has a topic and a form a subject, and what a wrong type adds.
_MIN_TOPIC, _MIN_SUBJECT, _WRONG_TYPE = 3.0, 5.0, 5.0
#: From this score up, a field has its topic even in a form that does not expect it.
_SURE_TOPIC = 4.5
_SURE_SUBJECT = 14.0
#: How many times its score a topic gets in a form whose subject has it.
_EXPECTED = 1.3
#: The weight of each source of evidence for a subject.
_BUTTON, _HEADING, _LABELS, _NAMES, _TEXT, _PAGE = 5.0, 4.5, 4.5, 3.0, 2.5, 1.0
_KIND, _OPTIONS = 7.0, 6.0
_DISCOUNT = 0.5
_MAX_OPTIONS = 30

#: What a value or an option of these topics looks like.
_PATTERNS = {
    "date": re.compile(r"\d{1,4}[-./]\d{1,2}[-./]\d{2,4}"),
    "time": re.compile(r"\b\d\d?(:\d\d|h\d\d|\s?[ap]m\b)", re.IGNORECASE),
    "year": re.compile(r"^\D*(19|20)\d\d\D*$"),
    "price": re.compile(r"[$€£₽]|\d\s?(kr|zł|kč|eur|usd|chf|руб)", re.IGNORECASE),
    "mileage": re.compile(r"\d[ .,]?000\s?(km|mi|км)", re.IGNORECASE),
    "radius": re.compile(r"^\D*\d{1,3}\s?(km|mi|км)", re.IGNORECASE),
    "floor area": re.compile(r"\d\s?(m²|m2|м²|sq)", re.IGNORECASE),
}
#: In "Departure" or "From", a place and a date are this close.
_TOO_CLOSE = 1.0
_PLACE_OR_DATE = "place or date"
#: A field with one of these meanings may be any of its subject's usual fields.
_UNCLEAR = ("other", "other read-only", "search query", "journey")


class SubjectReading(NamedTuple):
    """What the rules make of a form's subject. None stands for no answer."""

    subject: str | None
    #: How strong the evidence for the subject is, from 0 to 1.
    strength: float
    #: For each field, its topic whatever the subject, and its role in this one.
    topics: list[str | None]
    roles: list[str | None]


def read_subject(form: Form, fields: Sequence[Field], form_types: Probabilities) -> SubjectReading:
    """Return a form's subject and the role of each of these fields."""
    scores = [_score_topics(field) for field in fields]
    topics = _choose_topics(fields, scores, None)
    fitting = sum(form_types.get(name, 0) for name in _SUBJECT_TYPES)
    subjects = _score_subjects(form, fields, topics)
    name = likeliest(subjects)
    has_password = any(field.kind == "password" for field in fields)
    if has_password or subjects.get(name, 0) < _MIN_SUBJECT + _WRONG_TYPE * (1 - fitting):
        roles = _name_roles(fields, _sure(topics, scores, ("place", "date")), None)
        return SubjectReading(None, 0, topics, roles)
    subject = subject_vocabulary().subjects[name]
    expected = subject.expected | subject.roles.keys()
    in_subject = _sure(_choose_topics(fields, scores, subject), scores, expected)
    strength = min(subjects[name] / _SURE_SUBJECT, 1)
    return SubjectReading(name, strength, topics, _name_roles(fields, in_subject, subject))


def _sure(
    topics: Sequence[str | None], all_scores: Sequence[Scores], expected: Container[str]
) -> list[str | None]:
    """Return the topics without those that are neither expected nor well founded."""
    sure = {
        t
        for t, scores in zip(topics, all_scores, strict=True)
        if t and scores.get(t, 0) >= _SURE_TOPIC
    }
    return [topic if topic in sure or topic in expected else None for topic in topics]


def _score_topics(field: Field) -> Scores:
    """Return the evidence for each topic in the field itself."""
    known = subject_vocabulary()
    if not (possible := known.topics_by_shape.get(shape(field))):
        return Scores(float)
    evidence: defaultdict[str, list[float]] = defaultdict(list)
    for text, weight in weighted_texts(field):
        for topic, strength in known.topic_phrases.match(text).items():
            evidence[topic].append(weight * strength)
    scores = Scores(float, {t: discounted_sum(found, _DISCOUNT) for t, found in evidence.items()})
    for topic, strength in _value_evidence(field).items():
        scores[topic] += _OPTIONS * strength
    if shape(field) == "date" or field.kind == "time":
        scores["time" if field.kind == "time" else "date"] += _KIND
    return Scores(float, {topic: score for topic, score in scores.items() if topic in possible})


def _value_evidence(field: Field) -> Mapping[str, float]:
    """Return how strongly a field's options, value or placeholder suggest each topic, up to 1."""
    control, found = field.controls[0], Scores(float)
    options = field.values[:_MAX_OPTIONS]
    for option in options:
        for topic, strength in subject_vocabulary().option_phrases.match(option).items():
            found[topic] = min(1.0, found[topic] + strength**2 / 2)
    shown = options or [text for text in (*control.values, control.placeholder) if text]
    for topic, pattern in _PATTERNS.items():
        if shown and 2 * sum(bool(pattern.search(text)) for text in shown) >= len(shown):
            found[topic] = max(found[topic], 0.8)
    if field.values[-1:] == ("31",):
        found["date"] = 1.0
    return found


def _choose_topics(
    fields: Sequence[Field], all_scores: Sequence[Scores], subject: Subject | None
) -> list[str | None]:
    """Return each field's topic, given its neighbours and its form's subject if that is known."""
    expected = subject.expected if subject else frozenset()
    topics: list[str | None] = []
    for index, (field, own) in enumerate(zip(fields, all_scores, strict=True)):
        scores = {t: score * (_EXPECTED if t in expected else 1) for t, score in own.items()}
        topic = likeliest(scores) if max(scores.values(), default=0) >= _MIN_TOPIC else None
        if (
            topic in ("place", "date")
            and abs(own.get("place", -9) - own.get("date", -9)) < _TOO_CLOSE
        ):
            topic = _PLACE_OR_DATE
        before = topics[-1] if topics else None
        if topic == "year" and before == "date":
            topic = before
        elif _is_open_range(topics) and _only_says_end(field, own):
            topic = before if fields[index - 1].kind == field.kind else topic
        topics.append(topic)
    _settle_places_and_dates(topics, subject)
    if subject:
        _fill_usual(fields, topics, subject)
    return topics


def _is_open_range(topics: Sequence[str | None]) -> bool:
    """Return whether the last of these topics is a range of amounts that has only one end yet."""
    last, earlier = [None, None, *topics][:-3:-1]
    return last in subject_vocabulary().ends and last not in ("place", "date", earlier)


def _only_says_end(field: Field, scores: Scores) -> bool:
    """Return whether a field says no more of itself than "to", or nothing at all."""
    if not words(field.label):
        return max(scores.values(), default=0) < _MIN_TOPIC
    said = _end_words(field.label).get("end", 0)
    return said == 1 and not _value_evidence(field).keys() & {"place", "date"}


def _settle_places_and_dates(topics: list[str | None], subject: Subject | None) -> None:
    """Take fields such as "From" for places until the form has its places, and then for dates."""
    if subject:
        wanted = subject.usual.count("place")
    else:
        trip = [topic for topic in topics if topic in ("place", "date", _PLACE_OR_DATE)]
        wanted = 1 if trip == ["place", _PLACE_OR_DATE, _PLACE_OR_DATE] else 2
    for index, topic in enumerate(topics):
        if topic == _PLACE_OR_DATE:
            is_place = topics.count("place") < wanted and "date" not in topics[:index]
            topics[index] = "place" if is_place else "date"


def _fill_usual(fields: Sequence[Field], topics: list[str | None], subject: Subject) -> None:
    """Give the usual topics that a form lacks to its first text boxes, if they have none."""
    boxes = [i for i, field in enumerate(fields) if shape(field) in ("line", "date")]
    for index, topic in zip(boxes, subject.usual, strict=False):
        is_unknown = topics[index] is None and likeliest(score_field(fields[index])) in _UNCLEAR
        if is_unknown and topics.count(topic) < subject.usual.count(topic):
            topics[index] = topic


def _score_subjects(form: Form, fields: Sequence[Field], topics: Sequence[str | None]) -> Scores:
    """Return the score of each subject that one of the form's topics belongs to."""
    known = subject_vocabulary()
    present = {topic for topic in topics if topic}
    if topics.count("place") > 1 and "date" in present:
        present.add("two places")
    if len(_values(fields, topics, "date")) > 1:
        present.add("two dates")
    evidence: defaultdict[str, list[float]] = defaultdict(list)
    for text, weight in _subject_texts(form, fields) if present else ():
        for name, strength in known.subject_phrases.match(text).items():
            evidence[name].append(weight * strength)
    scores = Scores(float)
    for name, subject in known.subjects.items():
        if present & subject.expected:
            from_topics = sum(subject.topics.get(topic, 0) for topic in present)
            scores[name] = from_topics + discounted_sum(evidence[name], _DISCOUNT)
    return scores


def _subject_texts(form: Form, fields: Sequence[Field]) -> Iterator[tuple[str | None, float]]:
    yield form.heading, _HEADING
    yield form.text, _TEXT
    yield after_host(form.url), _PAGE
    yield f"{form.name} {form.id} {form.classes}", _NAMES
    if form.action != form.url:
        yield after_host(form.action), _NAMES
    for field in fields:
        if shape(field) != "button":
            yield field.label or field.controls[0].placeholder, _LABELS
            yield field.name, _TEXT
        elif field.kind in SUBMIT_KINDS:
            yield field.label, _BUTTON


def _name_roles(
    fields: Sequence[Field], topics: Sequence[str | None], subject: Subject | None
) -> list[str | None]:
    known = subject_vocabulary()
    roles: list[str | None] = [None] * len(fields)
    for topic in filter(None, set(topics)):
        names = (subject.roles if subject else {}).get(topic) or known.ends.get(topic, [topic])
        values = _values(fields, topics, topic)
        ends = [_end(fields[value[0]], is_place=topic == "place") for value in values]
        if not subject and topic in ("place", "date", "time") and ends == [None] * len(ends):
            continue  # A town or a date of birth is no end of anything.
        if len(values) == 2 and (ends != [1, 0] or topic in ("date", "time")):
            ends = [0, 1]
        for value, end in zip(values, ends, strict=True):
            chosen = known.alone[topic] if end is None else end
            for index in value:
                roles[index] = names[min(chosen, len(names) - 1)]
    return roles


def _values(fields: Sequence[Field], topics: Sequence[str | None], topic: str) -> list[list[int]]:
    """Return the indices of a topic's fields, with the parts of one date or time together."""
    values: list[list[int]] = []
    parts: set[str | None] = set()
    for index in (i for i, each in enumerate(topics) if each == topic):
        part = _part(fields[index]) if topic in ("date", "time") else None
        if not values or values[-1][-1] != index - 1 or {part, None} & parts or part is None:
            values.append([])
            parts = set()
        values[-1].append(index)
        parts.add(part)
    return values


def _part(field: Field) -> str | None:
    """Return what tells a part of a date or a time from the other parts, or None for a whole."""
    own = likeliest(score_field(field))
    if own in ("day", "month", "year"):
        return own
    return field.values[-1] if field.values else None


def _end(field: Field, *, is_place: bool = False) -> int | None:
    """Return 0 if a field says that it is the start of a range, and 1 if the end."""
    lead = 0.0
    for text, weight in weighted_texts(field):
        said = _end_words(text)
        lead += weight * (said.get("end", 0) - said.get("start", 0))
        if is_place:
            lead += weight * (said.get("destination", 0) - said.get("origin", 0))
    return int(lead > 0) if lead else None


def _end_words(text: str | None) -> Mapping[str, float]:
    return subject_vocabulary().end_phrases.match(text)


def range_role(field: Field) -> str | None:
    """Return a role for an end of a range of any other thing, so that its two ends differ.

    >>> from vidas.forms import Control
    >>> range_role(Field(kind="text", label="Weight (maximum)", controls=(Control(kind="text"),)))
    'max weight'
    """
    said = words(field.label)
    ends = [
        max(_end_words(word).items(), key=lambda pair: pair[1], default=("", 0)) for word in said
    ]
    marks = {0: ends[0], len(said) - 1: ends[-1]} if 1 < len(said) < 5 else {}
    for index, (end, strength) in marks.items():
        if end in ("start", "end") and strength == 1 and shape(field) in ("line", "number", "list"):
            rest = " ".join(said[:index] + said[index + 1 :])
            return f"{'min' if end == 'start' else 'max'} {rest}"
    return None
