"""The CSS and XPath expressions that callbacks run, and running them again on pages and rows."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from typing import Any, Literal, TypeVar

from lxml import etree
from parsel import css2xpath
from parsel.csstranslator import GenericTranslator

from vidas.documents.arguments import (
    has_placeholder,
    hide_in_selector,
    hide_variable,
    reveal,
    reveal_variable,
)
from vidas.documents.page import Element, Found, Hit, Page, Scope, element_hit, normalize_text
from vidas.documents.positions import OTHERS, Order, arrangement
from vidas.documents.xpath import compile_xpath, literal, normal_form

T = TypeVar("T")

#: Pages and rows beyond these add cost and no evidence.
_MAX_SCOPES = 60
_translate = lru_cache(maxsize=4096)(css2xpath)
#: Translates CSS for XML, in whose names case matters.
xml_css2xpath = GenericTranslator().css_to_xpath


@dataclass(frozen=True, slots=True)
class Expression:
    """A CSS or XPath selector, a JSON path, or the name of a form's field.

    It holds placeholders for any spider arguments.
    """

    language: Literal["css", "xpath", "json", "form"]
    text: str
    variables: tuple[tuple[str, str | bool | int | float], ...] = ()
    #: For a repair, the labels by which its hits are put back in the positions that they had.
    order: Order = ()

    def __post_init__(self) -> None:
        if self.variables:
            hidden = tuple((name, hide_variable(value)) for name, value in self.variables)
            object.__setattr__(self, "variables", hidden)
        object.__setattr__(self, "text", hide_in_selector(self.text))

    def __str__(self) -> str:
        """Return it as it is written in a spider: ``css('h1::text')``. A JSON path stands bare."""
        if self.language == "json":
            return self.text
        if self.language == "form":
            return f"form field {self.text!r}"
        arguments = [repr(self.text), *(f"{name}={value!r}" for name, value in self.variables)]
        call = f"{self.language}({', '.join(arguments)})"
        labels = ", ".join(map(repr, takewhile(OTHERS.__ne__, self.order)))
        return f"{call} in the order {labels}" if self.order else call

    @property
    def xpath(self) -> str:
        """Its text as XPath, with the spider's arguments back in it."""
        text = reveal(self.text)
        return _translate(text) if self.language == "css" else text

    @property
    def bindings(self) -> dict[str, Any]:
        """The variables to run it with, by name."""
        return {name: reveal_variable(value) for name, value in self.variables}

    @property
    def function(self) -> str | None:
        """``normalize-space`` or ``string``, if the whole expression is a call of one."""
        return compile_xpath(self.xpath).function

    def is_equivalent(self, other: Expression | None, *, at_root: bool = False) -> bool:
        """Return whether `other` is this expression in another spelling, or its CSS as XPath.

        With `at_root`, both run on a whole page, where more spellings mean the same.

        >>> Expression("xpath", "text()").is_equivalent(Expression("xpath", "./text()"))
        True
        """
        if other is None or (self.variables, self.order) != (other.variables, other.order):
            return False
        return normal_form(self.xpath, at_root=at_root) == normal_form(other.xpath, at_root=at_root)

    def without_prefix(self, prefix: str) -> Expression:
        """Return an expression for the first text that this finds, from where `prefix` ends."""
        rest = f"substring-after({self.xpath}, {literal(prefix)})"
        return Expression("xpath", f"normalize-space({rest})")

    def hits(
        self, scope: Element, *, first_only: bool = False, memo: Found | None = None
    ) -> list[Hit]:
        """Return what this finds under `scope`, without blank texts and attributes.

        A computed value, such as a count, belongs to `scope` itself. `memo` is left with what
        parsel would find.
        """
        xpath = self.xpath
        _, function, prefix = compiled = compile_xpath(xpath)
        if memo is None or function or self.variables:
            memo = {}
        is_known = (xpath, scope) in memo
        found = memo[xpath, scope] if is_known else compiled.find(scope, self.bindings)
        if isinstance(found, list):
            memo[xpath, scope] = found
        else:
            found = [str(found)]
        if self.order:
            found = [found[index] for index in self.arrange(found, scope) if index is not None]
        hits = [_hit(node, scope) for node in (found[:1] if first_only or function else found)]
        if prefix:
            hits = [
                hit._replace(value=hit.value.partition(prefix)[2].strip(), prefix=prefix)
                for hit in hits
            ]
        return [hit for hit in hits if hit.value or (hit.is_element and not function)]

    def arrange(self, nodes: Sequence[Any], scope: Element) -> Sequence[int | None]:
        """Return the indexes of the `nodes` that it found in its order, and None for each gap."""
        return arrangement(self.order, [_hit(node, scope) for node in nodes], scope)

    def elements(self, scope: Element) -> list[Element]:
        """Return the elements among its hits, without the cost of reading their text."""
        compiled = compile_xpath(self.xpath)
        found = compiled.find(scope, self.bindings)
        if compiled.function or self.order or not isinstance(found, list):
            return [hit.element for hit in self.hits(scope) if hit.is_element]
        return [node for node in found if isinstance(getattr(node, "tag", None), str)]

    def blanks(self, scope: Element) -> list[Any]:
        """Return lxml's results for the blank texts that it finds, which are no hits."""
        found = compile_xpath(self.xpath).find(scope, self.bindings)
        nodes = found if isinstance(found, list) else []
        return [node for node in nodes if isinstance(node, str) and node.isspace()]

    def count(self, scope: Element) -> int:
        """Return how many nodes its path finds under `scope`, blank ones too."""
        found = compile_xpath(self.xpath).find(scope, self.bindings)
        return len(found) if isinstance(found, list) else 1


@dataclass(frozen=True, slots=True)
class Query:
    """An expression that a callback ran, with the query whose hits it ran under."""

    expression: Expression
    parent: Query | None = None

    def __hash__(self) -> int:
        # Queries are looked up for every row, and the usual hash would go through the lineage.
        return hash(self.expression.text)

    def __str__(self) -> str:
        is_relative = self.parent and not self.is_path
        return f"{self.parent}.{self.expression}" if is_relative else str(self.expression)

    @property
    def is_path(self) -> bool:
        """Whether it is a JSON path. Such a query spells out the whole way from the top."""
        return self.expression.language == "json"

    def is_equivalent(self, expression: Expression | None) -> bool:
        """Return whether `expression`, in this query's place, would be the same query."""
        return self.expression.is_equivalent(expression, at_root=self.parent is None)

    @property
    def can_run(self) -> bool:
        """Whether this process has all the spider arguments that it and its parents take."""
        expressions = (step.expression for step in self.lineage)
        return not any(has_placeholder(f"{each.xpath} {each.bindings}") for each in expressions)

    @property
    def lineage(self) -> tuple[Query, ...]:
        """The outermost query first and this one last."""
        return (*self.parent.lineage, self) if self.parent else (self,)


def _hit(node: Any, scope: Element) -> Hit:
    if isinstance(node, etree._Element):
        if isinstance(node.tag, str):
            return element_hit(node)  # type: ignore[arg-type]
        # A comment or a processing instruction.
        return Hit(scope, normalize_text(node.text or ""), is_text=True)
    owner = node.getparent() if hasattr(node, "getparent") else None
    if owner is None:
        return Hit(scope, normalize_text(str(node)), is_text=True)
    if node.is_attribute:
        return Hit(owner, normalize_text(node), attribute=node.attrname)
    if node.is_tail:
        return Hit(owner.getparent(), normalize_text(node), is_text=True, after=owner)
    return Hit(owner, normalize_text(node), is_text=True)


def scopes_of(query: Query | None, pages: Sequence[Page]) -> list[Scope]:
    """Return the pages themselves, or the elements that `query` finds on them."""
    scopes = [Scope(page, page.root) for page in pages]
    for step in query.lineage if query else ():
        scopes = rows_of(step.expression, scopes)
    return scopes


def rows_of(expression: Expression, scopes: Sequence[Scope]) -> list[Scope]:
    """Return the elements that `expression` finds in all the scopes."""
    return [Scope(page, row) for page, element in scopes for row in expression.elements(element)]


def are_nested(rows: Sequence[Scope]) -> bool:
    """Return whether any of the rows lies in another."""
    elements = {row.element for row in rows}
    return any(ancestor in elements for element in elements for ancestor in element.iterancestors())


def sample_evenly(items: Sequence[T], most: int = _MAX_SCOPES) -> Sequence[T]:
    """Return at most `most` of the items, evenly spaced."""
    step = max(1, math.ceil(len(items) / most))
    return items[::step]
