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

from vidas.documents.page import Element, Hit, Page, lineage
from vidas.documents.query import sample_evenly
from vidas.documents.tokens import name_of, own_words, words_in

#: An element's tag and name. One without a name goes by the way down from its nearest named ancestor.
Kind: TypeAlias = tuple[str, ...]

_KIND_STEPS = 4
#: Words are taken from this many ancestors.
_LEVELS = 7
#: What a parent's words count for if it holds much besides the hits, and the share of that left at each level up.
_CONTEXT, _FADING = 0.4, 0.7
#: An element that holds this share of another's text is the same thing in another wrapping.
_NEARLY_ALL = 0.9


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
        self._worded = {hit.element for hit in page.text_hits}
        for hit in page.text_hits:
            self.sizes[hit.element] += len(hit.value)
        for element, parent in reversed(parents.items()):
            if parent is not None:
                self.sizes[parent] += self.sizes[element]

    @cached_property
    def members(self) -> dict[Kind, list[Element]]:
        found = defaultdict(list)
        for element, kind in self.kinds.items():
            found[kind].append(element)
        return dict(found)

    @cached_property
    def word_counts(self) -> Counter[str]:
        """How many kinds of element use each word. The items of a list count once."""
        return Counter(word for members in self.members.values() for word in own_words(members[0]))

    @cached_property
    def tag_counts(self) -> Counter[object]:
        """How many kinds of element have each tag."""
        return Counter(members[0].tag for members in self.members.values())

    def rarity(self, word: str) -> float:
        return 1 / math.sqrt(self.word_counts[word] or 1)

    def family(self, element: Element) -> tuple[Kind, Kind]:
        """The kinds of the element's parent and of itself, which the items of one list share."""
        parent = element.getparent()
        return (() if parent is None else self.kinds.get(parent, ())), self.kinds.get(element, ())

    def wrappings(self, element: Element) -> Iterator[Element]:
        """The element, and those inside and around it that have the same text."""
        yield element
        if not (size := self.sizes.get(element)):
            return
        yield from (
            e for e in islice(element.iterancestors(), 4) if size >= _NEARLY_ALL * self.sizes[e]
        )
        yield from (
            e
            for e in islice(element.iterdescendants(), 6)
            if self.sizes.get(e, 0) >= _NEARLY_ALL * size
        )

    def words_around(self, hits: Sequence[Hit], scope: Element) -> dict[str, float]:
        """The words in the names around some hits, from 0 to 1 by how much of the named element the hits fill."""
        held: Counter[Element] = Counter()
        for hit in hits:
            size = self.sizes.get(hit.element, 0)
            held.update(dict.fromkeys(islice(hit.element.iterancestors(), _LEVELS), size))
        sample = sample_evenly(hits, 4)
        total: dict[str, float] = defaultdict(float)
        for hit in sample:
            named = dict.fromkeys(self.wrappings(hit.element), 1.0)
            for level, ancestor in enumerate(
                islice(lineage(hit.element, below=scope), 1, 1 + _LEVELS)
            ):
                share = held[ancestor] / (self.sizes.get(ancestor) or 1)
                named.setdefault(
                    ancestor, max(share * 0.9 ** (level + 1), _CONTEXT * _FADING**level)
                )
            by_weight = sorted(named.items(), key=lambda pair: pair[1])
            words = {word: weight for element, weight in by_weight for word in own_words(element)}
            if hit.attribute and hit.attribute.startswith("data-"):
                words |= dict.fromkeys(words_in(hit.attribute.removeprefix("data-")), 1.0)
            for word, weight in words.items():
                total[word] += weight / len(sample)
        return dict(total)

    def distance(self, element: Element) -> int | None:
        """How many elements with text lie from the page's main heading to `element`; None without a heading."""
        ranks, origin = self._ranks
        return None if origin is None or element not in ranks else ranks[element] - origin

    @cached_property
    def _ranks(self) -> tuple[dict[Element, int], int | None]:
        ranks = dict(
            zip(
                self.kinds,
                accumulate(int(element in self._worded) for element in self.kinds),
                strict=True,
            )
        )
        # A site's logo may be an ``h1`` too, but a shorter one.
        heading = max(
            (e for e in self.kinds if e.tag == "h1"), key=self.sizes.__getitem__, default=None
        )
        return ranks, None if heading is None else ranks[heading]

    def share(self, hits: Sequence[Hit]) -> float:
        """The share of the page's text that the hits hold."""
        held = sum(
            self.sizes.get(hit.element, 0) if hit.is_element else len(hit.value) for hit in hits
        )
        return held / (next(iter(self.sizes.values())) or 1)

    def linked(self, hits: Sequence[Hit]) -> float:
        """The share of the hits that are links, or lie in one."""
        around = (
            chain(self.wrappings(hit.element), islice(hit.element.iterancestors(), 4))
            for hit in hits[:10]
        )
        return fmean(any(element.tag == "a" for element in elements) for elements in around)

    def mixture(self, hits: Sequence[Hit]) -> float:
        """From 0 to 1: how far the hits are from being of one kind, under parents of one kind."""
        families = [self.family(hit.element) for hit in hits]
        alike = (Counter(kinds).most_common(1)[0][1] for kinds in zip(*families, strict=True))
        return 1 - sum(alike) / (2 * len(hits))

    def left_out(self, hits: Sequence[Hit], scope: Element) -> float:
        """From 0 to 1: the share of the hits' families that is not among them."""
        taken = {hit.element for hit in hits}
        families = {self.family(element) for element in taken}
        alike = scope.iter({str(element.tag) for element in taken})
        others = sum(
            e not in taken and self.family(e) in families for e in alike if self.sizes.get(e)
        )
        return others / (others + len(taken))


_surveys: WeakKeyDictionary[Page, PageIndex] = WeakKeyDictionary()


def index_of(page: Page) -> PageIndex:
    if page not in _surveys:
        _surveys[page] = PageIndex(page)
    return _surveys[page]
