"""The values that a page states for machines: JSON-LD, microdata and meta tags."""

from __future__ import annotations

import html
import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from vidas.repair.page import Page, tidy

_MAX_STATEMENTS = 2000


def witnesses(page: Page) -> dict[str, set[str]]:
    """Each statement's name, such as ``og:title`` or ``offers.price``, with its values."""
    found: dict[str, set[str]] = defaultdict(set)
    for name, value in islice(_statements(page), _MAX_STATEMENTS):
        if value := tidy(value):
            found[name].add(value)
    return dict(found)


def _statements(page: Page) -> Iterator[tuple[str, str]]:
    for meta in page.root.iterfind(".//meta[@content]"):
        if name := meta.get("property") or meta.get("name"):
            yield name, meta.attrib["content"]
    for element in page.root.iterfind(".//*[@itemprop]"):
        yield f"itemprop {element.attrib['itemprop']}", element.get("content") or element.text_content()
    for script in page.root.iterfind(".//script[@type='application/ld+json']"):
        try:
            yield from _leaves(json.loads(script.text or "", strict=False), ())
        except (ValueError, RecursionError):
            continue


def _leaves(data: object, path: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    if isinstance(data, dict):
        # An object's type names it better than the route to it, which plug-ins like to change.
        above = (data["@type"],) if isinstance(data.get("@type"), str) else path[-1:]
        for key, value in data.items():
            yield from _leaves(value, (*above, key))
    elif isinstance(data, list):
        for value in data:
            yield from _leaves(value, path)
    elif data is not None:
        yield ".".join(path), html.unescape(str(data))
