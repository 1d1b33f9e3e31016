"""Everything known about what one query used to read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from vidas.repair.links import LinkRule
from vidas.repair.page import Hit, Page, Scope
from vidas.repair.place import label_key, label_of, tag_path, words_around, words_in
from vidas.repair.query import Expression, Query
from vidas.repair.usual import Usual
from vidas.repair.witnesses import witnesses
from vidas.verify.shape import Shape

#: Pages and rows beyond these add cost and no evidence.
MAX_SCOPES = 60


def scopes_of(query: Query | None, pages: Sequence[Page]) -> list[Scope]:
    """The pages themselves, or the elements that `query` finds on them."""
    scopes = [Scope(page, page.root) for page in pages]
    for step in query.lineage if query else ():
        scopes = rows_of(step.expression, scopes)
    return scopes


def rows_of(expression: Expression, scopes: Sequence[Scope]) -> list[Scope]:
    return [Scope(page, hit.element) for page, element in scopes for hit in expression.hits(element) if hit.is_element]


def spread(scopes: Sequence[Scope]) -> list[Scope]:
    """At most `MAX_SCOPES` of them, evenly taken."""
    return list(scopes[:: -(-len(scopes) // MAX_SCOPES) or 1])


@dataclass(eq=False)
class Target:
    query: Query
    usual: Usual
    #: Pages on which the query worked.
    pages: Sequence[Page]
    #: What answers for it on the new pages: itself, an earlier repair, or None for nothing.
    current: Expression | None
    is_suspect: bool = True
    #: The item fields that it feeds.
    fields: tuple[str, ...] = ()
    #: Replacements that the user has turned down; None stands for leaving it empty.
    rejected: frozenset[Expression | None] = frozenset()
    children: list[Target] = field(default_factory=list)

    @cached_property
    def cells(self) -> list[tuple[Scope, list[Hit]]]:
        """Its hits on the old pages."""
        scopes = spread(scopes_of(self.query.parent, self.pages))
        return [(scope, self.usual.read(self.query.expression, scope)) for scope in scopes]

    @cached_property
    def firsts(self) -> list[tuple[Scope, Hit]]:
        return [(scope, hits[0]) for scope, hits in self.cells if hits]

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
    def variety(self) -> float:
        """The chance that two records differ in this query's values; 1 if too few were seen to tell."""
        counts = Counter(values for values in self.usual.records.values() if values)
        total = counts.total()
        return 1 - sum(n * (n - 1) for n in counts.values()) / (total * (total - 1)) if total >= 3 else 1.0

    @cached_property
    def label(self) -> str:
        if self.usual.label or len(self.firsts) != 1:
            return self.usual.label
        scope, hit = self.firsts[0]
        return label.key if (label := label_of(hit, scope.element)) else ""

    @cached_property
    def words(self) -> dict[str, float]:
        """The words found around most of its hits, with those of its fields' names."""
        around = [words_around(hit, scope.element, label_of(hit, scope.element)) for scope, hit in self.firsts[:12]]
        counts = Counter(word for words in around for word in words)
        steady = {w: max(words.get(w, 0) for words in around) for w, n in counts.items() if n >= 0.7 * len(around)}
        return dict.fromkeys(words_in(" ".join(self.fields)), 0.8) | steady

    @cached_property
    def path(self) -> tuple[str, ...]:
        return Counter(tag_path(hit.element) for hit in self.hits[:50]).most_common(1)[0][0]

    @cached_property
    def other_texts(self) -> frozenset[str]:
        """What the old pages said besides this query's values."""
        return frozenset(text for page in self.pages for text in page.texts) - self.known

    @cached_property
    def other_labels(self) -> frozenset[str]:
        """The short texts that most of the old pages had, as labels are compared."""
        counts = Counter(key for page in self.pages for key in {label_key(t) for t in page.texts if len(t) <= 40})
        return frozenset(key for key, count in counts.items() if count >= len(self.pages) / 2) - {self.label}

    @cached_property
    def background(self) -> list[int]:
        """How novel the old pages' other texts are to this query's shape, in order."""
        return sorted(map(self.shape.novelty, islice(sorted(self.other_texts, key=_scatter), 200)))

    @cached_property
    def witnesses(self) -> list[str]:
        """The statements for machines that carried its values on most of the old pages."""
        cells = [(scope.page, {hit.value for hit in hits}) for scope, hits in self.cells if hits and scope.is_page]
        agreeing = Counter(
            name
            for page, values in cells
            for name, stated in witnesses(page).items()
            if len(values & stated) >= 0.6 * len(values | stated)
        )
        return [name for name, count in agreeing.items() if count > len(cells) / 2]

    @cached_property
    def link_rule(self) -> LinkRule:
        return LinkRule(self.known)

    @property
    def leaves(self) -> list[Target]:
        """The queries that read values: itself, or those under it."""
        return [leaf for child in self.children for leaf in child.leaves] or [self]


def _scatter(text: str) -> str:
    """A sort key that is repeatable but has little to do with what a text looks like."""
    return text[len(text) // 2 :]
