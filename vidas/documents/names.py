"""What a template calls its elements: the words in classes, ids and other attributes."""

from __future__ import annotations

import re
from functools import lru_cache

from vidas.documents.page import Element, attributes_of

#: A longer folder in an address is a record's slug rather than a section of the site.
MAX_FOLDER = 20
_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|[^\W\dA-Za-z_]{2,}")
_NAMING = frozenset({"class", "id", "itemprop", "rel", "name", "property", "role", "aria-label"})
_SERIAL = re.compile(r"(?<=[-_])\d+\b")


@lru_cache(maxsize=8192)
def words_in(text: str) -> frozenset[str]:
    """The stems in a name, however it is joined: ``entryTitle`` and ``entry-titles`` give the same two."""
    return frozenset(word.casefold().removesuffix("s")[:6] for word in _WORD.findall(text[:200]))


def own_words(element: Element) -> frozenset[str]:
    return _words_of(tuple(attributes_of(element)))


@lru_cache(maxsize=4096)
def _words_of(attributes: tuple[tuple[str, str], ...]) -> frozenset[str]:
    names = [value for name, value in attributes if name in _NAMING or name.startswith("data-")]
    if (link := dict(attributes).get("href")) and "//" not in link:
        names.extend(folder for folder in link.split("/")[:-1] if len(folder) <= MAX_FOLDER)
    return frozenset[str]().union(*map(words_in, names))


def name_of(element: Element) -> str:
    """The element's classes or else another name, without the numbers that change from record to record."""
    name = element.get("class") or element.get("itemprop") or element.get("id")
    return _steady(name) if name else ""


@lru_cache(maxsize=8192)
def _steady(names: str) -> str:
    return " ".join(sorted(_SERIAL.sub("", names).split()))
