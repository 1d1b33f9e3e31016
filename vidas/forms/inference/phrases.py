"""Finding known phrases in labels and names, however they are cased, accented, spelt or run together."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import accumulate

#: Where `camelCase`, `HTMLCase` and `line2` divide.
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\d)(?=\D)|(?<=\D)(?=\d)")
_ACCENT = re.compile("[\u0300-\u036f]")
#: Letters and digits, with the vowel signs of the Indic scripts and Thai.
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0963\u0966-\u0e7f])+")
_PLAIN = str.maketrans({"ı": "i", "ł": "l", "ø": "o", "đ": "d", "æ": "ae"})
#: Scripts from here on, Thai and those of East Asia among them, put few spaces or none between words.
_UNSPACED = "\u0e00"
#: Texts are read up to this many characters.
_HEAD = 300
_MISSPELT = 0.6


@lru_cache(maxsize=8192)
def _words(text: str) -> tuple[str, ...]:
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return tuple(
        _WORD.findall(
            unicodedata.normalize("NFC", _JOINT.sub(" ", bare)).casefold().translate(_PLAIN)
        )
    )


def words(text: str | None) -> tuple[str, ...]:
    """The first words of a label or an identifier, with no case or accents.

    >>> words("billing[Prénom], addressLine2")
    ('billing', 'prenom', 'address', 'line', '2')
    """
    return _words(text[:_HEAD]) if text else ()


class Phrasebook:
    """Phrases by meaning, each meaning's separated by commas. A leading ? marks a phrase as weak evidence."""

    def __init__(self, phrases: Mapping[str, str]) -> None:
        self._meanings: dict[str, dict[str, bool]] = {}
        for meaning, listed in phrases.items():
            for phrase in listed.split(","):
                if letters := "".join(words(phrase)):
                    self._meanings.setdefault(letters, {})[meaning] = "?" in phrase
        self._beginnings = {
            phrase[:end] for phrase in self._meanings for end in range(1, len(phrase) + 1)
        }
        self._slips = {slip: phrase for phrase in self._meanings for slip in _slips(phrase)}
        self._read = lru_cache(maxsize=8192)(self._weigh)

    def read(self, text: str | None) -> Mapping[str, float]:
        """How plainly the text has each meaning, up to 1. A phrase inside a longer one does not count.

        >>> Phrasebook({"email": "email address", "street": "address"}).read("E-mail address")
        {'email': 1.0}
        """
        return self._read(words(text))

    def _weigh(self, parts: tuple[str, ...]) -> Mapping[str, float]:
        letters = "".join(parts)
        found: dict[str, float] = {}
        for phrase, fit in [
            *self._spelt(letters, {0, *accumulate(map(len, parts))})
        ] or self._misspelt(parts):
            share = min(len(phrase) / len(letters), 1)
            for meaning, weak in self._meanings[phrase].items():
                strength = 0.3 + 0.35 * share if weak else 0.6 + 0.4 * share**0.5
                found[meaning] = max(found.get(meaning, 0), strength * fit)
        return found

    def _spelt(self, letters: str, gaps: set[int]) -> Iterator[tuple[str, float]]:
        """The longest phrase from each letter on, and how well it fits between the gaps."""
        reached = 0
        for start in range(len(letters)):
            longest = None
            end = start + 1
            while end <= len(letters) and (piece := letters[start:end]) in self._beginnings:
                if end > reached and piece in self._meanings and (fit := _fit(piece, start, gaps)):
                    longest, reached = (piece, fit), end
                end += 1
            if longest:
                yield longest

    def _misspelt(self, parts: tuple[str, ...]) -> Iterator[tuple[str, float]]:
        """Phrases that are a letter away from a word, which a related language's often are too."""
        for word in parts:
            if phrase := next(
                (self._slips[slip] for slip in _slips(word) if slip in self._slips), None
            ):
                yield phrase, _MISSPELT


def _slips(word: str) -> list[str]:
    """The word, and the word less any one letter but its first. Short words are too easily mistaken to have any."""
    return (
        [word[:cut] + word[cut + 1 :] for cut in range(len(word), 0, -1)]
        if 6 <= len(word) <= 16
        else []
    )


def _fit(phrase: str, start: int, gaps: set[int]) -> float:
    """Whole words fit best. Only a long phrase may be part of a word, as in compounds and inflections."""
    end = start + len(phrase)
    edges = (start in gaps) + (end in gaps)
    if edges == 2:
        return 1.0
    if phrase[0] >= _UNSPACED:
        return 0.9 if len(phrase) > 1 else 0.0
    if len(phrase) < 6 and not gaps.isdisjoint(range(start + 1, end)):
        return 0.0
    if len(phrase) == 4:
        return 0.55 * edges
    return 0.7 + 0.15 * edges if len(phrase) > 4 else 0.0
