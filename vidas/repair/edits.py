"""The smallest edits of a query that make it find something again.

Most breakages are one renamed class. An edit keeps all else that the query's author wrote, such as
its position tests, and so gives on pages that no review has seen what the query would have given.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache, cached_property
from itertools import islice, product
from typing import NamedTuple

from cssselect import SelectorError
from lxml import etree

from vidas.documents.page import Element, Hit, Scope, frame_around, is_in_page_frame, lineage
from vidas.documents.query import Expression
from vidas.repair.counterparts import Alignment, Outline
from vidas.repair.page_index import index_of
from vidas.repair.query_text import (
    Name,
    Part,
    names_of,
    parts_of,
    restructured,
    rewritten,
    spelling,
    tag_before,
)
from vidas.repair.target import RepairTarget
from vidas.repair.writer import is_lasting_name, is_name, name_cost, tag_of

#: From this likeness on an element may be another's counterpart. From the second, and with this
#: lead over those that are neither in it nor around it, it surely is.
_POSSIBLE, _SURE, _LEAD = 0.4, 0.75, 0.1
#: A name that is sure costs this share of what it would in a new selector.
_SURE_COST = 0.4
#: What a change costs that is not of one name for another.
_CHANGE_COST = 1.1
#: Edits are tried on so many pages or rows, with so many new names for a part and sets of names.
_MAX_SCOPES, _MAX_NAMES, _MAX_SETS = 3, 4, 16
_MAX_PARTS, _MAX_KINDS = 16, 2000


class Edit(NamedTuple):
    """The query with a few of its parts changed."""

    expression: Expression
    cost: float
    #: If only names were changed, how like the elements with the old ones are those with the new.
    likeness: float = 0.0
    #: Whether each name is gone, and just one element stands where the one with that name stood.
    is_sure: bool = False


class _Choice(NamedTuple):
    """What may be written in place of one part."""

    text: str
    cost: float
    likeness: float = 0.0
    is_sure: bool = False
    #: The tag of the element that has the new name.
    tag: str = ""


_DROP = _Choice("", _CHANGE_COST)


def find_edits(target: RepairTarget, scopes: Sequence[Scope]) -> list[Edit]:
    """Return the edits of the query that find something in the first `scopes`, likeliest first."""
    search = _Search(target, scopes[:_MAX_SCOPES])
    edits: dict[Expression, Edit] = {}
    for edit in search.edits():
        edits.setdefault(edit.expression, edit)
    return [search.out_of_frame(e) for e in edits.values() if search.is_of_use(e.expression)]


class _Search:
    def __init__(self, target: RepairTarget, scopes: Sequence[Scope]) -> None:
        self._target, self._scopes = target, scopes
        self._expression = target.query.expression
        self._words = frozenset(target.words)
        self._outline = cache(Outline)
        self._bearers = cache(self._count_bearers)
        self._read = cache(self._hits_of)

    def edits(self) -> Iterator[Edit]:
        """Yield the query with its vanished names replaced, and with one more change besides."""
        parts = [p for p in parts_of(self._expression)[:_MAX_PARTS] if self._bearer(p) is not None]
        gone = [part for part in parts if not self._is_still_there(part)]
        options = [[*self._choices(part), *[_DROP] * self._can_drop(part)] for part in gone]
        sets = sorted(islice(product(*options), 500), key=_rank)[:_MAX_SETS]
        for choices in sets:
            yield self._edit(dict(zip(gone, choices, strict=True)))
        # With a tag that is gone and has no successor, the step itself may be dropped.
        changes = dict(zip(gone, sets[0], strict=True)) if sets else {}
        best = self._edit(changes)
        if best.is_sure and self.is_of_use(best.expression):
            return
        for part in (part for part in parts if part not in gone):
            for choice in self._choices(part)[:2]:
                yield self._edit(changes | {part: choice._replace(is_sure=False)})
            if self._can_drop(part):
                yield self._edit(changes | {part: _DROP})
        yield from self._restructured(best)

    def _restructured(self, edit: Edit) -> Iterator[Edit]:
        """Yield the edit with one change of its steps or positions.

        One that keeps a sure edit's names is sure too, if all such changes find the same.
        """
        ways = list(filter(self.is_of_use, restructured(edit.expression)))
        names = _names_in(edit.expression)
        named = [way for way in ways if edit.is_sure and _names_in(way) == names]
        agree = all(self._read(way) == self._read(named[0]) for way in named[1:])
        for way in ways:
            base = edit if agree and way in named else Edit(way, 0.0)
            yield base._replace(expression=way, cost=edit.cost + _CHANGE_COST)

    def out_of_frame(self, edit: Edit) -> Edit:
        """Return the edit without the hits that it has gained in the page's menus or footer."""
        expression = edit.expression
        elements = [hit.element for hits in self._read(expression) for hit in hits]
        stray = list(filter(is_in_page_frame, elements))
        if (
            not (self._target.avoids_frame and 0 < len(stray) < len(elements))
            or expression.function
        ):
            return edit
        frames = " | ".join(sorted({f"ancestor::{frame_around(element)}" for element in stray}))
        narrow = Expression("xpath", f"({expression.xpath})[not({frames})]", expression.variables)
        return edit._replace(expression=narrow, cost=edit.cost + _CHANGE_COST)

    def is_of_use(self, expression: Expression) -> bool:
        """Return whether it finds something, and not just what the query does."""
        try:
            found = self._read(expression)
        except (SelectorError, etree.XPathError, ValueError):
            return False
        is_plausible = 0 < max(map(len, found)) <= self._target.usual.most_plausible
        return is_plausible and found != self._found_by_query

    def _hits_of(self, expression: Expression) -> list[list[Hit]]:
        return [self._target.read(expression, scope) for scope in self._scopes]

    @cached_property
    def _found_by_query(self) -> list[list[Hit]]:
        return self._read(self._expression)

    def _edit(self, changes: dict[Part, _Choice]) -> Edit:
        choices, texts = changes.values(), {part: choice.text for part, choice in changes.items()}
        for part, choice in changes.items():
            if choice.tag and (tag := tag_before(self._expression, part)):
                texts[tag] = choice.tag
        return Edit(
            rewritten(self._expression, texts),
            cost=sum(choice.cost for choice in choices),
            likeness=min((choice.likeness for choice in choices), default=0.0),
            is_sure=bool(choices) and all(choice.is_sure for choice in choices),
        )

    def _can_drop(self, part: Part) -> bool:
        """Return whether the query still asks for more than a common tag without this part."""
        others = [other for other in parts_of(self._expression) if other != part]
        return bool(part.name.attribute) and (
            len(others) > 1 or any(other.name.attribute for other in others)
        )

    # The old side.

    @cached_property
    def _old(self) -> tuple[Scope, Element]:
        """An old page or row, the same as a new one if there is such, and its first hit."""
        urls = {scope.page.url for scope in self._scopes}
        cells = self._target.filled
        scope, hits = next((cell for cell in cells if cell[0].page.url in urls), cells[0])
        return scope, hits[0].element

    def _bearer(self, part: Part) -> Element | None:
        """Return the old element that has the part's name: the nearest to the query's hit."""
        scope, hit = self._old
        shown = self._outline(scope.element).spans
        around = [element for element in lineage(hit) if element in shown]
        beside = (inner for element in around for inner in element.iter("*") if inner in shown)
        found = next(filter(part.matches, around), None)
        return found if found is not None else next(filter(part.matches, beside), None)

    @cached_property
    def _old_names(self) -> set[Name]:
        pages = {self._old[0].page, *self._target.pages[:_MAX_SCOPES]}
        return {name for page in pages for element in page.elements for name in names_of(element)}

    # The new side.

    def _is_still_there(self, part: Part) -> bool:
        outlines = (self._outline(scope.element) for scope in self._scopes)
        return any(part.matches(element) for outline in outlines for element in outline.spans)

    @cached_property
    def _new_elements(self) -> list[tuple[Alignment, list[Element]]]:
        """For each new page or row, the first few elements of each kind."""
        old, found = self._outline(self._old[0].element), []
        for scope in self._scopes:
            outline, kinds = self._outline(scope.element), index_of(scope.page).kinds
            firsts: dict[object, list[Element]] = defaultdict(list)
            for element in filter(outline.spans.__contains__, scope.element.iter("*")):
                firsts[kinds.get(element)].append(element)
            elements = [e for alike in islice(firsts.values(), _MAX_KINDS) for e in alike[:3]]
            found.append((Alignment(old, outline), elements))
        return found

    def _choices(self, part: Part) -> list[_Choice]:
        """Return the names of the elements that may be the bearer's counterpart, best first."""
        bearer = self._bearer(part)
        assert bearer is not None
        ranked = sorted(
            (
                (alignment.likeness(bearer, element), element, names, alignment)
                for alignment, elements in self._new_elements
                for element in elements
                if (names := self._successors(part, bearer, element))
            ),
            key=lambda entry: -entry[0] - _LEAD * _similarity(part.name, entry[2][0]),
        )
        # A single value that has gone leaves its place to the next, so its place proves nothing.
        texts = self._outline(self._old[0].element).spans[bearer]
        holds_more = len(texts) > 1 or self._target.usual.most_hits > 1
        choices: dict[str, _Choice] = {}
        for likeness, element, names, alignment in ranked[: 3 * _MAX_NAMES]:
            rivals = (
                other_likeness - _LEAD * _similarity(part.name, names[0])
                for other_likeness, other, other_names, theirs in ranked
                if theirs is alignment
                and names[0] not in other_names
                and not _are_nested(element, other)
            )
            is_sure = holds_more and likeness >= max(_SURE, _LEAD + max(rivals, default=0.0))
            for name in names[:2] if likeness >= _POSSIBLE else ():
                text = spelling(self._expression, part, name, element)
                cost = name_cost(name.value, self._words) * (_SURE_COST if is_sure else 1)
                choice = _Choice(text, cost, likeness, is_sure and not choices, tag_of(element))
                choices.setdefault(text, choice)
        return list(choices.values())[:_MAX_NAMES]

    def _successors(self, part: Part, bearer: Element, element: Element) -> list[Name]:
        """Return the names of `element` that may have taken the place of the part's, best first."""
        if part.matches(element):
            return []
        tag, *names = names_of(element)
        if not part.name.attribute:
            # Any element has another tag, so it must have kept its names, or have none as before.
            is_alike = set(names) == set(names_of(bearer)[1:]) or set(names) & set(names_of(bearer))
            return [tag] if is_alike and is_name(tag.value) else []
        # A test of the whole attribute also fails when a class is added beside the old ones.
        kept = {Name(part.name.attribute, word) for word in part.name.value.split()}
        new = [
            name
            for name in names
            if (name in kept or name not in self._old_names) and is_lasting_name(element, *name)
        ]
        is_whole_step = self._expression.text[: part.start][-1:] in " >"
        if not new and tag not in self._old_names and is_whole_step and is_name(tag.value):
            return [tag] if self._expression.language == "css" else []  # Such as <main>.
        return sorted(
            new,
            key=lambda name: (
                self._is_commoner(name, part),
                name.attribute != part.name.attribute,
                -_similarity(part.name, name),
                name_cost(name.value, self._words),
            ),
        )

    def _is_commoner(self, name: Name, part: Part) -> bool:
        """Return whether several elements have the new name, where just one had the part's."""
        return self._bearers(part) == 1 and self._name_counts[name] > 1

    def _count_bearers(self, part: Part) -> int:
        return sum(map(part.matches, self._outline(self._old[0].element).spans))

    @cached_property
    def _name_counts(self) -> Counter[Name]:
        elements = self._outline(self._scopes[0].element).spans
        return Counter(name for element in elements for name in names_of(element))


def _names_in(expression: Expression) -> list[Name]:
    return [part.name for part in parts_of(expression) if part.name.attribute]


def _rank(choices: Sequence[_Choice]) -> tuple[int, float]:
    return -sum(c.is_sure for c in choices), -sum(choice.likeness for choice in choices)


def _similarity(old: Name, new: Name) -> float:
    """Return how alike two names are spelled, or 0 if it is no more than by chance."""
    ratio = SequenceMatcher(None, old.value, new.value).ratio()
    return ratio if ratio > 0.5 else 0.0


def _are_nested(first: Element, second: Element) -> bool:
    return first in lineage(second) or second in lineage(first)
