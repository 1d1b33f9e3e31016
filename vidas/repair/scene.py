"""The new pages or rows on which sibling queries are mended."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from typing import TypeAlias

from vidas.documents.labels import Label, label_keys, label_of
from vidas.documents.page import Hit, Page, Scope
from vidas.documents.query_profile import record_keys
from vidas.documents.structured_data import witnesses

#: The hits of one expression in each of the new pages or rows.
Column: TypeAlias = Sequence[Sequence[Hit]]


class NewPages:
    """Some scopes, with what is worked out about them once."""

    def __init__(self, scopes: Sequence[Scope]) -> None:
        self.scopes = scopes
        self.pages: list[Page] = list(dict.fromkeys(scope.page for scope in scopes))
        self.label = cache(lambda index, hit: label_of(hit, scopes[index].element))
        self.witnesses = cache(witnesses)

    @cached_property
    def keys(self) -> list[list[str]]:
        return record_keys(self.scopes)

    @cached_property
    def labels(self) -> Counter[str]:
        """On how many of the pages each text appears that could be a label."""
        return Counter(key for page in self.pages for key in label_keys(page))

    def filled(self, column: Column, limit: int) -> list[tuple[Scope, Sequence[Hit]]]:
        """The first few scopes in which the column has hits, with those hits."""
        return [(scope, hits) for scope, hits in zip(self.scopes, column, strict=True) if hits][
            :limit
        ]

    def label_of(self, column: Column) -> Label | None:
        """The label that most of the column's first hits have, if they agree on one."""
        firsts = [(index, hits[0]) for index, hits in enumerate(column) if hits][:20]
        labels: list[Label | None] = [self.label(index, hit) for index, hit in firsts]
        keys = [label.key if label else "" for label in labels]
        key, count = Counter(keys).most_common(1)[0]
        return labels[keys.index(key)] if count >= 0.7 * len(labels) else None
