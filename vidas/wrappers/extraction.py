"""Running a wrapper's rules on a page."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from lxml import etree
from parsel import Selector, SelectorList

from vidas.documents.page import Element, Page
from vidas.documents.query import Expression
from vidas.words import squeeze
from vidas.wrappers.wrapper import Field, Rule, Wrapper

Item: TypeAlias = dict[str, Any]

_TEXTS = re.compile(r"text\(\)(?:\[[^\]]*\])*\s*$")
_ATTRIBUTES = re.compile(r"@[\w:*-]+\s*$")
UNSEEN = frozenset({"script", "style", "template"})
_BREAKS = re.compile(r"br|p|div|li|d[dt]|t[dhr]|h[1-6]|blockquote|pre|section|article")


def text_of(element: Element) -> str:
    """The text that a reader sees, with a space for each break between lines or blocks."""
    pieces: list[str] = []
    for event, inner in etree.iterwalk(element, events=("start", "end", "comment", "pi")):
        pieces.append(" " if _BREAKS.fullmatch(str(inner.tag)) else "")
        if event == "start":
            pieces.append("" if inner.tag in UNSEEN and inner is not element else inner.text or "")
        elif inner is not element:
            pieces.append(inner.tail or "")
    return squeeze("".join(pieces))


def takes_elements(expression: Expression) -> bool:
    return not (
        _TEXTS.search(expression.xpath)
        or _ATTRIBUTES.search(expression.xpath)
        or expression.function
    )


def select(scope: Selector, rule: Rule) -> SelectorList[Selector]:
    text = rule.expression.text
    return scope.css(text) if rule.expression.language == "css" else scope.xpath(text)


@dataclass(frozen=True, slots=True)
class Extractor:
    """Runs every rule through `select`, which lets a crawl record and repair it."""

    page: Page
    select: Callable[[Selector, Rule], SelectorList[Selector]] = select

    def items(self, wrapper: Wrapper, root: Selector) -> list[Item]:
        if wrapper.rows:
            return self._records(wrapper.rows, wrapper.fields, root)
        return [self.record(wrapper.fields, root)]

    def addresses(self, rule: Rule | None, root: Selector) -> list[str]:
        links = (_string(hit, is_link=True) for hit in (self.select(root, rule) if rule else ()))
        return list(dict.fromkeys(self.page.resolve(link) for link in links if link.strip()))

    def record(self, fields: tuple[Field, ...], scope: Selector) -> Item:
        return {field.name: self.value(field, scope) for field in fields}

    def value(self, field: Field, scope: Selector) -> Any:
        """A text or a record, or a list of them. What is missing is None, or an empty list."""
        values: list[Any]
        if field.fields:
            values = self._records(field.rule, field.fields, scope)
        else:
            values = [
                part
                for text in self._texts(field, scope)
                for part in field.cut.apply(squeeze(text))
            ]
            values = list(map(self.page.resolve, values)) if field.is_link else values
        return values if field.many else next(iter(values), None)

    def _records(self, rule: Rule | None, fields: tuple[Field, ...], scope: Selector) -> list[Item]:
        records = (
            self.record(fields, row) for row in (self.select(scope, rule) if rule else [scope])
        )
        return [record for record in records if any(record.values())]

    def _texts(self, field: Field, scope: Selector) -> list[str]:
        assert field.rule
        hits = self.select(scope, field.rule)
        if _TEXTS.search(field.rule.expression.xpath) and (field.cut.split or not field.many):
            return ["".join(hits.getall())]
        return [
            _string(hit, is_link=field.is_link)
            for hit in (hits if field.many or not hits else [hits[0]])
        ]


def _string(hit: Selector, *, is_link: bool) -> str:
    if not isinstance(hit.root, Element):
        return str(hit.get())
    return hit.root.get("href", hit.root.get("src", "")) if is_link else text_of(hit.root)
