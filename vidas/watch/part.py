"""One process's part in a run. A run that is not shared has one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from vidas.watch.account import Account, add_up
from vidas.watch.run import Ending


@dataclass(frozen=True, slots=True, kw_only=True)
class Part:
    ending: Ending
    #: Scrapy's reason for closing, or what stopped vidas.
    reason: str
    #: Whether vidas itself failed, so that items went unchecked.
    has_failed: bool = False
    #: By site.
    accounts: dict[str, Account] = field(default_factory=dict)


def whole(parts: Sequence[Part]) -> Part:
    """A run, from its workers' parts in the order in which they ended."""
    endings = {part.ending for part in parts}
    if parts[-1].ending is Ending.INTERRUPTED:
        ending = Ending.INTERRUPTED
    elif Ending.STOPPED in endings:
        ending = Ending.STOPPED
    else:  # The others may have done the work of one that left early, or it may have cleared their queue.
        ending = Ending.FINISHED if endings == {Ending.FINISHED} else Ending.LIMITED
    telling = max(reversed(parts), key=lambda part: (part.has_failed, part.ending is not Ending.FINISHED))
    accounts = add_up(part.accounts for part in parts)
    return Part(ending=ending, reason=telling.reason, has_failed=telling.has_failed, accounts=accounts)
