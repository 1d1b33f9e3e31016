"""The facts about a run that its decisions depend on, and how it can turn out."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto

from vidas.monitor.baseline import KnownQuery
from vidas.monitor.repairs import Mode
from vidas.verify.items import without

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

    def on(self, domain: str) -> Run:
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
