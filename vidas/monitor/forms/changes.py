"""What a worker saw of the forms that its spider submits. These classes are stored."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace
from enum import StrEnum

from vidas.monitor.forms.known import KnownForm
from vidas.monitor.repairs import Repair


class Weight(StrEnum):
    """How much a change of a form says by itself."""

    #: The site cannot have understood the spider.
    CERTAIN = "certain"
    #: The site may still take what it used to, so this only explains other alarms.
    POSSIBLE = "possible"
    #: The form is not on the page, which may also be because the spider is kept out.
    ABSENT = "absent"
    #: A login came back as the login form.
    REFUSED = "refused"


@dataclass(slots=True, kw_only=True)
class FormChange:
    """One way in which a form no longer fits what the spider sends."""

    #: The form's `KnownForm.name`, and the field's name unless it is about the whole form.
    form: str
    field: str = ""
    weight: Weight
    reason: str
    #: The page that shows it.
    url: str
    source: str = ""
    repair: Repair | None = None
    #: None if the repair was made in this run.
    repair_id: int | None = None
    is_applied: bool = False
    #: The requests that were repaired, and those that went out with the old name.
    repaired: int = 0
    missed: int = 0

    def __add__(self, other: FormChange) -> FormChange:
        first = min(self, other, key=lambda change: change.weight is not Weight.CERTAIN)
        repaired, missed = self.repaired + other.repaired, self.missed + other.missed
        return replace(first, repaired=repaired, missed=missed)


@dataclass(frozen=True, slots=True, kw_only=True)
class FormsSummary:
    """The forms that were submitted on one site, and their changes."""

    #: What the next baseline knows of those that still fit.
    taught: tuple[KnownForm, ...] = ()
    changes: tuple[FormChange, ...] = ()
    #: By form and field, the requests that were sent with no look at the form.
    unchecked: dict[str, dict[str, int]] = field(default_factory=dict)

    def __add__(self, other: FormsSummary) -> FormsSummary:
        changes: dict[tuple[str, str], FormChange] = {}
        for change in self.changes + other.changes:
            key = change.form, change.field
            changes[key] = changes[key] + change if key in changes else change
        unchecked = {
            form: dict(Counter(self.unchecked.get(form)) + Counter(other.unchecked.get(form)))
            for form in self.unchecked | other.unchecked
        }
        taught = {form.key: form for form in self.taught + other.taught}
        return FormsSummary(
            taught=tuple(taught.values()), changes=tuple(changes.values()), unchecked=unchecked
        )
