"""The values that a page states for machines: JSON-LD, microdata and meta tags."""

from __future__ import annotations

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from vidas.documents.page import Element, Hit, Page
from vidas.documents.tokens import TokenSet

# Limits on the statements read: their number, the characters in one and in all, and their nesting.
_MAX_STATEMENTS, _MAX_LENGTH, _MAX_TEXT, _MAX_DEPTH = 2000, 20_000, 500_000, 12
#: Properties that only hold their owner's value: ``author.name`` is the author.
_HOLLOW = frozenset({"name", "text", "@value", "itemListElement"})
_MARKUP = re.compile(r"<[^<>]*>")


class Witness(NamedTuple):
    """A statement's name, which is the same in JSON-LD and in microdata. A meta tag has no type."""

    type: str
    property: str

    def __str__(self) -> str:
        return ".".join(filter(None, self))


def witnesses(page: Page) -> dict[Witness, TokenSet]:
    found: dict[Witness, dict[str, None]] = defaultdict(dict)
    budget = _MAX_TEXT
    for witness, value in islice(_statements(page), _MAX_STATEMENTS):
        if (budget := budget - len(value)) < 0:
            break
        if (value := value[:_MAX_LENGTH].strip()) and not value.startswith(("http:", "https:")):
            found[witness][value] = None
    return {witness: TokenSet(values) for witness, values in found.items()}


def testimony(hits: Sequence[Hit]) -> TokenSet:
    """What some hits say, uncut, as one statement may hold the text of many."""
    return TokenSet(
        hit.element.text_content()[:_MAX_LENGTH] if hit.is_element else hit.value for hit in hits
    )


def _statements(page: Page) -> Iterator[tuple[Witness, str]]:
    if title := page.root.findtext("head/title"):
        yield Witness("", "title"), title
    for meta in page.root.iterfind(".//meta[@content]"):
        if name := meta.get("property") or meta.get("name"):
            yield Witness("", name), meta.attrib["content"]
    for script in page.root.iterfind(".//script[@type='application/ld+json']"):
        try:
            yield from _leaves(json.loads(script.text or "", strict=False), None, _MAX_DEPTH)
        except (ValueError, RecursionError):
            continue
    for element in page.root.xpath(
        "descendant::*[@itemprop][not(@itemscope and descendant::*[@itemprop])]"
    ):
        if (witness := _microdata(element)).type or witness.property not in _HOLLOW:
            yield witness, element.get("content") or element.text_content()


def _microdata(element: Element) -> Witness:
    witness = Witness("", element.attrib["itemprop"])
    for owner in islice((e for e in element.iterancestors() if e.get("itemtype")), _MAX_DEPTH):
        if witness.property not in _HOLLOW or not owner.get("itemprop"):
            return witness._replace(type=owner.attrib["itemtype"].strip("/ ").rpartition("/")[2])
        witness = Witness("", owner.attrib["itemprop"])
    return witness


def _leaves(data: object, under: Witness | None, depth: int) -> Iterator[tuple[Witness, str]]:
    if isinstance(data, dict) and depth:
        # An object's type names it better than the route to it, which plug-ins like to change.
        types = data.get("@type", "")
        owner = str(types[0] if isinstance(types, list) and types else types)
        for key, value in data.items():
            if key == "@graph":
                yield from _leaves(value, None, depth - 1)
            elif key in _HOLLOW or not key.startswith("@"):
                # An object with a text has its name as a mere caption.
                is_own = (
                    under
                    and key in _HOLLOW
                    and not (key == "name" and data.keys() & {"text", "itemListElement"})
                )
                yield from _leaves(value, under if is_own else Witness(owner, key), depth - 1)
    elif isinstance(data, list) and depth:
        for value in data:
            yield from _leaves(value, under, depth - 1)
    elif under and isinstance(data, str | int | float):
        yield under, _MARKUP.sub(" ", html.unescape(str(data)))
