"""The facts about a run that its decisions depend on, and how it can turn out."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from vidas.verify.record import without
from vidas.watch.repairs import Mode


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

    def ignores(self, field: str) -> bool:
        return not without({field: ()}, self.ignored)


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
