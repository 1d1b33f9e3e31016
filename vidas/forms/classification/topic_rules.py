"""Infers what each field of a search form asks about, such as a place or a price.

A field's own words and options come first. Where they say little, its neighbours help, and so does
the order in which the forms of a subject usually ask for things.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from vidas.forms.classification.field_rules import (
    Scores,
    discounted_sum,
    likeliest,
    shape,
    weighted_texts,
)
from vidas.forms.classification.vocabulary import Subject, subject_vocabulary, words
from vidas.forms.form import Field

#: Returns how strongly a label suggests each topic, up to 1, by other means than the vocabulary.
Hints = Callable[[str], Mapping[str, float]]

#: The score from which a field has a topic, and a topic that its form's subject expects.
_MIN_TOPIC, _MIN_EXPECTED = 3.0, 2.3
#: From this score up, a field has its topic even in a form that does not expect it.
SURE_TOPIC = 4.5
#: How many times its score a topic gets in a form whose subject has it.
_EXPECTED = 1.3
#: The weight of a control's kind and of its options, and how each further source is discounted.
_KIND, _OPTIONS, _DISCOUNT = 7.0, 6.0, 0.5
#: The weight of a hint, and how many fields of a form get any.
_HINT, _MAX_HINTED = 5.0, 20
_MAX_OPTIONS = 30
#: In "Departure" or "From", a place and a date are this close.
_TOO_CLOSE = 1.0
_PLACE_OR_DATE = "place or date"
#: From this score up, a field clearly has a common type.
_CLEAR_TYPE = 5.0
#: The common types that leave open what a field of a search asks about.
_UNCLEAR_TYPES = {
    *("other", "other number", "other read-only", "search query", "search category / refinement"),
    *("journey", "city", "full date", "product quantity"),
}
#: The usual order overrules a field's own words only if they favour its topic by less than this.
_MAX_LAG = 2.0
#: A form with fewer fields has no order to go by.
MIN_ORDERED = 3
_SMALL_NUMBER = re.compile(r"\d\b")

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


class TopicChooser:
    """Chooses the topics of one form's fields. `type_scores` are their scores as common types."""

    def __init__(self, fields: Sequence[Field], type_scores: Sequence[Scores]) -> None:
        self._fields = fields
        #: The evidence for each topic in each field itself.
        self.scores = [_score_topics(field) for field in fields]
        may_guess = sum(shape(field) != "button" for field in fields) >= MIN_ORDERED
        self._looks = [
            look(field) if may_guess and not _has_clear_type(scores) else None
            for field, scores in zip(fields, type_scores, strict=True)
        ]

    def add_hints(self, hints: Hints) -> None:
        """Add evidence for the labels of which the vocabulary is not sure."""
        for field, scores in list(zip(self._fields, self.scores, strict=True))[:_MAX_HINTED]:
            possible = subject_vocabulary().topics_by_shape.get(shape(field))
            if field.label and possible and max(scores.values(), default=0) < SURE_TOPIC:
                for topic, strength in hints(field.label).items():
                    if topic in possible:
                        scores[topic] += _HINT * strength

    def choose(self, subject: Subject | None) -> list[str | None]:
        """Return each field's topic, given its neighbours and its form's subject, if any."""
        topics: list[str | None] = []
        for index, (field, own) in enumerate(zip(self._fields, self.scores, strict=True)):
            topic, before = _best_topic(own, subject), topics[-1] if topics else None
            if topic == "year" and before == "date":
                topic = before
            elif _is_open_range(topics) and _only_says_end(field, own):
                topic = before if self._fields[index - 1].kind == field.kind else topic
            topics.append(topic)
        if subject:
            self._follow_usual_order(topics, subject)
            self._guess_counts(topics, subject)
        _settle_places_and_dates(topics, subject)
        return topics

    def _follow_usual_order(self, topics: list[str | None], subject: Subject) -> None:
        """Give the form's first boxes the topics of that usual order which suits them best."""
        usual = {topic for order in subject.usual for topic in order}
        indices = [
            index
            for index, topic in enumerate(topics)
            if topic in usual
            or topic == _PLACE_OR_DATE
            or (self._looks[index] in ("box", "date") and not self._is_sure(index, topic, subject))
        ]
        fits = {
            order: sum(self._fit(i, topics[i], t) for i, t in zip(indices, order, strict=False))
            for order in subject.usual
            if len(order) <= len(indices)
        }
        if fits and fits[best := max(fits, key=fits.__getitem__)] > 0:
            later = [topics[index] for index in indices[len(best) :]]
            for index, topic in zip(indices, best, strict=False):
                if topics[index] or topic not in later:
                    topics[index] = topic

    def _is_sure(self, index: int, topic: str | None, subject: Subject) -> bool:
        if topic is None:
            return False
        least = _MIN_TOPIC if topic in subject.expected else SURE_TOPIC
        return self.scores[index].get(topic, least) >= least

    def _fit(self, index: int, own_topic: str | None, topic: str) -> float:
        """Return how well a topic suits a field, which is far under 0 if it clearly has another."""
        scores = self.scores[index]
        lead = scores.get(topic, 0) - scores.get(own_topic or "", 0)
        is_possible = topic in subject_vocabulary().topics_by_shape[shape(self._fields[index])]
        return 1 + scores.get(topic, 0) if is_possible and lead > -_MAX_LAG else -100

    def _guess_counts(self, topics: list[str | None], subject: Subject) -> None:
        """Give the lists of small numbers that say nothing the counts which the form lacks."""
        lacking = [topic for topic in subject.counts if topic not in topics]
        for index, topic in enumerate(topics):
            is_open = topic not in subject.counts and not self._is_sure(index, topic, subject)
            if lacking and is_open and self._looks[index] == "count":
                topics[index] = lacking.pop(0)


def look(field: Field) -> str:
    """Return what a field looks like in any language: a "box", a "count", or else its shape."""
    options = field.values[:_MAX_OPTIONS]
    if 2 < len(options) < 12 and all(map(_SMALL_NUMBER.match, options[1:4])):
        return "count"
    return "box" if shape(field) == "line" else shape(field)


def _has_clear_type(scores: Scores) -> bool:
    return any(score >= _CLEAR_TYPE for name, score in scores.items() if name not in _UNCLEAR_TYPES)


def _best_topic(own: Scores, subject: Subject | None) -> str | None:
    expected = subject.expected if subject else frozenset()
    scores = {
        topic: score * (_EXPECTED if topic in expected else 1)
        for topic, score in own.items()
        if score >= (_MIN_EXPECTED if topic in expected else SURE_TOPIC if subject else _MIN_TOPIC)
    }
    topic = likeliest(scores) if scores else None
    is_close = abs(own.get("place", -9) - own.get("date", -9)) < _TOO_CLOSE
    return _PLACE_OR_DATE if topic in ("place", "date") and is_close else topic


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


def _is_open_range(topics: Sequence[str | None]) -> bool:
    """Return whether the last of these topics is a range of amounts that has only one end yet."""
    last, earlier = [None, None, *topics][:-3:-1]
    return last in subject_vocabulary().ends and last not in ("place", "date", earlier)


def _only_says_end(field: Field, scores: Scores) -> bool:
    """Return whether a field says no more of itself than "to", or nothing at all."""
    if not words(field.label):
        return max(scores.values(), default=0) < _MIN_TOPIC
    said = subject_vocabulary().end_phrases.match(field.label).get("end", 0)
    return said == 1 and not _value_evidence(field).keys() & {"place", "date"}


def _settle_places_and_dates(topics: list[str | None], subject: Subject | None) -> None:
    """Take fields such as "From" for places until the form has its places, and then for dates."""
    if subject:
        wanted = min((order.count("place") for order in subject.usual), default=0)
    else:
        trip = [topic for topic in topics if topic in ("place", "date", _PLACE_OR_DATE)]
        wanted = 1 if trip == ["place", _PLACE_OR_DATE, _PLACE_OR_DATE] else 2
    for index, topic in enumerate(topics):
        if topic == _PLACE_OR_DATE:
            is_place = topics.count("place") < wanted and "date" not in topics[:index]
            topics[index] = "place" if is_place else "date"
