"""Writing the selectors that a programmer might write for a hit, each with its brittleness."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import islice, takewhile

from vidas.documents.labels import Label
from vidas.documents.page import Element, Hit, attributes_of, lineage, position_of, text_of
from vidas.documents.query import Expression, xml_css2xpath
from vidas.documents.tokens import MAX_FOLDER, NAMING_ATTRIBUTES, words_in
from vidas.documents.xpath import literal
from vidas.repair.time_limit import checkpoint
from vidas.repair.weights import COSTS

_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_PLAIN_VALUE = re.compile(r"[\w:/.?=&# -]{1,40}")
# Serial numbers, hashes such as ``a1b2`` or ``kGHzwr``, and the prefixes of CSS-in-JS libraries.
_GENERATED = re.compile(
    r"\d.*\d|\d[a-zA-Z]|[-_]\d+$|[a-z][A-Z].*[a-z][A-Z].*[A-Z]|^(?:css|sc|jsx)-"
    r"|^(?=[a-zA-Z]{5,8}$)(?=.*[a-z])(?:.*[A-Z]{2}|.*[A-Z]$|.+[A-Z].*[A-Z])"
)
# The utility classes of Bootstrap and Tailwind say how an element looks, not what it is.
_STYLING = re.compile(
    r"(?:[mp][trblxyse]?|[whd]|h[1-6]|col|row|gap|text|font|bg|border|rounded|items|justify|align"
    r"|flex|grid|fixed|relative|absolute|block|inline|leading|tracking|bold|italic|underline"
    r"|uppercase|capitalize)(?:-.*)?"
)
_FOLDER = re.compile(r"[a-zA-Z][\w-]*[/=](?=[^/=]*/?$)")
_SPACE = re.compile(r"[ \t\r\n]+")
_QUALIFYING = NAMING_ATTRIBUTES | {"aria-current", "type"}
_GENERIC = frozenset({"a", "b", "div", "em", "i", "li", "p", "span", "strong", "td", "tr", "ul"})
#: Nobody goes up more levels, counts more siblings, or starts from a commoner element than this.
_MAX_ANCESTORS, _MAX_POSITION, _MAX_STARTS = 6, 60, 300
_MAX_SIBLINGS = 300_000


@dataclass(frozen=True, slots=True)
class Draft:
    """A selector of elements, not yet told what to take from them."""

    text: str
    cost: float
    #: The elements that it selects in the scope that it was written for.
    found: frozenset[Element]
    is_css: bool = True

    def plus(self, cost: float) -> Draft:
        """Return the same selector at a higher cost."""
        return replace(self, cost=self.cost + cost)

    def first_only(self, element: Element) -> Draft:
        """Return the selector without any siblings that may follow `element` on other pages."""
        has_position = self.text.endswith(("[1]", ":first-of-type")) or ":nth-" in self.text
        if self.text == "." or has_position or not _is_first(element):
            return self
        return replace(self, text=self.text + (":first-of-type" if self.is_css else "[1]"))

    def taking(self, part: str) -> Expression:
        """Return an expression for "" (the elements), "text", "all text", "filled text" or "@a"."""
        # An expression's CSS is read as for HTML, where a tag's case does not matter.
        is_xml = not all(isinstance(element, Element) for element in islice(self.found, 1))
        if self.is_css and is_xml and not self.text.islower():
            return replace(self, text=xml_css2xpath(self.text), is_css=False).taking(part)
        if part == "filled text":
            path = Expression("css", self.text).xpath if self.is_css else self.text
            return Expression("xpath", f"{path}/text()[normalize-space()]")
        if self.is_css:
            endings = {"": "", "text": "::text", "all text": " ::text"}
            return Expression("css", self.text + endings.get(part, f"::attr({part[1:]})"))
        endings = {"": "", "text": "/text()", "all text": "//text()"}
        return Expression("xpath", self.text + endings.get(part, f"/{part}"))


def is_name(name: object) -> bool:
    """Return whether a tag, class or attribute can be written in a selector as it is."""
    return isinstance(name, str) and bool(_NAME.fullmatch(name))


def is_lasting_name(element: Element, attribute: str, value: str) -> bool:
    """Return whether a selector can have this name of the element, and it is not of its text."""
    is_of_text = attribute not in ("class", "rel") and _repeats_text(
        value, words_in(element.text or "")
    )
    return bool(_qualifiers_in(attribute, value)) and not is_of_text


def name_cost(name: str, familiar: frozenset[str]) -> float:
    """Return how brittle a name is. One that has any of the `familiar` words is the least so."""
    if _GENERATED.search(name):
        return COSTS["generated_name"]
    if _STYLING.fullmatch(name):
        return COSTS["styling_name"]
    return COSTS["familiar_name"] if words_in(name) & familiar else COSTS["other_name"]


def tag_of(element: Element) -> str:
    """Return the element's tag as a selector can have it, which is "*" for an odd one."""
    return str(element.tag) if is_name(element.tag) else "*"


def cheapest_by_elements(
    drafts: Iterable[Draft], limit: int
) -> dict[frozenset[Element], list[Draft]]:
    """Return, for each set of elements, the `limit` cheapest drafts that select it."""
    ways: dict[frozenset[Element], list[Draft]] = {}
    for draft in sorted(drafts, key=lambda draft: (draft.cost, len(draft.text))):
        if len(found := ways.setdefault(draft.found, [])) < limit and draft not in found:
            found.append(draft)
    return ways


def cheapest_first(costs: Mapping[Expression, float]) -> list[Expression]:
    """Return the expressions in order of their cost, and then of their length."""
    return sorted(costs, key=lambda expression: (costs[expression], len(expression.text)))


class SelectorWriter:
    """Writes selectors that work under `scope`, preferring names made of the `familiar` words.

    What a CSS draft selects is worked out from its parts, as running hundreds would be slow.
    """

    def __init__(self, scope: Element, familiar: frozenset[str], *, positions: bool = True) -> None:
        self._scope = scope
        self._familiar = familiar
        self._positions = positions
        self._start = "//" if scope.getparent() is None else ".//"
        self._by_qualifier = cache(self._group_by_qualifier)
        self._steps = cache(self._steps_of)
        self._are_countable = cache(_are_countable)

    def drafts(self, element: Element) -> Iterator[Draft]:
        """Yield selectors that find `element` by its markup and by that around it."""
        checkpoint()
        if element is self._scope:
            yield self._xpath(".", 0)
            return
        yield from self._steps(element)
        yield from self._by_siblings(element)
        if ambiguous := [step for step in self._steps(element) if len(step.found) > 1]:
            yield from self._by_ancestors(element, ambiguous[:4])

    def labelled(self, hit: Hit, label: Label) -> Iterator[Draft]:
        """Yield selectors that find the hit's element by the text beside it."""
        source, text = label.source.element, label.source.value
        if label.is_heading or not text.isprintable():
            return
        if hit.prefix:
            yield self.containing(hit.element, hit.prefix)
            return
        # The label's branch and the value's steps both lead down from the element that they share.
        around = list(lineage(hit.element))
        branch = list(takewhile(lambda element: element not in around, lineage(source)))[::-1]
        shared = branch[0].getparent() if branch else source
        if shared is None:
            return
        steps = [tag_of(element) for element in reversed(around[: around.index(shared)])]
        if branch and steps and (whole := text_of(branch[0])).isprintable():
            beside = f"{self._start}{_saying(branch[0], whole)}/following-sibling::{steps[0]}"
            yield from self._down_from(f"{beside}[1]", steps[1:], COSTS["label_next_sibling"])
            yield from self._down_from(beside, steps[1:], COSTS["label_any_sibling"])
        start = self._start + tag_of(shared)
        if branch:
            child = "/".join([*map(tag_of, branch[:-1]), _saying(source, text)])
            yield from self._down_from(f"{start}[{child}]", steps, COSTS["label_as_child"])
        elif steps:
            start += f"[starts-with(normalize-space(), {literal(text)})]"
            yield from self._down_from(start, steps, COSTS["label_at_start"])

    def containing(self, element: Element, text: str) -> Draft:
        """Return a selector that finds `element` by a printable part of its own text."""
        path = f"{self._start}{tag_of(element)}[text()[contains(., {literal(text)})]]"
        return self._xpath(path, COSTS["own_text"])

    def after_label(self, hit: Hit, label: Label) -> Iterator[tuple[Expression, float]]:
        """Yield an expression, with its cost, for a text that follows its label's element."""
        source, text = label.source.element, label.source.value
        if hit.after is source and text.isprintable():
            path = f"{self._start}{_saying(source, text)}/following-sibling::text()[1]"
            yield Expression("xpath", path), COSTS["label_before_text"]

    def worded(self, anchor: Element) -> Iterator[Draft]:
        """Yield a selector that finds a pager's link by what it says, unless that is a number."""
        text = text_of(anchor)
        if 0 < len(text) < 20 and text.isprintable() and not any(map(str.isdigit, text)):
            is_named = "next" in " ".join(anchor.values()).lower()
            cost = COSTS["pager_text_if_named"] if is_named else COSTS["pager_text"]
            yield self._xpath(self._start + _saying(anchor, text), cost)

    def _xpath(self, text: str, cost: float) -> Draft:
        return Draft(text, cost, frozenset(self._scope.xpath(text)), is_css=False)

    def _down_from(self, start: str, steps: list[str], cost: float) -> Iterator[Draft]:
        """Yield the XPath from `start` down `steps`, for all the matches and for the first."""
        path, steps_cost = "/".join([start, *steps]), COSTS["label_step"] * len(steps)
        yield self._xpath(path, cost + steps_cost)
        if steps:
            yield self._xpath(f"{path}[1]", cost + COSTS["label_first"] + steps_cost)

    def _by_ancestors(self, element: Element, own_steps: list[Draft]) -> Iterator[Draft]:
        path = [tag_of(element)]
        ancestors = islice(lineage(element, below=self._scope), 1, 1 + _MAX_ANCESTORS)
        for level, ancestor in enumerate(ancestors):
            starts = [
                *self._steps(ancestor)[:4],
                *(self._by_siblings(ancestor) if level < 2 else ()),
            ]
            for start in (start for start in starts if len(start.found) <= _MAX_STARTS):
                inside = _descendants(start.found, path[-1])
                for step in own_steps:
                    cost = _descendant_cost(start.cost, step.cost, level)
                    yield Draft(f"{start.text} {step.text}", cost, step.found & inside)
                if level < 3:
                    yield from self._by_child_path(start, path, element)
            path.insert(0, tag_of(ancestor))

    def _by_child_path(self, start: Draft, path: list[str], element: Element) -> Iterator[Draft]:
        found = start.found
        for tag in path:
            found = frozenset(child for parent in found for child in parent.iterchildren(tag))
        text = " > ".join([start.text, *path])
        cost = start.cost + COSTS["child_path"] + COSTS["child_step"] * len(path)
        yield Draft(text, cost, found)
        if self._positions and _is_first(element) and self._are_countable(found):
            firsts = frozenset(filter(_is_first, found))
            yield Draft(f"{text}:first-of-type", cost + COSTS["first_of_type"], firsts)

    def _by_siblings(self, element: Element) -> Iterator[Draft]:
        tag = tag_of(element)
        alike = self._by_qualifier(tag)[""]
        if (previous := next(element.itersiblings("*", preceding=True), None)) is not None:
            for step in self._steps(previous)[:4]:
                if step.text != tag and self._are_countable(step.found):
                    after = (next(other.itersiblings("*"), None) for other in step.found)
                    cost = step.cost + COSTS["next_sibling"]
                    yield Draft(f"{step.text} + {tag}", cost, alike.intersection(after))
        position = position_of(element, _MAX_POSITION)
        if (
            self._positions
            and tag != "*"
            and position < _MAX_POSITION
            and self._are_countable(alike)
        ):
            parents = {other.getparent() for other in alike}
            children = (parent.iterchildren("*") for parent in parents if parent is not None)
            found = alike.intersection(next(islice(c, position, None), None) for c in children)
            cost = COSTS["nth_cell"] if tag in ("td", "th") else COSTS["nth_child"]
            yield Draft(f"{tag}:nth-child({position + 1})", cost, found)

    def _group_by_qualifier(self, tag: str) -> dict[str, frozenset[Element]]:
        """Return the elements with `tag` by each qualifier that selects them, and all under ""."""
        groups: dict[str, list[Element]] = {}
        for element in self._scope.iter(tag):
            for qualifier in ("", *_qualifiers(element)):
                groups.setdefault(qualifier, []).append(element)
        return {qualifier: frozenset(elements) for qualifier, elements in groups.items()}

    def _steps_of(self, element: Element) -> list[Draft]:
        """Return ways to name an element by itself, cheapest first. The bare tag is always one."""
        tag, said = tag_of(element), words_in(element.text or "")
        groups = self._by_qualifier(tag)
        # Any name but a class or a link's relation may be made from the text, and so vary with it.
        steps = [
            Draft(tag + qualifier, name_cost(name, self._familiar), groups[qualifier])
            for qualifier, name in _qualifiers(element).items()
            if qualifier.startswith((".", "[rel")) or not _repeats_text(name, said)
        ]
        match = _FOLDER.search(element.get("href", "")[-200:])
        if match and len(folder := match[0]) <= MAX_FOLDER:
            found = frozenset(other for other in groups[""] if folder in other.get("href", ""))
            cost = name_cost(folder, self._familiar) + COSTS["url_folder"]
            steps.append(Draft(f'{tag}[href*="{folder}"]', cost, found))
        best = sorted(steps, key=lambda step: (step.cost, len(step.found)))[:5]
        cost = COSTS["generic_tag"] if tag in _GENERIC else COSTS["specific_tag"]
        bare = Draft(tag, cost, groups[""])
        return sorted([*best[:3], bare], key=lambda step: step.cost) + best[3:]


def _saying(element: Element, text: str) -> str:
    """Return an XPath step for elements with this one's tag whose whole text is `text`."""
    return f"{tag_of(element)}[normalize-space()={literal(text)}]"


def _descendant_cost(start: float, step: float, level: int) -> float:
    steps = min(start, step) * COSTS["cheaper_step"] + max(start, step) * COSTS["dearer_step"]
    return max(start, steps + COSTS["descendant"] + COSTS["descendant_level"] * level)


def _repeats_text(name: str, said: frozenset[str]) -> bool:
    """Return whether a name has two of the words that its element says, or the only one."""
    return len(words_in(name) & said) >= min(2, len(said) or 1)


def _qualifiers(element: Element) -> dict[str, str]:
    """Return what may follow the element's tag in a selector, each with the name in it."""
    found: dict[str, str] = {}
    for attribute, value in attributes_of(element):
        if attribute in _QUALIFYING or attribute.startswith("data-"):
            found |= _qualifiers_in(attribute, value)
    return found


@lru_cache(maxsize=4096)
def _qualifiers_in(attribute: str, value: str) -> dict[str, str]:
    if attribute == "class":
        return {f".{name}": name for name in _SPACE.split(value)[:16] if is_name(name)}
    if attribute == "id":
        return {f"#{value}": value} if is_name(value) else {}
    is_plain = is_name(attribute) and _PLAIN_VALUE.fullmatch(value)
    return {f'[{attribute}="{value}"]': value} if is_plain else {}


def _descendants(elements: frozenset[Element], tag: str) -> set[Element]:
    found: set[Element] = set()
    for element in elements:
        if element not in found:
            found.update(element.iterdescendants(tag))
    return found


def _are_countable(elements: frozenset[Element]) -> bool:
    """Return whether XPath can afford to go through each one's siblings, in quadratic time."""
    parents = Counter(element.getparent() for element in elements)
    visits = sum(count * len(parent) for parent, count in parents.items() if parent is not None)
    return visits <= _MAX_SIBLINGS


def _is_first(element: Element) -> bool:
    """Return whether ``:first-of-type`` selects the element."""
    earlier = element.itersiblings(tag_of(element), preceding=True)
    return is_name(element.tag) and next(earlier, None) is None
