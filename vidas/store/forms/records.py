"""What the store says about forms."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Generic, TypeVar

T = TypeVar("T")


class Outcome(StrEnum):
    NEW = "new"
    SAME = "unchanged"
    CHANGED = "changed"
    #: The page was the last that had it.
    GONE = "gone"


@dataclass(frozen=True, slots=True)
class Saved:
    id: int
    outcome: Outcome


@dataclass(frozen=True, slots=True)
class Candidate:
    type: str
    confidence: float


@dataclass(frozen=True, slots=True, kw_only=True)
class FieldRecord:
    #: Its place in the form, from 1.
    number: int
    kind: str
    name: str
    label: str | None
    values: tuple[str, ...]
    type: str | None
    confidence: float | None
    #: Whether the type is the user's.
    corrected: bool
    ambiguous: bool
    #: The likeliest types by inference, the best first.
    candidates: tuple[Candidate, ...]

    @property
    def title(self) -> str:
        return self.label or self.name or self.kind


@dataclass(frozen=True, slots=True, kw_only=True)
class FormRecord:
    id: int
    site: str
    #: A page that has it, or had it if it is gone.
    url: str
    page_count: int
    action: str
    method: str
    type: str | None
    confidence: float | None
    corrected: bool
    first_seen: datetime
    last_seen: datetime
    changed_at: datetime | None
    gone_at: datetime | None
    fields: tuple[FieldRecord, ...]
    buttons: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Change:
    at: datetime
    url: str
    what: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class FormDetail:
    form: FormRecord
    pages: tuple[str, ...]
    #: The newest first.
    changes: tuple[Change, ...]


@dataclass(frozen=True, slots=True)
class Listing(Generic[T]):
    """One page of a list."""

    items: tuple[T, ...]
    total: int
    #: How many forms are still to be typed, or typed again after a correction, and so may be missing or misplaced.
    pending: int = 0


@dataclass(frozen=True, slots=True)
class Doubt:
    """A field whose type is ambiguous."""

    form: FormRecord
    field: FieldRecord


@dataclass(frozen=True, slots=True, kw_only=True)
class Cluster:
    #: The centroid's.
    id: int
    label: str
    #: How many fields it has, and the labels of the commonest.
    size: int
    members: tuple[str, ...]
    #: The commonest among its fields.
    type: str | None
    #: Whether it has been started or joined since the last reclustering.
    modified: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Counts:
    sites: int
    pages: int
    forms: int
    fields: int
    clusters: int
    modified_clusters: int
    ambiguous_fields: int
    corrected_forms: int


@dataclass(frozen=True, slots=True)
class FieldMatch:
    #: The label of the field that was asked for.
    query: str
    field: FieldRecord
    similarity: float


@dataclass(frozen=True, slots=True)
class Match:
    form: FormRecord
    #: The mean similarity of the fields that were asked for, with 0 for one that has no match.
    score: float
    fields: tuple[FieldMatch, ...]
