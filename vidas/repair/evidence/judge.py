"""One query in one scene, and the form that evidence about it takes."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property, reduce
from operator import or_

from vidas.documents.page import Element, Scope
from vidas.documents.structured_data import Witness
from vidas.documents.tokens import TokenSet
from vidas.repair import xtpath
from vidas.repair.scene import NewPages
from vidas.repair.survey import survey_of
from vidas.repair.target import RepairTarget


class Sign(StrEnum):
    CONTINUITY = auto()
    WITNESS = auto()
    VALUES = auto()
    SHAPE = auto()
    LENGTH = auto()
    STALE = auto()
    PREFIX = auto()
    VARIETY = auto()
    ADDRESSES = auto()
    PAGER = auto()
    LABEL = auto()
    WORDS = auto()
    TAGS = auto()
    TREE = auto()
    LINKED = auto()
    STRUCK = auto()
    POSITION = auto()
    BULK = auto()
    COUNT = auto()
    FILL = auto()
    WHOLE = auto()
    MIXED = auto()
    TWIN = auto()
    RIVAL = auto()


@dataclass(frozen=True, slots=True)
class Evidence:
    kind: Sign
    weight: float
    #: The same in words, for the operator.
    note: str
    #: Whether it says that these are the same values, and not just similar ones in a similar place.
    identifies: bool = False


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
        return reduce(or_, (survey_of(page).word_counts for page in self.scene.pages[:3]))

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
                xtpath.follow(hit.element, scope.element, new.element)
                for new in self.scene.scopes[:3]
            )
        )
