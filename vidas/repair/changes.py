"""What changed between pages on which a query worked and pages on which it does not.

A redesign changes the markup and keeps the words. A change of state, such as selling out, changes
the words inside a template that still stands. This module measures both; `proof` decides.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, TypeAlias

from vidas.documents.labels import label_of
from vidas.documents.page import (
    Element,
    Hit,
    Page,
    Scope,
    frame_around,
    is_in_page_frame,
    lineage,
    texts_under,
)
from vidas.documents.query import Expression, Query, sample_evenly
from vidas.documents.query_profile import Cells
from vidas.documents.tokens import name_of
from vidas.repair.target import RepairTarget

#: The expression that answers for a query; None for nothing. One left out answers for itself.
Answers: TypeAlias = Mapping[Query, Expression | None]

#: This many texts on either side of a query's hits are beside them.
_BESIDE = 4
#: Markup whose texts differ in at least this share of cases holds records' data, not fixed words.
_VARIED = 0.6
#: Of a page's rows this many are looked at, and of a template's pages this many are compared.
_ROWS, _COMPARED = 6, 4
_WORD = re.compile(r"[^\W\d_]+")


class Markup(NamedTuple):
    """An element's tag and names."""

    tag: str
    names: frozenset[str]

    @classmethod
    def of(cls, element: Element) -> Markup:
        """Return the markup of `element`."""
        return cls(str(element.tag), frozenset(name_of(element).split()))

    @property
    def words(self) -> frozenset[str]:
        """The parts of the names."""
        return frozenset(part for name in self.names for part in re.split(r"[-_]+", name))

    def is_kept_in(self, other: Markup) -> bool:
        """Return whether `other` is the same, but perhaps for an added name."""
        return self.tag == other.tag and self.names <= other.names


class AnsweredPage:
    """A page, with the expression that answers for each of a callback's queries on it."""

    def __init__(
        self,
        page: Page,
        targets: Mapping[Query, RepairTarget],
        answers: Answers,
        data_queries: Collection[Query],
    ) -> None:
        """`targets` has each query after its parent. `data_queries` read the records' data."""
        self.page = page
        self._data_queries = [query for query in data_queries if not targets[query].children]
        #: For each query, the page or the rows in which it has hits, with those hits.
        self.cells: dict[Query, Cells] = {}
        for query, target in targets.items():
            answer = answers.get(query, query.expression)
            cells = [(scope, target.read(answer, scope)) for scope in self.scopes(query) if answer]
            self.cells[query] = [(scope, hits) for scope, hits in cells if hits]

    def scopes(self, query: Query) -> list[Scope]:
        """Return the page or the rows that `query` runs under."""
        if query.parent is None:
            return [Scope(self.page, self.page.root)]
        rows = self.hits(query.parent)
        return [Scope(self.page, row.element) for row in rows if row.is_element]

    def hits(self, query: Query) -> list[Hit]:
        """Return all the hits of `query` on the page."""
        return [hit for _, hits in self.cells[query] for hit in hits]

    @cached_property
    def other_texts(self) -> list[Hit]:
        """The texts besides the data that the queries read."""
        read: set[Hit] = set()
        for query in self._data_queries:
            for hit in self.hits(query):
                read.update([hit._replace(prefix="")] if hit.is_text else texts_under(hit.element))
        return [text for text in self.page.text_hits if text not in read]

    @cached_property
    def _positions(self) -> dict[Element, int]:
        """For each element, the number of texts that come before it."""
        counts = Counter(text.element for text in self.page.text_hits)
        before = accumulate((counts[element] for element in self.page.elements), initial=0)
        return dict(zip(self.page.elements, before, strict=False))

    def texts_around(
        self, query: Query, reach: int = _BESIDE, *, in_frame: bool = True
    ) -> set[Hit]:
        """Return the texts in, between and beside the hits of `query`.

        Without `in_frame`, those in a menu or footer are left out, unless the hits are there too.
        """
        texts: set[Hit] = set()
        for _, hits in sample_evenly(self.cells[query], _ROWS):
            places = [hit.element for hit in hits if hit.element in self._positions]
            if places:
                start = self._positions[places[0]]
                end = self._positions[places[-1]] + sum(1 for _ in texts_under(places[-1]))
                near = self.page.text_hits[max(0, start - reach) : end + reach]
                takes_all = in_frame or frame_around(places[0])
                texts.update(
                    text for text in near if takes_all or not is_in_page_frame(text.element)
                )
        return texts

    def label(self, query: Query) -> Hit | None:
        """Return the text that labels the first hit of `query`, if markup ties one to it."""
        scope, hits = self.cells[query][0]
        label = label_of(hits[0], scope.element)
        return label.source if label and label.is_bound else None


def _words(text: Hit) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.value.casefold()))


class Template:
    """The fixed words and the markup of some pages on which `query` found its values."""

    def __init__(self, query: Query, pages: Sequence[AnsweredPage]) -> None:
        self.query = query
        self.pages = pages
        self._texts: dict[Markup, list[tuple[str, ...]]] = defaultdict(list)
        self._most: Counter[Markup] = Counter()
        for page in pages:
            self._most |= Counter(Markup.of(text.element) for text in page.other_texts)
            for text in page.other_texts:
                self._texts[Markup.of(text.element)].append(_words(text))
        self._phrases = {words for texts in self._texts.values() for words in texts if words}
        self._words_around = set.intersection(*(self._vocabulary(page) for page in pages))

    def _vocabulary(self, page: AnsweredPage, reach: int = _BESIDE) -> set[str]:
        return {word for text in page.texts_around(self.query, reach) for word in _words(text)}

    def _holds_data(self, markup: Markup) -> bool:
        texts = self._texts.get(markup, ())
        return len(texts) > 1 and len(set(texts)) >= max(2, _VARIED * len(texts))

    def new_texts(self, page: AnsweredPage) -> Iterator[Hit]:
        """Yield the texts of `page` that are neither the template's words nor a record's data."""
        counts = Counter(Markup.of(text.element) for text in page.other_texts)
        rows = {hit.element for hit in page.hits(self.query.lineage[0]) if hit.is_element}
        for text in page.other_texts:
            markup, words = Markup.of(text.element), _words(text)
            if words in self._phrases or (words and self._words_around.issuperset(words)):
                continue
            if not any(map(str.isalnum, text.value)):
                continue
            is_usual = self._holds_data(markup) or words in self._texts.get(markup, ())
            is_extra = counts[markup] > self._most[markup] and rows.isdisjoint(
                lineage(text.element)
            )
            if is_extra or not is_usual:
                yield text

    def is_new_block(self, text: Hit) -> bool:
        """Return whether `text` stands in markup that is new, and outside the page's frame."""
        return not frame_around(text.element) and Markup.of(text.element) not in self._texts

    def lost_texts(self, page: AnsweredPage) -> list[Hit]:
        """Return the fixed texts that stood beside the query's hits, and do not on `page`."""
        old = self.pages[0]
        lost = self._words_around - self._vocabulary(page, 2 * _BESIDE)
        around, present = old.texts_around(self.query), set(page.page.texts)
        return [
            text
            for text in old.other_texts
            if text in around
            and text.value not in present
            and lost.intersection(_words(text))
            and not self._holds_data(Markup.of(text.element))
        ]

    def has_other_use_for(self, page: AnsweredPage) -> bool:
        """Return whether the markup of the query's hit on `page` holds only other things here."""
        element = page.hits(self.query)[0].element
        path = _path(element)
        own = (hit.element for old in self.pages for hit in old.hits(self.query))
        if any(_path(other) == path for other in own):
            return False
        alike = (other for old in self.pages for other in old.page.root.iter(str(element.tag)))
        return any(_path(other) == path for other in alike)

    def new_names(self, page: AnsweredPage) -> set[str]:
        """Return the names on and above the query's first hit that were not there before."""
        known = {
            name
            for old in self.pages
            for hit in sample_evenly(old.hits(self.query), _ROWS)
            for name in _names_above(hit.element)
        }
        return _names_above(page.hits(self.query)[0].element) - known

    def is_frame_restyled(self, page: AnsweredPage) -> bool:
        """Return whether words in the header, menus or footer stand in other markup on `page`."""
        return all(
            any(frame_around(before) and any(_changes(before, after)) for before, after in pairs)
            for pairs in (_counterparts(old, page) for old in self.pages[:_COMPARED])
        )

    def restyling(self, page: AnsweredPage) -> float:
        """Return how much markup changed around the words and values that `page` has kept.

        It counts elements, against the most similar of the template's pages. One beside the query's
        hits counts half, as a state changes those too.
        """
        return min(self._restyling(old, page) for old in self.pages[:_COMPARED])

    def _restyling(self, old: AnsweredPage, new: AnsweredPage) -> float:
        beside = {text.element for text in old.texts_around(self.query)}
        beside.update(hit.element for hit in old.hits(self.query)[:1])
        near: dict[object, float] = {}
        far: dict[object, float] = {}
        for before, after in _counterparts(old, new):
            for change in _changes(before, after):
                if before in beside:
                    near[change] = 0.5
                else:
                    far[change] = 1.0
        return sum((far | near).values())


def _path(element: Element) -> tuple[Markup, ...]:
    return tuple(map(Markup.of, lineage(element)))


def _names_above(element: Element) -> set[str]:
    names: set[str] = set()
    for holder in lineage(element):
        names |= Markup.of(holder).names
        if "disabled" in holder.attrib or holder.get("aria-disabled") == "true":
            names.add("disabled")
    return names


def _counterparts(old: AnsweredPage, new: AnsweredPage) -> Iterator[tuple[Element, Element]]:
    """Yield the elements that hold the same text, or the same query's first hit, on two pages."""
    before, after = _unique_texts(old), _unique_texts(new)
    yield from ((before[words], after[words]) for words in before.keys() & after.keys())
    for query, cells in old.cells.items():
        if cells and new.cells[query]:
            yield old.hits(query)[0].element, new.hits(query)[0].element


def _unique_texts(page: AnsweredPage) -> dict[tuple[str, ...], Element]:
    """Return the texts that the page has in one kind of place only, by their words."""
    places: dict[tuple[str, ...], dict[tuple[Markup, ...], Element]] = defaultdict(dict)
    for text in page.other_texts[:2000]:
        if words := _words(text):
            places[words].setdefault(_path(text.element), text.element)
    return {words: next(iter(found.values())) for words, found in places.items() if len(found) == 1}


def _changes(before: Element, after: Element) -> Iterator[tuple[object, ...]]:
    """Yield what was renamed, removed and added on the way from the root to an element."""
    new = list(_path(after))
    gone = []
    for markup in _path(before):
        kept = [other for other in new if markup.is_kept_in(other)]
        if kept:
            new.remove(min(kept, key=lambda other: len(other.names)))
        else:
            gone.append(markup)
    for markup in gone:
        if renamed := next((other for other in new if other.tag == markup.tag), None):
            new.remove(renamed)
            # One word swapped for another is one change, in however many names it stands.
            yield "renamed", markup.words - renamed.words, renamed.words - markup.words
        else:
            yield "removed", markup
    yield from (("added", markup) for markup in new)
