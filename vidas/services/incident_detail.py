"""An incident laid out for review: change by change, each with its old and new page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from vidas.documents.json.moves import Move
from vidas.documents.json.paths import is_written_path
from vidas.documents.page import Hit, Page
from vidas.documents.query import Expression, scopes_of
from vidas.documents.query_profile import Cells
from vidas.errors import NotFoundError, VidasError
from vidas.monitor.alarms import ACCESS
from vidas.monitor.baseline import KnownQuery, Sample, query_subject
from vidas.monitor.incidents import queries_in
from vidas.services.base import Service, find_open_incident
from vidas.services.corrections import IncidentQuery
from vidas.services.marked_replies import MarkedReply
from vidas.services.sanitize import sanitize
from vidas.store import baselines
from vidas.store.records import AlarmRecord, IncidentRecord, RepairRecord
from vidas.store.repairs import IN_FORCE

Kind = Literal["field", "link", "query", "run"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    """The alarms and repairs of one query, or the alarms about one field or about the run."""

    kind: Kind
    field: str
    query: str
    source: str
    #: Names the query to `RepairService.correct`. Empty if the change cannot be corrected.
    subject: str
    alarms: tuple[AlarmRecord, ...]
    #: Newest first.
    repairs: tuple[RepairRecord, ...]

    @property
    def is_path(self) -> bool:
        """Whether its query is a JSON path."""
        return is_written_path(self.query)

    @property
    def repair(self) -> RepairRecord | None:
        """Return the repair in force, or else the last that was."""
        return min(self.repairs, key=lambda repair: repair.state not in IN_FORCE, default=None)


@dataclass(frozen=True, slots=True)
class MarkedPage:
    """A stored page, with what is read from it."""

    page: Page
    #: On an old page, the query's hits; on a new page, its replacement's.
    right: list[Hit]
    #: What the query itself finds on a new page instead.
    wrong: list[Hit]

    def html(self) -> str:
        """Return the page, safe to show, with its hits marked."""
        return sanitize(
            self.page,
            right=[hit.element for hit in self.right],
            wrong=[hit.element for hit in self.wrong],
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    """A page from before a change, beside one from after it."""

    old: MarkedPage | MarkedReply | None
    new: MarkedPage | MarkedReply | None
    #: Which of the incident's stored pages `new` is, counting from 1, and how many there are.
    number: int
    total: int


class IncidentDetailService(Service):
    """Gives an incident's changes, and the pages that show them."""

    def changes(self, incident: IncidentRecord) -> list[Change]:
        """Return an incident's changes. What its last run left unmended comes first."""
        queries: Sequence[tuple[str, KnownQuery]] = []
        # A closed incident has no queries to correct.
        with suppress(NotFoundError), self._database.reading() as connection:
            site, still_open = find_open_incident(connection, incident.id)
            version = baselines.newest_version(connection, site)
            if baseline := baselines.get(connection, site, version):
                queries = queries_in(baseline, still_open)
        return sorted(_changes_in(incident, queries), key=_urgency)

    def compare(
        self, incident: int, change: Change, number: int = 1, correction: Expression | None = None
    ) -> Comparison:
        """Return the incident's stored page of that number, beside an old page.

        The old page has the same URL if one does. `correction` stands in for the repair.
        """
        if not change.subject:
            raise NotFoundError(
                f"Incident {incident} has no pages for that. They are kept while it is open."
            )
        query = self._read(IncidentQuery.load, incident, change.subject)
        old_urls = {sample.url for sample in query.old_pages}
        samples = sorted(query.pages, key=lambda sample: sample.url not in old_urls)
        number = min(number, len(samples))
        sample = samples[number - 1] if samples else None
        old, new = (_replies if query.known.query.is_path else _pages)(query, sample, correction)
        return Comparison(old=old, new=new, number=number, total=len(samples))


def _changes_in(
    incident: IncidentRecord, queries: Sequence[tuple[str, KnownQuery]]
) -> list[Change]:
    """Group an incident's alarms and repairs. `queries` are its own, each after its callback."""
    places = {(alarm.query, alarm.source) for alarm in incident.alarms}
    namesakes = Counter(query for query, _ in places)

    # An edit moves a query to another line, so the line only serves to tell namesakes apart.
    def key_of(query: str, source: str) -> tuple[str, str]:
        return query, source if namesakes[query] > 1 else ""

    known = {key_of(str(k.query.expression), k.source): (callback, k) for callback, k in queries}
    by_field = {field: key for key, (_, k) in known.items() for field in k.fields}
    for alarm in incident.alarms:
        if alarm.query and alarm.field:
            by_field[alarm.field] = key_of(alarm.query, alarm.source)

    alarms: dict[tuple[str, str], list[AlarmRecord]] = {}
    for alarm in sorted(incident.alarms, key=lambda a: (not a.query, a.symptom not in ACCESS)):
        key = key_of(alarm.query, alarm.source) if alarm.query else by_field.get(alarm.field)
        alarms.setdefault(key or ("", alarm.field), []).append(alarm)
    repairs: dict[tuple[str, str], list[RepairRecord]] = {}
    for repair in reversed(incident.repairs):
        repairs.setdefault(key_of(repair.query, repair.source), []).append(repair)
    return [
        _change(key[0], alarms.get(key, []), repairs.get(key, []), *known.get(key, ("", None)))
        for key in alarms | repairs
    ]


def _change(
    query: str,
    alarms: Sequence[AlarmRecord],
    repairs: Sequence[RepairRecord],
    callback: str,
    known: KnownQuery | None,
) -> Change:
    field = alarms[0].field if alarms else ", ".join(repairs[0].fields)
    sources = [alarm.source for alarm in alarms] + [repair.source for repair in repairs]
    kind: Kind = "run"
    if field:
        kind = "field"
    elif known and known.usual.is_link:
        kind = "link"
    elif query:
        kind = "query"
    return Change(
        kind=kind,
        field=field,
        query=query,
        source=next(filter(None, sources), known.source if known else ""),
        subject=query_subject(callback, known.query) if known else "",
        alarms=tuple(alarms),
        repairs=tuple(repairs),
    )


def _urgency(change: Change) -> tuple[bool, ...]:
    # Being shut out comes first, as it explains the rest.
    is_shut_out = any(alarm.symptom in ACCESS for alarm in change.alarms)
    return not is_shut_out, all(alarm.mended for alarm in change.alarms), change.kind != "field"


def _replies(
    query: IncidentQuery, sample: Sample | None, correction: Expression | None
) -> tuple[MarkedReply | None, MarkedReply | None]:
    """Return an old reply that has the path, if possible from the sample's URL, and the sample."""
    path, old, new = query.as_path(), None, None
    own = Move(path.path, path.path)
    for each in sorted(query.old_pages, key=lambda each: each.url != (sample and sample.url)):
        if (old := MarkedReply(path.document(each), own)).right:
            break
    if sample:
        move = path.move_for(correction or query.replacement)
        new = MarkedReply(path.document(sample), move, None if move.new == own.new else own.new)
    return old, new


def _pages(
    query: IncidentQuery, sample: Sample | None, correction: Expression | None
) -> tuple[MarkedPage | None, MarkedPage | None]:
    if correction and correction.language == "json":
        raise VidasError(f"{query.known.query} reads markup. Give a selector.")
    new = _new_page(query, sample.page(), correction) if sample else None
    return _old_page(query, sample.url if sample else None), new


def _new_page(query: IncidentQuery, page: Page, correction: Expression | None) -> MarkedPage:
    replacement, scopes = correction or query.replacement, query.scopes([page])
    right = _hits(query.read(replacement, scopes)) if replacement else []
    found, sound = _hits(query.read(query.known.query.expression, scopes)), set(right)
    return MarkedPage(page, right, [hit for hit in found if hit not in sound])


def _old_page(query: IncidentQuery, url: str | None) -> MarkedPage | None:
    """Return an old page on which the query finds something, if possible the one at `url`."""
    own, marked = query.known.query, None
    samples = {sample.url: sample for sample in query.old_pages}
    for sample in sorted(samples.values(), key=lambda sample: sample.url != url):
        page = sample.page()
        hits = _hits(query.read(own.expression, scopes_of(own.parent, [page])))
        marked = MarkedPage(page, hits, [])
        if hits:
            break
    return marked


def _hits(cells: Cells) -> list[Hit]:
    return [hit for _, hits in cells for hit in hits]
