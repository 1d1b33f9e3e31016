"""The end of a crawl: its verdict, what the log says of it, and its stats."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from scrapy.utils.asyncio import run_in_thread

from vidas.crawl import sharing
from vidas.monitor.conclusion import conclude
from vidas.monitor.run import NO_PAGE, Ending, Run, SiteState, Verdict
from vidas.monitor.summary import SiteSummary, WorkerSummary, combine
from vidas.reporting.alarm_log import append_alarms
from vidas.reporting.text import describe_run
from vidas.safety import printable
from vidas.store.database import StoreError
from vidas.store.run_recorder import RunRecorder, SiteResult
from vidas.words import count

logger = logging.getLogger(__name__)

_ENDINGS = {
    "finished": Ending.FINISHED,
    **{f"closespider_{limit}": Ending.LIMITED for limit in ("itemcount", "pagecount", "timeout")},
    **dict.fromkeys(
        ("shutdown", "cancelled", "memusage_exceeded", "start_error"), Ending.INTERRUPTED
    ),
}
_LEVELS = {
    Verdict.UNCHECKED: logging.ERROR,
    Verdict.BROKEN: logging.ERROR,
    Verdict.HEALTHY: logging.INFO,
    Verdict.LEARNING: logging.INFO,
}


@dataclass(frozen=True, slots=True)
class Result:
    verdict: Verdict
    #: Empty unless this process concluded the run.
    entries: Sequence[SiteResult] = ()

    @property
    def stats(self) -> dict[str, int | str]:
        conclusions = [entry.conclusion for entry in self.entries]
        return {
            "vidas/alarms": sum(len(conclusion.findings) for conclusion in conclusions),
            "vidas/incidents": sum(not group.continues for c in conclusions for group in c.groups),
            "vidas/repairs": sum(len(conclusion.touched) for conclusion in conclusions),
            "vidas/links_refused": sum(conclusion.refused_links for conclusion in conclusions),
            "vidas/verdict": self.verdict.value,
        }


def ending_of(reason: str, *, is_resumed: bool) -> Ending:
    ending = _ENDINGS.get(reason, Ending.STOPPED)
    return (
        Ending.LIMITED if ending is Ending.FINISHED and is_resumed else ending
    )  # It saw only the rest of a crawl.


@dataclass(frozen=True, slots=True, kw_only=True)
class Closing:
    journal: RunRecorder
    memories: Mapping[str, SiteState]
    run: Run
    spider: str
    folder: Path
    quarantined: int
    max_sites: int

    async def close(self, part: WorkerSummary) -> Result:
        met = (
            await sharing.meet(self.journal.coordinator, part)
            if self.journal.coordinator
            else [part]
        )
        if isinstance(met, list):
            return await run_in_thread(self.conclude, met)
        if met is None:
            verdict = await run_in_thread(self._judge_alone, part)
            self._log(
                verdict,
                f"Other workers go on with run {self.journal.run}. This one's part is {verdict}.",
            )
            return Result(verdict)
        self._log(
            met, f"Verdict on {self.spider}, for all its workers: {met}. `vidas status` has more."
        )
        return Result(met)

    def conclude(self, parts: Sequence[WorkerSummary]) -> Result:
        run = combine(parts)
        if (
            run.is_idle
            and self.journal.coordinator
            and (earlier := self.journal.coordinator.discard_if_late())
        ):
            self._log(
                earlier,
                f"The other workers had just ended, and left nothing to do. Their run is {earlier}.",
            )
            return Result(earlier)
        if run.accounts.keys() <= {
            NO_PAGE
        }:  # A spider that made no request at all has still failed its sites.
            failed = () if run.has_unwatched or run.has_failed else self.memories
            run = replace(
                run,
                accounts={domain: SiteSummary() for domain in failed or [NO_PAGE]} | run.accounts,
            )
        verdict, entries = self.journal.finish(run, self.run)
        self._log(
            verdict, describe_run(self.spider, verdict, run.reason, entries, self.quarantined)
        )
        append_alarms(
            self.folder,
            self.journal.run,
            [incident for entry in entries for incident in entry.incidents],
        )
        with suppress(StoreError):  # The verdict stands, and the next run tidies up.
            self._forget_sites(run)
        return Result(verdict, entries)

    def _forget_sites(self, run: WorkerSummary) -> None:
        """Twice the sites that are watched are kept, so that one stray run does not displace the usual ones."""
        kept = 2 * self.max_sites
        if len(self.memories.keys() | run.accounts) > kept and (
            gone := self.journal.forget_sites(kept, run.accounts)
        ):
            message = "Forgot %s, such as %s: only the last %d are remembered. VIDAS_MAX_SITES raises the limit."
            logger.warning(message, count(len(gone), "site"), printable(gone[0]), kept)

    def _judge_alone(self, part: WorkerSummary) -> Verdict:
        """As a crawl with a limit is judged. Nothing of this is stored."""
        ending = Ending.LIMITED if part.ending is Ending.FINISHED else part.ending
        accounts = (part.accounts or {NO_PAGE: SiteSummary()}).items()
        return Verdict.worst(
            conclude(
                account,
                self.memories.get(domain, SiteState()),
                self.run.for_site(domain),
                ending,
                (),
            ).verdict
            for domain, account in accounts
        )

    @staticmethod
    def _log(verdict: Verdict, text: str) -> None:
        logger.log(_LEVELS.get(verdict, logging.WARNING), "%s", text)
