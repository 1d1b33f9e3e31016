"""Watching one spider on one site for one run."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from vidas.verify.alarm import Alarm, Symptom
from vidas.verify.inspection import Inspection
from vidas.verify.model import Model
from vidas.verify.profile import Profiler
from vidas.verify.record import Record, without
from vidas.watch.baseline import Baseline, Sample
from vidas.watch.finding import Finding, field_subject
from vidas.watch.guard import Guard
from vidas.watch.ledger import Ledger
from vidas.watch.repairs import Repair
from vidas.watch.run import Run
from vidas.watch.traffic import Traffic
from vidas.watch.visit import Visit


@dataclass(frozen=True, slots=True, kw_only=True)
class Memory:
    """What earlier runs left behind."""

    baseline: Baseline | None = None
    samples: Mapping[str, Sample] = field(default_factory=dict)
    #: The trained verifiers, by kind of item.
    models: Mapping[str, Model] = field(default_factory=dict)
    #: The repairs in force, with their ids.
    repairs: Mapping[Repair, int] = field(default_factory=dict)
    accepted: frozenset[Repair] = frozenset()
    rejected: tuple[Repair, ...] = ()


class SiteWatch:
    def __init__(self, domain: str, memory: Memory, run: Run) -> None:
        self.domain = domain
        self.memory = memory
        self.run = run
        self.baseline = memory.baseline or Baseline()
        self.traffic = Traffic()
        self.guards: dict[str, Guard] = {}
        self.ledgers: dict[str, Ledger] = {}
        self.profilers: dict[str, Profiler] = {}
        self.inspections = {
            kind: Inspection(model, sensitivity=run.sensitivity) for kind, model in memory.models.items()
        }
        #: The fields that had a value in any item.
        self.filled: set[str] = set()
        #: Whether the spider sent anything but GET requests.
        self.posts = False

    @property
    def is_edited(self) -> bool:
        return self.memory.baseline is not None and self.baseline.code != self.run.code

    def guard(self, callback: str) -> Guard:
        if callback not in self.guards:
            queries = self.baseline.queries.get(callback, ())
            self.ledgers[callback] = Ledger(queries)
            self.guards[callback] = Guard(
                callback,
                [known for known in queries if not (known.fields and all(map(self.run.ignores, known.fields)))],
                self.memory.samples,
                repairs=list(self.memory.repairs),
                accepted=self.memory.accepted,
                rejected=self.memory.rejected,
                mode=self.run.mode,
                arguments=self.run.arguments,
            )
        return self.guards[callback]

    def start_visit(self, visit: Visit) -> None:
        """A wall counts before its callback runs, as that may close the spider."""
        if visit.is_wall:
            self.traffic.note(Symptom.BLOCKED, " ".join(visit.page.texts)[:120], visit.page.url)

    def end_visit(self, callback: str, visit: Visit) -> None:
        self.posts |= not all(request.is_get for request in visit.requests)
        if not visit.is_wall:
            self.ledgers[callback].enter(visit)

    def add_item(self, kind: str, record: Record, url: str = "") -> list[Finding]:
        """Verify an item. Returns what has newly come to light, and has the queries behind it reviewed."""
        self.traffic.kinds[kind] += 1
        record = without(record, self.run.ignored)
        if kind not in self.profilers:
            self.profilers[kind] = Profiler()
        self.profilers[kind].add(record)
        if len(self.filled) < 10_000:
            self.filled.update(name for name, values in record.items() if values)
        alarms = self.inspections[kind].add(record, url) if kind in self.inspections else ()
        alarms = [alarm for alarm in alarms if not self.run.ignores(alarm.field)]
        for alarm in alarms:
            for guard in self.guards.values():
                guard.accuse(alarm.field)
        return [_finding(kind, alarm) for alarm in alarms if not self.is_users_doing(alarm)]

    def doubts(self, kind: str, record: Record) -> list[str]:
        """What is wrong with this one item. After an edit there is no telling, until the fields are learned anew."""
        if self.is_edited or kind not in self.inspections:
            return []
        doubts = self.inspections[kind].doubts(without(record, self.run.ignored))
        return [f"{field} {reason}" for field, reason in doubts if not self.run.ignores(field)]

    def item_findings(self) -> Iterator[tuple[str, Finding]]:
        """The verifier's findings on the whole run, each with its kind of item."""
        for kind, inspection in self.inspections.items():
            yield from (
                (kind, _finding(kind, alarm)) for alarm in inspection.alarms() if not self.run.ignores(alarm.field)
            )

    def is_users_doing(self, alarm: Alarm) -> bool:
        """An edit may drop a field or clean it in a new way. Nobody means to leave one empty or garbled."""
        return self.is_edited and alarm.symptom not in (Symptom.EMPTY, Symptom.GARBLED, Symptom.REPEATED)


def _finding(kind: str, alarm: Alarm) -> Finding:
    return Finding(alarm=alarm, subject=field_subject(kind, alarm.field), fields=(alarm.field,) if alarm.field else ())
