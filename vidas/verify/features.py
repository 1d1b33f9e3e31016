"""FAVE's 24 features of a scraped value (the FAVE thesis, table 4.1)."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

#: Features are taken from this many characters, so that a huge value costs no more than a long one.
MAX_LENGTH = 2000
#: The features that are true or false come first, and are this many.
FLAGS = 12
_MARKS = ".,;:?!"


class Features(NamedTuple):
    """C1 to C12, then N1 to N12. Ratios are per character, spaces included."""

    has_punctuation: bool
    starts_upper: bool
    all_words_capitalised: bool
    has_full_stop: bool
    has_comma: bool
    has_semicolon: bool
    has_colon: bool
    has_question_mark: bool
    has_exclamation_mark: bool
    has_upper: bool
    has_digit: bool
    has_non_digit: bool
    digits: int
    non_digits: int
    characters: int
    words: int
    capitalised_words: int
    word_ratio: float
    digit_ratio: float
    punctuation_ratio: float
    letter_ratio: float
    upper_ratio: float
    lower_ratio: float
    word_length: float


class _Kinds(dict[int, str]):
    """For `str.translate`, which is much faster than asking each character: a sign for each kind of character."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        # Some have a case without being letters, as Roman numerals do.
        upper, lower, other = (
            "AaL" if character.isalpha() else ("U", "u", " " if character.isspace() else "-")
        )
        other = character if character in _MARKS else "0" if character.isdigit() else other
        kind = upper if character.isupper() else lower if character.islower() else other
        self[code] = kind
        return kind


_KINDS = _Kinds()


def outline(value: str) -> str:
    """All of `value` that its features depend on. Many values, such as prices and dates, share one.

    >>> outline("Vol 1.")
    'Aaa 0.'
    """
    return value[:MAX_LENGTH].translate(_KINDS)


def features(value: str) -> Features:
    """Describe `value`. The empty string gives all zeros.

    >>> features("Vol 1.").digit_ratio
    0.16666666666666666
    """
    return features_of_outline(outline(value))


@lru_cache(maxsize=1024)
def features_of_outline(text: str) -> Features:
    words = text.split()
    stop, comma, semicolon, colon, question, exclamation = marks = [*map(text.count, _MARKS)]
    digits, punctuation = text.count("0"), sum(marks)
    upper, lower = text.count("A") + text.count("U"), text.count("a") + text.count("u")
    letters = text.count("A") + text.count("a") + text.count("L")
    capitalised = sum([word[0] in "AU" for word in words])
    length = len(text) or 1
    return Features(
        has_punctuation=punctuation > 0,
        starts_upper=text.startswith(("A", "U")),
        all_words_capitalised=0 < capitalised == len(words),
        has_full_stop=stop > 0,
        has_comma=comma > 0,
        has_semicolon=semicolon > 0,
        has_colon=colon > 0,
        has_question_mark=question > 0,
        has_exclamation_mark=exclamation > 0,
        has_upper=upper > 0,
        has_digit=digits > 0,
        has_non_digit=digits < len(text),
        digits=digits,
        non_digits=len(text) - digits,
        characters=len(text),
        words=len(words),
        capitalised_words=capitalised,
        word_ratio=len(words) / length,
        digit_ratio=digits / length,
        punctuation_ratio=punctuation / length,
        letter_ratio=letters / length,
        upper_ratio=upper / length,
        lower_ratio=lower / length,
        word_length=sum(map(len, words)) / (len(words) or 1),
    )
