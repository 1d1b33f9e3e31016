"""What the store says about forms. The field names are the keys of the JSON that vidas prints."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Generic, TypeVar

from vidas.forms.form import Form
from vidas.store.forms.rows import digest

T = TypeVar("T")


class SaveOutcome(StrEnum):
    """What became of a form when its page was saved."""

    NEW = "new"
    CHANGED = "changed"
    UNCHANGED = "unchanged"
    #: The page was the last that had it.
    GONE = "gone"


@dataclass(frozen=True, slots=True)
class SavedForm:
    """A form that a page has, or has lost."""

    id: int
    outcome: SaveOutcome


@dataclass(frozen=True, slots=True)
class TypeCandidate:
    """A type that a form or a field may have. It is stored under these field names."""

    type: str
    confidence: float


@dataclass(frozen=True, slots=True, kw_only=True)
class FieldRecord:
    """A stored field with its type."""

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
    candidates: tuple[TypeCandidate, ...]
    #: What search goes by: its role, such as "origin", or else its type. None if that says little.
    meaning: str | None
    #: The id of its cluster.
    cluster: int | None
    #: "added" or "changed", if its form's last change did that to it.
    change: str | None
    #: What finds this field again, even if its form has changed and it has another number.
    key: str

    @property
    def title(self) -> str:
        """What to call the field in a message."""
        return self.label or self.name or self.kind


def field_keys(form: Form) -> list[str]:
    """Return the `key` of each field. Fields that look alike keep theirs only while all do."""
    looks = [f"{field.kind}\n{field.name}\n{field.label or ''}" for field in form.fields]
    counts, whole = Counter(looks), digest("\n".join(looks))
    return [digest(look if counts[look] == 1 else f"{whole}{n}") for n, look in enumerate(looks)]


@dataclass(frozen=True, slots=True, kw_only=True)
class FormRecord:
    """A stored form with its type and its fields."""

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
    #: What a search form is about, such as "airfare".
    subject: str | None
    first_seen: datetime
    last_seen: datetime
    changed_at: datetime | None
    gone_at: datetime | None
    fields: tuple[FieldRecord, ...]
    buttons: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class FormChange:
    """What had changed in a form when one of its pages was read again."""

    at: datetime
    url: str
    what: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class FormDetail:
    """A stored form with its pages and its changes, the newest change first."""

    form: FormRecord
    pages: tuple[str, ...]
    changes: tuple[FormChange, ...]


@dataclass(frozen=True, slots=True)
class Listing(Generic[T]):
    """One page of a list."""

    items: tuple[T, ...]
    total: int
    #: How many forms are still to be classified, and so may be missing or misplaced.
    pending: int = 0


@dataclass(frozen=True, slots=True)
class AmbiguousField:
    """A field whose type is ambiguous, with its form."""

    form: FormRecord
    field: FieldRecord


@dataclass(frozen=True, slots=True, kw_only=True)
class Cluster:
    """The fields that have one meaning, or that have none and are spelt like one centroid.

    Its label is that meaning, or the centroid's.
    """

    id: int
    label: str
    #: How many fields it has, and the labels of the commonest.
    size: int
    members: tuple[str, ...]
    #: The commonest among its fields.
    type: str | None
    #: Whether it has been started or joined since the last reclustering.
    modified: bool


@dataclass(frozen=True, slots=True)
class ClusterMember:
    """A field of a cluster, with its form."""

    form: FormRecord
    field: FieldRecord


@dataclass(frozen=True, slots=True)
class ClusterDetail:
    """A cluster with some of its members."""

    cluster: Cluster
    members: tuple[ClusterMember, ...]
    #: The sites with the most members, each with how many it has, and the number of all its sites.
    sites: tuple[tuple[str, int], ...]
    site_count: int


@dataclass(frozen=True, slots=True, kw_only=True)
class FormSummary:
    """How many forms the store has, and how many may need a look."""

    sites: int
    forms: int
    ambiguous_fields: int
    changed_forms: int
    gone_forms: int


@dataclass(frozen=True, slots=True, kw_only=True)
class FormCounts(FormSummary):
    """How much the store holds about forms."""

    pages: int
    fields: int
    clusters: int


@dataclass(frozen=True, slots=True)
class FieldMatch:
    """The label of a field that was searched for, and the stored field that matches it."""

    query: str
    field: FieldRecord
    similarity: float


@dataclass(frozen=True, slots=True)
class FormMatch:
    """A form that a search found."""

    form: FormRecord
    #: The mean similarity of the fields that were searched for, with 0 for one that has no match.
    score: float
    fields: tuple[FieldMatch, ...]


@dataclass(frozen=True, slots=True)
class SearchResult:
    """The labels of the fields that were searched for, and the forms that were found."""

    query: list[str]
    matches: list[FormMatch]
