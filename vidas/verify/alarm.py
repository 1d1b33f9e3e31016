"""The alarm and its symptoms. Their field names and values are stored, so they must not change."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum


class Symptom(StrEnum):
    """What was seen. An incident's cause is worked out from its alarms' symptoms."""

    # Of a field's values.
    ABSENT = "absent"  # The items no longer have the key.
    EMPTY = "empty"  # The key is there and holds nothing.
    SWAPPED = "swapped"
    STUCK = "stuck"
    GLUED = "glued"
    SHORTENED = "shortened"
    MARKUP = "markup"
    GARBLED = "garbled"
    UNLIKE = "unlike"
    RESCALED = "rescaled"  # Numbers are of another size or sign.
    UNIT = "unit"
    DOUBLED = "doubled"
    INVALID = "invalid"  # They break a rule of the user's schema.
    # Of a query.
    MOVED = "moved"
    MISREAD = "misread"
    UNMATCHED = "unmatched"
    # Of a form that the spider submits.
    RENAMED = "renamed"  # A field has a new name, which all requests were given.
    FORM_CHANGED = "form-changed"
    # Of a run.
    FEWER = "fewer"
    REPEATED = "repeated"
    FROZEN = "frozen"
    BLOCKED = "blocked"
    UNREACHABLE = "unreachable"
    RAISED = "raised"
    REDIRECTED = "redirected"  # Requests were lost to redirects, or to URLs of a new form.
    # Of the user's item pipelines.
    DROPPED = "dropped"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Example:
    """A scraped value, and the page that it came from."""

    value: str
    url: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Alarm:
    """One finding about a field, a query or a run's counts."""

    #: The field's path, such as ``seller.city``; empty if the alarm is about no one field.
    field: str = ""
    symptom: Symptom
    #: What is wrong, in plain words, without the field's name:
    #: "is empty in 48 of 50 items; it was always filled".
    reason: str
    #: The share of items or pages affected, from 0 to 1.
    share: float
    before: tuple[str, ...] = ()
    after: tuple[Example, ...] = ()
    #: Whether new records alone may explain it. Such an alarm does not stop the baseline learning.
    may_be_drift: bool = False
