"""Infers the subject of a search form, such as airfare, and the role that each field has in it.

Each subject is tried in turn: the topics that the fields would have under it, and the form's words,
give its score. The best subject, and a field's place among its neighbours, then turn its topic into
a role: the second date of a hotel's form is the check-out date.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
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
from vidas.forms.classification.topic_rules import (
    MIN_ORDERED,
    SURE_TOPIC,
    Hints,
    TopicChooser,
    look,
)
from vidas.forms.classification.vocabulary import Subject, after_host, subject_vocabulary, words
from vidas.forms.form import SUBMIT_KINDS, Field, Form

#: The types of form that have subjects. In any other, it takes much more evidence to find one.
_SUBJECT_TYPES = ("search", "other", "order/add to cart")
#: The score from which a form has a subject, what a wrong type adds, and the score that is sure.
_MIN_SUBJECT, _WRONG_TYPE, _SURE_SUBJECT = 4.2, 6.0, 14.0
#: The weight of each source of evidence for a subject.
_BUTTON, _HEADING, _LABELS, _NAMES, _TEXT, _PAGE = 5.0, 4.5, 4.5, 3.0, 2.5, 1.0
_DISCOUNT = 0.5
#: What a topic counts that only the order of the fields suggests, and from which score it is sure.
_GUESSED, _FULL_TOPIC = 0.3, 5.0
#: A list of small numbers is evidence for a count, whatever it says.
_GUESSED_COUNT = 0.7
#: Hints raise every score a little, and so the one that is needed.
_HINTED = 0.5
#: What a subject loses if it has no use for any of the fields, and if it has for only one.
_FOREIGN, _LONE = 3.0, 2.5
#: What each meaning that no search asks for takes off, and the score from which a field has it.
_PERSONAL, _CLEAR_MEANING = 2.5, 5.5
_PERSONAL_MEANINGS = {
    *("salutation", "first name", "email", "phone", "tax number", "comment text"),
    *("first address line", "second address line", "street and number", "house number"),
    *("card number", "card code", "card expiry", "expiry month", "expiry year", "cardholder"),
}


class SubjectReading(NamedTuple):
    """What the rules make of a form's subject. None stands for no answer."""

    subject: str | None
    #: How strong the evidence for the subject is, from 0 to 1.
    strength: float
    #: For each field, its topic whatever the subject, and its role in this one.
    topics: list[str | None]
    roles: list[str | None]


def read_subject(
    form: Form,
    fields: Sequence[Field],
    type_scores: Sequence[Scores],
    form_types: Probabilities,
    hints: Hints | None,
) -> SubjectReading:
    """Return a form's subject and the role of each of these fields, which have `type_scores`."""
    chooser = TopicChooser(fields, type_scores)
    topics = chooser.choose(None)
    without = SubjectReading(
        None, 0, topics, _name_roles(fields, _sure(topics, chooser.scores), None)
    )
    if any(field.kind == "password" for field in fields):
        return without
    rival = max((p for name, p in form_types.items() if name not in _SUBJECT_TYPES), default=0)
    doubt = _WRONG_TYPE * rival**2 + _PERSONAL * len(personal_meanings(type_scores))
    if hints and doubt < _PERSONAL and len(form.fields) >= MIN_ORDERED:
        chooser.add_hints(hints)
        doubt += _HINTED
    scores = _score_subjects(form, fields, chooser)
    if scores.get(name := likeliest(scores), 0) < _MIN_SUBJECT + doubt:
        return without
    subject = subject_vocabulary().subjects[name]
    roles = _name_roles(fields, chooser.choose(subject), subject)
    return SubjectReading(name, min(scores[name] / _SURE_SUBJECT, 1), topics, roles)


def personal_meanings(type_scores: Sequence[Scores]) -> set[str]:
    """Return what a form asks about a person or a payment. A checkout has places and dates too."""
    clear = {likeliest(s) for s in type_scores if max(s.values(), default=0) >= _CLEAR_MEANING}
    return clear & _PERSONAL_MEANINGS


def _sure(topics: Sequence[str | None], all_scores: Sequence[Scores]) -> list[str | None]:
    """Return the topics without those that are ill founded, other than places and dates."""
    sure = {"place", "date"} | {
        topic
        for topic, scores in zip(topics, all_scores, strict=True)
        if topic and scores.get(topic, 0) >= SURE_TOPIC
    }
    return [topic if topic in sure else None for topic in topics]


def _score_subjects(form: Form, fields: Sequence[Field], chooser: TopicChooser) -> dict[str, float]:
    """Return the score of each subject for which the form's words give any evidence."""
    known = subject_vocabulary()
    hinted = {topic for scores in chooser.scores for topic in scores}
    evidence: defaultdict[str, list[float]] = defaultdict(list)
    for text, weight in _subject_texts(form, fields):
        for name, strength in known.subject_phrases.match(text).items():
            evidence[name].append(weight * strength)
    scores = {}
    for name, subject in known.subjects.items():
        if hinted & subject.expected or name in evidence:
            topics = chooser.choose(subject)
            present = _presence(fields, topics, chooser.scores)
            if present.keys() & subject.expected:
                from_topics = sum(subject.topics.get(t, 0) * sure for t, sure in present.items())
                scores[name] = from_topics + discounted_sum(evidence[name], _DISCOUNT)
                scores[name] -= _misfit(fields, topics, subject)
    return scores


def _misfit(fields: Sequence[Field], topics: Sequence[str | None], subject: Subject) -> float:
    """Return what a subject loses for the boxes and lists that it has no use for."""
    pairs = zip(fields, topics, strict=True)
    used = [t in subject.expected for field, t in pairs if shape(field) not in ("button", "tick")]
    return _FOREIGN * used.count(False) / (len(used) or 1) + _LONE * (used.count(True) < 2)


def _presence(
    fields: Sequence[Field], topics: Sequence[str | None], all_scores: Sequence[Scores]
) -> dict[str, float]:
    """Return how surely, up to 1, a form has each topic, and each pair that subjects weigh."""
    found: defaultdict[str, list[float]] = defaultdict(list)
    for field, topic, scores in zip(fields, topics, all_scores, strict=True):
        if topic:
            least = _GUESSED_COUNT if look(field) == "count" else _GUESSED
            found[topic].append(min(1, least + (1 - least) * scores.get(topic, 0) / _FULL_TOPIC))
    present = {topic: max(each) for topic, each in found.items()}
    if len(found["place"]) > 1 and found["date"]:
        present["two places"] = fmean(sorted(found["place"])[-2:])
    for topic in "date", "time":
        if len(_values(fields, topics, topic)) > 1:
            present[f"two {topic}s"] = fmean(sorted(found[topic])[-2:])
    return present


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
