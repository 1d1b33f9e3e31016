"""One query in one scene, and the form that evidence about it takes."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property

from vidas.repair import xtpath
from vidas.repair.page import Element, Scope
from vidas.repair.scene import Scene
from vidas.repair.target import Target
from vidas.repair.witnesses import Witness
from vidas.repair.wording import Wording


class Sign(StrEnum):
    CONTINUITY = auto()
    WITNESS = auto()
    VALUES = auto()
    SHAPE = auto()
    LENGTH = auto()
    STALE = auto()
    VARIETY = auto()
    ADDRESSES = auto()
    PAGER = auto()
    LABEL = auto()
    WORDS = auto()
    TAGS = auto()
    TREE = auto()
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
class Case:
    target: Target
    scene: Scene

    @cached_property
    def before(self) -> list[Wording | None]:
        """For each scope, the values that the same record had before, if it was seen and had any."""
        records = self.target.usual.records
        found = (next((records[key] for key in keys if key in records), ()) for keys in self.scene.keys)
        return [Wording(values, whole=self.target.usual.is_link) or None for values in found]

    @cached_property
    def stated(self) -> list[dict[Witness, Wording]]:
        """For each scope, what the target's witnesses now state."""
        return [self._stated(scope) if self.target.witnesses else {} for scope in self.scene.scopes]

    def _stated(self, scope: Scope) -> dict[Witness, Wording]:
        statements = self.scene.witnesses(scope.page)
        found = {witness: statements[witness] for witness in self.target.witnesses if witness in statements}
        # Failing those, the same property under another type will do.
        by_property = {witness.property: wording for witness, wording in reversed(statements.items())}
        return found or {w: by_property[w.property] for w in self.target.witnesses if w.property in by_property}

    @cached_property
    def tree_matches(self) -> dict[int, Element | None]:
        """Where XTPath finds the first hit in each of the first few scopes."""
        scope, hit = self.target.firsts[0]
        return dict(enumerate(xtpath.follow(hit.element, scope.element, new.element) for new in self.scene.scopes[:3]))
