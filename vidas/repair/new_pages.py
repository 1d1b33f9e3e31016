"""The new pages or rows on which queries are repaired, and how they compare with the old."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from operator import or_
from typing import TypeAlias

from vidas.documents.labels import Label, key_of, label_keys, label_of
from vidas.documents.page import Hit, Page, Scope
from vidas.documents.query_profile import record_keys
from vidas.documents.structured_data import Property, read_structured_data
from vidas.documents.tokens import TokenSet
from vidas.repair.page_index import index_of
from vidas.repair.target import RepairTarget
from vidas.repair.weights import CONTEXT

#: The hits of one expression in each of the new pages or rows.
Column: TypeAlias = Sequence[Sequence[Hit]]


class NewPages:
    """The pages or rows that sibling queries run on, with what is worked out about them once."""

    def __init__(self, scopes: Sequence[Scope]) -> None:
        self.scopes = scopes
        self.pages: list[Page] = list(dict.fromkeys(scope.page for scope in scopes))
        #: Gives the label of a hit in the scope with some index.
        self.label = cache(lambda index, hit: label_of(hit, scopes[index].element))
        self.structured_data = cache(read_structured_data)

    @cached_property
    def record_keys(self) -> list[list[str]]:
        """For each scope, the texts by which its record may be known."""
        return record_keys(self.scopes)

    @cached_property
    def labels(self) -> set[str]:
        """The texts on the pages that could be labels, as labels are compared."""
        return {key for page in self.pages for key in label_keys(page)}

    def filled(self, column: Column, limit: int | None = None) -> list[tuple[Scope, Sequence[Hit]]]:
        """Return the first `limit` scopes in which the column has hits, with those hits."""
        cells = zip(self.scopes, column, strict=True)
        return [(scope, hits) for scope, hits in cells if hits][:limit]

    def common_label(self, column: Column) -> Label | None:
        """Return the label that most of the column's first hits have, if they agree on one."""
        firsts = [(index, hits[0]) for index, hits in enumerate(column) if hits][:20]
        labels: list[Label | None] = [self.label(index, hit) for index, hit in firsts]
        keys = [key_of(label) for label in labels]
        key, count = Counter(keys).most_common(1)[0]
        return labels[keys.index(key)] if count >= CONTEXT["label_agreement"] * len(keys) else None


@dataclass(frozen=True)
class ScoringContext:
    """One query and the new pages, with what all of its candidates are measured against."""

    target: RepairTarget
    new: NewPages

    @cached_property
    def old_values(self) -> list[TokenSet]:
        """For each scope, the values that the same record had, which are none if it is new."""
        records, is_link = self.target.usual.records, self.target.usual.is_link
        return [
            TokenSet(next((records[key] for key in keys if key in records), ()), whole=is_link)
            for keys in self.new.record_keys
        ]

    @cached_property
    def stated_values(self) -> list[dict[Property, TokenSet]]:
        """For each scope, what the properties that carried the query's values now hold."""
        return [self._stated(scope) if self.target.properties else {} for scope in self.new.scopes]

    def _stated(self, scope: Scope) -> dict[Property, TokenSet]:
        data, wanted = self.new.structured_data(scope.page), self.target.properties
        if found := {known: data[known] for known in wanted if known in data}:
            return found
        # The same property under another type will do, unless it is one that every type has.
        by_name = {key.name: values for key, values in reversed(data.items()) if key.name != "name"}
        return {known: by_name[known.name] for known in wanted if known.name in by_name}

    @cached_property
    def _word_counts(self) -> Counter[str]:
        return reduce(or_, (index_of(page).word_counts for page in self.new.pages[:3]))

    @cached_property
    def stability(self) -> float:
        """From 0, for a template with all new names, to 1 for one that has kept them."""
        old = self.target.index.word_counts
        kept = len(old.keys() & self._word_counts.keys()) / (len(old) or 1)
        return float(kept ** CONTEXT["stability_power"])

    @cached_property
    def word_rarities(self) -> dict[str, float]:
        """For each of the query's words, 1 over the kinds of element that use it on either side.

        A word that has vanished is missed only as far as the template has kept the others.
        """
        old, new = self.target.index.word_counts, self._word_counts
        return {
            word: (self.stability if old[word] and not new[word] else 1)
            / max(old[word], new[word], 1)
            for word in self.target.words
        }
