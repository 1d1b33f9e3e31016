"""The fields that might read a value, each with a cost for its brittleness."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, product
from typing import TypeAlias

from vidas.documents.labels import Label, label_of
from vidas.documents.names import words_in
from vidas.documents.page import Element, Scope, text_hits
from vidas.documents.query import Expression
from vidas.repair.selectors import Writer, is_name
from vidas.wrappers.document import Node
from vidas.wrappers.examples import Part, typed
from vidas.wrappers.extraction import text_of
from vidas.wrappers.spots import Spot, span, spots
from vidas.wrappers.wrapper import Cut, Field, Rule

#: The elements, what is taken from them, and the cost.
_Selector: TypeAlias = tuple[Expression, Expression, float]

_SPOTS = 6
_TOKEN = re.compile(r"\w+|\S")
_ENDS_IN_POSITION = re.compile(r"(?::nth-child\(\d+\)|:first-of-type|\[1\]| \+ \S+)$")


@dataclass(frozen=True, slots=True)
class Option:
    field: Field
    #: What it takes its value from. A field that is no list should find one of these at most.
    holders: Expression
    cost: float


def options(
    part: Part, values: list[Node], scope: Scope, is_label: Callable[[Label], bool]
) -> Iterator[Option]:
    """Ways to read the first of an example's `values`. Whether they read the rest is still to be seen."""
    words = words_in(part.name)
    writer = Writer(scope.element, words)
    for spot in spots(part, values[0], scope)[:_SPOTS]:
        label = label_of(spot.hit, scope.element)
        in_head = next(spot.hit.element.iterancestors("head"), None) is not None
        is_named = label is not None and bool(words & words_in(label.key))
        # What looks like a label may be another field's value. It may also be the label of a rare field.
        doubt = 0 if label is None or is_named or is_label(label) else 3
        for cut, cut_cost in (
            [(Cut(), 0.0)] if part.is_link else _cuts(spot.text, [typed(node) for node in values])
        ):
            for holders, expression, cost in chain(
                _selectors(writer, scope, spot, cut),
                _by_label(writer, scope, spot, label, doubt) if label else (),
            ):
                cost += (
                    cut_cost
                    + 1.5 * in_head
                    + 0.5 * (not is_named)
                    + 0.7 * (not words & words_in(holders.text))
                )
                cost += 3 * bool(
                    part.many and not cut.split and _ENDS_IN_POSITION.search(holders.text)
                )
                yield Option(
                    Field(part.name, Rule(expression), part.many, part.is_link, cut), holders, cost
                )


def _by_label(
    writer: Writer, scope: Scope, spot: Spot, label: Label, doubt: float
) -> Iterator[_Selector]:
    for element, taken, extra in _ways_to_take(spot, scope):
        for draft in writer.labelled(spot.hit._replace(element=element), label):
            yield draft.taking(""), draft.taking(taken), draft.cost + extra + doubt
    yield from ((found, found, cost + doubt) for found, cost in writer.after_label(spot.hit, label))


def _selectors(writer: Writer, scope: Scope, spot: Spot, cut: Cut) -> Iterator[_Selector]:
    hit = spot.hit
    for element, taken, extra in _ways_to_take(spot, scope):
        yield from (
            (draft.taking(""), draft.taking(taken), draft.cost + extra)
            for draft in writer.drafts(element)
        )
    if not hit.is_text:
        return
    if cut.after.isprintable() and any(map(str.isalpha, cut.after)) and is_name(hit.element.tag):
        draft = writer.containing(hit.element, cut.after)
        yield draft.taking(""), draft.taking("text"), draft.cost
    if len(pieces := [piece.after for piece in text_hits(hit.element)]) > 1:
        for draft in writer.drafts(hit.element):
            path = f"{draft.taking('filled text').text}[{pieces.index(hit.after) + 1}]"
            yield draft.taking(""), Expression("xpath", path), draft.cost + 3


def _ways_to_take(spot: Spot, scope: Scope) -> Iterator[tuple[Element, str, float]]:
    element = spot.hit.element
    if spot.hit.attribute:
        yield element, f"@{spot.hit.attribute}", 1
        return
    if spot.hit.is_text:
        yield element, "text", 0
    yield element, "all text", 0.2
    yield element, "", 0.4
    # A value that is wrapped in a link or in emphasis here may be bare in the next record.
    parent = element.getparent()
    if (
        parent is not None
        and element is not scope.element
        and len(parent) == 1
        and text_of(parent) == spot.text
    ):
        yield parent, "all text", 0.4


def _cuts(text: str, values: list[str]) -> Iterator[tuple[Cut, float]]:
    """Ways to get the first value out of `text` or, if it holds the others too, all of them."""
    first = span(values[0], text)
    assert first
    end, split = first.end(), ""
    if (
        len(values) > 1
        and (second := span(values[1], text[end:]))
        and (split := text[end:][: second.start()].strip())
    ):
        end = max(end, text.rfind(values[-1]) + len(values[-1]))
    head, tail = text[: first.start()], text[end:]
    # A label's word says more than its colon, but a word further off may be another value.
    afters = [head[token.start() :].strip() for token in _TOKEN.finditer(head)][:-4:-1] or [""]
    befores = [tail[: token.end()].strip() for token in _TOKEN.finditer(tail)][:2] or [""]
    for after, before in product(afters, [*befores, ""] if split else befores):
        wordless = bool(after) and not any(map(str.isalpha, after))
        yield (
            Cut(after, before, split),
            2.5 * bool(after or before) + 0.3 * wordless + 0.01 * len(after + before),
        )
