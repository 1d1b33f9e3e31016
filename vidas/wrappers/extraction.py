"""Running a wrapper's rules on a page, for its items and for the links to follow."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

from lxml import etree, html
from parsel import Selector, SelectorList

from vidas.documents.actions import is_action
from vidas.documents.page import Element, Hit, Page
from vidas.words import squeeze
from vidas.wrappers.wrapper_file import Field, Rule, Wrapper

Item: TypeAlias = dict[str, Any]

HIDDEN_TAGS = frozenset({"script", "style", "template"})
_BREAKS = re.compile(r"br|p|div|li|d[dt]|t[dhr]|h[1-6]|blockquote|pre|section|article")


def text_of(element: Element) -> str:
    """Return the text that a reader sees, with a space for each break between lines or blocks."""
    pieces: list[str] = []
    for event, inner in etree.iterwalk(element, events=("start", "end", "comment", "pi")):
        pieces.append(" " if _BREAKS.fullmatch(str(inner.tag)) else "")
        if event == "start" and (inner is element or inner.tag not in HIDDEN_TAGS):
            pieces.append(inner.text or "")
        elif event != "start" and inner is not element:
            pieces.append(inner.tail or "")
    return squeeze("".join(pieces))


def unsafe_urls(urls: Iterable[str], page: Page) -> set[str]:
    """Return the URLs that seem to log out or delete, by their own words or by their links'."""
    urls = set(urls)
    links = [Hit(anchor, page.resolve(anchor.get("href", ""))) for anchor in page.root.iter("a")]
    links += [Hit(html.Element("a"), url) for url in urls]
    return {link.value for link in links if link.value in urls and is_action(link)}


def select(scope: Selector, rule: Rule) -> SelectorList[Selector]:
    """Return the rule's matches under `scope`."""
    text = rule.expression.text
    return scope.css(text) if rule.expression.language == "css" else scope.xpath(text)


@dataclass(frozen=True, slots=True)
class Extractor:
    """Reads a wrapper's values from one page."""

    page: Page
    #: Every rule runs through this, which lets a crawl record and repair it.
    select: Callable[[Selector, Rule], SelectorList[Selector]] = select

    def items(self, wrapper: Wrapper, root: Selector) -> list[Item]:
        """Return an item for each row or, if the wrapper has no rows, one for the page."""
        if wrapper.rows:
            return self._records(wrapper.rows, wrapper.fields, root)
        return [self._record(wrapper.fields, root)]

    def urls(self, rule: Rule | None, root: Selector) -> list[str]:
        """Return the absolute URLs that the rule finds, each once."""
        matches = self.select(root, rule) if rule else ()
        links = (_string(match, is_link=True) for match in matches)
        return list(dict.fromkeys(self.page.resolve(link) for link in links if link.strip()))

    def values(self, field: Field, scope: Selector) -> list[Any]:
        """Return the field's texts or nested records: one at most, unless it is a list."""
        values: list[Any]
        if field.fields:
            values = self._records(field.rule, field.fields, scope)
        else:
            texts = map(squeeze, self._texts(field, scope))
            values = [part for text in texts for part in field.cut.apply(text)]
            values = list(map(self.page.resolve, values)) if field.is_link else values
        return values if field.many else values[:1]

    def _record(self, fields: tuple[Field, ...], scope: Selector) -> Item:
        record = {}
        for field in fields:
            values = self.values(field, scope)
            record[field.name] = values if field.many else next(iter(values), None)
        return record

    def _records(self, rule: Rule | None, fields: tuple[Field, ...], scope: Selector) -> list[Item]:
        rows = self.select(scope, rule) if rule else [scope]
        return [record for row in rows if any((record := self._record(fields, row)).values())]

    def _texts(self, field: Field, scope: Selector) -> list[str]:
        assert field.rule
        matches = self.select(scope, field.rule)
        if field.rule.selects_text and (field.cut.split or not field.many):
            return ["".join(matches.getall())]
        used = matches if field.many or not matches else [matches[0]]
        return [_string(match, is_link=field.is_link) for match in used]


def _string(match: Selector, *, is_link: bool) -> str:
    if not isinstance(match.root, Element):
        return str(match.get())
    if is_link:
        return match.root.get("href", match.root.get("src", ""))
    return text_of(match.root)
