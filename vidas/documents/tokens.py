"""Splitting values and elements' names into tokens, to compare them across small changes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

from vidas.documents.page import Element, attributes_of

# A number keeps its separators, or 4.50 would be half of 4.99.
_TERM = re.compile(r"\d+(?:[.,:/-]\d+)*|[^\W\d]+")
#: Unrelated texts in one language, or of one format, share up to this much of their terms.
_CHANCE = 0.3
#: The part of a likeness that only whole values earn, so that a list cut the same way wins.
_WHOLE = 0.25
#: What `covers` gives for a value with all its terms known, and how many terms are enough.
_PARTLY_COVERED, _ENOUGH_TERMS = 0.8, 8.0

#: A longer folder in a URL is a record's slug rather than a section of the site.
MAX_FOLDER = 20
_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|[^\W\dA-Za-z_]{2,}")
#: The attributes by which a template names an element, besides ``data-*``.
NAMING_ATTRIBUTES = frozenset(
    {"class", "id", "itemprop", "rel", "name", "property", "role", "aria-label"}
)
_SERIAL = re.compile(r"(?<=[-_])\d+\b")


@lru_cache(maxsize=4096)
def _terms_of(text: str) -> tuple[str, ...]:
    return tuple(_TERM.findall(text.casefold())) or (text,)


@lru_cache(maxsize=4096)
def _key(text: str) -> str:
    return "".join(_terms_of(text))


class TokenSet:
    """Some values, as their words and numbers. With `whole`, each is one token, as a URL is."""

    def __init__(self, values: Iterable[str], *, whole: bool = False) -> None:
        terms = [(value,) if whole else _terms_of(value) for value in values if value]
        self._values = {"".join(value) for value in terms}
        self._terms = Counter(chain.from_iterable(terms))
        self._size = self._terms.total()

    def __bool__(self) -> bool:
        return bool(self._size)

    def __contains__(self, value: str) -> bool:
        return value in self._values or _key(value) in self._values

    def likeness(self, other: TokenSet) -> float:
        """Return from 0, for no more in common than chance gives, to 1 for the same values."""
        if not (shared := self._terms.keys() & other._terms.keys()):
            return float(bool(self) and self._values == other._values)
        matched = sum(min(self._terms[term], other._terms[term]) for term in shared)
        dice = 2 * matched / (self._size + other._size)
        whole = len(self._values & other._values) / len(self._values | other._values)
        return _WHOLE * whole + (1 - _WHOLE) * max(0.0, dice - _CHANCE) / (1 - _CHANCE)

    def covers(self, value: str) -> float:
        """Return, from 0 to 1, how well `value` would do as one of these values."""
        if value in self:
            return 1.0
        terms = _terms_of(value)
        found = sum(map(self._terms.__contains__, terms))
        usual = min(_ENOUGH_TERMS, self._size / max(1, len(self._values)))
        return _PARTLY_COVERED * (found / max(len(terms), usual)) ** 2


@lru_cache(maxsize=8192)
def words_in(text: str) -> frozenset[str]:
    """Return the stems in a name: ``entryTitle`` and ``entry-titles`` give the same two."""
    return frozenset(word.casefold().removesuffix("s")[:6] for word in _WORD.findall(text[:200]))


def own_words(element: Element) -> frozenset[str]:
    """Return the stems in the element's classes, id and other names, and in its link's folders."""
    words = _words_of(tuple(attributes_of(element)))
    is_html = issubclass(type(element), Element)
    # In XML, a tag is a name.
    return words if is_html else words | words_in(str(element.tag).rpartition("}")[2])


@lru_cache(maxsize=4096)
def _words_of(attributes: tuple[tuple[str, str], ...]) -> frozenset[str]:
    names = [v for key, v in attributes if key in NAMING_ATTRIBUTES or key.startswith("data-")]
    if (link := dict(attributes).get("href")) and "//" not in link:
        names.extend(folder for folder in link.split("/")[:-1] if len(folder) <= MAX_FOLDER)
    return frozenset[str]().union(*map(words_in, names))


def name_of(element: Element) -> str:
    """Return the element's classes or else another name, without any serial numbers."""
    name = element.get("class") or element.get("itemprop") or element.get("id")
    return _without_serials(name) if name else ""


@lru_cache(maxsize=8192)
def _without_serials(names: str) -> str:
    return " ".join(sorted(_SERIAL.sub("", names).split()))
