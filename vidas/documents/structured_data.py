"""The values that a page states for machines: JSON-LD, microdata and meta tags."""

from __future__ import annotations

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from vidas.documents.page import Element, Hit, Page, whole_text
from vidas.documents.tokens import TokenSet

#: The most values that are read, the characters in one and in all, and their nesting.
_MAX_VALUES, _MAX_LENGTH, _MAX_TEXT, _MAX_DEPTH = 2000, 20_000, 500_000, 12
#: Properties that only hold their owner's value: ``author.name`` is the author.
_OWNERS_VALUE = frozenset({"name", "text", "@value", "itemListElement"})
_MICRODATA_LEAVES = "descendant::*[@itemprop][not(@itemscope and descendant::*[@itemprop])]"
_MARKUP = re.compile(r"<[^<>]*>")


class Property(NamedTuple):
    """What a value is called, alike in JSON-LD and in microdata. A meta tag has no type."""

    type: str
    name: str

    def __str__(self) -> str:
        return ".".join(filter(None, self))


def read_structured_data(page: Page) -> dict[Property, TokenSet]:
    """Return the values of each property that the page states, except for URLs."""
    found: dict[Property, dict[str, None]] = defaultdict(dict)
    budget = _MAX_TEXT
    for key, value in islice(_values(page), _MAX_VALUES):
        if (budget := budget - len(value)) < 0:
            break
        if (value := value[:_MAX_LENGTH].strip()) and not value.startswith(("http:", "https:")):
            found[key][value] = None
    return {key: TokenSet(values) for key, values in found.items()}


def full_text(hits: Sequence[Hit]) -> TokenSet:
    """Return what some hits say, uncut, to compare with a property that may hold all of it."""
    return TokenSet(
        whole_text(hit.element)[:_MAX_LENGTH] if hit.is_element else hit.value for hit in hits
    )


def _values(page: Page) -> Iterator[tuple[Property, str]]:
    if title := page.root.findtext("head/title"):
        yield Property("", "title"), title
    for meta in page.root.iterfind(".//meta[@content]"):
        if name := meta.get("property") or meta.get("name"):
            yield Property("", name), meta.attrib["content"]
    for script in page.root.iterfind(".//script[@type='application/ld+json']"):
        with suppress(ValueError, RecursionError):
            yield from _json_values(json.loads(script.text or "", strict=False), None, _MAX_DEPTH)
    for element in page.root.xpath(_MICRODATA_LEAVES):
        key = _microdata_property(element)
        if key.type or key.name not in _OWNERS_VALUE:
            yield key, element.get("content") or whole_text(element)


def _microdata_property(element: Element) -> Property:
    name = element.attrib["itemprop"]
    for owner in islice((e for e in element.iterancestors() if e.get("itemtype")), _MAX_DEPTH):
        if name not in _OWNERS_VALUE or not owner.get("itemprop"):
            return Property(owner.attrib["itemtype"].strip("/ ").rpartition("/")[2], name)
        name = owner.attrib["itemprop"]
    return Property("", name)


def _json_values(
    data: object, under: Property | None, depth: int
) -> Iterator[tuple[Property, str]]:
    if isinstance(data, dict) and depth:
        # An object's type names it better than the route to it, which plug-ins like to change.
        types = data.get("@type", "")
        owner = str(types[0] if isinstance(types, list) and types else types)
        for name, value in data.items():
            # The name of an object that has a text is a mere caption.
            is_caption = name == "name" and data.keys() & {"text", "itemListElement"}
            if name == "@graph":
                yield from _json_values(value, None, depth - 1)
            elif under and name in _OWNERS_VALUE and not is_caption:
                yield from _json_values(value, under, depth - 1)
            elif name in _OWNERS_VALUE or not name.startswith("@"):
                yield from _json_values(value, Property(owner, name), depth - 1)
    elif isinstance(data, list) and depth:
        for value in data:
            yield from _json_values(value, under, depth - 1)
    elif under and isinstance(data, str | int | float):
        yield under, _MARKUP.sub(" ", html.unescape(str(data)))
