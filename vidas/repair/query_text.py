"""Finding the names, steps and positions in a query's text, and changing one at a time."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from vidas.documents.page import Element, attributes_of
from vidas.documents.query import Expression
from vidas.documents.tokens import NAMING_ATTRIBUTES
from vidas.documents.xpath import literal

_STRING = r"""(?:'[^']*'|"[^"]*")"""
_ATTRIBUTE, _VALUE = r"(?P<attribute>[\w-]+)", rf"(?P<value>{_STRING})"
_CSS_PART = re.compile(
    rf"::[\w-]+(?:\([^)]*\))?|:(?:nth[\w-]+|contains|lang)\([^)]*\)|:[\w-]+"
    rf"|\[\s*{_ATTRIBUTE}\s*(?P<operator>[~*^$|]?)=\s*(?P<value>{_STRING}|[^\]\s]*)\s*\]|\[[^\]]*\]"
    r"|(?P<sign>[.#]?)(?P<word>(?:[\w-]|\\.)+)"
)
_XPATH_TESTS: dict[Literal["word", "whole", "part"], re.Pattern[str]] = {
    "word": re.compile(
        rf"contains\(\s*concat\(\s*{_STRING}\s*,\s*(?:normalize-space\()?@{_ATTRIBUTE}\)?\s*,"
        rf"\s*{_STRING}\s*\)\s*,\s*{_VALUE}\s*\)"
    ),
    "whole": re.compile(rf"(?<![/\w])@{_ATTRIBUTE}\s*=\s*{_VALUE}"),
    "part": re.compile(rf"(?:contains|starts-with)\(\s*@{_ATTRIBUTE}\s*,\s*{_VALUE}\s*\)"),
}
_XPATH_TAG = re.compile(
    r"(?<![\w@$.-])(?<!attribute::)(?!(?:and|or)\b)[A-Za-z_][\w.-]*+(?!\s*(?:\(|::))"
)
_POSITION = re.compile(r"(?<=\[)\d+(?=\])|(?<=child\()\d+(?=\))|(?<=type\()\d+(?=\))")
_BY_POSITION = re.compile(r":(?:nth|first|last)-|\[\s*(?:\d|last\(|position\()|[+~](?!=)")
_ASKS_FOR_FIRST = re.compile(
    r"(?:\[1\]|\w:first-(?:of-type|child)|:nth-of-type\(1\))(?:/text\(\)|/@[\w-]+|::\S+)?$"
)
_ENDS_STEP = re.compile(r"^$|[^>+~ ] +$")
_ALL_TEXT = re.compile(r"(?: \*?::text|//text\(\))$")


class Name(NamedTuple):
    """One of an element's classes, another naming attribute or, with no attribute, its tag."""

    attribute: str
    value: str


class Part(NamedTuple):
    """A place in a query's text that asks for a name."""

    start: int
    end: int
    name: Name
    #: Whether the name is to be one word of the attribute, all of it, or any piece of it.
    test: Literal["word", "whole", "part"] = "whole"

    def matches(self, element: Element) -> bool:
        """Return whether the element has the name that this asks for."""
        attribute, value = self.name
        own = element.get(attribute, "") if attribute else str(element.tag)
        if self.test == "word":
            return value in own.split()
        return value == own if self.test == "whole" else value in own


def names_of(element: Element) -> list[Name]:
    """Return the names by which a query may ask for the element, its tag first."""
    names = [Name("", str(element.tag))]
    for attribute, value in attributes_of(element):
        if attribute == "class":
            names += [Name(attribute, word) for word in value.split()[:16]]
        elif _is_naming(attribute) and value:
            names.append(Name(attribute, value))
    return names


def _is_naming(attribute: str) -> bool:
    return attribute in NAMING_ATTRIBUTES or attribute.startswith("data-")


def is_by_position(expression: Expression) -> bool:
    """Return whether the expression counts siblings, or takes the one after another."""
    return bool(_BY_POSITION.search(_without_strings(expression.text)))


def asks_for_first(expression: Expression) -> bool:
    """Return whether it takes the first of its kind, and so was written for pages with several."""
    return bool(_ASKS_FOR_FIRST.search(expression.text))


def takes_all_text(expression: Expression) -> bool:
    """Return whether the expression gives every text in its elements, however deep."""
    return bool(_ALL_TEXT.search(expression.text))


def parts_of(expression: Expression) -> list[Part]:
    """Return the tags, classes and other names that the expression asks for, from left to right.

    >>> [part.name.value for part in parts_of(Expression("css", "#main p.price::text"))]
    ['main', 'p', 'price']
    """
    parts = _css_parts if expression.language == "css" else _xpath_parts
    found = parts(expression.text)
    return sorted(p for p in found if not p.name.attribute or _is_naming(p.name.attribute))


def _css_parts(text: str) -> Iterator[Part]:
    for match in _CSS_PART.finditer(text):
        if match["word"]:
            attribute = {".": "class", "#": "id", "": ""}[match["sign"]]
            name = Name(attribute, match["word"].replace("\\", ""))
            yield Part(*match.span(), name, "word" if attribute == "class" else "whole")
        elif match["attribute"]:
            name = Name(match["attribute"], match["value"].strip("'\""))
            yield Part(*match.span(), name, "part" if match["operator"] else "whole")


def _xpath_parts(text: str) -> Iterator[Part]:
    for test, pattern in _XPATH_TESTS.items():
        for match in pattern.finditer(text):
            value = match["value"][1:-1]
            name = Name(match["attribute"], value.strip() if test == "word" else value)
            yield Part(*match.span(), name, test)
    for match in _XPATH_TAG.finditer(_without_strings(text)):
        yield Part(*match.span(), Name("", match[0]))


def _without_strings(text: str) -> str:
    """Return the text with a run of quotes of the same length in place of each string."""
    return re.sub(_STRING, lambda match: '"' * len(match[0]), text)


def tag_before(expression: Expression, part: Part) -> Part | None:
    """Return the tag of the step that `part` qualifies, if the step names one."""
    text = _without_strings(expression.text)
    tags = [p for p in parts_of(expression) if not p.name.attribute and p.end <= part.start]
    new_step = r"[\s>+~,(]" if expression.language == "css" else r"[/|]"
    is_same_step = tags and not re.search(new_step, text[tags[-1].end : part.start])
    return tags[-1] if is_same_step and part.name.attribute else None


def spelling(expression: Expression, part: Part, name: Name, element: Element) -> str:
    """Return what to write in place of `part`, so that it asks for this name of `element`."""
    attribute, value = name
    if not attribute:
        return value
    if expression.language == "css":
        sign = {"class": ".", "id": "#"}.get(attribute)
        return sign + value if sign else f'[{attribute}="{value}"]'
    if attribute == "class" and part.test == "part":
        return f"contains(@class, {literal(value)})"
    if element.get(attribute) == value and (part.test == "whole" or attribute != "class"):
        return f"@{attribute}={literal(value)}"
    return f'contains(concat(" ", normalize-space(@class), " "), {literal(f" {value} ")})'


def rewritten(expression: Expression, changes: Mapping[Part, str]) -> Expression:
    """Return the expression with other texts for some of its parts. An empty text drops a name."""
    text, is_css = expression.text, expression.language == "css"
    for part in sorted(changes, reverse=True):
        before, new, after = text[: part.start], changes[part], text[part.end :]
        if not new and is_css and _ENDS_STEP.search(before) and re.match(r" +[\w.#\[]", after):
            after = after.lstrip()  # It was a whole step, with any depth on both sides.
        elif not new and is_css:
            new = "*" if before[-1:] in " >+~,(" and after[:1] not in tuple(".#[") else ""
        elif not new and before.endswith("[") and after.startswith("]"):
            before, after = before[:-1], after[1:]
        elif not new:
            new = "true()"
        text = before + new + after
    return _with_text(expression, text)


def restructured(expression: Expression) -> Iterator[Expression]:
    """Yield the expression less one step, with one child let lie deeper, or one position moved."""
    text, masked = expression.text, _without_strings(expression.text)
    changes = _css_changes if expression.language == "css" else _xpath_changes
    for start, end, new in (*changes(masked), *_moved_positions(masked)):
        yield _with_text(expression, text[:start] + new + text[end:])


def _css_changes(text: str) -> Iterator[tuple[int, int, str]]:
    for child in re.finditer(r"\s*>\s*", text):
        yield *child.span(), " "
    # A step that has another after it, with the combinators on both sides.
    for step in re.finditer(r"(?:^|\s*>\s*|\s+)(?=([^\s>+~,]+(?:\s*>\s*|\s+))[\w.#\[])", text):
        yield step.start(), step.end(1), " " if step.start() else ""


def _xpath_changes(text: str) -> Iterator[tuple[int, int, str]]:
    for child in re.finditer(r"(?<=[\w\]*])/(?=[\w*])(?![\w-]+::)", text):
        yield *child.span(), "//"
    for step in re.finditer(r"/+(?=([\w*-]++(?:\[[^\[\]]*\])*+)(/+|\s*=))", text):
        if step[2].startswith("/"):
            yield step.start(), step.end(2), "//"
        else:
            yield step.start(), step.end(1), ""


def _moved_positions(text: str) -> Iterator[tuple[int, int, str]]:
    for position in _POSITION.finditer(text):
        moved = (int(position[0]) + shift for shift in (1, -1, 2))
        yield from ((*position.span(), str(number)) for number in moved if number > 0)


def _with_text(expression: Expression, text: str) -> Expression:
    return Expression(expression.language, text, expression.variables)
