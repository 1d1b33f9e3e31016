"""Writing the selectors that an engineer might write for a hit, each with a cost for its brittleness."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile

from vidas.repair.page import Element, Hit, tidy
from vidas.repair.place import Label, words_in
from vidas.repair.query import Expression, literal

_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_PLAIN_VALUE = re.compile(r"[\w:/.?=&# -]{1,40}")
_GENERATED = re.compile(r"\d.*\d|\d[a-zA-Z]|[a-z][A-Z].*[a-z][A-Z].*[A-Z]|^(?:css|sc|jsx)-")
_STYLING = re.compile(r"(?:[mp][trblxyse]?|[wh]|col|gap|text|font|bg|border|rounded|items|justify|flex|d)(?:-.*)?")
_NAMING = ("itemprop", "rel", "property", "name", "role", "aria-label", "aria-current", "type")
_ANONYMOUS = frozenset({"a", "b", "div", "em", "i", "li", "p", "span", "strong", "td", "tr", "ul"})
_ANCESTORS = 6
_POSITION_COST = 2.5


@dataclass(frozen=True, slots=True)
class Draft:
    """A selector of elements, not yet told what to take from them."""

    text: str
    cost: float
    is_css: bool = True

    def taking(self, part: str) -> Expression:
        """Finish it: `part` is "" for the elements, "text", "all text", "filled text" or "@name"."""
        if part == "filled text":
            path = Expression("css", self.text).xpath if self.is_css else self.text
            return Expression("xpath", f"{path}/text()[normalize-space()]")
        if self.is_css:
            ending = {"": "", "text": "::text", "all text": " ::text"}.get(part, f"::attr({part[1:]})")
            return Expression("css", self.text + ending)
        return Expression(
            "xpath", self.text + {"": "", "text": "/text()", "all text": "//text()"}.get(part, f"/{part}")
        )


def is_name(name: object) -> bool:
    """Whether a tag, class or attribute can be written in a selector as it is."""
    return isinstance(name, str) and bool(_NAME.fullmatch(name))


class Writer:
    """Writes selectors that work under `scope`, preferring names made of the `familiar` words."""

    def __init__(self, scope: Element, familiar: frozenset[str], *, positions: bool = True) -> None:
        self._scope = scope
        self._familiar = familiar
        self._positions = positions
        self._start = "//" if scope.getparent() is None else ".//"

    def drafts(self, element: Element) -> Iterator[Draft]:
        if element is self._scope:
            yield Draft(".", 0, is_css=False)
            return
        own = self._steps(element)
        yield from own
        yield from self._placed(element)
        own = [draft for draft in own if Expression("css", draft.text).count(self._scope) > 1]
        path = _tag(element)
        ancestors = takewhile(lambda ancestor: ancestor is not self._scope, element.iterancestors())
        for level, ancestor in enumerate(islice(ancestors, _ANCESTORS)):
            for above in (*self._steps(ancestor)[:4], *(self._placed(ancestor) if level < 2 else ())):
                for step in own[:4]:
                    cost = min(above.cost, step.cost) * 0.3 + max(above.cost, step.cost) * 0.6 + 0.8 + 0.1 * level
                    yield Draft(f"{above.text} {step.text}", max(cost, above.cost))
                if level < 3:
                    yield Draft(f"{above.text} > {path}", above.cost + 1 + 0.4 * level)
                    if self._positions and _rank(element) == 1:
                        yield Draft(f"{above.text} > {path}:first-of-type", above.cost + 2 + 0.4 * level)
            path = f"{_tag(ancestor)} > {path}"

    def labelled(self, hit: Hit, label: Label) -> Iterator[Draft]:
        """Selectors that find the hit's element by the text beside it."""
        if label.is_heading:
            return
        lineage = [hit.element, *hit.element.iterancestors()]
        source, text = label.source.element, label.source.value
        branch = [*takewhile(lambda element: element not in lineage, (source, *source.iterancestors()))]
        shared = branch[-1].getparent() if branch else source
        if shared is None:
            return
        steps = [_tag(element) for element in reversed(lineage[: lineage.index(shared)])]
        starts = f"[starts-with(normalize-space(), {literal(text)})]"
        if branch and steps:
            says = f"[normalize-space()={literal(tidy(branch[-1].text_content()))}]"
            beside = f"{self._start}{_tag(branch[-1])}{says}/following-sibling::{steps[0]}"
            yield from _with_first(f"{beside}[1]", steps[1:], 1.2)
            yield from _with_first(beside, steps[1:], 2.0)
        if branch:
            says = f"[{'/'.join(map(_tag, reversed(branch)))}[normalize-space()={literal(text)}]]"
            yield from _with_first(f"{self._start}{_tag(shared)}{says}", steps, 1.3)
        elif steps:
            yield from _with_first(f"{self._start}{_tag(shared)}{starts}", steps, 1.4)

    def after_label(self, hit: Hit, label: Label) -> Iterator[tuple[Expression, float]]:
        """For one text among several in an element: the one that follows its label."""
        if hit.after is not None and hit.after is label.source.element:
            says = f"[normalize-space()={literal(label.source.value)}]"
            yield Expression("xpath", f"{self._start}{_tag(hit.after)}{says}/following-sibling::text()[1]"), 1.5

    def worded(self, anchor: Element) -> Iterator[Draft]:
        """A pager's link by what it says, unless that is a page's number."""
        if (text := tidy(anchor.text_content())) and len(text) < 20 and not any(map(str.isdigit, text)):
            yield Draft(f"{self._start}{_tag(anchor)}[normalize-space()={literal(text)}]", 1.6, is_css=False)

    def _steps(self, element: Element) -> list[Draft]:
        """Ways to name one element without its surroundings, steadiest first; the bare tag is always among them."""
        tag = _tag(element)
        named = [(f"{tag}.{name}", name) for name in element.get("class", "").split()[:16] if is_name(name)]
        if is_name(name := element.get("id", "")) and not words_in(name) & words_in(element.text or ""):
            named.append((f"{tag}#{name}", name))
        for attribute, value in element.items():
            if (attribute in _NAMING or attribute.startswith("data-")) and is_name(attribute):
                named += [(f'{tag}[{attribute}="{value}"]', value)] if _PLAIN_VALUE.fullmatch(value) else []
        steps = [Draft(text, self._cost(name)) for text, name in named]
        if (folder := re.search(r"[a-zA-Z][\w-]*[/=](?=[^/=]*/?$)", element.get("href", ""))) is not None:
            steps.append(Draft(f'{tag}[href*="{folder[0]}"]', self._cost(folder[0]) + 0.6))
        best = sorted(steps, key=lambda step: step.cost)[:5]
        return sorted([*best[:3], Draft(tag, 2.2 if tag in _ANONYMOUS else 1.1)], key=lambda s: s.cost) + best[3:]

    def _placed(self, element: Element) -> Iterator[Draft]:
        """Ways to name an element by its siblings."""
        tag = _tag(element)
        if (previous := next(element.itersiblings("*", preceding=True), None)) is not None:
            for step in self._steps(previous)[:4]:
                if step.text != tag:
                    yield Draft(f"{step.text} + {tag}", step.cost + 1.5)
        if self._positions:
            position = 1 + sum(1 for _ in element.itersiblings("*", preceding=True))
            yield Draft(f"{tag}:nth-child({position})", _POSITION_COST + (tag not in ("td", "th")))

    def _cost(self, name: str) -> float:
        if _GENERATED.search(name):
            return 3.0
        if _STYLING.fullmatch(name):
            return 2.4
        return 0.5 if words_in(name) & self._familiar else 1.0


def _tag(element: Element) -> str:
    return str(element.tag) if is_name(element.tag) else "*"


def _rank(element: Element) -> int:
    return 1 + sum(1 for _ in element.itersiblings(str(element.tag), preceding=True))


def _with_first(start: str, steps: list[str], cost: float) -> Iterator[Draft]:
    yield Draft("/".join([start, *steps]), cost + 0.1 * len(steps), is_css=False)
    if steps:
        yield Draft("/".join([start, *steps]) + "[1]", cost + 0.5 + 0.1 * len(steps), is_css=False)
