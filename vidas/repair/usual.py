"""What a query usually finds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from vidas.repair.links import links_in
from vidas.repair.page import Hit, Scope, text_hits, tidy, walk
from vidas.repair.query import Expression


@dataclass(frozen=True, slots=True, kw_only=True)
class Usual:
    #: The number of pages or rows that it ran on, how many of them it found something on, and its hits in all.
    scopes: int = 0
    filled: int = 0
    hits: int = 0
    most_hits: int = 0
    #: The label or column heading beside nearly all of its hits, if there is one.
    label: str = ""
    #: The values of some records, by the page's address or a text that tells the row from the others.
    records: dict[str, tuple[str, ...]] = field(default_factory=dict)
    #: Whether the callback only ever takes the first hit.
    first_only: bool = False
    #: The attribute that the callback takes from its hits through ``.attrib``, if any.
    attribute: str | None = None
    #: Whether the callback follows its hits. Its values are then absolute addresses.
    is_link: bool = False

    @property
    def fill_rate(self) -> float:
        return self.filled / self.scopes if self.scopes else 0.0

    @property
    def is_required(self) -> bool:
        return self.fill_rate >= 0.97

    @property
    def values(self) -> list[str]:
        return [value for values in self.records.values() for value in values if value]

    def read(self, expression: Expression, scope: Scope) -> list[Hit]:
        """The hits of `expression`, as the callback would use them."""
        hits = expression.hits(scope.element, first_only=self.first_only)
        if name := self.attribute:
            hits = [Hit(hit.element, value, name) for hit in hits if (value := tidy(hit.element.get(name, "")))]
        return [link for hit in hits for link in links_in(hit, scope.page)] if self.is_link else hits


def record_keys(scopes: Sequence[Scope]) -> list[list[str]]:
    """For each page its address; for each row the texts that no other row has, first to last."""
    texts = [
        [scope.page.url] if scope.is_page else [hit.value for e in walk(scope.element) for hit in text_hits(e)]
        for scope in scopes
    ]
    rows_with = Counter(text for row in texts for text in set(row))
    # Short numbers are positions and counts, which do not stay with a record.
    return [[text for text in row if rows_with[text] == 1 and (len(text) > 5 or text.isalpha())] for row in texts]
