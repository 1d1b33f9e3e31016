"""One process's part in a run. A run that is not shared has one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from vidas.monitor.run import Ending
from vidas.monitor.summary import SiteSummary, add_up


@dataclass(frozen=True, slots=True, kw_only=True)
class WorkerSummary:
    ending: Ending
    #: Scrapy's reason for closing, or what stopped vidas.
    reason: str
    #: Whether vidas itself failed, so that items went unchecked.
    has_failed: bool = False
    #: Whether it visited sites past the limit, which are in no account.
    has_unwatched: bool = False
    #: By site.
    accounts: dict[str, SiteSummary] = field(default_factory=dict)

    @property
    def is_idle(self) -> bool:
        """Whether it found nothing to do."""
        return not (self.has_failed or self.has_unwatched) and all(
            a.is_uneventful for a in self.accounts.values()
        )


def whole(parts: Sequence[WorkerSummary]) -> WorkerSummary:
    """A run, from its workers' parts in the order in which they ended."""
    endings = {part.ending for part in parts}
    if parts[-1].ending is Ending.INTERRUPTED:
        ending = Ending.INTERRUPTED
    elif Ending.STOPPED in endings:
        ending = Ending.STOPPED
    else:  # The others may have done the work of one that left early, or it may have cleared their queue.
        ending = Ending.FINISHED if endings == {Ending.FINISHED} else Ending.LIMITED
    telling = max(
        reversed(parts), key=lambda part: (part.has_failed, part.ending is not Ending.FINISHED)
    )
    has_unwatched = any(part.has_unwatched for part in parts)
    return replace(
        telling,
        ending=ending,
        has_unwatched=has_unwatched,
        accounts=add_up(p.accounts for p in parts),
    )
