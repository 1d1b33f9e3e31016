"""What a query usually finds."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from vidas.documents.arguments import holds_secret
from vidas.documents.labels import label_of
from vidas.documents.links import links_in
from vidas.documents.page import Hit, Scope, attribute_hit, texts_under
from vidas.documents.positions import Order, is_out_of_order
from vidas.documents.query import Expression
from vidas.safety import is_redacted, scrub

#: A query's hits on a page: once for the page, or once for each row.
Cells: TypeAlias = list[tuple[Scope, list[Hit]]]

#: A query remembers at most this many records, values in all, and values of one record.
_RECORDS, _VALUES, _VALUES_EACH = 300, 900, 40
_LABELS = 100
#: The order of hits is checked in this many rows of a page.
_ORDERED_ROWS = 3
#: A query that had one hit on each of this many pages or rows is taken never to have more.
_SURELY_SINGLE = 10


@dataclass(frozen=True, slots=True, kw_only=True)
class QueryProfile:
    """How many hits a query usually has, their label and values, and how the callback uses them."""

    #: The pages or rows that it ran on, those on which it found something, and its hits in all.
    scopes: int = 0
    filled: int = 0
    hits: int = 0
    most_hits: int = 0
    #: The label or column heading beside nearly all of its hits, if there is one.
    label: str = ""
    #: The values of some records, by the page's URL or by a text that only their row has.
    records: dict[str, tuple[str, ...]] = field(default_factory=dict)
    #: The records of the last run in which repairs answered for it, and those repairs. They help
    #: with the next redesign, and count for nothing once one of the repairs is out of force.
    repaired_records: dict[str, tuple[str, ...]] = field(default_factory=dict)
    repaired_by: tuple[Expression, ...] = ()
    #: Whether the callback only ever takes the first hit.
    first_only: bool = False
    #: Whether the callback leaves out some of its hits by position, as in ``rows[1:]``.
    is_sliced: bool = False
    #: The labels of the hits that the callback takes by position, as in ``cells[1]``.
    order: Order = ()
    #: The attribute that the callback takes from its hits through ``.attrib``, if any.
    attribute: str | None = None
    #: Whether the callback follows its hits. Its values are then absolute URLs.
    is_link: bool = False

    @property
    def fill_rate(self) -> float:
        """The share of pages or rows on which it finds something."""
        return self.filled / self.scopes if self.scopes else 0.0

    @property
    def is_required(self) -> bool:
        """Whether it nearly always finds something."""
        return self.fill_rate >= 0.97

    @property
    def values(self) -> list[str]:
        """The values of all its records."""
        return [value for values in self.records.values() for value in values if value]

    @property
    def most_plausible(self) -> int:
        """The most hits on one page or row that may still be what it used to read."""
        return 10 * self.most_hits + 20

    def is_exceeded_by(self, counts: Iterable[int]) -> bool:
        """Return whether some page or row has several hits, where very many had just one each."""
        is_single = self.most_hits == 1 and self.filled >= _SURELY_SINGLE and not self.is_link
        return is_single and any(count > 1 for count in counts)

    def is_out_of_order(self, cells: Cells) -> bool:
        """Return whether the hits that the callback takes by position have moved."""
        if not self.order:
            return False
        lists = [(scope.element, hits) for scope, hits in cells if len(hits) > 1][-_ORDERED_ROWS:]
        return bool(lists) and all(is_out_of_order(self.order, hits, row) for row, hits in lists)

    def disparity(self, count: float) -> float:
        """Return by how many factors of e `count` differs from its mean number of hits, if any."""
        return abs(math.log(count * self.filled / self.hits))

    def read(self, expression: Expression, scope: Scope) -> list[Hit]:
        """Return the hits of `expression` as the callback would use them, but redacted."""
        hits = expression.hits(scope.element, first_only=self.first_only, memo=scope.page.found)
        if name := self.attribute:
            attributes = (attribute_hit(hit.element, name) for hit in hits)
            hits = [hit for hit in attributes if hit.value]
        if self.is_link:
            hits = [link for hit in hits for link in links_in(hit, scope.page)]
        return [_redacted(hit) for hit in hits]

    def with_repairs(self, in_force: Collection[Expression | None]) -> QueryProfile:
        """Return the profile with the records that repairs gave, if those are still `in_force`."""
        if not (self.repaired_by and all(each in in_force for each in self.repaired_by)):
            return self
        return replace(self, records=self.records | self.repaired_records)

    def redacted(self) -> QueryProfile:
        """Return a copy with no credentials in its records."""
        records = {scrub(key): tuple(map(scrub, values)) for key, values in self.records.items()}
        return replace(self, records=records)


def _redacted(hit: Hit) -> Hit:
    value = scrub(hit.value)
    return hit if value == hit.value else hit._replace(value=value)


@dataclass(slots=True)
class QueryProfiler:
    """The running sums behind a `QueryProfile`."""

    scopes: int = 0
    filled: int = 0
    hits: int = 0
    most_hits: int = 0
    values: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    records: dict[str, tuple[str, ...]] = field(default_factory=dict)
    #: The URLs that redaction has made the same for several records, so that they identify none.
    shared_urls: set[str] = field(default_factory=set)

    def add(self, cells: Cells) -> None:
        """Count the query's hits on one more page."""
        self.scopes += len(cells)
        for scope, hits in cells:
            if hits:
                self.filled += 1
                self.hits += len(hits)
                self.most_hits = max(self.most_hits, len(hits))
                if self.filled <= _LABELS:
                    self.labels[_label_key(hits[0], scope)] += 1
        if len(self.records) < _RECORDS and self.values < _VALUES:
            keys_of_cells = record_keys([scope for scope, _ in cells[:_RECORDS]])
            for keys, (_, hits) in zip(keys_of_cells, cells, strict=False):
                self._remember(keys, tuple(hit.value for hit in hits[:_VALUES_EACH]))

    def _remember(self, keys: Sequence[str], values: tuple[str, ...]) -> None:
        key = keys[0] if keys else ""
        if is_redacted(key) and self.records.get(key, values) != values:
            self.shared_urls.add(key)
            earlier = self.records.pop(key)
            self.records[self._spare_key()] = earlier
        # A record with nothing to tell it by still has values worth remembering.
        if not key or key in self.shared_urls:
            key = self._spare_key()
        self.records[key] = values
        self.values += len(values)

    def _spare_key(self) -> str:
        keys = (f"#{number}" for number in itertools.count(len(self.records)))
        return next(key for key in keys if key not in self.records)

    def _label(self, old_label: str) -> str:
        """Return the label of nearly all the hits; with few hits, the old one if they agree."""
        if self.labels.total() < 3:
            return old_label if set(self.labels) <= {old_label} else ""
        label, count = self.labels.most_common(1)[0]
        return label if count >= 0.95 * self.labels.total() else ""

    def added_to(self, old: QueryProfile) -> QueryProfile:
        """Return a profile of these sums, with the earlier ones at half weight."""
        records, size = dict(self.records), self.values
        for key, values in old.records.items():
            has_room = len(records) < _RECORDS and size < _VALUES
            if has_room and key not in records and key not in self.shared_urls:
                records[key] = values
                size += len(values)
        return replace(
            old,
            scopes=self.scopes + old.scopes // 2,
            filled=self.filled + old.filled // 2,
            hits=self.hits + (old.filled // 2) * old.hits // max(1, old.filled),
            most_hits=max(self.most_hits, old.most_hits),
            label=self._label(old.label),
            records=records,
        )


def _label_key(hit: Hit, scope: Scope) -> str:
    label = label_of(hit, scope.element)
    return label.key if label and not holds_secret(label.source.value) else ""


def record_keys(scopes: Sequence[Scope]) -> list[list[str]]:
    """Return for each page its URL, and for each row the texts that no other row has."""
    texts = [[scope.page.url] if scope.is_page else _identifying_texts(scope) for scope in scopes]
    rows_with = Counter(text for row in texts for text in set(row))
    return [[text for text in row if text and rows_with[text] == 1] for row in texts]


def _identifying_texts(row: Scope) -> list[str]:
    """Return a row's texts without the short numbers, which are positions and counts."""
    texts = (hit.value for hit in texts_under(row.element) if not holds_secret(hit.value))
    return [scrub(text) for text in texts if len(text) > 5 or text.isalpha()]
