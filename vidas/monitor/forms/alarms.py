"""The alarms about changed forms, and which of them stand."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from vidas.monitor.alarms import ACCESS, Finding
from vidas.monitor.baseline import form_subject, query_subject
from vidas.monitor.forms.changes import FormChange, FormsSummary, Weight
from vidas.monitor.forms.known import field_query
from vidas.monitor.repairs import Repair
from vidas.monitor.summary import PageCount, RepairSummary
from vidas.verify.alarm import Alarm, Example, Symptom
from vidas.words import count


class FormAlarms:
    """Weighs the changes of the forms on one site against the run's `others` findings."""

    def __init__(
        self, seen: FormsSummary, others: Sequence[Finding], accepted: Collection[Repair]
    ) -> None:
        damage = {finding.symptom for finding in others if not finding.is_mended}
        changes = [
            replace(one, missed=one.missed + seen.unchecked.get(one.form, {}).get(one.field, 0))
            for one in seen.changes
        ]
        is_refused = any(change.weight is Weight.REFUSED for change in changes)
        stands = {
            Weight.CERTAIN: True,
            Weight.REFUSED: True,
            Weight.POSSIBLE: bool(damage) or is_refused,
            Weight.ABSENT: bool(damage) and damage.isdisjoint(ACCESS),
        }
        self._standing = [change for change in changes if stands[change.weight]]
        self._accepted = accepted
        #: The changes that did no harm that vidas could see.
        self.harmless = [change for change in changes if not stands[change.weight]]

    def findings(self) -> list[Finding]:
        """Return the findings that stand, but for those that an accepted repair has mended."""
        findings = map(_finding, self._standing)
        return [one for one in findings if not (one.is_mended and one.repair in self._accepted)]

    def repairs(self) -> Iterator[RepairSummary]:
        """Yield each repair that this run needed, applied or not."""
        for change in self._standing:
            if change.repair:
                yield RepairSummary(
                    repair=change.repair,
                    id=change.repair_id,
                    is_applied=change.is_applied,
                    made_from=1,
                    touched=PageCount(count=change.repaired, urls=[change.url] * bool(change.url)),
                )


def _finding(change: FormChange) -> Finding:
    is_mended, reason = change.is_applied and not change.missed, change.reason
    if change.is_applied and change.missed:
        reason += f", but {count(change.missed, 'request')} went out with the old name"
    symptom = Symptom.RENAMED if is_mended else Symptom.FORM_CHANGED
    alarm = Alarm(
        symptom=Symptom.BLOCKED if change.weight is Weight.REFUSED else symptom,
        reason=reason,
        share=1.0,
        after=(Example("", change.url),),
    )
    query = field_query(change.field) if change.field else None
    return Finding(
        alarm=alarm,
        subject=query_subject(change.form, query) if query else form_subject(change.form),
        callback=change.form,
        query=query,
        source=change.source,
        repair=change.repair,
        is_mended=is_mended,
        spoils_requests=not is_mended and change.weight is not Weight.REFUSED,
    )
