"""Reads the built-in vocabulary from the TOML files beside it, and finds its phrases in text."""

from __future__ import annotations

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import accumulate
from typing import Any

#: Where `camelCase`, `HTMLCase` and `line2` divide into words.
_WORD_BOUNDARY = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\d)(?=\D)|(?<=\D)(?=\d)"
)
_ACCENT = re.compile("[\u0300-\u036f]")
#: Letters and digits, with the vowel signs of the Indic scripts and Thai.
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0963\u0966-\u0e7f])+")
_PLAIN_LETTERS = str.maketrans({"ı": "i", "ł": "l", "ø": "o", "đ": "d", "æ": "ae"})
#: The scripts from here on, such as Thai and Chinese, put few spaces or none between words.
_UNSPACED_SCRIPTS = "\u0e00"
#: Texts are read up to this many characters.
_MAX_TEXT = 300
#: What a misspelt phrase counts, as a share of the phrase itself.
_MISSPELT = 0.6
_SHORTEST_STEM = 5
_VOWELS = "aeiouyаеиоуыьюя"


@lru_cache(maxsize=8192)
def _words(text: str) -> tuple[str, ...]:
    unaccented = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    divided = unicodedata.normalize("NFC", _WORD_BOUNDARY.sub(" ", unaccented))
    return tuple(_WORD.findall(divided.casefold().translate(_PLAIN_LETTERS)))


def words(text: str | None) -> tuple[str, ...]:
    """Return the first words of a label or an identifier, without case or accents.

    >>> words("billing[Prénom], addressLine2")
    ('billing', 'prenom', 'address', 'line', '2')
    """
    return _words(text[:_MAX_TEXT]) if text else ()


def after_host(url: str) -> str:
    """Return what follows the host in a URL."""
    return url.partition("//")[2].partition("/")[2] if "//" in url else url


class PhraseMatcher:
    """Finds known phrases in text, however they are cased, accented, spelt or run together.

    It takes each meaning's phrases with commas between. A leading ? marks one as weak evidence.
    With `stems`, a long word is also found with another ending in place of its last vowel.
    """

    def __init__(self, phrases: Mapping[str, str], *, stems: bool = False) -> None:
        #: By a phrase's letters: its meanings, and whether it is weak evidence of each.
        self._meanings: dict[str, dict[str, bool]] = {}
        for meaning, listed in phrases.items():
            for phrase in listed.split(","):
                if letters := "".join(words(phrase)):
                    self._meanings.setdefault(letters, {})[meaning] = "?" in phrase
        for word, meanings in list(self._meanings.items()) if stems else ():
            if len(word) > _SHORTEST_STEM and word[-1] in _VOWELS:
                self._meanings.setdefault(word[:-1], meanings)
        self._prefixes = {
            phrase[:end] for phrase in self._meanings for end in range(1, len(phrase) + 1)
        }
        self._by_typo = {typo: phrase for phrase in self._meanings for typo in _typos(phrase)}
        self._cached_match = lru_cache(maxsize=8192)(self._match)

    def match(self, text: str | None) -> Mapping[str, float]:
        """Return how clearly the text has each meaning, up to 1.

        A phrase inside a longer one does not count.

        >>> PhraseMatcher({"email": "email address", "street": "address"}).match("E-mail address")
        {'email': 1.0}
        """
        return self._cached_match(words(text))

    def _match(self, text: tuple[str, ...]) -> Mapping[str, float]:
        letters, boundaries = "".join(text), {0, *accumulate(map(len, text))}
        found: dict[str, float] = {}
        for phrase, fit in list(self._exact(letters, boundaries)) or self._misspelt(text):
            share = min(len(phrase) / len(letters), 1)
            for meaning, is_weak in self._meanings[phrase].items():
                strength = 0.3 + 0.35 * share if is_weak else 0.6 + 0.4 * share**0.5
                found[meaning] = max(found.get(meaning, 0), strength * fit)
        return found

    def _exact(self, letters: str, boundaries: set[int]) -> Iterator[tuple[str, float]]:
        """Yield the longest phrase from each letter on, and how well it fits the text's words."""
        reached = 0
        for start in range(len(letters)):
            longest = None
            for end in range(start + 1, len(letters) + 1):
                if (phrase := letters[start:end]) not in self._prefixes:
                    break
                is_new = end > reached and phrase in self._meanings
                if is_new and (fit := _fit(phrase, start, boundaries)):
                    longest, reached = (phrase, fit), end
            if longest:
                yield longest

    def _misspelt(self, text: tuple[str, ...]) -> Iterator[tuple[str, float]]:
        """Yield the phrases that are one letter away from a word, as related languages' may be."""
        for word in text:
            if typos := [typo for typo in _typos(word) if typo in self._by_typo]:
                yield self._by_typo[typos[0]], _MISSPELT


def _typos(word: str) -> list[str]:
    """Return the word, and the word without any one letter but its first."""
    if not 6 <= len(word) <= 16:  # Short words are too easily taken for one another.
        return []
    return [word[:cut] + word[cut + 1 :] for cut in range(len(word), 0, -1)]


def _fit(phrase: str, start: int, boundaries: set[int]) -> float:
    """Return 1 for a phrase that is whole words, and less for one that is a part of a word."""
    end = start + len(phrase)
    edges = (start in boundaries) + (end in boundaries)
    if edges == 2:
        return 1.0
    if phrase[0] >= _UNSPACED_SCRIPTS:
        return 0.9 if len(phrase) > 1 else 0.0
    # Only a long phrase may be a part of a word, as in compounds and inflections.
    if len(phrase) < 4 or (len(phrase) < 6 and boundaries.intersection(range(start + 1, end))):
        return 0.0
    return 0.55 * edges if len(phrase) == 4 else 0.7 + 0.15 * edges


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """The content of fields.toml and forms.toml, whose headers explain their keys."""

    type_of_meaning: dict[str, str]
    meanings_by_shape: dict[str, list[str]]
    meanings_by_kind: dict[str, list[str]]
    meanings_by_autocomplete: dict[str, list[str]]
    field_phrases: PhraseMatcher
    option_phrases: PhraseMatcher
    form_phrases: PhraseMatcher
    #: These three hold weights by form type.
    features: dict[str, dict[str, float]]
    expects: dict[str, dict[str, float]]
    needs: dict[str, dict[str, float]]


@cache
def vocabulary() -> Vocabulary:
    """Return the built-in vocabulary, which is read once."""
    fields, forms = _read("fields.toml"), _read("forms.toml")
    shapes = {name: text.split() for name, text in _column(fields, "shapes", "line").items()}
    return Vocabulary(
        type_of_meaning={name: table.get("type", name) for name, table in fields.items()},
        meanings_by_shape=_invert(shapes),
        meanings_by_kind=_invert(_column(fields, "kinds", [])),
        meanings_by_autocomplete=_invert(_column(fields, "autocomplete", [])),
        field_phrases=PhraseMatcher(_column(fields, "phrases", "")),
        option_phrases=PhraseMatcher(_column(fields, "options", "")),
        form_phrases=PhraseMatcher(_column(forms, "phrases", "")),
        features=_column(forms, "features", {}),
        expects=_column(forms, "expects", {}),
        needs=_column(forms, "needs", {}),
    )


@dataclass(frozen=True, slots=True)
class Subject:
    """One subject of subjects.toml, whose header explains its keys."""

    topics: dict[str, float]
    roles: dict[str, list[str]]
    usual: list[tuple[str, ...]]
    counts: list[str]
    #: The topics that its forms have.
    expected: frozenset[str]


@dataclass(frozen=True, slots=True)
class SubjectVocabulary:
    """The content of subjects.toml and topics.toml."""

    subjects: dict[str, Subject]
    topics_by_shape: dict[str, list[str]]
    #: By topic. Only a range has ends.
    ends: dict[str, list[str]]
    alone: dict[str, int]
    subject_phrases: PhraseMatcher
    topic_phrases: PhraseMatcher
    option_phrases: PhraseMatcher
    end_phrases: PhraseMatcher
    #: Each topic with each of its phrases that is not weak evidence.
    clear_phrases: list[tuple[str, str]]

    @property
    def roles(self) -> list[str]:
        """Every role that a field can have."""
        plain = [self.ends.get(topic, [topic]) for topic in self.alone]
        named = [names for subject in self.subjects.values() for names in subject.roles.values()]
        return sorted({name for names in plain + named for name in names})


@cache
def subject_vocabulary() -> SubjectVocabulary:
    """Return the built-in subjects and their topics, which are read once."""
    topics, document = _read("topics.toml"), _read("subjects.toml")
    subjects = {}
    for name, table in document["subjects"].items():
        expected = {topic for topic, weight in table["topics"].items() if weight >= 0}
        expected |= table["roles"].keys()
        usual, counts = list(map(tuple, table.get("usual", []))), table.get("counts", [])
        subjects[name] = Subject(
            table["topics"], table["roles"], usual, counts, frozenset(expected)
        )
    shapes = _column(topics, "shapes", "line number list radio")
    return SubjectVocabulary(
        subjects=subjects,
        topics_by_shape=_invert({name: text.split() for name, text in shapes.items()}),
        ends={name: table["ends"] for name, table in topics.items() if "ends" in table},
        alone=_column(topics, "alone", 0),
        subject_phrases=PhraseMatcher(_column(document["subjects"], "phrases", ""), stems=True),
        topic_phrases=PhraseMatcher(_column(topics, "phrases", ""), stems=True),
        option_phrases=PhraseMatcher(_column(topics, "options", ""), stems=True),
        end_phrases=PhraseMatcher(document["ends"]),
        clear_phrases=[
            (name, " ".join(phrase.split()))
            for name, table in topics.items()
            for phrase in table["phrases"].split(",")
            if "?" not in phrase
        ],
    )


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((files("vidas.forms.classification") / name).read_text(encoding="utf-8"))


def _column(tables: dict[str, dict[str, Any]], key: str, default: object) -> dict[str, Any]:
    return {name: table.get(key, default) for name, table in tables.items()}


def _invert(lists: dict[str, list[str]]) -> dict[str, list[str]]:
    inverse: dict[str, list[str]] = {}
    for name, members in lists.items():
        for member in members:
            inverse.setdefault(member, []).append(name)
    return inverse
