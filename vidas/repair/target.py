"""Everything known about what one query used to read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import islice
from statistics import fmean
from zlib import crc32

from vidas.documents.labels import Label, label_keys, label_of, label_words, tag_path
from vidas.documents.links import LinkRule
from vidas.documents.page import Hit, Page, Scope, texts_under
from vidas.documents.query import Expression, Query, sample_evenly, scopes_of
from vidas.documents.query_profile import QueryProfile
from vidas.documents.structured_data import Witness, testimony, witnesses
from vidas.documents.tokens import TokenSet, words_in
from vidas.repair.page_index import PageIndex, index_of
from vidas.verify.features import Shape

#: A statement this like the values carries them, perhaps shortened or with the site's name added.
_WITNESSED = 0.45
#: What a word counts for that the query could have used, and did not.
_UNCHOSEN = 0.7


@dataclass(eq=False)
class RepairTarget:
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

    def read(self, expression: Expression, scope: Scope) -> list[Hit]:
        """The hits that have a value, unless the query never had any, as with one for images."""
        return [
            hit for hit in self.usual.read(expression, scope) if hit.value or not self._has_values
        ]

    @cached_property
    def _has_values(self) -> bool:
        return bool(self.usual.values) and not self.children

    @cached_property
    def cells(self) -> list[tuple[Scope, list[Hit]]]:
        """Its hits on the old pages."""
        scopes = sample_evenly(scopes_of(self.query.parent, self.pages))
        return [(scope, self.read(self.query.expression, scope)) for scope in scopes]

    @cached_property
    def filled(self) -> list[tuple[Scope, list[Hit]]]:
        return [(scope, hits) for scope, hits in self.cells if hits]

    @cached_property
    def firsts(self) -> list[tuple[Scope, Hit]]:
        return [(scope, hits[0]) for scope, hits in self.filled]

    @cached_property
    def takes_elements(self) -> bool:
        return self.query.expression.hits(self.firsts[0][0].element)[0].is_element

    @cached_property
    def may_be_cut(self) -> bool:
        """Whether XPath's string functions could stand in for it. They give one text, even where there is none."""
        return self.usual.most_hits == 1 and self.usual.is_required

    @cached_property
    def hits(self) -> list[Hit]:
        return [hit for _, hits in self.cells for hit in hits]

    @cached_property
    def known(self) -> frozenset[str]:
        return frozenset({*self.usual.values, *(hit.value for hit in self.hits if hit.value)})

    @cached_property
    def shape(self) -> Shape:
        return Shape(self.usual.values or self.known)

    @cached_property
    def novelty(self) -> Callable[[str], int]:
        return cache(self.shape.novelty)

    @cached_property
    def wording(self) -> TokenSet:
        return TokenSet(self.known, whole=self.usual.is_link)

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
        """The chance that two records differ in this query's values; 1 if too few were seen to tell."""
        counts = Counter(values for values in self.usual.records.values() if values)
        total = counts.total()
        return (
            1 - sum(n * (n - 1) for n in counts.values()) / (total * (total - 1))
            if total >= 3
            else 1.0
        )

    @cached_property
    def _labels(self) -> list[Label | None]:
        return [label_of(hit, scope.element) for scope, hit in self.firsts[:6]]

    @cached_property
    def label(self) -> str:
        """Its usual label or, if there were too few pages to learn one, the text that came before it on them all."""
        keys = {label.key if label else "" for label in self._labels}
        return self.usual.label or (keys.pop() if len(keys) == 1 and len(self.firsts) < 3 else "")

    @cached_property
    def has_firm_label(self) -> bool:
        return bool(
            self.usual.label
            or (self.label and all(label and label.is_bound for label in self._labels))
        )

    @cached_property
    def words(self) -> dict[str, float]:
        """The words found around most of its hits, with those of its fields' names."""
        around = [
            index_of(scope.page).words_around(hits, scope.element) | label_words(label)
            for (scope, hits), label in zip(self.filled, self._labels, strict=False)
        ]
        counts = Counter(word for words in around for word in words)
        steady = {
            w: max(words.get(w, 0) for words in around)
            for w, n in counts.items()
            if n >= 0.7 * len(around)
        }
        # Whoever wrote the query, or named the field, chose the words that matter.
        chosen = (words_in(self.query.expression.text) & steady.keys()) | words_in(
            " ".join(self.fields)
        )
        others = {
            word: weight * (_UNCHOSEN if chosen & steady.keys() else 1)
            for word, weight in steady.items()
        }
        return others | {word: max(0.8, steady.get(word, 0)) for word in sorted(chosen)}

    @cached_property
    def tags(self) -> dict[object, float]:
        """The tags of its first hit's wrappings, each with 1 over the number of kinds of element that had it."""
        return {
            e.tag: 1 / (self.survey.tag_counts[e.tag] or 1)
            for e in self.survey.wrappings(self.hits[0].element)
        }

    @cached_property
    def survey(self) -> PageIndex:
        """That of the first page on which it had hits."""
        return index_of(self.firsts[0][0].page)

    @cached_property
    def mixture(self) -> float:
        return fmean(index_of(scope.page).mixture(hits) for scope, hits in self.filled[:3])

    @cached_property
    def left_out(self) -> float:
        return fmean(
            index_of(scope.page).left_out(hits, scope.element) for scope, hits in self.filled[:3]
        )

    @cached_property
    def path(self) -> tuple[str, ...]:
        return Counter(tag_path(hit.element) for hit in self.hits[:50]).most_common(1)[0][0]

    @cached_property
    def other_texts(self) -> frozenset[str]:
        """What the old pages said besides this query's values."""
        own = {
            text.value for hit in self.hits if hit.is_element for text in texts_under(hit.element)
        }
        return frozenset(text for page in self.pages for text in page.texts) - self.known - own

    @cached_property
    def other_labels(self) -> frozenset[str]:
        """The short texts that most of the old pages had, as labels are compared."""
        counts = Counter(key for page in self.pages for key in label_keys(page))
        return frozenset(key for key, count in counts.items() if count >= len(self.pages) / 2) - {
            self.label
        }

    @cached_property
    def background(self) -> list[int]:
        """How novel the old pages' other texts are to this query's shape, in order."""
        return sorted(map(self.novelty, islice(sorted(self.other_texts, key=_scatter), 80)))

    @cached_property
    def witnesses(self) -> dict[Witness, float]:
        """The statements for machines that carried its values on most of the old pages, each with how closely."""
        pages = [(scope.page, testimony(hits)) for scope, hits in self.filled if scope.is_page]
        likenesses: dict[Witness, list[float]] = {}
        for page, said in pages:
            for witness, stated in witnesses(page).items():
                if (likeness := stated.likeness(said)) >= _WITNESSED:
                    likenesses.setdefault(witness, []).append(likeness)
        steady = {
            witness: fmean(found)
            for witness, found in likenesses.items()
            if len(found) > len(pages) / 2
        }
        return dict(sorted(steady.items(), key=lambda pair: -pair[1]))

    @cached_property
    def link_rule(self) -> LinkRule:
        return LinkRule(self.known)

    @property
    def leaves(self) -> list[RepairTarget]:
        """The queries that read values: itself, or those under it."""
        return [leaf for child in self.children for leaf in child.leaves] or [self]


def _scatter(text: str) -> int:
    """A sort key that is repeatable but has little to do with what a text looks like."""
    return crc32(text.encode(errors="replace"))
