"""Selectors in the styles that people and their browsers write, for given elements."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from random import Random

from lxml.html import HtmlElement as Element

from vidas.documents.query import Expression
from vidas.documents.xpath import literal
from vidas.repair.writer import is_name, tag_of


def some_selector(
    cells: Sequence[tuple[Element, Sequence[Element]]], part: str, chance: Random
) -> tuple[str, Expression] | None:
    """Return a style, and a selector in it that finds just these elements in each page or row.

    `part` is what it takes from them: "" for the elements, "text", or "@name".
    """
    scope, elements = next(cell for cell in cells if cell[1])
    styles = list(_styles(elements[0], scope))
    chance.shuffle(styles)
    # Counting places always works, but people mostly do so when nothing else will.
    if chance.random() < 0.8:
        styles.sort(key=lambda pair: pair[0] in ("position", "whole path"))
    for style, text in styles:
        language = "xpath" if text.startswith(("/", "./")) else "css"
        if all(Expression(language, text).elements(each) == list(e) for each, e in cells):
            endings = {"": "", "text": "::text" if language == "css" else "/text()"}
            attribute = f"::attr({part[1:]})" if language == "css" else f"/{part}"
            return style, Expression(language, text + endings.get(part, attribute))
    return None


def _styles(element: Element, scope: Element) -> Iterator[tuple[str, str]]:
    tag, start = tag_of(element), "//" if scope.getparent() is None else ".//"
    yield "tag", tag
    if name := _name(element):
        yield "name", tag + name
    if classes := element.get("class", "").split():
        yield "exact class", f"{start}{tag}[@class={literal(element.get('class'))}]"
        yield "part of class", f"{start}*[contains(@class, {literal(classes[0])})]"
    for attribute, value in element.items():
        is_naming = attribute in ("itemprop", "name", "rel") or attribute.startswith("data-")
        if is_naming and is_name(attribute) and is_name(value):
            yield "attribute", f'{tag}[{attribute}="{value}"]'
    label = next(element.itersiblings("*", preceding=True), None)
    if label is not None and 0 < len(text := " ".join(label.text_content().split())) < 30:
        step = f"{tag_of(label)}[normalize-space()={literal(text)}]"
        yield "label", f"{start}{step}/following-sibling::{tag}[1]"
    path = []
    for step in (element, *element.iterancestors()):
        if step is scope:
            break
        path.insert(0, step)
    if not path:
        return
    counted = [f"{tag_of(e)}[{len([*e.itersiblings(e.tag, preceding=True)]) + 1}]" for e in path]
    yield "whole path", "./" + "/".join(counted)
    yield "whole path", "./" + "/".join([*counted[:-1], tag])
    for level in [level for level, step in enumerate(path[:-1]) if _name(step)][-2:]:
        above, below = tag_of(path[level]) + _name(path[level]), path[level + 1 :]
        places = [len([*step.itersiblings("*", preceding=True)]) + 1 for step in below]
        by_place = (f"{tag_of(step)}:nth-child({n})" for step, n in zip(below, places))
        yield "descendant", f"{above} {tag}{name}"
        yield "children", " > ".join([above, *map(tag_of, below)])
        yield "position", " > ".join([above, *by_place])


def _name(element: Element) -> str:
    """Return the element's first class or else its id, as CSS has it."""
    if classes := [name for name in element.get("class", "").split() if is_name(name)]:
        return f".{classes[0]}"
    return f"#{element.get('id')}" if is_name(element.get("id")) else ""
