"""An incident laid out for review: change by change, each with its old and new page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from vidas.documents.page import Hit, Page
from vidas.documents.query import Expression, scopes_of
from vidas.documents.query_profile import Cells
from vidas.monitor.alarms import ACCESS
from vidas.monitor.baseline import KnownQuery, query_subject
from vidas.services.corrections import Case
from vidas.services.sanitize import sanitize
from vidas.store.records import AlarmRecord, IncidentRecord, RepairRecord
from vidas.store.repairs import IN_FORCE


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    """The alarms and the repairs of one query, or the alarms about one field, or those about the run."""

    kind: Literal["field", "link", "query", "run"]
    field: str
    query: str
    source: str
    #: Names the query to `Desk.correct`. Empty if the change cannot be corrected.
    subject: str
    alarms: tuple[AlarmRecord, ...]
    #: Newest first.
    repairs: tuple[RepairRecord, ...]

    @property
    def repair(self) -> RepairRecord | None:
        """The one in force, or else the last that was."""
        return min(self.repairs, key=lambda repair: repair.state not in IN_FORCE, default=None)


def changes_in(incident: IncidentRecord, queries: Sequence[tuple[str, KnownQuery]]) -> list[Change]:
    """What the last run left unmended comes first. `queries` are the incident's, each after its callback."""
    # An edit moves a query to another line, so the line only serves to tell namesakes apart.
    namesakes = Counter(
        query for query, _ in {(alarm.query, alarm.source) for alarm in incident.alarms}
    )

    def key(query: str, source: str) -> tuple[str, str]:
        return query, source if namesakes[query] > 1 else ""

    known = {key(str(k.query.expression), k.source): (callback, k) for callback, k in queries}
    feeding = {field: home for home, (_, k) in known.items() for field in k.fields}
    feeding |= {
        alarm.field: key(alarm.query, alarm.source)
        for alarm in incident.alarms
        if alarm.query and alarm.field
    }
    alarms: dict[tuple[str, str], list[AlarmRecord]] = {}
    for alarm in sorted(
        incident.alarms, key=lambda alarm: (not alarm.query, alarm.symptom not in ACCESS)
    ):
        home = key(alarm.query, alarm.source) if alarm.query else feeding.get(alarm.field)
        alarms.setdefault(home or ("", alarm.field), []).append(alarm)
    repairs: dict[tuple[str, str], list[RepairRecord]] = {}
    for repair in reversed(incident.repairs):
        repairs.setdefault(key(repair.query, repair.source), []).append(repair)
    changes = []
    for home in alarms | repairs:
        callback, its_query = known.get(home, ("", None))
        field = alarms[home][0].field if home in alarms else ", ".join(repairs[home][0].fields)
        sources = (
            record.source
            for record in (*alarms.get(home, ()), *repairs.get(home, ()))
            if record.source
        )
        is_link = its_query is not None and its_query.usual.is_link
        changes.append(
            Change(
                kind="field" if field else "link" if is_link else "query" if home[0] else "run",
                field=field,
                query=home[0],
                source=next(sources, its_query.source if its_query else ""),
                subject=query_subject(callback, its_query.query) if its_query else "",
                alarms=tuple(alarms.get(home, ())),
                repairs=tuple(repairs.get(home, ())),
            )
        )
    return sorted(changes, key=_urgency)


def _urgency(change: Change) -> tuple[bool, ...]:
    """A wall comes first, as it explains the rest."""
    is_shut_out = any(alarm.symptom in ACCESS for alarm in change.alarms)
    return not is_shut_out, all(alarm.mended for alarm in change.alarms), change.kind != "field"


@dataclass(frozen=True, slots=True)
class Exhibit:
    """A stored page, with what is read from it."""

    page: Page
    #: On an old page, the query's hits; on a new page, its replacement's.
    right: list[Hit]
    #: What the query itself finds on a new page instead.
    wrong: list[Hit]

    def html(self) -> str:
        return sanitize(
            self.page,
            right=[hit.element for hit in self.right],
            wrong=[hit.element for hit in self.wrong],
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    old: Exhibit | None
    new: Exhibit | None
    #: Which of the incident's stored pages `new` is, counting from 1, and how many there are.
    number: int
    total: int


def compare(case: Case, number: int, trial: Expression | None = None) -> Comparison:
    """One of the new pages beside an old one, of the same address if there is one. `trial` stands in for the repair."""
    olds: Mapping[str, Page] = {sample.url: sample.page() for sample in case.old_pages}
    news = sorted(case.pages, key=lambda sample: sample.url not in olds)
    number = min(number, len(news))
    query, new, old = case.known.query, None, None
    if news:
        page, replacement = news[number - 1].page(), trial or case.replacement
        scopes = case.scopes([page])
        right = _hits(case.read(replacement, scopes)) if replacement else []
        sound = set(right)
        new = Exhibit(
            page,
            right,
            [hit for hit in _hits(case.read(query.expression, scopes)) if hit not in sound],
        )
    for page in sorted(olds.values(), key=lambda page: new is None or page.url != new.page.url):
        old = Exhibit(page, _hits(case.read(query.expression, scopes_of(query.parent, [page]))), [])
        if old.right:
            break
    return Comparison(old=old, new=new, number=number, total=len(news))


def _hits(cells: Cells) -> list[Hit]:
    return [hit for _, hits in cells for hit in hits]
