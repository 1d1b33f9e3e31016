"""The new pages or rows on which sibling queries are mended."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from operator import or_
from typing import TypeAlias

from vidas.documents.labels import Label, label_keys, label_of
from vidas.documents.page import Element, Hit, Page, Scope
from vidas.documents.query_profile import record_keys
from vidas.documents.structured_data import Witness, witnesses
from vidas.documents.tokens import TokenSet
from vidas.repair.page_index import index_of
from vidas.repair.target import RepairTarget
from vidas.repair.tree_matching import follow_path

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


@dataclass(frozen=True)
class ScoringContext:
    """What the evidence about one target's candidates is drawn from."""

    target: RepairTarget
    scene: NewPages

    @cached_property
    def before(self) -> list[TokenSet | None]:
        """For each scope, the values that the same record had before, if it was seen and had any."""
        records = self.target.usual.records
        found = (
            next((records[key] for key in keys if key in records), ()) for keys in self.scene.keys
        )
        return [TokenSet(values, whole=self.target.usual.is_link) or None for values in found]

    @cached_property
    def stated(self) -> list[dict[Witness, TokenSet]]:
        """For each scope, what the target's witnesses now state."""
        return [self._stated(scope) if self.target.witnesses else {} for scope in self.scene.scopes]

    def _stated(self, scope: Scope) -> dict[Witness, TokenSet]:
        statements = self.scene.witnesses(scope.page)
        found = {
            witness: statements[witness]
            for witness in self.target.witnesses
            if witness in statements
        }
        # Failing those, the same property under another type will do, unless it is one that every type has.
        by_property = {
            w.property: wording
            for w, wording in reversed(statements.items())
            if w.property != "name"
        }
        return found or {
            w: by_property[w.property] for w in self.target.witnesses if w.property in by_property
        }

    @cached_property
    def _word_counts(self) -> Counter[str]:
        return reduce(or_, (index_of(page).word_counts for page in self.scene.pages[:3]))

    @cached_property
    def stability(self) -> float:
        """From 0, for a template with all new names, to 1 for one that has kept them."""
        old = self.target.survey.word_counts
        return (len(old.keys() & self._word_counts.keys()) / (len(old) or 1)) ** 2

    @cached_property
    def word_values(self) -> dict[str, float]:
        """What it says to find each of the target's words: less, the more kinds of element use it on either side.

        A word that has vanished is missed only as far as the template has kept the others.
        """
        old, new = self.target.survey.word_counts, self._word_counts
        return {
            word: (self.stability if old[word] and not new[word] else 1)
            / (max(old[word], new[word]) or 1)
            for word in self.target.words
        }

    @cached_property
    def tree_matches(self) -> dict[int, Element | None]:
        """Where XTPath finds the first hit in each of the first few scopes."""
        scope, hit = self.target.firsts[0]
        return dict(
            enumerate(
                follow_path(hit.element, scope.element, new.element)
                for new in self.scene.scopes[:3]
            )
        )
