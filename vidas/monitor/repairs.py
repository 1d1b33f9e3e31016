"""A replacement for one query on one layout."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from vidas.documents.layout import Layout
from vidas.documents.query import Expression, Query
from vidas.verify.alarm import Example


class Mode(StrEnum):
    APPLY = "apply"
    SUGGEST = "suggest"
    OFF = "off"


class State(StrEnum):
    APPLIED = "applied"
    SUGGESTED = "suggested"
    #: In force, with the operator's approval, so it raises no alarm.
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    #: No longer needed: the spider has dropped the query, or the site the layout.
    RETIRED = "retired"


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Repair:
    """It is stored, so its fields are a file format."""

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
