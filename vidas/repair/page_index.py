"""What is worked out once about a page, to compare its elements with those of another."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain, islice
from statistics import fmean
from typing import TypeAlias
from weakref import WeakKeyDictionary

from vidas.documents.labels import Label
from vidas.documents.page import Element, Hit, Page, Scope, lineage
from vidas.documents.query import sample_evenly
from vidas.documents.tokens import name_of, own_words, words_in
from vidas.repair.weights import WORDS

#: An element's tag and name. One without a name goes by the way down from a named ancestor.
Kind: TypeAlias = tuple[str, ...]

_KIND_STEPS = 4
#: Words are taken from this many ancestors.
_LEVELS = 7


class PageIndex:
    """The kind and the amount of text of each element that a reader sees."""

    def __init__(self, page: Page) -> None:
        self.kinds: dict[Element, Kind] = {}
        self.sizes: dict[Element, int] = dict.fromkeys(page.elements, 0)
        parents = {element: element.getparent() for element in page.elements}
        for element, parent in parents.items():
            tag, name = str(element.tag), name_of(element)
            above = () if name or parent is None else self.kinds[parent][1 - _KIND_STEPS :]
            self.kinds[element] = (*above, f"{tag}.{name}" if name else tag)
        self._with_text = {hit.element for hit in page.text_hits}
        for hit in page.text_hits:
            self.sizes[hit.element] += len(hit.value)
        for element, parent in reversed(parents.items()):
            if parent is not None:
                self.sizes[parent] += self.sizes[element]

    @cached_property
    def members(self) -> dict[Kind, list[Element]]:
        """The elements of each kind."""
        found = defaultdict(list)
        for element, kind in self.kinds.items():
            found[kind].append(element)
        return dict(found)

    @cached_property
    def word_counts(self) -> Counter[str]:
        """How many kinds of element use each word. The items of a list count once."""
        return Counter(word for members in self.members.values() for word in own_words(members[0]))

    @cached_property
    def _tag_counts(self) -> Counter[object]:
        return Counter(members[0].tag for members in self.members.values())

    def word_rarity(self, word: str) -> float:
        """Return 1 over the root of the number of kinds of element that use `word`."""
        return 1 / math.sqrt(self.word_counts[word] or 1)

    def tag_rarity(self, tag: object) -> float:
        """Return 1 over the number of kinds of element that have `tag`."""
        return 1 / (self._tag_counts[tag] or 1)

    def family(self, element: Element) -> tuple[Kind, Kind]:
        """Return the kinds of the element's parent and of itself, which a list's items share."""
        parent = element.getparent()
        return (() if parent is None else self.kinds.get(parent, ())), self.kinds.get(element, ())

    def wrappers(self, element: Element) -> Iterator[Element]:
        """Yield the element, and those inside and around it that have nearly the same text."""
        yield element
        if size := self.sizes.get(element):
            share = WORDS["wrapper_share"]
            outer, inner = islice(element.iterancestors(), 4), islice(element.iterdescendants(), 6)
            yield from (other for other in outer if size >= share * self.sizes[other])
            yield from (other for other in inner if self.sizes.get(other, 0) >= share * size)

    def words_around(
        self, hits: Sequence[Hit], scope: Scope, label: Label | None
    ) -> dict[str, float]:
        """Return the words in the hits' label and in the names around them, weighted up to 1.

        A name counts by how much of its element's text the hits fill.
        """
        held: Counter[Element] = Counter()
        for hit in hits:
            size = self.sizes.get(hit.element, 0)
            held.update(dict.fromkeys(islice(hit.element.iterancestors(), _LEVELS), size))
        sample = sample_evenly(hits, 4)
        total: dict[str, float] = defaultdict(float)
        for hit in sample:
            for word, weight in self._words_around_one(hit, scope, held).items():
                total[word] += weight / len(sample)
        labelled = words_in(label.key) if label and label.is_bound else ()
        return dict(total) | dict.fromkeys(labelled, WORDS["bound_label"])

    def _words_around_one(self, hit: Hit, scope: Scope, held: Counter[Element]) -> dict[str, float]:
        weights = dict.fromkeys(self.wrappers(hit.element), 1.0)
        ancestors = islice(lineage(hit.element, below=scope.element), 1, 1 + _LEVELS)
        for level, ancestor in enumerate(ancestors):
            share = held[ancestor] / (self.sizes.get(ancestor) or 1)
            least = WORDS["ancestor"] * WORDS["ancestor_decay"] ** level
            weights.setdefault(ancestor, max(share * WORDS["filled_decay"] ** (level + 1), least))
        # The heaviest element comes last, so that its weight stands for a word that several use.
        by_weight = sorted(weights, key=weights.__getitem__)
        words = {word: weights[element] for element in by_weight for word in own_words(element)}
        if hit.attribute and hit.attribute.startswith("data-"):
            words |= dict.fromkeys(words_in(hit.attribute.removeprefix("data-")), 1.0)
        return words

    def distance(self, element: Element) -> int | None:
        """Return how many elements with text lie from the main heading, if any, to `element`."""
        return self._distances.get(element)

    @cached_property
    def _distances(self) -> dict[Element, int]:
        if not (headings := [element for element in self.kinds if element.tag == "h1"]):
            return {}
        counts = accumulate(int(element in self._with_text) for element in self.kinds)
        ranks = dict(zip(self.kinds, counts, strict=True))
        # A site's logo may be an ``h1`` too, but a shorter one.
        origin = ranks[max(headings, key=self.sizes.__getitem__)]
        return {element: rank - origin for element, rank in ranks.items()}

    def text_share(self, hits: Sequence[Hit]) -> float:
        """Return the share of the page's text that the hits hold."""
        sizes = (self.sizes.get(h.element, 0) if h.is_element else len(h.value) for h in hits)
        return sum(sizes) / (next(iter(self.sizes.values())) or 1)

    def linked_share(self, hits: Sequence[Hit]) -> float:
        """Return the share of the hits that are links, or lie in one."""
        around = (chain(self.wrappers(hit.element), lineage(hit.element, 5)) for hit in hits[:10])
        return fmean(any(element.tag == "a" for element in elements) for elements in around)


_indexes: WeakKeyDictionary[Page, PageIndex] = WeakKeyDictionary()


def index_of(page: Page) -> PageIndex:
    """Return the page's index, which is kept for as long as the page is."""
    if page not in _indexes:
        _indexes[page] = PageIndex(page)
    return _indexes[page]


def mixture(cells: Sequence[tuple[Scope, Sequence[Hit]]]) -> float:
    """Return, from 0 to 1, how far each cell's hits are from being of one family."""
    shares = []
    for scope, hits in cells:
        families = [index_of(scope.page).family(hit.element) for hit in hits]
        # The commonest kind is counted once among the parents, and once among the hits.
        alike = sum(max(Counter(kinds).values()) for kinds in zip(*families, strict=True))
        shares.append(1 - alike / (2 * len(hits)))
    return fmean(shares)


def left_out_share(cells: Sequence[tuple[Scope, Sequence[Hit]]]) -> float:
    """Return the share of the elements in the hits' families that are not among the hits."""
    shares = []
    for scope, hits in cells:
        index, taken = index_of(scope.page), {hit.element for hit in hits}
        families = {index.family(element) for element in taken}
        others = sum(
            element not in taken and index.family(element) in families
            for element in scope.element.iter({str(element.tag) for element in taken})
            if index.sizes.get(element)
        )
        shares.append(others / (others + len(taken)))
    return fmean(shares)


def tag_path(element: Element) -> tuple[str, ...]:
    """Return the element's tag, then those of its nearest ancestors."""
    return tuple(str(step.tag) for step in lineage(element, 8))
