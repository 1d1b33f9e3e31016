"""Finding an example value on its page, and writing the selectors that might read it.

Each candidate has a cost, which is higher the more easily it would break.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import TypeAlias

from vidas.documents.labels import Label, label_of
from vidas.documents.page import Element, Hit, Scope, text_hits, walk
from vidas.documents.query import Expression
from vidas.documents.tokens import words_in
from vidas.repair.writer import SelectorWriter, is_name
from vidas.urls import canonical
from vidas.words import nearest, quoted, squeeze
from vidas.wrappers.examples_file import FieldSpec
from vidas.wrappers.extraction import HIDDEN_TAGS, text_of
from vidas.wrappers.wrapper_file import Cut, Field, Rule
from vidas.wrappers.yaml_nodes import Node

#: A selector for the elements, one for what is taken from them, and the cost.
_Selector: TypeAlias = tuple[Expression, Expression, float]

#: Selectors are written for this many of the places in which a value occurs.
_MAX_OCCURRENCES = 6
_LINK_ATTRIBUTES = re.compile(r"href|src|content|poster|data-[\w-]+", re.ASCII)
_TEXT_ATTRIBUTES = re.compile(
    r"content|datetime|title|alt|value|aria-label|href|src|data-[\w-]+", re.ASCII
)
#: Scripts that put no spaces between words lie outside these ranges.
_LETTER = "[A-Za-z\u00c0-\u052f]"
_TOKEN = re.compile(r"\w+|\S")
_ENDS_IN_POSITION = re.compile(r"(?::nth-child\(\d+\)|:first-of-type|\[1\]| \+ \S+)$")


@dataclass(frozen=True, slots=True)
class Occurrence:
    """A text or an attribute in which an example value shows."""

    hit: Hit
    #: The whole text there, of which the value may be only a part.
    text: str


@dataclass(frozen=True, slots=True)
class Candidate:
    """One way to read a field."""

    field: Field
    #: Selects the elements that it reads. A field that is no list should find one at most.
    elements: Expression
    cost: float


def find_value(spec: FieldSpec, value: Node, scope: Scope) -> list[Occurrence]:
    """Return where the value shows under `scope`, the closest fits first."""
    text = value.squeezed()
    if spec.is_link:
        wanted = canonical(scope.page.resolve(text))
        return [link for link in _links(scope) if canonical(link.text) == wanted]
    found = _find_in_texts(text, scope.element)
    found += [attribute for attribute in _attributes(scope) if _find_whole(text, attribute.text)]
    return sorted(found, key=lambda place: (len(place.text), place.hit.attribute is not None))


def require_value(spec: FieldSpec, value: Node, scope: Scope, page_name: str) -> None:
    """Raise `VidasError`, naming the nearest text, unless the value shows under `scope`."""
    if find_value(spec, value, scope):
        return
    wanted = value.squeezed()
    if spec.is_link:
        wanted, shown = scope.page.resolve(wanted), [link.text for link in _links(scope)]
    else:
        elements = [element for element in walk(scope.element) if any(text_hits(element))]
        shown = [attribute.text for attribute in _attributes(scope)]
        shown += [hit.value for element in elements for hit in text_hits(element)]
        shown += [text_of(element) for element in elements if 0 < len(element) < 10]
    hint = (
        nearest(wanted, shown, cutoff=0.4)
        or " Nothing there is like it. Text that scripts add is not seen."
    )
    raise value.error(f"The {spec.name} {quoted(wanted)} is not on {page_name}.{hint}")


def _find_whole(value: str, text: str) -> re.Match[str] | None:
    """Return the first place where `value` is in `text` and cuts no word or number in two."""
    if value not in text:
        return None
    pattern = re.escape(value)
    for kind in (_LETTER, r"\d"):
        if re.match(kind, value[0]):
            pattern = f"(?<!{kind}){pattern}"
        if re.match(kind, value[-1]):
            pattern = f"{pattern}(?!{kind})"
    return re.search(pattern, text)


def _find_in_texts(value: str, top: Element) -> list[Occurrence]:
    """Return the text nodes with the value, and the innermost elements where it spans several."""
    words = value.split()[:3]
    elements, level = [], [top]
    while level := [each for each in level if all(word in each.text_content() for word in words)]:
        elements += level
        children = (child for element in level for child in element.iterchildren("*"))
        level = [child for child in children if child.tag not in HIDDEN_TAGS]
    found_below: set[Element | None] = set()
    found: list[Occurrence] = []
    for element in reversed(elements):
        texts = (Occurrence(hit, _whole_text(hit)) for hit in text_hits(element))
        own = [text for text in texts if _find_whole(value, text.text)]
        if not own and element not in found_below and _find_whole(value, whole := text_of(element)):
            own = [Occurrence(Hit(element, whole), whole)]
        if own or element in found_below:
            found_below.add(element.getparent())
        found += reversed(own)
    return found[::-1]


def _whole_text(hit: Hit) -> str:
    """Return a text node in full, as its `value` is cut short."""
    return squeeze((hit.element.text if hit.after is None else hit.after.tail) or "")


def _attributes(scope: Scope, names: re.Pattern[str] = _TEXT_ATTRIBUTES) -> list[Occurrence]:
    return [
        Occurrence(Hit(element, text, name), text)
        for element in walk(scope.element)
        for name, value in element.items()
        if names.fullmatch(name) and (text := squeeze(value))
    ]


def _links(scope: Scope) -> list[Occurrence]:
    links = _attributes(scope, _LINK_ATTRIBUTES)
    return [Occurrence(link.hit, scope.page.resolve(link.text)) for link in links]


def candidates(
    spec: FieldSpec, values: list[Node], scope: Scope, is_label: Callable[[Label], bool]
) -> Iterator[Candidate]:
    """Yield ways to read the first of an example's `values`. They may not read the rest."""
    words = words_in(spec.name)
    writer = SelectorWriter(scope.element, words)
    texts = [value.squeezed() for value in values]
    for place in find_value(spec, values[0], scope)[:_MAX_OCCURRENCES]:
        label = label_of(place.hit, scope.element)
        in_head = next(place.hit.element.iterancestors("head"), None) is not None
        label_names_field = label is not None and bool(words & words_in(label.key))
        # What looks like a label may be another field's value, or the label of a rare field.
        label_cost = 0 if label is None or label_names_field or is_label(label) else 3
        for cut, cut_cost in [(Cut(), 0.0)] if spec.is_link else _cuts(place.text, texts):
            selectors = list(_by_markup(writer, scope, place, cut))
            selectors += _by_label(writer, scope, place, label, label_cost) if label else ()
            for elements, expression, cost in selectors:
                selector_names_field = words & words_in(elements.text)
                cost += (
                    cut_cost
                    + 1.5 * in_head
                    + 0.5 * (not label_names_field)
                    + 0.7 * (not selector_names_field)
                )
                if spec.many and not cut.split and _ENDS_IN_POSITION.search(elements.text):
                    cost += 3
                field = Field(spec.name, Rule(expression), spec.many, spec.is_link, cut)
                yield Candidate(field, elements, cost)


def _by_label(
    writer: SelectorWriter, scope: Scope, place: Occurrence, label: Label, label_cost: float
) -> Iterator[_Selector]:
    for element, taken, extra in _ways_to_take(place, scope):
        for draft in writer.labelled(place.hit._replace(element=element), label):
            yield draft.taking(""), draft.taking(taken), draft.cost + extra + label_cost
    for expression, cost in writer.after_label(place.hit, label):
        yield expression, expression, cost + label_cost


def _by_markup(
    writer: SelectorWriter, scope: Scope, place: Occurrence, cut: Cut
) -> Iterator[_Selector]:
    hit = place.hit
    for element, taken, extra in _ways_to_take(place, scope):
        for draft in writer.drafts(element):
            yield draft.taking(""), draft.taking(taken), draft.cost + extra
    if not hit.is_text:
        return
    if cut.after.isprintable() and any(map(str.isalpha, cut.after)) and is_name(hit.element.tag):
        draft = writer.containing(hit.element, cut.after)
        yield draft.taking(""), draft.taking("text"), draft.cost
    if len(pieces := [piece.after for piece in text_hits(hit.element)]) > 1:
        for draft in writer.drafts(hit.element):
            path = f"{draft.taking('filled text').text}[{pieces.index(hit.after) + 1}]"
            yield draft.taking(""), Expression("xpath", path), draft.cost + 3


def _ways_to_take(place: Occurrence, scope: Scope) -> Iterator[tuple[Element, str, float]]:
    """Yield an element to select, what to take from it, and the extra cost."""
    element = place.hit.element
    if place.hit.attribute:
        yield element, f"@{place.hit.attribute}", 1
        return
    if place.hit.is_text:
        yield element, "text", 0
    yield element, "all text", 0.2
    yield element, "", 0.4
    # A value that is wrapped in a link or in emphasis here may be bare in the next record.
    parent = None if element is scope.element else element.getparent()
    if parent is not None and len(parent) == 1 and text_of(parent) == place.text:
        yield parent, "all text", 0.4


def _cuts(text: str, values: list[str]) -> Iterator[tuple[Cut, float]]:
    """Yield ways to cut the first value out of `text`, or all of them if it holds the others."""
    first = _find_whole(values[0], text)
    assert first
    end, rest = first.end(), text[first.end() :]
    second = _find_whole(values[1], rest) if len(values) > 1 else None
    if split := rest[: second.start()].strip() if second else "":
        end = max(end, text.rfind(values[-1]) + len(values[-1]))
    head, tail = text[: first.start()], text[end:]
    # A label's word says more than its colon, but a word further off may be another value.
    nearest_tokens = reversed(list(_TOKEN.finditer(head))[-3:])
    afters = [head[token.start() :].strip() for token in nearest_tokens] or [""]
    befores = [tail[: token.end()].strip() for token in _TOKEN.finditer(tail)][:2] or [""]
    for after, before in product(afters, [*befores, ""] if split else befores):
        is_wordless = bool(after) and not any(map(str.isalpha, after))
        cost = 2.5 * bool(after or before) + 0.3 * is_wordless + 0.01 * len(after + before)
        yield Cut(after, before, split), cost
