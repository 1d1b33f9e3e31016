"""What a run starts from, and how it can turn out."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum, auto

from vidas.monitor.baseline import Baseline, KnownQuery, Sample
from vidas.monitor.repairs import Mode, Repair
from vidas.verify.alarm import Alarm, Symptom
from vidas.verify.items import without
from vidas.verify.model import Model

#: Stands for the site of the items that come from ``start()`` or an errback.
NO_PAGE = "(no page)"


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    #: Hashes of the spider's arguments and of its code.
    arguments: str = ""
    code: str = ""
    mode: Mode = Mode.APPLY
    check_counts: bool = True
    sensitivity: float = 1.0
    #: Paths of fields, each with the fields nested under it.
    ignored: tuple[str, ...] = ()
    #: The spider's source code.
    modules: tuple[ast.Module, ...] = ()

    def for_site(self, domain: str) -> Run:
        """How many items errbacks give is up to the day's failures."""
        return replace(self, check_counts=False) if domain == NO_PAGE else self

    def ignores(self, field: str) -> bool:
        return not without({field: ()}, self.ignored)

    def watched(self, queries: Iterable[KnownQuery]) -> list[KnownQuery]:
        """Return those that this run's arguments can run, unless only for ignored fields."""
        return [
            known
            for known in queries
            if known.query.can_run and not (known.fields and all(map(self.ignores, known.fields)))
        ]


class Ending(Enum):
    FINISHED = auto()
    #: Stopped by a limit on its size or time. It teaches fields, not counts.
    LIMITED = auto()
    #: Stopped by the spider, or by a limit on errors or on waiting. As limited, unless trouble explains it.
    STOPPED = auto()
    #: Stopped from outside. It teaches nothing.
    INTERRUPTED = auto()


class Verdict(StrEnum):
    """Worst first: a run's verdict is the worst of its sites'."""

    UNCHECKED = "unchecked"
    BROKEN = "broken"
    UNFINISHED = "unfinished"
    REPAIRED = "repaired"
    LEARNING = "learning"
    HEALTHY = "healthy"

    @property
    def rank(self) -> int:
        return list(Verdict).index(self)

    @staticmethod
    def worst(verdicts: Iterable[Verdict]) -> Verdict:
        return min(verdicts, key=lambda verdict: verdict.rank)


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteState:
    baseline: Baseline | None = None
    samples: Mapping[str, Sample] = field(default_factory=dict)
    #: The trained verifiers, by kind of item.
    models: Mapping[str, Model] = field(default_factory=dict)
    #: The repairs in force, with their ids.
    repairs: Mapping[Repair, int] = field(default_factory=dict)
    accepted: frozenset[Repair] = frozenset()
    rejected: tuple[Repair, ...] = ()

    def is_edited(self, run: Run) -> bool:
        """Whether the user has changed the spider since."""
        return self.baseline is not None and self.baseline.code != run.code

    def is_explained_by_edit(self, alarm: Alarm, run: Run) -> bool:
        """An edit may drop a field or clean it in a new way. Nobody means to leave one empty or garbled."""
        return self.is_edited(run) and alarm.symptom not in (
            Symptom.EMPTY,
            Symptom.GARBLED,
            Symptom.REPEATED,
        )
