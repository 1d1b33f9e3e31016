"""The end of a crawl: its verdict, what the log says of it, and its stats."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from vidas.crawl import workers
from vidas.crawl.older_scrapy import run_in_thread
from vidas.crawl.quarantine import Quarantine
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
    "closespider_itemcount": Ending.LIMITED,
    "closespider_pagecount": Ending.LIMITED,
    "closespider_timeout": Ending.LIMITED,
    "shutdown": Ending.INTERRUPTED,
    "cancelled": Ending.INTERRUPTED,
    "memusage_exceeded": Ending.INTERRUPTED,
    "start_error": Ending.INTERRUPTED,
}
_NO_BASELINE = "it had no baseline to compare with, and VIDAS_REQUIRE_BASELINE is set"
_LEVELS = {
    Verdict.UNCHECKED: logging.ERROR,
    Verdict.BROKEN: logging.ERROR,
    Verdict.HEALTHY: logging.INFO,
    Verdict.LEARNING: logging.INFO,
}


@dataclass(frozen=True, slots=True)
class RunResult:
    """How a run turned out."""

    verdict: Verdict
    #: Empty unless this process concluded the run.
    sites: Sequence[SiteResult] = ()

    @property
    def stats(self) -> dict[str, int | str]:
        """The result as Scrapy's stats."""
        conclusions = [site.conclusion for site in self.sites]
        return {
            "vidas/alarms": sum(len(conclusion.findings) for conclusion in conclusions),
            "vidas/incidents": sum(one.runs == 1 for site in self.sites for one in site.incidents),
            "vidas/repairs": sum(len(conclusion.touched) for conclusion in conclusions),
            "vidas/links_refused": sum(conclusion.refused_links for conclusion in conclusions),
            "vidas/verdict": self.verdict.value,
        }


def ending_of(reason: str, *, is_resumed: bool) -> Ending:
    """Return what Scrapy's reason for closing says about how much the run saw."""
    ending = _ENDINGS.get(reason, Ending.STOPPED)
    # A resumed run saw only the rest of a crawl.
    return Ending.LIMITED if ending is Ending.FINISHED and is_resumed else ending


@dataclass(frozen=True, slots=True, kw_only=True)
class RunCloser:
    """Has a run concluded and recorded, and logs its verdict."""

    recorder: RunRecorder
    states: Mapping[str, SiteState]
    run: Run
    spider: str
    folder: Path
    quarantine: Quarantine
    max_sites: int
    requires_baseline: bool

    async def close(self, summary: WorkerSummary) -> RunResult:
        """Return the run's result, after waiting for its other workers if it has any."""
        coordinator = self.recorder.coordinator
        found = await workers.wait_for_others(coordinator, summary) if coordinator else [summary]
        if isinstance(found, list):
            return await run_in_thread(self.conclude, found)
        if found is None:
            verdict = await run_in_thread(self._judge_alone, summary)
            text = (
                f"Other workers go on with run {self.recorder.run}. This one's part is {verdict}."
            )
            return _logged(RunResult(verdict), text)
        text = f"Verdict on {self.spider}, for all its workers: {found}. `vidas status` has more."
        return _logged(RunResult(found), text)

    def conclude(self, summaries: Sequence[WorkerSummary]) -> RunResult:
        """Record and report the run that these workers made up. It blocks."""
        whole, coordinator = combine(summaries), self.recorder.coordinator
        if whole.is_idle and coordinator and (earlier := coordinator.discard_if_late()):
            text = "The other workers had just ended, and left nothing to do. Their run is"
            return _logged(RunResult(earlier), f"{text} {earlier}.")
        # A spider that made no request at all has still failed its sites.
        if whole.accounts.keys() <= {NO_PAGE}:
            failed = () if whole.has_unwatched or whole.has_failed else self.states
            unvisited = {domain: SiteSummary() for domain in failed or [NO_PAGE]}
            whole = replace(whole, accounts=unvisited | whole.accounts)
        if self._lacks_baseline(whole) and not whole.has_failed:
            whole = replace(whole, has_failed=True, reason=_NO_BASELINE)
        verdict, sites = self.recorder.finish(whole, self.run)
        text = describe_run(self.spider, verdict, whole.reason, sites, self.quarantine.kept)
        result = _logged(RunResult(verdict, sites), text)
        incidents = [incident for site in sites for incident in site.incidents]
        append_alarms(self.folder, self.recorder.run, incidents)
        with suppress(StoreError):  # The verdict stands, and the next run tidies up.
            self._forget_old_sites(whole)
        return result

    def _lacks_baseline(self, summary: WorkerSummary) -> bool:
        """Return whether the settings require a baseline that one of the run's sites lacks."""
        # Items from errbacks may turn up on any day.
        domains = summary.accounts.keys() - {NO_PAGE} or summary.accounts.keys()
        states = (self.states.get(domain, SiteState()) for domain in domains)
        return self.requires_baseline and not all(state.baseline for state in states)

    def _forget_old_sites(self, whole: WorkerSummary) -> None:
        # Twice as many are kept as are watched, so that one stray run displaces no usual site.
        kept = 2 * self.max_sites
        if len(self.states.keys() | whole.accounts) <= kept:
            return
        if gone := self.recorder.forget_sites(kept, whole.accounts):
            logger.warning(
                "Forgot %s, such as %s: only the last %d are remembered. "
                "VIDAS_MAX_SITES raises the limit.",
                count(len(gone), "site"),
                printable(gone[0]),
                kept,
            )

    def _judge_alone(self, summary: WorkerSummary) -> Verdict:
        """Return the verdict on one worker, as on a crawl with a limit. Nothing is stored."""
        ending = Ending.LIMITED if summary.ending is Ending.FINISHED else summary.ending
        verdicts = []
        for domain, site in (summary.accounts or {NO_PAGE: SiteSummary()}).items():
            state = self.states.get(domain, SiteState())
            verdicts.append(conclude(site, state, self.run.for_site(domain), ending, ()).verdict)
        return Verdict.UNCHECKED if self._lacks_baseline(summary) else Verdict.worst(verdicts)


def _logged(result: RunResult, text: str) -> RunResult:
    logger.log(_LEVELS.get(result.verdict, logging.WARNING), "%s", text)
    return result
