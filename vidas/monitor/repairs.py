"""A repair, its states, and when two repairs are the same."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from vidas.documents.layout import Layout
from vidas.documents.query import Expression, Query
from vidas.documents.single_hit import SingleHit
from vidas.monitor.baseline import query_subject
from vidas.verify.alarm import Example


class Mode(StrEnum):
    """What a run does with the repairs that it finds."""

    APPLY = "apply"
    SUGGEST = "suggest"
    OFF = "off"


class State(StrEnum):
    """How a stored repair stands."""

    APPLIED = "applied"
    SUGGESTED = "suggested"
    #: In force, with the operator's approval, so it raises no alarm.
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    #: No longer needed: the spider has dropped the query, or the site the layout.
    RETIRED = "retired"


class RepairKind(StrEnum):
    """What a repair replaces."""

    QUERY = "query"
    #: A path in JSON, which is put back into the document.
    PATH = "path"
    #: The name under which a value is sent with a form.
    FORM_FIELD = "form-field"


@dataclass(frozen=True, slots=True, kw_only=True)
class Repair:
    """A replacement for one query on one layout. It is stored, so its fields are a file format."""

    kind: RepairKind = RepairKind.QUERY
    callback: str
    query: Query
    #: None leaves the query empty: it was proven to read something else, and nothing replaces it.
    replacement: Expression | None
    #: Whether the query found the wrong thing on this layout, rather than nothing.
    misread: bool
    layout: Layout
    confidence: float
    evidence: tuple[str, ...]
    source: str
    fields: tuple[str, ...]
    examples: tuple[Example, ...]
    #: The hash of the spider's arguments in the run that made it. None if the operator did.
    arguments: str | None
    #: Why it is only suggested, if it is: it fell short of proof, or failed its trial.
    doubt: str = ""
    #: Whether it failed its trial. It is then not tried again unless the operator accepts it.
    is_withdrawn: bool = False
    #: What its hit is like, if the query gave just one and the replacement might give more.
    single_hit: SingleHit | None = None
    #: If its links lead to a new form of URL, some of those. Accepting it allows that form.
    new_urls: tuple[str, ...] = ()

    @property
    def subject(self) -> str:
        """Return the name of what is repaired, which is also the subject of its alarms."""
        return query_subject(self.callback, self.query)

    @property
    def key(self) -> tuple[object, ...]:
        """Return what makes two repairs the same, whichever pages each was made from."""
        return self.kind, self.callback, self.query, self.replacement, self.misread

    def __hash__(self) -> int:
        # A repair is looked up on every page, and its layout and evidence are slow to hash.
        return hash(self.key)

    def covers(self, new: Repair) -> bool:
        """Return whether this is the same repair as `new`, is as certain, and fits its pages."""
        if self.key != new.key or (new.doubt and not self.doubt):
            return False
        # The marks that the new repair's pages have, as far as the two layouts tell.
        not_lost = frozenset(self.layout.lost).difference(new.layout.lost)
        marks = not_lost.union(new.layout.gained)
        return self.layout == new.layout or self.layout.resemblance(marks) > 0
