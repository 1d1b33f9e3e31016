"""Writing the selectors that an engineer might write for a hit, each with a cost for its brittleness."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import islice, takewhile

from vidas.documents.labels import Label
from vidas.documents.page import Element, Hit, attributes_of, lineage, normalize_text
from vidas.documents.query import Expression, literal
from vidas.documents.tokens import MAX_FOLDER, words_in

_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_PLAIN_VALUE = re.compile(r"[\w:/.?=&# -]{1,40}")
# Serial numbers, hashes such as ``a1b2`` or ``kGHzwr``, and the prefixes of CSS-in-JS libraries.
_GENERATED = re.compile(
    r"\d.*\d|\d[a-zA-Z]|[-_]\d+$|[a-z][A-Z].*[a-z][A-Z].*[A-Z]|^(?:css|sc|jsx)-"
    r"|^(?=[a-zA-Z]{5,8}$)(?=.*[a-z])(?:.*[A-Z]{2}|.*[A-Z]$|.+[A-Z].*[A-Z])"
)
# The utility classes of Bootstrap and Tailwind say how an element looks, not what it is.
_STYLING = re.compile(
    r"(?:[mp][trblxyse]?|[whd]|h[1-6]|col|row|gap|text|font|bg|border|rounded|items|justify|align|flex|grid|fixed"
    r"|relative|absolute|block|inline|leading|tracking|bold|italic|underline|uppercase|capitalize)(?:-.*)?"
)
_FOLDER = re.compile(r"[a-zA-Z][\w-]*[/=](?=[^/=]*/?$)")
_SPACE = re.compile(r"[ \t\r\n]+")
_NAMING = (
    "class",
    "id",
    "itemprop",
    "rel",
    "property",
    "name",
    "role",
    "aria-label",
    "aria-current",
    "type",
)
_ANONYMOUS = frozenset({"a", "b", "div", "em", "i", "li", "p", "span", "strong", "td", "tr", "ul"})
_ANCESTORS = 6
_POSITION_COST = 2.5
#: Nobody counts siblings further than this, or anchors a selector on something as common as that.
_MAX_POSITION, _MAX_ANCHORS = 60, 300
_MAX_SIBLINGS = 300_000


@dataclass(frozen=True, slots=True)
class Draft:
    """A selector of elements, not yet told what to take from them."""

    text: str
    cost: float
    #: The elements that it selects in the scope that it was written for.
    found: frozenset[Element]
    is_css: bool = True

    def first_only(self, element: Element) -> Draft:
        """The same, but leaving out any siblings of the element's kind that follow it on other pages."""
        is_single = (
            self.text == "."
            or self.text.endswith(("[1]", ":first-of-type"))
            or ":nth-" in self.text
        )
        if is_single or not _is_first(element):
            return self
        return replace(self, text=self.text + (":first-of-type" if self.is_css else "[1]"))

    def taking(self, part: str) -> Expression:
        """Finish it: `part` is "" for the elements, "text", "all text", "filled text" or "@name"."""
        if part == "filled text":
            path = Expression("css", self.text).xpath if self.is_css else self.text
            return Expression("xpath", f"{path}/text()[normalize-space()]")
        if self.is_css:
            ending = {"": "", "text": "::text", "all text": " ::text"}.get(
                part, f"::attr({part[1:]})"
            )
            return Expression("css", self.text + ending)
        return Expression(
            "xpath",
            self.text + {"": "", "text": "/text()", "all text": "//text()"}.get(part, f"/{part}"),
        )


def is_name(name: object) -> bool:
    """Whether a tag, class or attribute can be written in a selector as it is."""
    return isinstance(name, str) and bool(_NAME.fullmatch(name))


def steadiest(drafts: Iterable[Draft], each: int) -> dict[frozenset[Element], list[Draft]]:
    """For each set of elements, the cheapest few drafts that select it."""
    ways: dict[frozenset[Element], list[Draft]] = {}
    for draft in sorted(drafts, key=lambda draft: (draft.cost, len(draft.text))):
        if len(found := ways.setdefault(draft.found, [])) < each and draft not in found:
            found.append(draft)
    return ways


def cheapest_first(costs: Mapping[Expression, float]) -> list[Expression]:
    return sorted(costs, key=lambda expression: (costs[expression], len(expression.text)))


class SelectorWriter:
    """Writes selectors that work under `scope`, preferring names made of the `familiar` words.

    What a CSS draft selects is worked out from its parts, as running hundreds of drafts would be slow.
    """

    def __init__(self, scope: Element, familiar: frozenset[str], *, positions: bool = True) -> None:
        self._scope = scope
        self._familiar = familiar
        self._positions = positions
        self._start = "//" if scope.getparent() is None else ".//"
        self._index = cache(self._index_of)
        self._steps = cache(self._steps_of)
        self._are_countable = cache(_are_countable)

    def drafts(self, element: Element) -> Iterator[Draft]:
        if element is self._scope:
            yield self._xpath(".", 0)
            return
        own = self._steps(element)
        yield from own
        yield from self._placed(element)
        own = [draft for draft in own if len(draft.found) > 1][:4]
        if not own:
            return
        path = [_tag(element)]
        for level, ancestor in enumerate(
            islice(lineage(element, below=self._scope), 1, 1 + _ANCESTORS)
        ):
            for above in (
                *self._steps(ancestor)[:4],
                *(self._placed(ancestor) if level < 2 else ()),
            ):
                if len(above.found) > _MAX_ANCHORS:
                    continue
                inside = _descendants(above.found, path[-1])
                for step in own:
                    cost = (
                        min(above.cost, step.cost) * 0.3
                        + max(above.cost, step.cost) * 0.6
                        + 0.8
                        + 0.1 * level
                    )
                    yield Draft(
                        f"{above.text} {step.text}", max(cost, above.cost), step.found & inside
                    )
                if level < 3:
                    yield from self._down(above, path, element)
            path.insert(0, _tag(ancestor))

    def _down(self, above: Draft, path: list[str], element: Element) -> Iterator[Draft]:
        found = above.found
        for tag in path:
            found = frozenset(child for parent in found for child in parent.iterchildren(tag))
        text, cost = " > ".join([above.text, *path]), above.cost + 0.6 + 0.4 * len(path)
        yield Draft(text, cost, found)
        if self._positions and _is_first(element) and self._are_countable(found):
            yield Draft(f"{text}:first-of-type", cost + 1, frozenset(filter(_is_first, found)))

    def labelled(self, hit: Hit, label: Label) -> Iterator[Draft]:
        """Selectors that find the hit's element by the text beside it."""
        if label.is_heading or not label.source.value.isprintable():
            return
        if hit.prefix:
            yield self.containing(hit.element, hit.prefix)
            return
        around = list(lineage(hit.element))
        source, text = label.source.element, label.source.value
        branch = [*takewhile(lambda element: element not in around, lineage(source))]
        shared = branch[-1].getparent() if branch else source
        if shared is None:
            return
        steps = [_tag(element) for element in reversed(around[: around.index(shared)])]
        starts = f"[starts-with(normalize-space(), {literal(text)})]"
        if branch and steps and (whole := normalize_text(branch[-1].text_content())).isprintable():
            says = f"[normalize-space()={literal(whole)}]"
            beside = f"{self._start}{_tag(branch[-1])}{says}/following-sibling::{steps[0]}"
            yield from self._with_first(f"{beside}[1]", steps[1:], 1.2)
            yield from self._with_first(beside, steps[1:], 2.0)
        if branch:
            says = f"[{'/'.join(map(_tag, reversed(branch)))}[normalize-space()={literal(text)}]]"
            yield from self._with_first(f"{self._start}{_tag(shared)}{says}", steps, 1.3)
        elif steps:
            yield from self._with_first(f"{self._start}{_tag(shared)}{starts}", steps, 1.4)

    def containing(self, element: Element, text: str) -> Draft:
        """The element by a printable part of its own text."""
        return self._xpath(
            f"{self._start}{_tag(element)}[text()[contains(., {literal(text)})]]", 1.2
        )

    def after_label(self, hit: Hit, label: Label) -> Iterator[tuple[Expression, float]]:
        """For one text among several in an element: the one that follows its label."""
        if (
            hit.after is not None
            and hit.after is label.source.element
            and label.source.value.isprintable()
        ):
            says = f"[normalize-space()={literal(label.source.value)}]"
            yield (
                Expression(
                    "xpath", f"{self._start}{_tag(hit.after)}{says}/following-sibling::text()[1]"
                ),
                1.5,
            )

    def worded(self, anchor: Element) -> Iterator[Draft]:
        """A pager's link by what it says, unless that is a page's number."""
        if (
            (text := normalize_text(anchor.text_content()))
            and len(text) < 20
            and text.isprintable()
            and not any(map(str.isdigit, text))
        ):
            # A class that does not say "next" may be the way back's too, on a page that has one.
            cost = 1.6 if "next" in " ".join(anchor.values()).lower() else 0.4
            yield self._xpath(
                f"{self._start}{_tag(anchor)}[normalize-space()={literal(text)}]", cost
            )

    def _xpath(self, text: str, cost: float) -> Draft:
        return Draft(text, cost, frozenset(self._scope.xpath(text)), is_css=False)

    def _with_first(self, start: str, steps: list[str], cost: float) -> Iterator[Draft]:
        yield self._xpath("/".join([start, *steps]), cost + 0.1 * len(steps))
        if steps:
            yield self._xpath("/".join([start, *steps]) + "[1]", cost + 0.5 + 0.1 * len(steps))

    def _index_of(self, tag: str) -> dict[str, frozenset[Element]]:
        """The elements with a tag, by each qualifier that selects them; all of them are under ""."""
        index: dict[str, list[Element]] = {}
        for element in self._scope.iter(tag):
            for qualifier in ("", *_qualifiers(element)):
                index.setdefault(qualifier, []).append(element)
        return {qualifier: frozenset(elements) for qualifier, elements in index.items()}

    def _steps_of(self, element: Element) -> list[Draft]:
        """Ways to name one element without its surroundings, steadiest first; the bare tag is always among them."""
        tag = _tag(element)
        index = self._index(tag)
        # Any name but a class or a link's relation may be made from the element's text, and so differ on each page.
        said = words_in(element.text or "")
        names = {
            q: name
            for q, name in _qualifiers(element).items()
            if q.startswith((".", "[rel")) or not _echoes(name, said)
        }
        steps = [
            Draft(tag + qualifier, self._cost(name), index[qualifier])
            for qualifier, name in names.items()
        ]
        if (folder := _FOLDER.search(element.get("href", "")[-200:])) and len(
            folder[0]
        ) <= MAX_FOLDER:
            found = frozenset(other for other in index[""] if folder[0] in other.get("href", ""))
            steps.append(Draft(f'{tag}[href*="{folder[0]}"]', self._cost(folder[0]) + 0.6, found))
        best = sorted(steps, key=lambda step: (step.cost, len(step.found)))[:5]
        bare = Draft(tag, 2.2 if tag in _ANONYMOUS else 1.1, index[""])
        return sorted([*best[:3], bare], key=lambda step: step.cost) + best[3:]

    def _placed(self, element: Element) -> Iterator[Draft]:
        """Ways to name an element by its siblings."""
        tag = _tag(element)
        alike = self._index(tag)[""]
        if (previous := next(element.itersiblings("*", preceding=True), None)) is not None:
            for step in self._steps(previous)[:4]:
                if step.text != tag and self._are_countable(step.found):
                    after = (next(other.itersiblings("*"), None) for other in step.found)
                    yield Draft(f"{step.text} + {tag}", step.cost + 1.5, alike.intersection(after))
        before = sum(1 for _ in islice(element.itersiblings("*", preceding=True), _MAX_POSITION))
        if self._positions and tag != "*" and before < _MAX_POSITION and self._are_countable(alike):
            parents = {other.getparent() for other in alike}
            placed = (
                next(islice(p.iterchildren("*"), before, None), None)
                for p in parents
                if p is not None
            )
            cost = _POSITION_COST + (tag not in ("td", "th"))
            yield Draft(f"{tag}:nth-child({before + 1})", cost, alike.intersection(placed))

    def _cost(self, name: str) -> float:
        if _GENERATED.search(name):
            return 3.0
        if _STYLING.fullmatch(name):
            return 2.4
        return 0.5 if words_in(name) & self._familiar else 1.0


def _tag(element: Element) -> str:
    return str(element.tag) if is_name(element.tag) else "*"


def _echoes(name: str, said: frozenset[str]) -> bool:
    return len(words_in(name) & said) >= min(2, len(said) or 1)


def _qualifiers(element: Element) -> dict[str, str]:
    """What may follow the element's tag in a selector, each with the name in it."""
    found: dict[str, str] = {}
    for attribute, value in attributes_of(element):
        found |= (
            _qualifiers_in(attribute, value)
            if attribute in _NAMING or attribute.startswith("data-")
            else {}
        )
    return found


@lru_cache(maxsize=4096)
def _qualifiers_in(attribute: str, value: str) -> dict[str, str]:
    if attribute == "class":
        return {f".{name}": name for name in _SPACE.split(value)[:16] if is_name(name)}
    if attribute == "id":
        return {f"#{value}": value} if is_name(value) else {}
    return (
        {f'[{attribute}="{value}"]': value}
        if is_name(attribute) and _PLAIN_VALUE.fullmatch(value)
        else {}
    )


def _descendants(elements: frozenset[Element], tag: str) -> set[Element]:
    found: set[Element] = set()
    for element in elements:
        if element not in found:
            found.update(element.iterdescendants(tag))
    return found


def _are_countable(elements: frozenset[Element]) -> bool:
    """Whether XPath can afford to go through the siblings of each of them, which takes quadratic time."""
    parents = Counter(element.getparent() for element in elements)
    return (
        sum(count * len(parent) for parent, count in parents.items() if parent is not None)
        <= _MAX_SIBLINGS
    )


def _is_first(element: Element) -> bool:
    return (
        element.tag == _tag(element)
        and next(element.itersiblings(_tag(element), preceding=True), None) is None
    )
