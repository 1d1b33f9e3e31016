"""Fitting an operator's selector to the query that it replaces.

The callback is written for what its query gave: elements, texts or an attribute. Given another
kind, it would export markup in place of a price, or fail.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from vidas.documents.page import Hit, Page, Scope
from vidas.documents.query import Expression, scopes_of
from vidas.errors import VidasError
from vidas.monitor.baseline import KnownQuery

#: The end of a selector that takes a text or an attribute from its elements.
_LAST_STEP = {
    "css": re.compile(r"\s*::(?:text|attr\([^()]*\))\s*$"),
    "xpath": re.compile(r"//?(?:text\(\)|@[\w:-]+)\s*$"),
}
_ALL_TEXT = re.compile(r"(?://|descendant(?:-or-self)?::)text\(\)\s*$")
#: Last steps, as CSS and as XPath. CSS cannot leave out blank texts.
_OWN_TEXT_STEP, _ALL_TEXT_STEP = ("::text", "/text()"), (" ::text", "//text()")
_FILLED_TEXT_STEP = ("", "//text()[normalize-space()]")


def fit(
    answer: Expression, known: KnownQuery, old: Sequence[Page], scopes: Sequence[Scope]
) -> Expression:
    """Return `answer`, changed to give the kind of match that the query gave on the `old` pages.

    `scopes` are the new pages or rows. A selector that cannot be fitted is an error.
    """
    query = known.query.expression
    if (now := _first_hit(answer, scopes)) is None:
        return answer
    # A query that takes a spider argument cannot always run outside its crawl.
    before = _first_hit(query, scopes_of(known.query.parent, old)) or _as_written(query, now)
    if query.function and not answer.function:
        return Expression("xpath", f"{query.function}({answer.xpath})")
    if _gives_elements(query, before) == _gives_elements(answer, now):
        return answer
    if _gives_elements(query, before):
        return _as_elements(answer, now, known, scopes)
    for option in _as_values(answer, before, known):
        if any(known.usual.read(option, scope) for scope in scopes):
            return option
    raise VidasError(
        f"{answer} gives elements, where {query} gave values. "
        "End it with the text or the attribute to take, such as ::text or ::attr(href)."
    )


def _first_hit(expression: Expression, scopes: Sequence[Scope]) -> Hit | None:
    return next((hit for scope in scopes for hit in expression.hits(scope.element)), None)


def _as_written(query: Expression, hit: Hit) -> Hit:
    """Return a hit on the element of `hit`, of the kind that the query's last step takes."""
    if attribute := re.search(r"/@([\w:-]+)\s*$", query.xpath):
        return Hit(hit.element, "", attribute[1])
    return Hit(hit.element, "", is_text=query.xpath.rstrip().endswith("text()"))


def _gives_elements(expression: Expression, hit: Hit) -> bool:
    return hit.is_element and not expression.function


def _as_elements(
    answer: Expression, hit: Hit, known: KnownQuery, scopes: Sequence[Scope]
) -> Expression:
    """Return `answer` without its last step, if the callback takes that step itself."""
    taken = known.usual.attribute or ("href" if known.usual.is_link else None)
    shorter = Expression(answer.language, _LAST_STEP[answer.language].sub("", answer.text))
    if shorter.text and hit.attribute == taken:
        found = _first_hit(shorter, scopes)
        if found and _gives_elements(shorter, found):
            return shorter
    raise VidasError(
        f"{answer} gives values, where the callback takes elements from "
        f"{known.query.expression}. Give a selector for the elements."
    )


def _as_values(answer: Expression, before: Hit, known: KnownQuery) -> Iterator[Expression]:
    """Yield the ways to take a value from the elements of `answer`, the query's own way first."""
    if before.attribute:
        steps = [(f"::attr({before.attribute})", f"/@{before.attribute}")]
    elif _ALL_TEXT.search(known.query.expression.xpath):
        steps = [_ALL_TEXT_STEP, _FILLED_TEXT_STEP]
    else:
        steps = [_OWN_TEXT_STEP, _ALL_TEXT_STEP, _FILLED_TEXT_STEP]
    for css, xpath in steps:
        if "|" in answer.xpath:  # A step would apply only to the last of the alternatives.
            yield Expression("xpath", f"({answer.xpath}){xpath}")
        elif answer.language == "css" and css:
            yield Expression("css", answer.text.rstrip() + css)
        else:
            yield Expression("xpath", answer.xpath.rstrip() + xpath)
