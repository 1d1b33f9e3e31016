"""Everything known about what one query used to read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from statistics import fmean
from zlib import crc32

from vidas.documents.labels import Label, key_of, label_keys, label_of
from vidas.documents.links import ANCHORS, LinkRule
from vidas.documents.page import Element, Hit, Page, Scope, is_in_page_frame, texts_under
from vidas.documents.query import Expression, Query, sample_evenly, scopes_of
from vidas.documents.query_profile import Cells, QueryProfile
from vidas.documents.structured_data import Property, full_text, read_structured_data
from vidas.documents.tokens import TokenSet, words_in
from vidas.repair.page_index import PageIndex, index_of, left_out_share, mixture, tag_path
from vidas.repair.query_text import Part, parts_of
from vidas.repair.time_limit import checkpoint
from vidas.repair.weights import CONTEXT, IDENTITY, SHAPE, WORDS
from vidas.verify.features import Shape


@dataclass(eq=False)
class RepairTarget:
    """A query to repair, with its profile and what the old pages show about it."""

    query: Query
    usual: QueryProfile
    #: Pages on which the query worked.
    pages: Sequence[Page]
    #: What answers for it on the new pages: itself, an earlier repair, or None for nothing.
    current: Expression | None
    is_suspect: bool = True
    #: The item fields that it feeds.
    fields: tuple[str, ...] = ()
    #: Replacements that the user has turned down; None stands for leaving it empty.
    rejected: frozenset[Expression | None] = frozenset()
    children: list[RepairTarget] = field(default_factory=list)
    #: URLs of a new form, to which its links seem to have moved.
    new_urls: tuple[str, ...] = ()

    def read(self, expression: Expression, scope: Scope) -> list[Hit]:
        """Return the hits that have a value; all of them if the query never had any."""
        checkpoint()
        hits = self.usual.read(expression, scope)
        return [hit for hit in hits if hit.value or not self._has_values]

    @cached_property
    def _has_values(self) -> bool:
        return bool(self.usual.values) and not self.children

    @property
    def leaves(self) -> list[RepairTarget]:
        """The queries that read values: itself, or those under it."""
        return [leaf for child in self.children for leaf in child.leaves] or [self]

    # Its hits on the old pages.

    @cached_property
    def cells(self) -> Cells:
        """Some of the old pages or rows, each with its hits."""
        scopes = sample_evenly(scopes_of(self.query.parent, self.pages))
        return [(scope, self.read(self.query.expression, scope)) for scope in scopes]

    @cached_property
    def filled(self) -> Cells:
        """The cells that have hits."""
        return [(scope, hits) for scope, hits in self.cells if hits]

    @cached_property
    def hits(self) -> list[Hit]:
        """The hits of all the cells."""
        return [hit for _, hits in self.cells for hit in hits]

    @cached_property
    def index(self) -> PageIndex:
        """The index of the first page on which it had hits."""
        return index_of(self.filled[0][0].page)

    @cached_property
    def takes_elements(self) -> bool:
        """Whether the callback gets elements from it, rather than texts or attributes."""
        scope, _ = self.filled[0]
        return self.query.expression.hits(scope.element)[0].is_element

    @cached_property
    def takes_anchors(self) -> bool:
        """Whether the callback follows its hits, and gets them as anchors."""
        elements = self.query.expression.elements(self.filled[0][0].element)
        return self.usual.is_link and bool(elements) and all(e.tag in ANCHORS for e in elements)

    @cached_property
    def mixture(self) -> float:
        """How far its hits were from being of one family, from 0 to 1."""
        return mixture(self.filled[:3])

    @cached_property
    def left_out_share(self) -> float:
        """The share of its hits' families that it did not select."""
        return left_out_share(self.filled[:3])

    @cached_property
    def _wrappers(self) -> list[Part]:
        """The names in the query that an ancestor of each of its hits had."""
        named = (part for part in parts_of(self.query.expression) if part.name.attribute)
        return [
            p for p in named if all(_lies_in(p, hit.element) for hit in sample_evenly(self.hits))
        ]

    @cached_property
    def avoids_frame(self) -> bool:
        """Whether none of its hits was in the page's header, menus or footer."""
        return not any(is_in_page_frame(hit.element) for hit in self.hits)

    def is_partly_outside(self, elements: Sequence[Element]) -> bool:
        """Return whether only some of the elements lie where all of the query's hits did.

        That is in a wrapper that the query names, or outside the page's header, menus and footer.
        """
        if self.avoids_frame and len(set(map(is_in_page_frame, elements))) > 1:
            return True
        return any(len({_lies_in(part, e) for e in elements}) > 1 for part in self._wrappers)

    # Its values.

    @cached_property
    def known(self) -> frozenset[str]:
        """The values that it is known to have given."""
        return frozenset({*self.usual.values, *(hit.value for hit in self.hits if hit.value)})

    @cached_property
    def tokens(self) -> TokenSet:
        """The known values, to be compared without their case and punctuation."""
        return TokenSet(self.known, whole=self.usual.is_link)

    @cached_property
    def link_rule(self) -> LinkRule:
        """The rule for the URLs that a repair of it may give."""
        return LinkRule([*self.known, *self.new_urls])

    @cached_property
    def shape(self) -> Shape:
        """The traits that its values have in common."""
        return Shape(self.usual.values or self.known)

    @cached_property
    def novelty(self) -> Callable[[str], int]:
        """A function that gives how unlike the shape a value is."""
        return cache(self.shape.novelty)

    @cached_property
    def lengths(self) -> tuple[int, int]:
        """The lengths of its shortest and its longest value."""
        return min(map(len, self.known), default=0), max(map(len, self.known), default=0)

    @cached_property
    def largest(self) -> int:
        """The most text that one of its elements held."""
        sizes = (
            index_of(scope.page).sizes.get(hit.element, 0)
            for scope, hits in self.filled
            for hit in hits
        )
        return max(self.lengths[1], *sizes)

    @cached_property
    def variety(self) -> float:
        """The chance that two records differ in its values; 1 if too few were seen to tell."""
        counts = Counter(values for values in self.usual.records.values() if values)
        if (total := counts.total()) < SHAPE["variety_records"]:
            return 1.0
        equal_pairs = sum(count * (count - 1) for count in counts.values())
        return 1 - equal_pairs / (total * (total - 1))

    @cached_property
    def properties(self) -> dict[Property, float]:
        """The structured data that had its values on most old pages, with how closely."""
        pages = [(scope.page, full_text(hits)) for scope, hits in self.filled if scope.is_page]
        likenesses: dict[Property, list[float]] = {}
        for page, shown in pages:
            for name, stated in read_structured_data(page).items():
                if (likeness := stated.likeness(shown)) >= IDENTITY["property_carries"]:
                    likenesses.setdefault(name, []).append(likeness)
        steady = [
            (name, fmean(found))
            for name, found in likenesses.items()
            if len(found) > len(pages) / 2
        ]
        return dict(sorted(steady, key=lambda pair: -pair[1]))

    # What stood around its hits.

    @cached_property
    def _labels(self) -> list[Label | None]:
        return [label_of(hits[0], scope.element) for scope, hits in self.filled[:6]]

    @cached_property
    def label(self) -> str:
        """Its usual label or, with too few pages to learn one, the text before it on them all."""
        if self.usual.label or len(self.filled) >= CONTEXT["label_learned_from"]:
            return self.usual.label
        keys = {key_of(label) for label in self._labels}
        return keys.pop() if len(keys) == 1 else ""

    @cached_property
    def has_firm_label(self) -> bool:
        """Whether its label was learned from many pages, or markup ties it to the value."""
        return bool(self.usual.label) or (
            bool(self.label) and all(label and label.is_bound for label in self._labels)
        )

    @cached_property
    def words(self) -> dict[str, float]:
        """The words around most of its hits and in its fields' names, weighted up to 1."""
        around = [
            index_of(scope.page).words_around(hits, scope, label)
            for (scope, hits), label in zip(self.filled, self._labels, strict=False)
        ]
        counts = Counter(word for words in around for word in words)
        steady = {
            word: max(words.get(word, 0) for words in around)
            for word, count in counts.items()
            if count >= WORDS["steady_share"] * len(around)
        }
        # Whoever wrote the query, or named the field, chose the words that matter.
        in_query = words_in(self.query.expression.text) & steady.keys()
        chosen = in_query | words_in(" ".join(self.fields))
        factor = WORDS["unchosen"] if chosen & steady.keys() else 1
        others = {word: weight * factor for word, weight in steady.items()}
        return others | {word: max(WORDS["chosen"], steady.get(word, 0)) for word in sorted(chosen)}

    def shares_word_with(self, text: str) -> bool:
        """Return whether `text` has one of the query's `words`."""
        return not words_in(text).isdisjoint(self.words)

    @cached_property
    def tags(self) -> dict[object, float]:
        """The tags of its first hit and of that hit's wrappers, each with its rarity."""
        wrappers = self.index.wrappers(self.hits[0].element)
        return {element.tag: self.index.tag_rarity(element.tag) for element in wrappers}

    @cached_property
    def tag_path(self) -> tuple[str, ...]:
        """The commonest tags of its hits and their ancestors."""
        return Counter(tag_path(hit.element) for hit in self.hits[:50]).most_common(1)[0][0]

    # What else the old pages had.

    @cached_property
    def own_texts(self) -> frozenset[str]:
        """Its values, and each text in the elements that it found."""
        elements = (hit.element for hit in self.hits if hit.is_element)
        return self.known | {text.value for element in elements for text in texts_under(element)}

    @cached_property
    def other_texts(self) -> frozenset[str]:
        """What the old pages said besides its values."""
        return frozenset(text for page in self.pages for text in page.texts) - self.own_texts

    @cached_property
    def other_labels(self) -> frozenset[str]:
        """The short texts that most of the old pages had, as labels are compared."""
        counts = Counter(key for page in self.pages for key in label_keys(page))
        least = CONTEXT["other_label_share"] * len(self.pages)
        return frozenset(key for key in counts if counts[key] >= least and key != self.label)

    @cached_property
    def other_novelties(self) -> list[int]:
        """How unlike its shape a sample of the other texts is, from least to most."""
        # The order of checksums is repeatable, and has little to do with what a text looks like.
        shuffled = sorted(self.other_texts, key=lambda text: crc32(text.encode(errors="replace")))
        return sorted(map(self.novelty, shuffled[:80]))


def _lies_in(wrapper: Part, element: Element) -> bool:
    return any(map(wrapper.matches, element.iterancestors()))
